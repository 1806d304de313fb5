//! Which comments belong to a Go declaration, and what they say.
//!
//! Source: kubernetes-sigs/controller-tools v0.18.0, pkg/markers/collect.go and zip.go.

use crate::olm::File;
use crate::yaml::{Location, Span};

/// The comments on a type or a field.
#[derive(Clone, Default)]
pub struct Comments {
    /// The prose of the comment directly above it.
    pub doc: String,
    /// The lines that start with `+`, without it, of that comment and of the one above.
    pub markers: Vec<(String, Location)>,
}

/// All comments of one file, in order.
pub struct FileComments<'a> {
    pub file: &'a File,
    pub source: &'a str,
    pub ranges: Vec<tree_sitter::Range>,
}

impl FileComments<'_> {
    pub fn text(&self, range: &tree_sitter::Range) -> &str {
        &self.source[range.start_byte..range.end_byte]
    }

    pub fn above(&self, node: tree_sitter::Node<'_>) -> Comments {
        let before = &self.ranges[..self.ranges.partition_point(|range| range.start_byte < node.start_byte())];
        let mut next = node.start_byte();
        let leads_to_node = |range: &&tree_sitter::Range| {
            let line = self.source[..range.start_byte].rsplit('\n').next().unwrap_or_default();
            let between = &self.source[range.end_byte..std::mem::replace(&mut next, range.start_byte)];
            line.trim().is_empty() && between.trim().is_empty()
        };
        let own = &before[before.len() - before.iter().rev().take_while(leads_to_node).count()..];
        let mut blocks = own.chunk_by(|upper, lower| lower.start_point.row <= upper.end_point.row + 1).rev().peekable();
        let touches = |last: &tree_sitter::Range| last.end_point.row + 1 >= node.start_position().row;
        let doc = blocks.next_if(|block| block.last().is_some_and(touches)).unwrap_or_default();
        let located = |range: &tree_sitter::Range| {
            let span =
                Span { line: range.start_point.row as u32 + 1, column: range.start_point.column as u32 + 1, length: 0 };
            Some((marker(self.text(range))?.to_owned(), self.file.location(span)))
        };
        Comments {
            markers: blocks.next().unwrap_or_default().iter().chain(doc).filter_map(located).collect(),
            doc: prose(doc.iter().map(|range| self.text(range)).filter(|text| marker(text).is_none())),
        }
    }
}

/// What follows the `+`, if the comment is a marker.
pub fn marker(comment: &str) -> Option<&str> {
    comment.strip_prefix("//")?.trim().strip_prefix('+')
}

/// Go's `CommentGroup.Text`, less lines that start with `TODO` and all from a `---` on.
fn prose<'a>(comments: impl Iterator<Item = &'a str>) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for comment in comments {
        match comment.strip_prefix("//") {
            Some(line) if is_directive(line) => {}
            Some(line) => lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end()),
            None => lines.extend(comment.trim_start_matches("/*").trim_end_matches("*/").lines().map(str::trim)),
        }
    }
    lines.dedup_by(|line, above| line.is_empty() && above.is_empty());
    let (text, mut kept, mut in_code) = (lines.join("\n"), Vec::new(), false);
    for line in text.trim_matches('\n').lines() {
        in_code ^= line.starts_with("```") || line.starts_with("~~~");
        if !in_code && line.starts_with("---") {
            break;
        }
        kept.extend(Some(line).filter(|line| in_code || !line.starts_with("TODO")));
    }
    kept.join("\n")
}

/// Such as `//nolint:lll`.
fn is_directive(line: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    line.split_once(':')
        .is_some_and(|(tool, rest)| !tool.is_empty() && tool.chars().all(is_plain) && rest.starts_with(is_plain))
}
