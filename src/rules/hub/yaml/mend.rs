//! Making a file pass the hubs' YAML tools, with the same meaning.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use libyaml_safer::{ScalarStyle, Token, TokenData};

use super::tokens::{Problem, Repair, Scanned, line_start, lines, offset, quoted, range};
use super::{lint, safe_load};
use crate::yaml;

/// A round mends one level of nesting, so this is more than any real file needs.
const ROUNDS: usize = 100;

type Replacement = (Range<usize>, String);

/// The file with every problem mended that can be in place. Comments, order and quoting stay. Where that leaves a
/// problem and writing the file anew would lose nothing, it is written anew.
pub fn in_place(bytes: &[u8]) -> Option<Vec<u8>> {
    let meaning = values(bytes)?;
    let means_the_same = |text: &String| values(text.as_bytes()).as_ref() == Some(&meaning);
    // Beside a bare CR, even the line ends may be part of a value.
    let mut text = Some(yaml::decode(bytes).ok()?.replace("\r\n", "\n")).filter(means_the_same)?;
    for _ in 0..ROUNDS {
        let Some(next) = round(&text).filter(means_the_same) else { break };
        text = next;
    }
    let source = Scanned::scan(&text);
    let left = problems(&source);
    let mended = if left.is_empty() || would_lose(&source, &left) { text.clone().into_bytes() } else { anew(bytes)? };
    (mended != bytes).then_some(mended)
}

/// Whether only [`anew`] mends any of these problems, and would lose something.
pub fn needs_choice(source: &Scanned<'_>, problems: &[Problem]) -> bool {
    let is_mendable = |it: &Problem| it.repair.is_some() || [lint::NEW_LINES, super::ENCODING].contains(&it.kind);
    !problems.is_empty() && !problems.iter().any(is_mendable) && would_lose(source, problems)
}

fn would_lose(source: &Scanned<'_>, problems: &[Problem]) -> bool {
    source.comments().next().is_some() || problems.iter().any(|problem| problem.kind == lint::KEY_DUPLICATES)
}

/// The file as olmkit would write it: without comments, and with the last value of a repeated key.
pub fn anew(bytes: &[u8]) -> Option<Vec<u8>> {
    let documents: Vec<String> = values(bytes)?.iter().map(yaml::to_string).collect();
    Some(documents.join("---\n").into_bytes()).filter(|written| written != bytes)
}

fn values(bytes: &[u8]) -> Option<Vec<serde_json::Value>> {
    let path: Arc<Path> = Path::new("").into();
    Some(yaml::parse(bytes).ok()?.documents(&path).map(|root| root.to_json()).collect())
}

fn problems(source: &Scanned<'_>) -> Vec<Problem> {
    let mut problems = lint::problems(source);
    problems.extend(safe_load::problems(source));
    problems.sort_by_key(|problem| problem.at);
    problems
}

/// `None` if nothing is left that has a repair.
fn round(text: &str) -> Option<String> {
    let source = Scanned::scan(text);
    let (mut replacements, mut moves) = (Vec::new(), Vec::<Replacement>::new());
    for repair in problems(&source).into_iter().filter_map(|problem| problem.repair) {
        match repair {
            Repair::Replace(range, new) => replacements.push((range, new)),
            // A line that moves with an earlier one is judged again in the next round.
            Repair::Move { at, to } if moves.last().is_none_or(|(last, _)| last.end < line_start(text, at)) => {
                moves.extend(move_block(text, at, to));
            }
            Repair::Move { .. } => {}
        }
    }
    let edited = apply(text, if replacements.is_empty() { moves } else { replacements });
    Some(with_values_of(&source, &edited)).filter(|edited| edited != text)
}

/// Edits that move the token at `at` to the column `to`, and with it its comments and the lines below that are
/// indented as far.
fn move_block(text: &str, at: usize, to: usize) -> Vec<Replacement> {
    let from = text[line_start(text, at)..at].chars().count();
    let shift = |end: usize| (end - from.saturating_sub(to)..end, " ".repeat(to.saturating_sub(from)));
    let below = lines(&text[at..]).skip(1).map(|(start, line)| {
        let content = line.trim_start_matches(' ');
        (at + start, line.len() - content.len(), content)
    });
    let own =
        below.take_while(|&(_, indent, content)| indent >= from || content.is_empty() || content.starts_with('#'));
    let moved = own.filter(|&(_, indent, content)| indent >= from && !content.is_empty());
    let comment = format!("{}#", " ".repeat(from));
    let above = text[..line_start(text, at)].split_inclusive('\n').rev().take_while(|line| line.starts_with(&comment));
    let above = above.scan(line_start(text, at), |start, line| {
        *start -= line.len();
        Some(*start + from)
    });
    above.chain([at]).chain(moved.map(|(start, _, _)| start + from)).map(shift).collect()
}

/// Of edits that overlap, the first is made.
fn apply(text: &str, mut edits: Vec<Replacement>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let (mut edited, mut done) = (String::new(), 0);
    for (range, new) in edits {
        if let Some(kept) = text.get(done..range.start) {
            edited.extend([kept, &new]);
            done = range.end;
        }
    }
    edited + &text[done..]
}

/// White space inside a scalar may be part of its value. Each scalar that an edit changed gets its value back, in quotes.
fn with_values_of(original: &Scanned<'_>, edited: &str) -> String {
    fn scalars(tokens: &[Token]) -> impl Iterator<Item = (&Token, &str, ScalarStyle)> {
        tokens.iter().filter_map(|token| match &token.data {
            TokenData::Scalar { value, style } => Some((token, value.as_str(), *style)),
            _ => None,
        })
    }
    let now = Scanned::scan(edited);
    let changed = scalars(&original.tokens).zip(scalars(&now.tokens)).filter(|(old, new)| old.1 != new.1);
    let restore = changed.map(|((_, value, _), (token, _, style))| {
        let line = &edited[line_start(edited, offset(token.start_mark))..];
        let indent = " ".repeat(line.len() - line.trim_start_matches([' ', '-']).len() + 2);
        let end = if matches!(style, ScalarStyle::Literal | ScalarStyle::Folded) { "\n" } else { "" };
        (range(token), quoted_by_line(value, &indent) + end)
    });
    apply(edited, restore.collect())
}

/// A double-quoted scalar with a line for each line of `value`, so that it stays readable.
fn quoted_by_line(value: &str, indent: &str) -> String {
    let escaped = |line: &str| {
        let text = quoted(line);
        // Leading spaces would count as indentation.
        format!("{}{}", if line.starts_with(' ') { "\\" } else { "" }, &text[1..text.len() - 1])
    };
    format!("\"{}\"", value.split_inclusive('\n').map(escaped).collect::<Vec<_>>().join(&format!("\\\n{indent}")))
}
