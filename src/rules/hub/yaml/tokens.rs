//! A file's tokens as PyYAML sees them. yamllint and both hubs read YAML with it.
//!
//! libyaml is PyYAML's scanner in C, so it gives the same tokens at the same places. It is more lenient in two ways,
//! which [`Scanned::syntax_problems`] makes up for (yaml/pyyaml 6.0.3, lib/yaml/scanner.py).

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use libyaml_safer::{Mark, Parser, ScalarStyle, Scanner, Token, TokenData};
use regex::Regex;

use crate::yaml::Span;

/// Something that one of the hubs' YAML tools refuses.
#[derive(Debug)]
pub struct Problem {
    /// yamllint's name for the kind of problem.
    pub kind: &'static str,
    /// A byte offset into the text.
    pub at: usize,
    pub what: String,
    pub repair: Option<Repair>,
}

#[derive(Debug)]
pub enum Repair {
    Replace(Range<usize>, String),
    /// Moves the token at the offset `at` to the column `to`, and with it the lines below that belong to it.
    Move {
        at: usize,
        to: usize,
    },
}

impl Problem {
    pub fn new(kind: &'static str, at: usize, what: impl Into<String>) -> Self {
        Self { kind, at, what: what.into(), repair: None }
    }

    pub fn replacing(self, range: Range<usize>, text: impl Into<String>) -> Self {
        Self { repair: Some(Repair::Replace(range, text.into())), ..self }
    }
}

pub struct Scanned<'a> {
    pub text: &'a str,
    /// Up to the first error.
    pub tokens: Vec<Token>,
    error: Option<libyaml_safer::Error>,
}

impl<'a> Scanned<'a> {
    pub fn scan(text: &'a str) -> Self {
        let input = for_libyaml(text);
        let mut scanner = Scanner::new();
        scanner.set_input(input.as_bytes());
        let mut error = None;
        let tokens = scanner.map_while(|token| token.map_err(|found| error = Some(found)).ok());
        let tokens = tokens.map(|token| within(text, token)).collect();
        Self { text, tokens, error }
    }

    /// For a text whose tokens are known to be sound, so that only its lines are judged.
    pub fn without_tokens(text: &'a str) -> Self {
        Self { text, tokens: Vec::new(), error: None }
    }

    pub fn span(&self, at: usize) -> Span {
        let before = &self.text[..self.text.floor_char_boundary(at)];
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let column = before[line_start(before, before.len())..].chars().count() + 1;
        Span { line: line as u32, column: column as u32, length: 1 }
    }

    /// The text between each token and the next, with its offset. It holds white space and comments.
    fn gaps(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.tokens.windows(2).filter_map(|pair| {
            let start = offset(pair[0].end_mark);
            Some((start, self.text.get(start..offset(pair[1].start_mark))?))
        })
    }

