//! Runs the `sh` blocks of the README and the manual, page by page, in a copy of the repository's examples.

use std::path::Path;

use crate::support::{Run, Sandbox, binary, repository, tree};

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
    let search = std::env::var_os("PATH").unwrap();
    let search =
        std::env::join_paths(binary().parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&search)))
            .unwrap();
    let mut ran = 0;
    for (name, page) in pages {
        let sandbox = Sandbox::new();
        for folder in ["bundles", "docs/examples"] {
            sandbox.copy(repository().join(folder), folder);
        }
        sandbox.write("Makefile", include_str!("../../Makefile"));
        for block in blocks(str::from_utf8(&page).unwrap()) {
            let run = Run::of(
                sandbox
                    .program("bash")
                    .args(["-euo", "pipefail", "-c", &block])
                    .env("PATH", &search)
                    .env("OLMKIT", "olmkit"),
            );
            assert_eq!(run.code, 0, "{}:\n{block}\n{}{}", name.display(), run.stdout, run.stderr);
            ran += 1;
        }
    }
    assert!(ran >= 8);
}
