//! Saying what is new: lists of like findings, the count of old ones, and the outcome.

use serde_json::{Value, json};

use super::{NO_ACCOUNT, branch};
use crate::support::{Sandbox, kettle};

/// An edit with a warning for each of these APIs, which have no example.
fn without_examples(kinds: &[&str]) -> Value {
    let mut edit = json!({"csv": {}, "files": {}});
    let mut owned = vec![json!({"name": "kettles.kettle.example.com", "version": "v1", "kind": "Kettle"})];
    for kind in kinds {
        let (plural, mut crd) =
            (kind.to_lowercase() + "s", crate::support::documents(include_str!("../../fixtures/crd.yaml")).remove(0));
        crd["metadata"]["name"] = json!(format!("{plural}.kettle.example.com"));
        crd["spec"]["names"] = json!({"kind": kind, "plural": plural});
        owned.push(json!({"name": crd["metadata"]["name"], "version": "v1", "kind": kind}));
        edit["files"][format!("manifests/{plural}.yaml")] = crd;
    }
    edit["csv"]["/spec/install/spec/clusterPermissions/0/rules/-"] = json!({"apiGroups": ["kettle.example.com"], "resources": ["cups", "mugs", "pots", "urns"], "verbs": ["get", "list", "watch"]});
    edit["csv"]["/spec/customresourcedefinitions/owned"] = owned.into();
    edit
}

#[test]
fn what_the_predecessor_had_too_is_counted_and_the_rest_is_listed() {
    let sandbox = Sandbox::new();
    let editions = [without_examples(&["Cup", "Mug"]), without_examples(&["Cup", "Mug", "Pot", "Urn"])];
    kettle::package(&sandbox, &editions[..1]);
    branch(&sandbox);
    kettle::package(&sandbox, &editions);
    let example = |kind: &str| format!("`{kind}` of `kettle.example.com/v1` has no example");
    for args in [&["diff", "kettle", "--base", "main"][..], &["diff", "kettle/1.0.0", "kettle/1.1.0"]] {
        let run = sandbox.olmkit(args).exits(0).says(&example("Pot")).says(&format!("= also: {}", example("Urn")));
        let text = run.says("2 warnings are as in 1.0.0").stdout;
        assert_eq!(text.matches("warning[csv-api-without-example]").count(), 1, "{text}");
        assert!(!text.contains(&example("Cup")) && text.ends_with("\nPassed.\n"), "{text}");

        sandbox.olmkit(&[args, &["--verbose"]].concat()).says(&example("Cup"));
        assert_eq!(sandbox.json(args).findings_of("csv-api-without-example").len(), 4);
        let strict = sandbox.olmkit(&[args, &["--fail-on", "warning"]].concat()).exits(1).stdout;
        assert!(strict.ends_with("\nFailed on 4 warnings.\n"), "{strict}");
    }
}

#[test]
fn an_error_is_shown_even_if_the_predecessor_had_it() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[NO_ACCOUNT, NO_ACCOUNT]);
    sandbox.olmkit(&["diff", "kettle/1.0.0", "kettle/1.1.0"]).exits(1).says("nobody");
}

#[test]
fn files_that_are_not_checked_for_one_reason_are_one_line() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    branch(&sandbox);
    (0..30).for_each(|number| sandbox.write(format!("pkg/{number:02}.go"), "package pkg"));
    let run =
        sandbox.olmkit(&["diff", ".", "--base", "main"]).exits(0).says("pkg/00.go, pkg/01.go, pkg/02.go and 27 more");
    assert_eq!(run.stdout.lines().count(), 3, "{}", run.stdout);
    sandbox.olmkit(&["diff", ".", "--base", "main", "--verbose"]).says("pkg/29.go");
}
