//! Telling from a file's lines that its tokens would show nothing to the hubs' YAML tools.
//!
//! Scanning for tokens costs several times what reading the file did, and nearly all files are laid out in one way:
//! by indentation in even steps, with single spaces, and without anchors, tags or a second document. This recognises
//! that way alone. It never reports a problem, so to be unsure is only slow.

use memchr::{memchr, memchr2, memmem};

use super::safe_load;
use super::tokens::lines;
use crate::yaml::{Tree, leading_spaces};

/// How the last line ended. Each has the column of the key or the `-` that the value belongs to.
#[derive(Clone, Copy)]
enum Ending {
    /// The value, if there is one, stands below.
    Key(usize),
    Complete(usize),
    /// A bare scalar, which deeper lines continue.
    Bare(usize),
    /// A `|` or `>` scalar.
    Block(usize),
    /// A quote that is still open.
    Quoted(usize, u8),
}

/// `tree` is what Kubernetes reads `text` as. Since it does read it, a line that is no deeper than the one before lines
/// up with an earlier one, and only the steps inwards need checking.
pub fn is_usual(text: &str, tree: &Tree) -> bool {
    let has = |part: &str| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    let has_odd_break =
        has("\r") || (!text.is_ascii() && ["\u{85}", "\u{2028}", "\u{2029}", "\u{FEFF}"].into_iter().any(has));
    tree.key_problems().is_empty() && !has_odd_break && !has("# yamllint ") && follow_lines(text, has("\t")).is_some()
}

/// `None` at the first line that is unusual.
fn follow_lines(text: &str, has_tabs: bool) -> Option<()> {
    let (mut ending, mut step, mut has_begun) = (Ending::Complete(0), None, false);
    for (_, line) in lines(text) {
        let indent = leading_spaces(line.as_bytes());
        let content = &line[indent..];
        ending = match ending {
            Ending::Block(parent) if indent > parent => continue,
            Ending::Quoted(parent, quote) => end_quoted(content, parent, quote)?,
            _ if has_tabs && memchr(b'\t', content.as_bytes()).is_some() => return None,
            _ if content.is_empty() || content.starts_with('#') => continue,
            Ending::Bare(parent) if indent > parent => continue,
            Ending::Key(parent) if indent > parent => {
                (*step.get_or_insert(indent - parent) == indent - parent).then_some(())?;
                entry(content, indent, Some(parent))?
            }
            Ending::Complete(parent) if indent > parent => return None,
            _ if !has_begun && line == "---" => ending,
            _ if line.starts_with("---") || line.starts_with("...") => return None,
            _ => entry(content, indent, None)?,
        };
        has_begun = true;
    }
    Some(())
}

/// Reads the items and the key that a line opens, and its value. `owner` is the column of a key that waits for one.
fn entry(content: &str, mut column: usize, mut owner: Option<usize>) -> Option<Ending> {
    let mut rest = content.trim_ascii_end();
    while let Some(item) = rest.strip_prefix("- ") {
        (rest, owner, column) = (item, Some(column), column + 2);
    }
    let Some((key, after)) = split_key(rest) else { return value(rest, owner?) };
    let is_sound = key.starts_with(['"', '\'']) || (is_bare(key) && memchr(b'#', key.as_bytes()).is_none());
    (is_sound && !key.ends_with(' ') && safe_load::refusal(key).is_none()).then_some(())?;
    if is_blank(after) { Some(Ending::Key(column)) } else { value(&after[1..], column) }
}

/// What stands before and after the `:` of a key.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let is_colon = |&at: &usize| bytes.get(at) == Some(&b':') && bytes.get(at + 1).is_none_or(|&next| next == b' ');
    let colon = match *bytes.first()? {
        quote @ (b'"' | b'\'') => Some(text.len() - after_quote(&text[1..], quote)??.len()).filter(is_colon)?,
        _ => (0..bytes.len()).find(is_colon)?,
    };
    Some((&text[..colon], &text[colon + 1..]))
}

fn value(text: &str, parent: usize) -> Option<Ending> {
    match *text.as_bytes().first()? {
        b'|' | b'>' => Some(Ending::Block(parent)),
        quote @ (b'"' | b'\'') => end_quoted(&text[1..], parent, quote),
        b'[' | b'{' => matches!(text, "[]" | "{}").then_some(Ending::Complete(parent)),
        _ if !is_bare(text) => None,
        // What PyYAML may take for a number, a date or a sign of its own must be all there.
        b'0'..=b'9' | b'+' | b'-' | b'=' | b'<' => {
            let text = text.split(" #").next()?.trim_ascii_end();
            safe_load::refusal(text).is_none().then_some(Ending::Complete(parent))
        }
        _ => Some(Ending::Bare(parent)),
    }
}

