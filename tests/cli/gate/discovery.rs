//! Which folders are bundles, and that each changed file is judged or listed.

use super::{NO_ACCOUNT, branch, commit, each, errors, gate, git, release, replace};
use crate::support::{Sandbox, kettle};

fn bundles(sandbox: &Sandbox, path: &str) -> serde_json::Value {
    sandbox.json(&["validate", path]).json()["summary"]["bundles"].clone()
}

#[test]
fn a_stray_or_nested_release_hides_nothing_and_is_pointed_out() {
    let sandbox = Sandbox::new();
    release(&sandbox, "all/kettle/1.0.0", "1.0.0", None, "");
    release(&sandbox, "all/2.0.0", "2.0.0", None, "");
    release(&sandbox, "all/a/b/c/d/e/f/g/h/1.0.0", "1.0.0", None, "");
    branch(&sandbox);
    release(&sandbox, "all/kettle/1.0.0/1.1.0", "1.1.0", None, NO_ACCOUNT);
    sandbox.json(&["validate", "all"]).exits(1).says("lies beside packages").says("lies inside another bundle");
    assert_eq!([bundles(&sandbox, "all"), bundles(&sandbox, "all/kettle/1.0.0")], [4, 2]);
    gate(&sandbox, "all").exits(1).says("nobody");
    // A command that wants one bundle, or one package, still has just that.
    sandbox.olmkit(&["diff", "all/kettle/1.0.0", "all/kettle/1.0.0"]).exits(0);
    sandbox.olmkit(&["graph", "all/kettle"]).exits(0);
}

#[test]
fn folders_that_only_look_like_bundles_are_passed_over_and_listed() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox.write("site/v2/manifests/old.yaml", "kind: Sample");
    sandbox.write("site/v2/metadata/old.txt", "text");
    branch(&sandbox);
    let alike = [
        "api/v1/metadata/doc.go",
        "config/manifests/a.clusterserviceversion.yaml",
        "config/manifests/kustomization.yaml",
    ];
    alike.iter().for_each(|path| sandbox.write(path, "kind: Sample"));
    assert_eq!(bundles(&sandbox, "."), 1);
    git(&sandbox, "rm --quiet -r site");
    let listed = each(&gate(&sandbox, ".").exits(0), "notChecked", "what");
    assert_eq!(listed, [&alike[..], &["site/v2/manifests/old.yaml", "site/v2/metadata/old.txt"]].concat());
    // Named by the user, or in a package, such a folder is a broken bundle.
    sandbox.olmkit(&["validate", "api/v1"]).exits(1);
    sandbox.write("kettle/1.1.0/manifests/a.yaml", "kind: Sample");
    gate(&sandbox, ".").exits(1);
}

#[test]
fn untracked_files_are_those_that_git_lists() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    ["docs/deep/a.md", "docs/was-a-file"].iter().for_each(|path| sandbox.write(path, "text"));
    sandbox.write(".gitignore", "*.log\n/build\n");
    branch(&sandbox);
    std::fs::remove_file(sandbox.path("docs/was-a-file")).unwrap();
    let few =
        ["top.md", "docs/deep/[b] é.md", "docs/deep/c.log", "docs/new/er/d.md", "docs/was-a-file/e.md", "build/f"];
    let many: Vec<String> = (0..150).map(|index| format!("docs/{index}.md")).collect();
    for (added, total) in [(few.map(str::to_owned).to_vec(), 4), (many, 154)] {
        added.iter().for_each(|path| sandbox.write(path, "text"));
        let of_git = git(&sandbox, "ls-files -z --others --exclude-standard");
        let mut listed = each(&gate(&sandbox, ".").exits(0), "notChecked", "what");
        listed.retain(|path| path != "docs/was-a-file");
        listed.sort();
        assert_eq!(listed, Vec::from_iter(of_git.split_terminator('\0')));
        assert_eq!(listed.len(), total);
    }
}

#[test]
fn a_path_with_nothing_to_check_is_not_green() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/a.md", "text");
    branch(&sandbox);
    sandbox.write("docs/a.md", "more");
    gate(&sandbox, "docs").exits(2).says("holds no bundle");
}

#[test]
fn an_edit_that_changes_no_object_is_still_checked() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[NO_ACCOUNT]);
    branch(&sandbox);
    let crd = format!("kettle/1.0.0/{}", kettle::CRD);
    let content = sandbox.read(&crd);
    sandbox.write(&crd, format!("{content}\n"));
    assert_eq!(gate(&sandbox, ".").exits(0).findings().len(), 0);
    sandbox.write(&crd, format!("# Licence\n---\n{content}"));
    gate(&sandbox, ".").exits(1).says("never read");
}

#[test]
fn a_configuration_is_read_and_what_it_uncovers_is_new() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[NO_ACCOUNT]);
    let rule = errors(&sandbox.json(&["validate", "kettle"])).remove(0);
    sandbox.write("kettle/olmkit.yaml", format!("allow: [{{rule: {rule}, reason: made by hand}}]"));
    branch(&sandbox);
    replace(&sandbox, "kettle/olmkit.yaml", "by hand", "by the installer");
    assert_eq!(gate(&sandbox, ".").exits(0).findings().len(), 0);
    replace(&sandbox, "kettle/olmkit.yaml", "allow", "alow");
    gate(&sandbox, ".").exits(2).says("alow");
    git(&sandbox, "mv kettle/olmkit.yaml kettle/olmkit.yml");
    assert_eq!(errors(&gate(&sandbox, ".").exits(1).says("only `olmkit.yaml` is")), [rule]);
    git(&sandbox, "reset --quiet --hard");
    sandbox.write("urn/olmkit.yaml", "[");
    gate(&sandbox, ".").exits(2).says("urn/olmkit.yaml");
}

