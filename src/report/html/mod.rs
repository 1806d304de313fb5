//! `--format html`: one file that needs no network.
//!
//! The page is the report as JSON, and the scripts in `page/` that show it. They put a bundle's text only into text
//! nodes, and the page's content policy lets no other script run and nothing be fetched.

mod data;

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::Report;
use super::graph::UpgradeGraph;
use data::Page;

const STYLE: &str = include_str!("page/style.css");

const SCRIPT: &str = concat!(
    include_str!("page/data.js"),
    include_str!("page/dom.js"),
    include_str!("page/findings.js"),
    include_str!("page/releases.js"),
    include_str!("page/overview.js"),
    include_str!("page/main.js"),
);

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_page(&Page::of(report), report.totals().as_deref().unwrap_or_default(), out)
}

/// A page with one package's graph, and no findings.
pub fn write_graph(graph: &UpgradeGraph, out: &mut dyn Write) -> io::Result<()> {
    write_page(&Page::of_graph(graph), "", out)
}

/// `totals` has no text from a bundle.
fn write_page(page: &Page, totals: &str, out: &mut dyn Write) -> io::Result<()> {
    // A browser hashes what it has parsed, and a checkout on Windows may have changed the line ends.
    let [script, style] = [SCRIPT, STYLE].map(|text| text.replace('\r', ""));
    let [script_hash, style_hash] = [&script, &style].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
    // Only `<` can end the element that holds the data, and JSON has it only inside strings.
    let data = serde_json::to_string(page)?.replace('<', "\\u003c");
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-{script_hash}'; style-src 'sha256-{style_hash}'">
<title>olmkit report</title>
<style>{style}</style>
</head>
<body>
<noscript><p>{totals} The details need JavaScript; <code>--format markdown</code> does not.</p></noscript>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"#
    )
}
