//! Cutting and inserting text, in the style of the file.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::content::indented;
use super::layout::{self, Child, Layout, Notation, begins_line, column, line_end, line_start};
use crate::yaml::to_flow;

/// Ranges of the old text, in order, each with what takes its place.
pub type Splices = Vec<(Range<usize>, String)>;

/// A file's text and habits.
pub struct EditedText<'a> {
    text: &'a str,
    is_json: bool,
    indents_lists: bool,
}

impl<'a> EditedText<'a> {
    pub fn new(text: &'a str, root: Option<&Layout>) -> Self {
        let indents_lists = root.and_then(|root| Some(root.keyed_lists().first()?.is_indented(text))).unwrap_or(true);
        Self { text, is_json: serde_json::from_str::<IgnoredAny>(text).is_ok(), indents_lists }
    }

    pub fn apply(&self, splices: Splices) -> String {
        let is_crlf = self.text[..line_end(self.text, 0)].ends_with("\r\n");
        let mut out = self.text.to_owned();
        for (range, new) in splices.into_iter().rev() {
            out.replace_range(range, &if is_crlf { new.replace('\n', "\r\n") } else { new });
        }
        out
    }

    pub fn flow(&self, value: &Value) -> String {
        if self.is_json { value.to_string() } else { to_flow(value) }
    }

    /// New lines in block style, with their lists indented or not as the file's are.
    fn restyled(&self, lines: &str) -> String {
        let roots = layout::documents(lines).unwrap_or_default();
        let lists: Vec<&Child> = roots.iter().flat_map(Layout::keyed_lists).collect();
        let mut at = 0;
        let shift = |line: &str| {
            let begins = at;
            at += line.len();
            let holds = |list: &&&Child| (line_end(lines, list.start)..list.value.range.end).contains(&begins);
            let odd = lists.iter().filter(holds).filter(|list| list.is_indented(lines) != self.indents_lists).count();
            match line {
                "\n" => line.to_owned(),
                _ if self.indents_lists => format!("{}{line}", "  ".repeat(odd)),
                _ => line.get(2 * odd..).unwrap_or(line).to_owned(),
            }
        };
        lines.split_inclusive('\n').map(shift).collect()
    }

    /// Whole lines at `at`, which is the start of a line or the end of the text.
    fn insert(&self, at: usize, lines: &str) -> (Range<usize>, String) {
        let is_open = !lines.is_empty() && at > 0 && !self.text[..at].ends_with('\n');
        (at..at, format!("{}{lines}", if is_open { "\n" } else { "" }))
    }

    /// The first entries of a file that has none.
    pub fn begin(&self, lines: &str) -> Splices {
        vec![self.insert(self.text.len(), &self.restyled(lines))]
    }

    /// Adds to a map or a list in block style.
    pub fn add_lines(&self, parent: &Layout, lines: &str) -> Splices {
        let (text, indent) = (self.text, column(self.text, parent.range.start));
        let mut at = line_end(text, parent.range.end);
        // A comment that is indented further still belongs to the last member.
        let is_inner_comment = |line: &&str| line.trim_start().starts_with('#') && line.find('#') > Some(indent);
        at += text[at..].split_inclusive('\n').take_while(is_inner_comment).map(str::len).sum::<usize>();
        vec![self.insert(at, &indented(&self.restyled(lines), indent))]
    }

    /// Adds to a map or a list between brackets.
    pub fn add_in_flow(&self, parent: &Layout, new: &str) -> Splices {
        let (text, close) = (self.text, parent.range.end - 1);
        let Some(last) = parent.members.last() else { return vec![(close..close, new.to_owned())] };
        let end = last.value.range.end;
        let below = line_end(text, end);
        if !begins_line(text, last.start) || below > close {
            return vec![(end..end, format!(", {new}"))];
        }
        let indent = &text[line_start(text, last.start)..last.start];
        let (before, after) = if text[end..].trim_start().starts_with(',') { ("", ",") } else { (",", "") };
        vec![(end..end, before.to_owned()), self.insert(below, &format!("{indent}{new}{after}\n"))]
    }

    /// Gives a member another value. `lines` hold it as the value of the key `k`, or as an item, after any comment.
    pub fn replace(&self, parent: &Layout, member: &Child, value: &Value, lines: &str) -> Splices {
        let (text, old) = (self.text, &member.value);
        if let Some(quoted) = self.quoted_as(old, value) {
            return vec![(old.range.clone(), quoted)];
        }
        if parent.form == Notation::Flow || (old.form == Notation::Flow && !old.members.is_empty()) {
            let gap = if old.range.is_empty() { " " } else { "" };
            return vec![(old.range.clone(), format!("{gap}{}", self.flow(value)))];
        }
        let (lines, indent) = (self.restyled(lines), column(text, member.start));
        let (comment, lines) = lines.split_at(if lines.starts_with('#') { line_end(&lines, 0) } else { 0 });
        let (head, tail) = lines.split_once('\n').unwrap_or((lines, ""));
        let head = head.get(if member.key.is_some() { "k:".len() } else { "-".len() }..).unwrap_or_default();
        // A comment between a key and the block below it is about the key, and stays.
        let first_line = text[member.after_mark..line_end(text, member.after_mark)].trim_end();
        let is_kept = first_line.trim_start().starts_with('#') && !old.range.is_empty();
        vec![
            self.insert(line_start(text, member.start), &indented(comment, indent)),
            (member.after_mark..old.range.end, format!("{head}{}", if is_kept { first_line } else { "" })),
            self.insert(line_end(text, old.range.end), &indented(tail, indent)),
        ]
    }

    /// A string in the quotes that the old one had.
    fn quoted_as(&self, old: &Layout, value: &Value) -> Option<String> {
        let new = value.as_str().filter(|new| new.chars().all(|c| c == ' ' || c.is_ascii_graphic()))?;
        let written = self.text.get(old.range.clone()).filter(|_| old.form == Notation::Scalar)?;
        let is_block = self.text[..old.range.start].trim_end().ends_with(['|', '>', '+']) || written.contains('\n');
        match written.chars().next().filter(|_| !is_block && !begins_line(self.text, old.range.start))? {
            '"' => Some(value.to_string()),
            '\'' => Some(format!("'{}'", new.replace('\'', "''"))),
            _ => None,
        }
    }

    /// Takes out a member. In block style, it must not be the only one.
    pub fn remove(&self, parent: &Layout, index: usize) -> Splices {
        let (text, member) = (self.text, &parent.members[index]);
        let (start, end) = (member.start, member.value.range.end);
        let skip_space = |at: usize| text.len() - text[at..].trim_start().len();
        let range = match parent.form {
            Notation::Flow if text[end..].trim_start().starts_with(',') => start..skip_space(skip_space(end) + 1),
            Notation::Flow => match index.checked_sub(1).map(|before| parent.members[before].value.range.end) {
                Some(before) if !text[before..start].contains('#') => before..end,
                _ => start..end,
            },
            _ if begins_line(text, start) => line_start(text, start)..line_end(text, end),
            // It shares its line with a dash, which the next member takes over.
            _ => start..skip_space(line_end(text, end)),
        };
        vec![(range, String::new())]
    }
}
