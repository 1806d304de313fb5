//! The manual agrees with the code.

use crate::support::{Sandbox, repository, tree};

#[test]
fn the_generated_pages_are_current() {
    for (page, args) in
        [("docs/rules.md", &["rules", "--format", "markdown"][..]), ("docs/olmkit.schema.json", &["schema"])]
    {
        let committed = std::fs::read_to_string(repository().join(page)).unwrap();
        assert!(Sandbox::new().olmkit(args).exits(0).stdout == committed, "{page} is stale; run `make docs`");
    }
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
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.contains(&"release"));
    for command in commands {
        sandbox.olmkit(&[command, "--help"]).exits(0).says("Example").says(&format!("olmkit {command}"));
    }
    sandbox.olmkit(&["explain", "rbac-subject-pinned"]).exits(0).says("Fix: ");
}
