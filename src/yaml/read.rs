//! Parsing a file, and explaining why one does not parse.

use std::path::Path;
use std::sync::Arc;

use serde::de::IgnoredAny;

use super::build::Builder;
use super::{Location, Span, Tree, text};
use crate::error::Error;

/// Why a file is not YAML that Kubernetes reads.
#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub help: &'static str,
}

impl SyntaxError {
    pub(super) fn new(span: Span, message: impl Into<String>, help: &'static str) -> Self {
        Self { span, message: message.into(), help }
    }

    /// For a file without which the command cannot run.
    pub fn in_file(&self, path: &Arc<Path>) -> Error {
        Error::new(&self.message).at(Location::new(path, self.span)).with_help(self.help)
    }
}

/// Parses YAML documents, or JSON values one after another.
pub fn parse(bytes: &[u8]) -> Result<Tree, SyntaxError> {
    let decoded = text::decode(bytes)?;
    let source = text::normalise(&decoded)?;
    if is_html(&source) {
        let help = "this is usually an error or sign-in page; use the address of the raw file";
        return Err(SyntaxError::new(text::end_of(""), "this is an HTML page, not YAML", help));
    }
    let mut builder = Builder::new(source.len());
    let mut origin = text::end_of("");
    let mut consumed = 0;
    for range in json_values(&source).unwrap_or_else(|| std::iter::once(0..source.len()).collect()) {
        let step = text::end_of(&source[consumed..range.start]);
        origin.column = if step.line == 1 { origin.column + step.column - 1 } else { step.column };
        origin.line += step.line - 1;
        consumed = range.start;
        builder.read(&source[range], origin).map_err(|error| explain(error, &source))?;
    }
    Ok(builder.finish())
}

fn is_html(source: &str) -> bool {
    let start: String = source.trim_start().chars().take(14).collect::<String>().to_ascii_lowercase();
    start.starts_with("<!doctype html") || start.starts_with("<html")
}

/// Where each value lies, if the text is a stream of JSON values.
fn json_values(source: &str) -> Option<Vec<std::ops::Range<usize>>> {
    if !source.trim_start().starts_with(['{', '[']) {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(source).into_iter::<IgnoredAny>();
    let mut ranges = Vec::new();
    let mut end = 0;
    while let Some(value) = stream.next() {
        value.ok()?;
        let start = source.len() - source[end..].trim_start().len();
        end = stream.byte_offset();
        ranges.push(start..end);
    }
    Some(ranges)
}

/// Names the usual causes, which the parser sees only as an unexpected token.
fn explain(error: SyntaxError, source: &str) -> SyntaxError {
    let at = (error.span.line as usize).saturating_sub(1);
    // The parser often stops a line or two after the cause.
    let near = source.lines().enumerate().take(at + 1).skip(at.saturating_sub(2));
    for (index, line) in near {
        let span = |offset: usize| Span { line: index as u32 + 1, ..text::end_of(&line[..offset]) };
        let indent = line.len() - line.trim_start().len();
        if line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ") || line == "=======" {
            return SyntaxError::new(span(0), "the file has an unresolved merge conflict", "resolve the conflict");
        }
        if line.starts_with("```") {
            return SyntaxError::new(span(0), "this line is a Markdown code fence", "remove the lines with ```");
        }
        if let Some(offset) = line.find(":\u{A0}").map(|colon| colon + 1).or(line[..indent].find('\u{A0}')) {
            let help = "replace it with a plain space; text copied from a web page often has these";
            return SyntaxError::new(span(offset), "this is a no-break space, which YAML takes for a letter", help);
        }
        if let Some(offset) = line.find("{{").filter(|&at| !line[..at].contains(['"', '\'', '#'])) {
            let help = "render it first, as with `helm template`; if the braces are meant as text, quote the value";
            return SyntaxError::new(span(offset), "`{{` shows that this is an unrendered template", help);
        }
        if let Some(offset) = line[..indent].find('\t').filter(|_| index == at) {
            return SyntaxError::new(span(offset), "a tab indents this line", "indent with spaces");
        }
    }
    error
}
