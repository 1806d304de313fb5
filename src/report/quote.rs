//! The source lines that a report carries, so that writing it needs no file.

use crate::text::one_line;
use crate::yaml::Span;

/// How much of a line is kept on each side of a span's start. A line of JSON can be megabytes long.
const CHARS_BEFORE: usize = 200;
const CHARS_AFTER: usize = 400;

/// The part of a line around a span, safe to print.
#[derive(Clone, Debug, PartialEq)]
pub struct Quote {
    pub text: String,
    /// The span, in bytes of `text`.
    pub marked: std::ops::Range<usize>,
    /// Whether the start of the line is left out.
    pub is_cut: bool,
}

impl Quote {
    /// One for each of `spans` that lies in `text`. They are sorted, so that `text` is walked once.
    pub fn all(text: &str, spans: impl IntoIterator<Item = Span>) -> Vec<(Span, Self)> {
        let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
        // The current line and its number, and a column in it with its offset.
        let (mut line, mut number, mut column, mut offset) = ("", 0, 1, 0);
        let mut quotes = Vec::new();
        for span in spans.into_iter().filter(|span| span.is_known()) {
            if span.line > number {
                let start = starts.nth((span.line - number - 1) as usize);
                let Some(next) = start.and_then(|start| text[start..].lines().next()) else { break };
                (line, number, column, offset) = (next, span.line, 1, 0);
            }
            offset += length_of(&line[offset..], span.column.saturating_sub(column) as usize);
            column = span.column;
            quotes.push((span, Self::around(line, offset, span.length as usize)));
        }
        quotes
    }

    fn around(line: &str, offset: usize, chars: usize) -> Self {
        let (before, after) = line.split_at(offset);
        let start = before.char_indices().nth_back(CHARS_BEFORE).map_or(0, |(at, _)| at);
        let (before, after) = (one_line(&before[start..]), one_line(&after[..length_of(after, CHARS_AFTER)]));
        let length = if chars == 0 { after.trim_end().len() } else { length_of(&after, chars) };
        Self { marked: before.len()..before.len() + length, text: before + &after, is_cut: start > 0 }
    }
}

/// The bytes that the first `chars` characters take.
fn length_of(text: &str, chars: usize) -> usize {
    text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(text: &str, spans: &[(u32, u32, u32)]) -> Vec<(String, bool)> {
        let spans = spans.iter().map(|&(line, column, length)| Span { line, column, length });
        Quote::all(text, spans).into_iter().map(|(_, it)| (it.text[it.marked].to_owned(), it.is_cut)).collect()
    }

    #[test]
    fn spans_are_found_by_character_and_a_long_line_is_cut() {
        let text = format!("é: ü x \r\n\n{}end", "é".repeat(1000));
        let found = marked(&text, &[(1, 1, 1), (1, 4, 0), (2, 5, 1), (3, 1001, 9), (4, 1, 1)]);
        let expected = [("é", false), ("ü x", false), ("", false), ("end", true)];
        assert_eq!(found, expected.map(|(text, is_cut)| (text.to_owned(), is_cut)));
    }
}
