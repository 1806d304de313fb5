//! The errors of yamllint, as the OpenShift pipeline configures it. Its warnings fail nothing, and are left out.
//!
//! The configuration is in redhat-openshift-ecosystem/operator-pipelines 422dfd6, the task `yaml-lint` of
//! operator-hosted-pipeline.yml. The behaviour is that of adrienverge/yamllint 1.38.0, yamllint/rules/.

use std::collections::BTreeSet;

use foldhash::HashSet;
use libyaml_safer::{Token, TokenData};

use super::indentation;
use super::tokens::{Problem, Repair, Scanned, line_start, lines, offset};

pub const NEW_LINES: &str = "new-lines";
pub const KEY_DUPLICATES: &str = "key-duplicates";

/// The most blank lines that may follow one another.
const BLANK_LINES: usize = 2;

/// In the order of the text.
pub fn problems(source: &Scanned<'_>) -> Vec<Problem> {
    if is_exempt(source.text) {
        return Vec::new();
    }
    let mut problems = Vec::new();
    check_lines(source.text, &mut problems);
    source.tokens.windows(3).for_each(|near| check_spacing(source.text, [&near[0], &near[1], &near[2]], &mut problems));
    check_names(&source.tokens, &mut problems);
    indentation::check(source, &mut problems);
    problems.sort_by_key(|problem| problem.at);
    if source.text.contains("# yamllint ") {
        drop_disabled(source, &mut problems);
    }
    problems.extend(source.syntax_problems());
    problems.sort_by_key(|problem| problem.at);
    problems
}

pub fn is_exempt(text: &str) -> bool {
    text.lines().next().and_then(|line| line.strip_prefix('#')).is_some_and(|it| it.trim() == "yamllint disable-file")
}

fn check_lines(text: &str, problems: &mut Vec<Problem>) {
    if let Some(end) = text.find('\n').filter(|&end| text[..end].ends_with('\r')) {
        problems.push(Problem::new(NEW_LINES, end - 1, "Windows line ends (CRLF)"));
    }
    let mut blanks: Vec<usize> = Vec::new();
    for (at, line) in lines(text) {
        let end = at + line.len();
        if line.is_empty() && at < text.len() {
            blanks.push(at);
            continue;
        }
        let (allowed, what) = match blanks.first() {
            Some(0) => (usize::from(text == "\n"), "a blank line at the start"),
            _ if line.is_empty() => (0, "a blank line at the end"),
            _ => (BLANK_LINES, "more than two blank lines in a row"),
        };
        if let Some((&excess, &last)) = blanks.get(allowed).zip(blanks.last()) {
            problems.push(Problem::new("empty-lines", last, what).replacing(excess..at, ""));
        }
        blanks.clear();
        let kept = at + line.trim_ascii_end().len();
        if text[kept..end].starts_with([' ', '\t']) {
            problems.push(Problem::new("trailing-spaces", kept, "trailing spaces").replacing(kept..end, ""));
        }
        if end == text.len() && !line.is_empty() {
            let problem = Problem::new("new-line-at-end-of-file", end, "no line break at the end");
            problems.push(problem.replacing(end..end, "\n"));
        }
    }
}

fn check_spacing(text: &str, [before, token, after]: [&Token; 3], problems: &mut Vec<Problem>) {
    // The gap between two tokens of one line. A block scalar ends at the start of the next line, which does not count.
    let gap = |left: &Token, right: &Token| {
        let range = offset(left.end_mark)..offset(right.start_mark);
        (left.end_mark.line == right.start_mark.line && !text[..range.start].ends_with('\n')).then_some(range)
    };
    let (lead, trail) = (gap(before, token), gap(token, after));
    let too_wide = |gap: &Option<std::ops::Range<usize>>, most: usize, kind, what: &str| {
        let gap = gap.clone().filter(|gap| gap.len() > most)?;
        Some(Problem::new(kind, gap.start + most, what).replacing(gap, " ".repeat(most)))
    };
    // What follows such an indicator may go on in the lines below, which must move with it.
    let after_indicator = |kind, what| {
        let repair = Repair::Move { at: offset(after.start_mark), to: token.end_mark.column as usize + 1 };
        too_wide(&trail, 1, kind, what).map(|problem| Problem { repair: Some(repair), ..problem })
    };
    let found = match token.data {
        TokenData::FlowMappingStart => [too_wide(&trail, 0, "braces", "a space after `{`"), None],
        TokenData::FlowSequenceStart => [too_wide(&trail, 0, "brackets", "a space after `[`"), None],
        TokenData::FlowMappingEnd if before.data != TokenData::FlowMappingStart => {
            [too_wide(&lead, 0, "braces", "a space before `}`"), None]
        }
        TokenData::FlowSequenceEnd if before.data != TokenData::FlowSequenceStart => {
            [too_wide(&lead, 0, "brackets", "a space before `]`"), None]
        }
        TokenData::BlockEntry => [after_indicator("hyphens", "more than one space after `-`"), None],
        TokenData::Key if is_explicit(token) => [after_indicator("colons", "more than one space after `?`"), None],
        // An alias needs a space to end it.
        TokenData::Value
            if matches!(before.data, TokenData::Alias { .. }) && lead.as_ref().is_some_and(|gap| gap.len() == 1) =>
        {
            return;
        }
        TokenData::Value => [
            too_wide(&lead, 0, "colons", "a space before `:`"),
            too_wide(&trail, 1, "colons", "more than one space after `:`"),
        ],
        TokenData::FlowEntry => {
            let (at, leads) = (offset(token.start_mark), before.end_mark.line < token.start_mark.line);
            let missing = trail.clone().filter(|gap| gap.is_empty());
            [
                too_wide(&lead, 0, "commas", "a space before `,`")
                    .or_else(|| leads.then(|| Problem::new("commas", at, "a `,` at the start of a line"))),
                too_wide(&trail, 1, "commas", "more than one space after `,`")
                    .or(missing.map(|gap| Problem::new("commas", at, "no space after `,`").replacing(gap, " "))),
            ]
        }
        _ => return,
    };
    problems.extend(found.into_iter().flatten());
}

