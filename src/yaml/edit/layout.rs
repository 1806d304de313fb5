//! Where each value of a file begins and ends, in bytes.

use std::ops::Range;

use granit_parser::{Event, Parser, StructureStyle};

/// A value as it is written.
#[derive(Debug)]
pub struct Layout {
    /// Without the comments and blank lines after it. Empty for a null that is not spelt out.
    pub range: Range<usize>,
    pub form: Notation,
    pub members: Vec<Child>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    /// An alias too, as nothing can be edited inside one.
    Scalar,
    BlockMap,
    BlockList,
    /// A map or a list between brackets.
    Flow,
}

/// An entry of a map, or an item of a list.
#[derive(Debug)]
pub struct Child {
    /// Where its key, its dash or its bare value begins.
    pub start: usize,
    /// Just after the colon or the dash.
    pub after_mark: usize,
    pub key: Option<Range<usize>>,
    pub value: Layout,
}

/// The documents of `text` that are maps or lists. `None` if it does not parse.
pub fn documents(text: &str) -> Option<Vec<Layout>> {
    // For each open collection: whether it is a map, and a key that waits for its value.
    let mut open: Vec<(Layout, bool, Option<Range<usize>>)> = Vec::new();
    let mut roots = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.ok()?;
        let range = || Some(span.start.byte_offset()?..span.end.byte_offset()?);
        let begun = |style, block| {
            let form = if style == StructureStyle::Flow { Notation::Flow } else { block };
            Some(Layout { range: range()?, form, members: Vec::new() })
        };
        let value = match event {
            Event::MappingStart { style, .. } => {
                open.push((begun(style, Notation::BlockMap)?, true, None));
                continue;
            }
            Event::SequenceStart { style, .. } => {
                open.push((begun(style, Notation::BlockList)?, false, None));
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let (mut done, ..) = open.pop()?;
                done.range = match done.form {
                    Notation::Flow => done.range.start..range()?.start + 1,
                    _ => done.members.first()?.start..done.members.last()?.value.range.end,
                };
                done
            }
            Event::Scalar { .. } | Event::Alias { .. } => {
                let range = range()?;
                let end = range.start + text.get(range.clone())?.trim_end_matches([' ', '\t', '\r', '\n']).len();
                Layout { range: range.start..end, form: Notation::Scalar, members: Vec::new() }
            }
            _ => continue,
        };
        match open.last_mut() {
            None => roots.extend(Some(value).filter(|root| root.form != Notation::Scalar)),
            Some((_, true, key @ None)) => *key = Some(value.range),
            Some((parent, _, key)) => {
                let member = member(text, parent.form, key.take(), value)?;
                parent.members.push(member);
            }
        }
    }
    Some(roots)
}

fn member(text: &str, parent: Notation, key: Option<Range<usize>>, mut value: Layout) -> Option<Child> {
    let (start, after_mark) = match (&key, parent) {
        (Some(key), _) => {
            let rest = text.get(key.end..)?;
            (key.start, rest.trim_start().strip_prefix(':').map_or(key.end, |after| text.len() - after.len()))
        }
        (None, Notation::Flow) => (value.range.start, value.range.start),
        (None, _) => dash_before(text, value.range.start).map(|dash| (dash, dash + 1))?,
    };
    if value.range.is_empty() || value.range.start < after_mark {
        value.range = after_mark..after_mark;
    }
    Some(Child { start, after_mark, key, value })
}

/// The dash of the item whose value begins at `at`.
fn dash_before(text: &str, mut at: usize) -> Option<usize> {
    loop {
        let start = line_start(text, at);
        let line = text[start..at].split('#').next()?;
        let is_dash = |&index: &usize| line[index + 1..].chars().next().is_none_or(char::is_whitespace);
        if let Some(index) = line.rmatch_indices('-').map(|(index, _)| index).find(is_dash) {
            return Some(start + index);
        }
        at = start.checked_sub(1)?;
    }
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |index| index + 1)
}

/// Just after the line break that ends the line of `at`.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |index| at + index + 1)
}

/// From 0, in characters.
pub fn column(text: &str, at: usize) -> usize {
    text[line_start(text, at)..at].chars().count()
}

pub fn begins_line(text: &str, at: usize) -> bool {
    text[line_start(text, at)..at].trim().is_empty()
}

impl Layout {
    /// The lists in block style that are values of keys, in the order written, each with its entry.
    pub fn keyed_lists(&self) -> Vec<&Child> {
        let own = |member: &Child| member.key.is_some() && member.value.form == Notation::BlockList;
        self.members.iter().flat_map(|it| own(it).then_some(it).into_iter().chain(it.value.keyed_lists())).collect()
    }
}

impl Child {
    /// Whether its value stands to the right of its key.
    pub fn is_indented(&self, text: &str) -> bool {
        column(text, self.value.range.start) > column(text, self.start)
    }
}
