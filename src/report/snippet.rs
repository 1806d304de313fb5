//! The source line that a location points at.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Origin, Snippet};

use crate::load::folder::read_file;
use crate::olm::file::Content;
use crate::text::one_line;
use crate::yaml::{self, Location};

/// How much of a line is kept after the start of the span. A line of JSON can be megabytes long.
const SHOWN_CHARS: usize = 400;

/// Finds lines in the report's own sources, else on disk.
pub struct Sources<'a> {
    kept: &'a BTreeMap<Arc<Path>, Arc<Content>>,
    /// Findings come sorted by file, so one is enough.
    last: Option<(Arc<Path>, String)>,
}

impl<'a> Sources<'a> {
    pub fn new(kept: &'a BTreeMap<Arc<Path>, Arc<Content>>) -> Self {
        Self { kept, last: None }
    }

    fn line(&mut self, location: &Location) -> Option<&str> {
        let index = location.line()? as usize - 1;
        if self.last.as_ref().is_none_or(|(path, _)| *path != location.path) {
            let text = match self.kept.get(&location.path) {
                Some(content) => yaml::decode(content.bytes()).ok()?.into_owned(),
                None => yaml::decode(&read_file(&location.path).ok()?).ok()?.into_owned(),
            };
            self.last = Some((Arc::clone(&location.path), text));
        }
        self.last.as_ref()?.1.lines().nth(index)
    }

    /// The line with its span marked, or just the place if the line cannot be had.
    pub fn element(&mut self, location: &Location, kind: AnnotationKind, label: Option<&str>) -> Element<'static> {
        let path = one_line(&location.path().to_string_lossy());
        let (span, label) = (location.span, label.map(one_line));
        let Some(line) = self.line(location) else {
            let origin = Origin::path(path);
            return if span.is_known() {
                origin.line(span.line as usize).char_column(span.column as usize)
            } else {
                origin
            }
            .into();
        };
        let first = span.column as usize - 1;
        let line = one_line(&line.chars().take(first + SHOWN_CHARS).collect::<String>());
        let offset = |chars: usize| line.char_indices().nth(chars).map_or(line.len(), |(offset, _)| offset);
        let start = offset(first);
        let end =
            if span.length == 0 { line.trim_end().len().max(start) } else { offset(first + span.length as usize) };
        Snippet::source(line)
            .line_start(span.line as usize)
            .path(path)
            .annotation(kind.span(start..end).label(label))
            .into()
    }
}