fn is_bare(text: &str) -> bool {
    !matches!(
        text.as_bytes(),
        [] | [b'-'] | [b' ' | b'?' | b':' | b'!' | b'&' | b'*' | b'%' | b'[' | b'{' | b'|' | b'>', ..]
    )
}

fn is_blank(rest_of_line: &str) -> bool {
    matches!(rest_of_line.bytes().find(|&byte| byte != b' '), None | Some(b'#'))
}

fn end_quoted(text: &str, parent: usize, quote: u8) -> Option<Ending> {
    match after_quote(text, quote)? {
        Some(after) => is_blank(after).then_some(Ending::Complete(parent)),
        None => Some(Ending::Quoted(parent, quote)),
    }
}

/// What follows the closing `quote`, if the line has it. The outer `None` is for an escape that not all tools know.
fn after_quote(mut text: &str, quote: u8) -> Option<Option<&str>> {
    let escape = if quote == b'"' { b'\\' } else { quote };
    while let Some(at) = memchr2(quote, escape, text.as_bytes()) {
        text = match text.as_bytes()[at..] {
            [b'\'', b'\'', ..] | [b'\\', b'"' | b'\\' | b' ' | b'n' | b'r' | b't' | b'u' | b'U' | b'x' | b'_', ..] => {
                &text[at + 2..]
            }
            [b'\\'] => break,
            [b'\\', ..] => return None,
            _ => return Some(Some(&text[at + 1..])),
        };
    }
    Some(None)
}

/// Whether `text` is usual. If it is, this panics unless a scan for tokens finds no more than the lines alone show.
#[cfg(any(test, fuzzing))]
pub fn passes_rightly(text: &str) -> bool {
    use super::tokens::Scanned;
    let passes = crate::yaml::parse(text.as_bytes()).is_ok_and(|tree| is_usual(text, &tree));
    let found = |source: Scanned<'_>| format!("{:?}", [super::lint::problems(&source), safe_load::problems(&source)]);
    if passes {
        assert_eq!(found(Scanned::scan(text)), found(Scanned::without_tokens(text)), "{text}");
    }
    passes
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::passes_rightly;

    #[test]
    fn what_the_usual_tools_write_is_usual() {
        let text = "# Made.\n---\na:\n  b: 1 # c\n  'c': {}\n  d:\n  - e: |-\n      x\n      \tf:  [ g\n    h: it goes\n      on\n  \
                    - - \"i\\\"\\\n j\"\n  k:\n    - é\nl:\n";
        assert!(passes_rightly(text));
    }

    const STARTS: &[&str] =
        &["", "", "", "", "  ", "  ", "  ", "    ", "   ", " ", "- ", "  - ", "- - ", "-  ", "-", "? ", "# ", "\t"];
    const KEYS: &[&str] =
        &["K: ", "K: ", "K: ", "K: ", "K:", "K:", "'K': ", "", "", "K:  ", "K : ", "\"K\" : ", "a: ", "<<: "];
    const VALUES: &[&str] = &[
        "",
        "",
        "",
        "",
        "v",
        "v",
        "v w",
        "|",
        ">-",
        "1",
        "1 # c",
        "'v'",
        "'v",
        "v''w'",
        "\"v",
        "v\"",
        "\"\\'\"",
        "{}",
        "[]",
        "{ }",
        "[a,b]",
        "&a v",
        "*a",
        "!t v",
        "=",
        "0x_",
        "2021-02-30",
        "2021-02-03",
        "25:00:00",
        "v\tw",
        "v # c: d",
        "---",
        "...",
        "v ",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_usual_file_has_no_problem_that_only_its_tokens_show(
            lines in prop::collection::vec((select(STARTS), select(KEYS), select(VALUES)), 1..6),
        ) {
            let line = |(index, &(start, key, value)): (usize, &(&str, &str, &str))| {
                format!("{start}{}{value}\n", key.replace('K', &format!("k{index}")))
            };
            let text: String = lines.iter().enumerate().map(line).collect();
            passes_rightly(&text);
            passes_rightly(&format!("a:\n  b:\n{}", text.lines().map(|line| format!("    {line}\n")).collect::<String>()));
        }
    }
}
