//! yamllint's `indentation`, with `spaces: consistent` and `indent-sequences: whatever`: the first nested line of a
//! file sets the step for all, and a list may also stand level with its key.

use libyaml_safer::{Token, TokenData};

use super::lint::is_explicit;
use super::tokens::{Problem, Repair, Scanned, offset, range};

#[derive(Clone, Copy, PartialEq)]
enum Construct {
    Document,
    Map,
    List,
    /// A list that is level with its key, and so has no tokens for its start and its end.
    LevelList,
    /// In brackets or braces, with the indentation of the line that opens it.
    Flow {
        closes_at: i64,
    },
    Item,
    Key {
        is_explicit: bool,
    },
    Value,
}

struct Nesting {
    /// Innermost last, each with the column at which its lines must start.
    open: Vec<(Construct, i64)>,
    step: Option<i64>,
    /// The last line that has a token, and the column of the first token that started a line.
    line: Option<u64>,
    line_indent: i64,
}

pub fn check(source: &Scanned<'_>, problems: &mut Vec<Problem>) {
    let mut nesting = Nesting { open: Vec::new(), step: None, line: None, line_indent: 0 };
    let tokens = &source.tokens;
    for (index, near) in tokens.windows(3).enumerate() {
        let (before, token, after) = (&near[0], &near[1], &near[2]);
        let at = offset(token.start_mark);
        if let Some(expected) = nesting.expect(source.text, token).filter(|&expected| expected != column(token)) {
            let what = format!("an indentation of {} where {expected} is expected", column(token));
            let repair = usize::try_from(expected).ok().map(|to| Repair::Move { at, to });
            problems.push(Problem { repair, ..Problem::new("indentation", at, what) });
        }
        if nesting.enter([before, token, after], tokens.get(index + 3).unwrap_or(after)) {
            nesting.leave(token, after);
        } else {
            problems.push(Problem::new("indentation", at, "a `:` without a key"));
        }
    }
}

fn column(token: &Token) -> i64 {
    token.start_mark.column as i64
}

fn on_one_line(one: &Token, other: &Token) -> bool {
    one.start_mark.line == other.start_mark.line
}

fn is_property(token: &Token) -> bool {
    matches!(token.data, TokenData::Anchor { .. } | TokenData::Tag { .. })
}

fn ends_flow(token: &Token) -> bool {
    matches!(token.data, TokenData::FlowMappingEnd | TokenData::FlowSequenceEnd)
}

fn ends_entry(token: &Token) -> bool {
    ends_flow(token) || matches!(token.data, TokenData::BlockEnd | TokenData::Key)
}

fn ends_item(token: &Token) -> bool {
    matches!(token.data, TokenData::BlockEntry | TokenData::BlockEnd)
}

impl Nesting {
    /// The construct that is `depth` levels out from the innermost.
    fn around(&self, depth: usize) -> (Construct, i64) {
        self.open.iter().rev().nth(depth).copied().unwrap_or((Construct::Document, 0))
    }

    /// One step in from `base`. If no step is known yet, `token` sets it.
    fn deeper(&mut self, base: i64, token: &Token) -> i64 {
        base + *self.step.get_or_insert(column(token) - base)
    }

    /// Where `token` must stand, if it is the first of its line.
    fn expect(&mut self, text: &str, token: &Token) -> Option<i64> {
        let is_empty = matches!(&token.data, TokenData::Scalar { value, .. } if value.is_empty());
        if is_empty || token.data == TokenData::BlockEnd {
            return None;
        }
        let starts_line = self.line.is_none_or(|line| token.start_mark.line > line);
        let written = &text[range(token)];
        let breaks_at_end = written[written.trim_ascii_end().len()..].matches('\n').count();
        self.line = Some(token.end_mark.line - breaks_at_end as u64);
        if !starts_line {
            return None;
        }
        self.line_indent = column(token);
        Some(match self.around(0) {
            (Construct::Flow { closes_at }, _) if ends_flow(token) => closes_at,
            // yamllint has no column for a bracket that ends an open entry, so none is right.
            _ if ends_flow(token) => -1,
            (Construct::Key { is_explicit: true }, base) if token.data != TokenData::Value => self.deeper(base, token),
            (_, indent) => indent,
        })
    }

    /// Opens what `token` starts. Returns whether it fits in.
    fn enter(&mut self, [before, token, after]: [&Token; 3], after_that: &Token) -> bool {
        let (around, base) = self.around(0);
        let opened = match token.data {
            TokenData::BlockMappingStart if after.data != TokenData::Key => return false,
            TokenData::BlockMappingStart => (Construct::Map, column(token)),
            TokenData::BlockSequenceStart => (Construct::List, column(token)),
            TokenData::FlowMappingStart | TokenData::FlowSequenceStart => {
                let closes_at = self.line_indent;
                let indent = if on_one_line(token, after) { column(after) } else { self.deeper(closes_at, after) };
                (Construct::Flow { closes_at }, indent)
            }
            TokenData::BlockEntry if !ends_item(after) => {
                if !matches!(around, Construct::List | Construct::LevelList) {
                    self.open.push((Construct::LevelList, column(token)));
                }
                let is_free = on_one_line(token, after) || column(after) == column(token);
                (Construct::Item, if is_free { column(after) } else { self.deeper(column(token), after) })
            }
            TokenData::Key => (Construct::Key { is_explicit: is_explicit(token) }, base),
            TokenData::Value => {
                let Construct::Key { is_explicit } = around else { return false };
                let is_below = is_property(after) && on_one_line(before, after) && !on_one_line(after, after_that);
                let value = if is_below { after_that } else { after };
                if ends_entry(value) {
                    return true;
                }
                let is_list = matches!(value.data, TokenData::BlockSequenceStart | TokenData::BlockEntry);
                let is_free = !is_explicit && (on_one_line(before, value) || (is_list && column(value) == base));
                (Construct::Value, if is_free { column(value) } else { self.deeper(base, value) })
            }
            _ => return true,
        };
        self.open.push(opened);
        true
    }

    /// Closes all that ends with `token`.
    fn leave(&mut self, token: &Token, after: &Token) {
        let mut is_spent = false;
        let is_entry = |token: &Token| token.data == TokenData::BlockEntry;
        loop {
            let levels = match self.around(0).0 {
                Construct::Flow { .. } if ends_flow(token) && !std::mem::replace(&mut is_spent, true) => 1,
                Construct::Map | Construct::List
                    if token.data == TokenData::BlockEnd && !std::mem::replace(&mut is_spent, true) =>
                {
                    1
                }
                Construct::Item
                    if self.around(1).0 == Construct::LevelList
                        && !(is_entry(token) || is_property(token) || is_entry(after)) =>
                {
                    2
                }
                Construct::Item if ends_item(after) => 1,
                Construct::Value if token.data != TokenData::Value && !is_property(token) => 2,
                Construct::Key { .. } if ends_entry(after) => 1,
                _ => return,
            };
            self.open.truncate(self.open.len().saturating_sub(levels));
        }
    }
}