#[test]
fn a_single_bundle_may_not_go_down() {
    let sandbox = Sandbox::new();
    release(&sandbox, "bundle", "1.4.0", None, "");
    branch(&sandbox);
    release(&sandbox, "bundle", "0.0.1", None, "");
    assert_eq!(
        errors(&gate(&sandbox, "bundle").exits(1).says("from 1.4.0 on `main` to 0.0.1")),
        ["diff-version-lowered"]
    );
    release(&sandbox, "bundle", "1.4.1", None, "");
    gate(&sandbox, "bundle").exits(0);
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_the_base_has() {
    let sandbox = Sandbox::new();
    release(&sandbox, "vendor/kettle/1.0.0", "1.0.0", None, NO_ACCOUNT);
    let in_vendor = |args: &str| git(&sandbox, &format!("-C vendor {args}"));
    ["init --quiet", "add --all", "commit --quiet --message first"].into_iter().for_each(|args| _ = in_vendor(args));
    git(&sandbox, "init --quiet --initial-branch main");
    git(&sandbox, "submodule --quiet add ./vendor vendor");
    branch(&sandbox);
    sandbox.write("README.md", "text");
    assert_eq!(each(&gate(&sandbox, ".").exits(0), "compared", "bundle"), [""; 0]);

    release(&sandbox, "vendor/kettle/1.1.0", "1.1.0", Some("1.0.0"), "");
    ["add --all", "commit --quiet --message second"].into_iter().for_each(|args| _ = in_vendor(args));
    commit(&sandbox);
    for path in [".", "vendor", "vendor/kettle"] {
        let compared = each(&gate(&sandbox, path).exits(0), "compared", "bundle");
        assert_eq!(compared.concat().replace("./", ""), "vendor/kettle/1.1.0");
    }
    git(&sandbox, "clone --quiet . clone");
    release(&sandbox, "clone/urn/1.0.0", "1.0.0", None, "");
    sandbox.olmkit(&["validate", "clone"]).exits(0).says("a submodule that is not checked out");
    sandbox.olmkit(&["diff", "clone", "--base", "origin/main"]).says("not checked: the changes in the submodule");
}

#[cfg(unix)]
#[test]
fn links_are_followed_once() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::new();
    release(&sandbox, "all/kettle/1.0.0", "1.0.0", None, "");
    release(&sandbox, "all/kettle/1.1.0", "1.1.0", None, "");
    release(&sandbox, "elsewhere/urn/1.0.0", "1.0.0", None, "");
    sandbox.write("all/shared.yaml", "updateGraph: semver-mode\n");
    let links = [
        ("1.1.0", "kettle/latest"),
        ("../shared.yaml", "kettle/ci.yaml"),
        ("../elsewhere/urn", "urn"),
        ("..", "up"),
        ("absent", "lost"),
    ];
    links.iter().for_each(|(target, link)| symlink(target, sandbox.path("all").join(link)).unwrap());
    branch(&sandbox);
    assert_eq!(each(&sandbox.json(&["validate", "all"]).exits(0), "notChecked", "what"), ["all/lost", "all/up"]);
    assert_eq!(bundles(&sandbox, "all"), 3);

    release(&sandbox, "elsewhere/urn/1.1.0", "1.1.0", Some("1.0.0"), NO_ACCOUNT);
    commit(&sandbox);
    assert_eq!(each(&gate(&sandbox, "all").exits(1), "compared", "bundle"), ["all/urn/1.1.0"]);
    git(&sandbox, "reset --quiet --hard main");
    sandbox.write("all/shared.yaml", "updateGraph: replaces-mode\n");
    assert_eq!(errors(&gate(&sandbox, "all/kettle").exits(1)), ["diff-release-stranded"]);
}

#[test]
fn a_dependency_is_resolved_among_the_packages_that_are_not_touched() {
    let sandbox = Sandbox::new();
    let urn = "
annotations: {/operators.operatorframework.io.bundle.package.v1: urn}
deployment: {/name: urn}
csv: {/metadata/name: urn.v1.0.0, /spec/customresourcedefinitions: {}, /metadata/annotations/alm-examples: '[]'}
files: {manifests/kettle.example.com_kettles.yaml: null}";
    release(&sandbox, "urn/1.0.0", "1.0.0", None, urn);
    kettle::releases(&sandbox, &[""]);
    branch(&sandbox);
    let needing = |range: &str| {
        let entry = format!("{{type: olm.package, value: {{packageName: urn, version: '{range}'}}}}");
        kettle::releases(
            &sandbox,
            &["", &format!("files: {{metadata/dependencies.yaml: {{dependencies: [{entry}]}}}}")],
        );
        errors(&gate(&sandbox, "."))
    };
    assert_eq!(needing(">=1.0.0"), [""; 0]);
    assert_eq!(needing(">=2.0.0"), ["dependencies-out-of-range"]);
}
