//! Cutting a file into documents, which Kubernetes does line by line before it parses any.
//!
//! Source: k8s.io/apimachinery v0.36.3, pkg/util/yaml/decoder.go.

use serde::de::IgnoredAny;

use super::build::Builder;
use super::{Leniency, Span, SyntaxError, grammar, json_text, text};

const MARK: char = '\u{FEFF}';

/// Adds the documents of `source`. `had_mark` says that a byte order mark was taken off its start.
pub(super) fn read(source: &str, had_mark: bool, builder: &mut Builder) -> Result<(), SyntaxError> {
    let mut place = text::end_of("");
    let mut rest = source;
    let ends = json_ends(source);
    for (index, &end) in ends.iter().enumerate() {
        let (value, after) = rest.split_at(end - (source.len() - rest.len()));
        // With a mark in front opm takes it for YAML, which ends with the first value.
        if had_mark && index == 1 {
            builder.note(Leniency::AfterEnd, text::after(place, &value[..value.len() - value.trim_start().len()]));
        }
        place = json_text::read(value, place, builder)?;
        rest = after;
    }
    if had_mark && source.is_empty() {
        builder.note(Leniency::EmptyDocument, place);
    }
    if ends.is_empty() {
        return yaml(rest, place, builder);
    }
    if rest.trim_start_matches([' ', '\t', '\r', '\n']).is_empty() {
        return Ok(());
    }
    // After one JSON value the rest may be YAML; after two it may not.
    if ends.len() > 1 {
        let (blank, value) = rest.split_at(rest.len() - rest.trim_start().len());
        let error = serde_json::from_str::<IgnoredAny>(value).err();
        let lines = value.split_inclusive('\n').take(error.map_or(0, |error| error.line().saturating_sub(1)));
        let span = lines.fold(text::after(place, blank), text::after);
        return Err(SyntaxError::new(span, "this is not JSON, as the values before it are", "correct the JSON"));
    }
    let blank = rest.len() - rest.trim_start().len();
    let (passed, rest) = rest.split_at(rest[..blank].find('\n').map_or(blank, |at| at + 1));
    yaml(rest, text::after(place, passed), builder)
}

/// Where each of the JSON values ends that the text starts with. Kubernetes tries JSON only after a `{`; a file
/// that is all JSON may start with a list too.
fn json_ends(source: &str) -> Vec<usize> {
    let mut ends = Vec::new();
    if source.trim_start().starts_with(['{', '[']) {
        let mut stream = serde_json::Deserializer::from_str(source).into_iter::<IgnoredAny>();
        while let Some(value) = stream.next() {
            match value {
                Ok(_) => ends.push(stream.byte_offset()),
                Err(_) if source.trim_start().starts_with('[') => return Vec::new(),
                Err(_) => break,
            }
        }
    }
    ends
}

fn yaml(source: &str, mut place: Span, builder: &mut Builder) -> Result<(), SyntaxError> {
    let mut start = 0;
    for dashes in memchr::memmem::find_iter(source.as_bytes(), b"---") {
        // Files that were concatenated may each start with a mark.
        let line_start = source[..dashes].strip_suffix(MARK).map_or(dashes, str::len);
        if line_start > 0 && !source[..line_start].ends_with('\n') {
            continue;
        }
        let line = source[dashes..].split_inclusive('\n').next().unwrap_or_default();
        let document = &source[start..line_start];
        let separator = Span { length: 3, ..text::after(place, document) };
        // A separator with nothing above it is the first line of its document.
        if !document.is_empty() {
            read_document(document, place, separator, builder)?;
            (start, place) = (dashes + line.len(), text::after(separator, line));
        }
        if !line[3..].trim().is_empty() && !line[3..].trim_start().starts_with('#') {
            let help = "move the rest to the next line; if the dashes are part of a value, indent them";
            return Err(SyntaxError::new(separator, "Kubernetes takes only a comment after `---`", help));
        }
        if line_start < dashes {
            builder.note(Leniency::MarkBeforeSeparator, separator);
        }
    }
    if start < source.len() { read_document(&source[start..], place, place, builder) } else { Ok(()) }
}

/// `blame` is the line to remove, should the document be empty.
fn read_document(text: &str, place: Span, blame: Span, builder: &mut Builder) -> Result<(), SyntaxError> {
    text::check_characters(text, place)?;
    let before = builder.roots();
    grammar::read(text.strip_prefix(MARK).unwrap_or(text), place, builder)?;
    if builder.roots() == before {
        builder.note(Leniency::EmptyDocument, blame);
    }
    Ok(())
}
