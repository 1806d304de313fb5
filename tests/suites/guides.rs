//! Runs the `sh` blocks of the README and the manual, page by page, in a copy of the repository's examples.
//!
//! A `console` block needs a cluster, a registry or the test data, and the suite that has those runs it.

mod sources;

use crate::support::manual::{checkout, shell};
use crate::support::{Run, repository, tree};

/// Other suites of `.ci/run` run these: `install` and `test`.
const RUN_ELSEWHERE: [&str; 2] = ["cargo install --locked --path .", "make test"];

fn blocks(page: &str) -> Vec<String> {
    let fenced = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let is_run_here = |line: &&str| !RUN_ELSEWHERE.contains(&line.split(" #").next().unwrap().trim());
    fenced.map(|block| block.lines().filter(is_run_here).collect::<Vec<_>>().join("\n")).collect()
}

#[test]
fn every_command_in_the_manual_works() {
    let mut pages = tree(&repository().join("docs"));
    pages.retain(|(path, _)| path.extension().is_some_and(|extension| extension == "md"));
    pages.push(("README.md".into(), std::fs::read(repository().join("README.md")).unwrap()));
    let mut ran = 0;
    for (name, page) in pages {
        let sandbox = checkout();
        for block in blocks(str::from_utf8(&page).unwrap()) {
            let run = Run::of(&mut shell(&sandbox, &block));
            assert_eq!(run.code, 0, "{}:\n{block}\n{}{}", name.display(), run.stdout, run.stderr);
            ran += 1;
        }
    }
    assert!(ran >= 8);
}
