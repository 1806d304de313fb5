//! A branch's own `allow`, `diff.ignore` and `severity` entries.

use super::{NO_ACCOUNT, branch, each, errors, gate};
use crate::support::{Sandbox, kettle};

const ADDED: &str = "diff-exception-added";

#[test]
fn a_new_exception_heads_the_report_and_the_base_policy_leaves_it_out() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    branch(&sandbox);
    kettle::releases(&sandbox, &["", NO_ACCOUNT]);
    let rule = errors(&gate(&sandbox, "kettle")).remove(0);
    let with = |more: &[&str]| sandbox.olmkit(&[&["diff", "kettle", "--base", "main"], more].concat());
    let hide = format!("{{rule: {ADDED}, reason: hush}}");
    for excuse in
        [format!("allow: [{{rule: {rule}, reason: trust me}}, {hide}]"), format!("severity: {{{rule}: note}}")]
    {
        sandbox.write("kettle/olmkit.yaml", excuse);
        assert!(with(&[]).exits(0).stdout.starts_with(&format!("warning[{ADDED}]: this branch")));
        assert_eq!(each(&gate(&sandbox, "kettle"), "findings", "rule")[0], ADDED);
        assert!(with(&["--format", "github"]).stdout.lines().next().unwrap().contains(ADDED));
        assert!(with(&["--format", "markdown"]).stdout.split("### ").nth(1).unwrap().starts_with("New exceptions"));
        with(&["--policy", "base"]).exits(1).says("it does not count in this run").says("nobody");
    }
    kettle::releases(&sandbox, &["", "csv: {/spec/displayName: Urn}"]);
    sandbox.write("kettle/olmkit.yaml", "diff: {ignore: [{paths: [/spec, /metadata]}]}");
    with(&["--fail-on", "cosmetic"]).exits(0);
    with(&["--fail-on", "cosmetic", "--policy", "base"]).exits(1).says("displayName");
}

#[test]
fn only_what_is_wider_than_the_base_is_an_exception() {
    const BASE: &str = "
allow: [{rule: csv-api-without-example, version: '>=1.0.0 <2.0.0', target: {kind: ClusterServiceVersion}, reason: old}]
diff: {ignore: [{paths: [/spec/links, /spec/icon]}]}
severity: {csv-examples-missing: error, csv-examples-both: note}
platforms: [olm-v0, olm-v1]
";
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox.write("kettle/olmkit.yaml", BASE);
    branch(&sandbox);
    for (from, to, is_wider) in [
        ("reason: old", "reason: new", false),
        (">=1.0.0 <2.0.0", "1.5.0", false),
        (">=1.0.0 <2.0.0", ">1.0.0 <1.9.0", false),
        (">=1.0.0 <2.0.0", ">=1.0.0 <=2.0.0", true),
        (">=1.0.0 <2.0.0", "<2.0.0", true),
        ("version: '>=1.0.0 <2.0.0', ", "", true),
        ("{kind: Cl", "{name: kettle, kind: Cl", false),
        ("kind: ClusterServiceVersion", "kind: '.*'", true),
        ("/spec/links, /spec/icon", "/spec/icon/0", false),
        ("/spec/links", "/spec", true),
        ("both: note", "both: error", false),
        ("missing: error", "missing: warning", true),
        ("csv-examples-missing: error, ", "", true),
        (", olm-v1", "", true),
    ] {
        sandbox.write("kettle/olmkit.yaml", BASE.replace(from, to));
        assert_eq!(gate(&sandbox, ".").exits(0).findings_of(ADDED).len(), usize::from(is_wider), "{from} to {to}");
    }
}

#[test]
fn under_the_base_policy_a_widened_entry_keeps_its_old_reach() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[NO_ACCOUNT]);
    let rule = errors(&sandbox.json(&["validate", "kettle"])).remove(0);
    let allow = |range| {
        sandbox.write("kettle/olmkit.yaml", format!("allow: [{{rule: {rule}, version: '{range}', reason: old}}]"))
    };
    allow("<1.2.0");
    branch(&sandbox);
    allow("<9.0.0");
    kettle::releases(&sandbox, &[NO_ACCOUNT; 3]);
    let run = sandbox.json(&["diff", "kettle", "--base", "main", "--policy", "base"]).exits(1);
    assert_eq!((each(&run, "allowed", "bundle"), errors(&run)), (vec!["kettle/1.1.0".to_owned()], vec![rule]));
}
