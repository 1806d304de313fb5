//! Parsing a file, and explaining why one does not parse.

use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use super::build::Builder;
use super::{Leniency, Location, Span, Tree, settings, split, text};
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

/// Parses YAML documents, or JSON values one after another, as kubectl does.
///
/// It differs only where kubectl would lose or garble text in silence: see docs/yaml.md.
pub fn parse(bytes: &[u8]) -> Result<Tree, SyntaxError> {
    read(bytes, |source, builder| {
        let encoding = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        split::read(source, encoding.is_some(), builder)?;
        // opm ends each line at the byte 0x0A, which is harmless only in big-endian text that needs no cutting.
        let survives = encoding == Some(UTF_16BE) && source.ends_with('\n') && builder.roots() == 1;
        if encoding.is_some_and(|encoding| encoding != UTF_8) && !survives {
            builder.note(Leniency::Utf16, text::end_of(""));
        }
        Ok(())
    })
}

/// Parses one of olmkit's own files, in the grammar of YAML 1.2.
pub fn parse_settings(bytes: &[u8]) -> Result<Tree, SyntaxError> {
    read(bytes, |source, builder| {
        text::check_characters(source, text::end_of(""))?;
        settings::read(source, builder)
    })
}

fn read(bytes: &[u8], fill: impl Fn(&str, &mut Builder) -> Result<(), SyntaxError>) -> Result<Tree, SyntaxError> {
    let source = text::decode(bytes)?;
    if is_html(&source) {
        let help = "this is usually an error or sign-in page; use the address of the raw file";
        return Err(SyntaxError::new(text::end_of(""), "this is an HTML page, not YAML", help));
    }
    let mut builder = Builder::new(source.len());
    fill(&source, &mut builder).map_err(|error| explain(error, &source))?;
    Ok(builder.finish())
}

fn is_html(source: &str) -> bool {
    let start: String = source.trim_start().chars().take(14).collect::<String>().to_ascii_lowercase();
    start.starts_with("<!doctype html") || start.starts_with("<html")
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
        if line.starts_with("---\r") {
            let help = "save the file with LF line ends";
            return SyntaxError::new(span(0), "lines end in a bare CR, which hides `---` from Kubernetes", help);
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
            return SyntaxError::new(
                span(offset),
                "a tab indents this line",
                "indent with spaces, and leave a blank line empty",
            );
        }
    }
    error
}