/// Whether a key is introduced by `?`. The token of any other has no text.
pub fn is_explicit(key: &Token) -> bool {
    key.start_mark.index < key.end_mark.index
}

/// Keys that are repeated as written, and aliases without an anchor.
fn check_names(tokens: &[Token], problems: &mut Vec<Problem>) {
    let mut anchors = HashSet::default();
    // The keys of each open map, and `None` for each open list.
    let mut open: Vec<Option<HashSet<&str>>> = Vec::new();
    for pair in tokens.windows(2) {
        match (&pair[0].data, &pair[1].data) {
            (TokenData::BlockMappingStart | TokenData::FlowMappingStart, _) => open.push(Some(HashSet::default())),
            (TokenData::BlockSequenceStart | TokenData::FlowSequenceStart, _) => open.push(None),
            (TokenData::BlockEnd | TokenData::FlowMappingEnd | TokenData::FlowSequenceEnd, _) => drop(open.pop()),
            (TokenData::Key, TokenData::Scalar { value, .. }) if value != "<<" => {
                let is_repeated = open.last_mut().and_then(Option::as_mut).is_some_and(|keys| !keys.insert(value));
                if is_repeated {
                    let what = format!("the key `{value}` a second time");
                    problems.push(Problem::new(KEY_DUPLICATES, offset(pair[1].start_mark), what));
                }
            }
            (TokenData::DocumentStart | TokenData::DocumentEnd, _) => anchors.clear(),
            (TokenData::Anchor { value }, _) => drop(anchors.insert(value)),
            (TokenData::Alias { value }, _) if !anchors.contains(value) => {
                let what = format!("the alias `{value}` without an anchor");
                problems.push(Problem::new("anchors", offset(pair[0].start_mark), what));
            }
            _ => {}
        }
    }
}

/// Heeds the comments `# yamllint disable`, `enable` and `disable-line`, each with any number of `rule:KIND`.
fn drop_disabled(source: &Scanned<'_>, problems: &mut Vec<Problem>) {
    let text = source.text;
    let kinds: BTreeSet<&str> = problems.iter().map(|problem| problem.kind).collect();
    let directives = source.comments().filter_map(|(at, comment)| {
        let mut words = comment.strip_prefix("# yamllint ")?.trim_end().split(' ');
        let (verb, line) = (words.next()?, line_start(text, at));
        let named: BTreeSet<&str> = words.map(|word| word.strip_prefix("rule:")).collect::<Option<_>>()?;
        let is_for_next = verb == "disable-line" && text[line..at].trim().is_empty();
        let line = if is_for_next { at + text[at..].find('\n')? + 1 } else { line };
        Some((line, verb, if named.is_empty() { kinds.clone() } else { named }))
    });
    let (mut directives, mut disabled) = (directives.peekable(), BTreeSet::new());
    let mut disabled_in_line = BTreeSet::new();
    problems.retain(|problem| {
        let own = line_start(text, problem.at);
        while let Some((line, verb, named)) = directives.next_if(|directive| directive.0 <= own) {
            match verb {
                "disable" => disabled.extend(named),
                "enable" => disabled.retain(|kind| !named.contains(kind)),
                "disable-line" => disabled_in_line.extend(named.into_iter().map(|kind| (line, kind))),
                _ => {}
            }
        }
        !disabled.contains(problem.kind) && !disabled_in_line.contains(&(own, problem.kind))
    });
}
