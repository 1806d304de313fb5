//! The grammar of olmkit's own files, such as olmkit.yaml. No cluster reads them, so they are standard YAML 1.2,
//! as editors know it. Bare scalars mean what they mean in a manifest.

use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle};

use super::build::{self, Builder, CORE_TAGS};
use super::{Span, SyntaxError};

pub(super) fn read(source: &str, builder: &mut Builder) -> Result<(), SyntaxError> {
    let source = source.replace('\u{85}', "\n").replace("\n\u{FEFF}", "\n");
    let place = |start: Marker, length: usize| Span {
        line: start.line() as u32,
        column: start.col() as u32 + 1,
        length: length as u32,
    };
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        bom_inside_document_as_content: true,
    };
    for event in Parser::new_from_str_with_options(&source, options) {
        let (event, range) = event.map_err(|error| match (error.kind(), place(*error.marker(), 1)) {
            (ErrorKind::RecursionLimitExceeded, span) => build::too_deep(span),
            (kind, span) => SyntaxError::new(span, kind.to_string(), build::FIX),
        })?;
        let one_line = range.start.line() == range.end.line();
        let span = place(range.start, if one_line { range.end.col().saturating_sub(range.start.col()) } else { 0 });
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let core = tag.as_deref().map(|tag| tag.suffix_in_namespace(CORE_TAGS));
                let tag = core.map(|name| name.map(|name| format!("{CORE_TAGS}{name}")).unwrap_or_default());
                builder.scalar(&value, matches!(style, ScalarStyle::Plain { .. }), tag.as_deref(), anchor_id, span)?;
            }
            Event::SequenceStart { anchor_id, .. } => builder.start(false, anchor_id, span)?,
            Event::MappingStart { anchor_id, .. } => builder.start(true, anchor_id, span)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.end()?,
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id, span)?,
            Event::DocumentEnd { .. } => _ = builder.end_document(span)?,
            _ => {}
        }
    }
    Ok(())
}