    /// Each line of each gap, as its offset, its white space and its comment.
    fn gap_lines(&self) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
        self.gaps().flat_map(|(start, gap)| lines(gap).map(move |(at, line)| (start + at, line))).map(|(at, line)| {
            let (space, comment) = line.split_at(line.find('#').unwrap_or(line.len()));
            (at, space, comment)
        })
    }

    /// Each comment, with its offset.
    pub fn comments(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.gap_lines().filter(|line| !line.2.is_empty()).map(|(at, space, comment)| (at + space.len(), comment))
    }

    /// Where PyYAML's scanner stops.
    pub fn syntax_problems(&self) -> Vec<Problem> {
        let mut problems = Vec::from_iter(self.error.as_ref().map(|error| self.syntax_problem(error)));
        let tab = |at| Problem::new("syntax", at, "a tab outside quotes").replacing(at..at + 1, " ");
        let tabs_in = |start: usize, text: &'a str| text.match_indices('\t').map(move |(at, _)| tab(start + at));
        if self.text.contains('\t') {
            problems.extend(self.gap_lines().flat_map(|(at, space, _)| tabs_in(at, space)));
        }
        let mut flow_depth = 0;
        for token in &self.tokens {
            let (start, written) = (offset(token.start_mark), &self.text[range(token)]);
            match &token.data {
                TokenData::FlowMappingStart | TokenData::FlowSequenceStart => flow_depth += 1,
                TokenData::FlowMappingEnd | TokenData::FlowSequenceEnd => flow_depth -= 1,
                TokenData::Scalar { style: ScalarStyle::Plain, value } => {
                    problems.extend(tabs_in(start, written));
                    if flow_depth > 0 && written.contains('?') {
                        let problem = Problem::new("syntax", start, "an unquoted `?` inside brackets");
                        problems.push(problem.replacing(range(token), quoted(value)));
                    }
                }
                TokenData::Scalar { style: ScalarStyle::Literal | ScalarStyle::Folded, .. } => {
                    problems.extend(tabs_in(start, written.split(['\n', '#']).next().unwrap_or_default()));
                }
                _ => {}
            }
        }
        problems
    }

    /// Where tokens that are each sound do not add up to documents.
    pub fn grammar_problem(&self) -> Option<Problem> {
        let input = for_libyaml(self.text);
        let mut parser = Parser::new();
        parser.set_input(input.as_bytes());
        parser.find_map(Result::err).filter(|_| self.error.is_none()).map(|error| self.syntax_problem(&error))
    }

    fn syntax_problem(&self, error: &libyaml_safer::Error) -> Problem {
        Problem::new("syntax", error.problem_mark().map_or(0, offset).min(self.text.len()), error.problem())
    }
}

/// A line break that a block scalar keeps as it is, so that [`within`] can tell it from the text's own.
const ADDED_BREAK: char = '\u{2028}';

/// libyaml-safer 0.3 panics if the text ends inside a line of a block scalar, so the last line gets a break. It takes
/// a leading byte 0xEF for a byte order mark, though decoding has removed that, so another letter stands in.
fn for_libyaml(text: &str) -> Cow<'_, str> {
    let mut input = with_comma_tags_masked(text);
    if text.as_bytes().starts_with(&[0xEF]) {
        input.to_mut().replace_range(..3, "あ");
    }
    if !text.is_empty() && !text.ends_with('\n') {
        input.to_mut().push(ADDED_BREAK);
    }
    input
}

/// The token without [`ADDED_BREAK`].
fn within(text: &str, mut token: Token) -> Token {
    let end = text.len() as u64;
    if let TokenData::Scalar { value, .. } = &mut token.data
        && token.end_mark.index > end
        && value.ends_with(ADDED_BREAK)
    {
        value.pop();
    }
    token.start_mark.index = token.start_mark.index.min(end);
    token.end_mark.index = token.end_mark.index.min(end);
    token
}

/// libyaml-safer 0.3 panics on a tag that ends in a comma, as in `[!a, b]`. With `~` for `!` that is a plain scalar,
/// while text inside a scalar stays text, and nothing moves.
fn with_comma_tags_masked(text: &str) -> Cow<'_, str> {
    static TAG: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?:^|[^A-Za-z0-9])![!-~]*,").ok());
    let masked = |found: &regex::Captures<'_>| found[0].replace('!', "~");
    TAG.as_ref().filter(|_| text.contains('!')).map_or(text.into(), |tag| tag.replace_all(text, masked))
}

pub fn offset(mark: Mark) -> usize {
    mark.index as usize
}

pub fn range(token: &Token) -> Range<usize> {
    offset(token.start_mark)..offset(token.end_mark)
}

/// The offset of the line that holds the offset `at`.
pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |end| end + 1)
}

/// Each line with its offset, without its line break. What follows the last break is a line too.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).scan(0, |next, end| {
        let at = std::mem::replace(next, end + 1);
        let line = &text[at..end];
        Some((at, if end < text.len() { line.strip_suffix('\r').unwrap_or(line) } else { line }))
    })
}

/// A double-quoted scalar on one line. JSON's strings are YAML's too.
pub fn quoted(value: &str) -> String {
    serde_json::Value::from(value).to_string()
}
