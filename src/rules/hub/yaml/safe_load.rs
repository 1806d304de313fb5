//! What PyYAML's `safe_load` refuses in a file that Kubernetes reads (yaml/pyyaml 6.0.3, lib/yaml/composer.py,
//! resolver.py and constructor.py).

use foldhash::HashSet;
use libyaml_safer::{ScalarStyle, Token, TokenData};

use super::tokens::{Problem, Scanned, offset, quoted, range};

/// The kind of the problems that a value has, however the file is laid out.
pub const VALUE: &str = "value";

const TAGS: [&str; 12] =
    ["null", "bool", "int", "float", "binary", "timestamp", "omap", "pairs", "set", "str", "seq", "map"];

/// In the order of the text.
pub fn problems(source: &Scanned<'_>) -> Vec<Problem> {
    let mut problems = source.syntax_problems();
    problems.extend(second_document(&source.tokens));
    let mut anchors = HashSet::default();
    for pair in source.tokens.windows(2) {
        let (token, at) = (&pair[1], offset(pair[1].start_mark));
        match &token.data {
            TokenData::Anchor { value } if !anchors.insert(value) => {
                problems.push(Problem::new("anchors", at, format!("the anchor `{value}` a second time")));
            }
            TokenData::Tag { handle, suffix } => {
                let name =
                    if handle == "!!" { Some(suffix.as_str()) } else { suffix.strip_prefix("tag:yaml.org,2002:") };
                if suffix != "!" && !name.is_some_and(|name| TAGS.contains(&name)) {
                    problems.push(Problem::new(VALUE, at, format!("the tag `{}`", &source.text[range(token)])));
                }
            }
            TokenData::Scalar { style: ScalarStyle::Plain, value }
                if !matches!(pair[0].data, TokenData::Tag { .. }) =>
            {
                let what = match value.as_str() {
                    "=" | "<<" if pair[0].data == TokenData::Key => continue,
                    // The scanner is shown a tag before a comma as a scalar.
                    _ if source.text[at..].starts_with('!') => {
                        problems.push(Problem::new(VALUE, at, "a tag that ends in a comma"));
                        continue;
                    }
                    _ => refusal(value),
                };
                let Some(what) = what else { continue };
                let problem = Problem::new(VALUE, at, format!("an unquoted `{value}` {what}"));
                problems.push(problem.replacing(range(token), quoted(value)));
            }
            _ => {}
        }
    }
    problems.sort_by_key(|problem| problem.at);
    problems
}

/// Why a bare scalar cannot be a value.
pub fn refusal(text: &str) -> Option<&'static str> {
    match text {
        "=" | "<<" => Some("as a value"),
        _ if has_no_digits(text) => Some("as a number without digits"),
        _ => is_impossible_time(text).then_some("as a date that does not exist"),
    }
}

/// A `---` after the first document has begun. It can go if either side of it is empty.
fn second_document(tokens: &[Token]) -> Option<Problem> {
    let is_directive =
        |it: &Token| matches!(it.data, TokenData::VersionDirective { .. } | TokenData::TagDirective { .. });
    let first = tokens.iter().skip(1).position(|token| !is_directive(token))? + 1;
    let index = (first + 1..tokens.len()).find(|&index| tokens[index].data == TokenData::DocumentStart)?;
    let is_marker = |token: &Token| matches!(token.data, TokenData::DocumentStart | TokenData::StreamEnd);
    let problem = Problem::new("documents", offset(tokens[index].start_mark), "a second document, even if it is empty");
    let is_spare = is_marker(&tokens[index - 1]) || tokens.get(index + 1).is_some_and(is_marker);
    Some(if is_spare { problem.replacing(range(&tokens[index]), "") } else { problem })
}

/// Such as `0x_`, which has the form of an integer.
fn has_no_digits(text: &str) -> bool {
    text.ends_with('_') && ["0x", "0b"].contains(&text.strip_prefix(['+', '-']).unwrap_or(text).trim_end_matches('_'))
}

/// Whether it has the form of a timestamp, and Python's `datetime` refuses its numbers.
fn is_impossible_time(text: &str) -> bool {
    super::types::timestamp(text).is_some_and(|parts| {
        let part = |index| parts.get(index).and_then(|part| part.as_str().parse().ok()).unwrap_or(0);
        let year = parts[1].parse().unwrap_or(0);
        year == 0 || jiff::civil::DateTime::new(year, part(2), part(3), part(4), part(5), part(6), 0).is_err()
    })
}
