//! The manual agrees with the code.

use crate::support::{Sandbox, repository, tree};

/// Compares a file of the repository with what it should hold. `make docs` sets `OLMKIT_REWRITE`, which rewrites it.
pub fn assert_current(file: &str, wanted: &str) {
    let path = repository().join(file);
    if std::fs::read_to_string(&path).ok().as_deref() != Some(wanted) {
        assert!(std::env::var_os("OLMKIT_REWRITE").is_some(), "{file} is stale; run `make docs`");
        std::fs::write(path, wanted).unwrap();
    }
}

#[test]
fn the_generated_pages_are_current() {
    let sandbox = Sandbox::new();
    assert_current("docs/olmkit.schema.json", &sandbox.olmkit(&["schema"]).exits(0).stdout);
    let index = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    let mut documented = 0;
    for family in index.split("](rules/").skip(1).map(|rest| rest.split(".md").next().unwrap()) {
        let page = sandbox.olmkit(&["rules", "--family", family, "--format", "markdown"]).exits(0).stdout;
        documented += page.matches("\n## ").count();
        assert_current(&format!("docs/rules/{family}.md"), &page);
    }
    assert_eq!(documented, olmkit::rules().len(), "a rule is in no family, or a family is not in docs/rules.md");
}

#[test]
fn explain_shows_an_example_with_the_platforms_the_fix_and_the_source() {
    let run = Sandbox::new().olmkit(&["explain", "upgrade-uid-set"]).exits(0);
    let run = run.says("- Platforms: OLM v0 and v1, at an upgrade").says("- Automatic fix: `olmkit fix`\n");
    run.says("- Source: operator-lifecycle-manager").says("This fails:").says("uid: ").says("This passes (");
    Sandbox::new().olmkit(&["rules", "--family", "upgrade"]).exits(2).says("`upgrades`");
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let pages = tree(&repository().join("docs")).into_iter().map(|(path, _)| repository().join("docs").join(path));
    for page in pages
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([repository().join("README.md")])
    {
        let text = std::fs::read_to_string(&page).unwrap();
        for target in text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(
                target.contains("://") || page.parent().unwrap().join(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let sandbox = Sandbox::new();
    let overview = sandbox.olmkit(&["--help"]).exits(0).stdout;
    let listed = overview.lines().skip_while(|line| *line != "Make a bundle:").take_while(|line| *line != "Options:");
    let commands: Vec<&str> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|name| !name.is_empty()).collect();
    let completions = sandbox.olmkit(&["completions", "fish"]).exits(0).stdout;
    let offered =
        completions.lines().filter(|line| line.contains("needs_command")).filter_map(|line| line.split("-a \"").nth(1));
    let mut all = offered.map(|rest| rest.split('"').next().unwrap()).filter(|name| *name != "help").peekable();
    assert!(all.peek().is_some());
    assert_eq!(all.filter(|name| !commands.contains(name)).collect::<Vec<_>>(), [""; 0], "not in the overview");
    for command in commands {
        sandbox.olmkit(&[command, "--help"]).exits(0).says("Example").says(&format!("olmkit {command}"));
    }
    sandbox.olmkit(&["explain", "rbac-subject-pinned"]).exits(0).says("Fix: ");
}
