//! Version ranges in the grammar of blang/semver, which OLM uses. It is not Cargo's, and its quirks are kept,
//! because a range means whatever OLM takes it to mean.

use std::cmp::Ordering;

use semver::Version;

/// Alternatives, each of which is terms that must all hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Range(Vec<Vec<Term>>);

#[derive(Clone, Debug, PartialEq)]
struct Term {
    /// The outcomes of comparing a version with `bound` that satisfy the term.
    accepts: &'static [Ordering],
    bound: Version,
}

impl Range {
    /// The error says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let tokens = tokens(text);
        let mut alternatives = Vec::new();
        for alternative in tokens.split(|token| token == "||") {
            if alternative.is_empty() {
                return Err(
                    if tokens.is_empty() { "it is empty" } else { "`||` needs a range on each side" }.to_owned()
                );
            }
            let mut terms = Vec::new();
            for token in alternative {
                terms.extend(
                    parse_token(token).ok_or_else(|| format!("`{token}` is not an operator and a full version"))?,
                );
            }
            alternatives.push(terms);
        }
        Ok(Self(alternatives))
    }

    /// The versions at which its answer may change.
    pub fn bounds(&self) -> impl Iterator<Item = &Version> {
        self.0.iter().flatten().map(|term| &term.bound)
    }

    pub fn contains(&self, version: &Version) -> bool {
        self.0.iter().any(|terms| terms.iter().all(|term| term.accepts.contains(&version.cmp_precedence(&term.bound))))
    }
}

/// Splits at spaces, except after `<`, `>` or `=`. A token of one character is lost.
fn tokens(text: &str) -> Vec<String> {
    let mut tokens = vec![String::new()];
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        match tokens.last_mut() {
            Some(last) if last.ends_with(['<', '>', '=']) => last.push_str(word),
            _ => tokens.push(word.to_owned()),
        }
    }
    tokens.retain(|token| token.len() > 1);
    tokens
}

fn parse_token(token: &str) -> Option<Vec<Term>> {
    let (operator, version) = token.split_at(token.find(|c: char| c.is_ascii_digit())?);
    if !token.contains('x') {
        return Some(vec![term(operator, version)?]);
    }
    let mut floor = version.replacen(".x.x", ".x", 1).replacen(".x", ".0", 1);
    if floor.split('.').count() == 2 {
        floor.push_str(".0");
    }
    // The first version past the wildcard; without a final `.x` there is none.
    let ceiling = || {
        let mut parts: Vec<String> = floor.split('.').map(str::to_owned).collect();
        let place = version.strip_suffix(".x").map(|rest| rest.split('.').count() - 1).filter(|&place| place < 2)?;
        parts[place] = parts[place].parse::<u64>().ok()?.checked_add(1)?.to_string();
        Some(parts.join("."))
    };
    Some(match operator {
        ">" => vec![term(">=", &ceiling()?)?],
        "<=" => vec![term("<", &ceiling()?)?],
        ">=" | "<" => vec![term(operator, &floor)?],
        "" | "=" | "==" => vec![term(">=", &floor)?, term("<", &ceiling()?)?],
        "!" | "!=" => vec![term("<", &floor)?, term(">=", &ceiling()?)?],
        _ => vec![term("=", &floor)?],
    })
}

fn term(operator: &str, version: &str) -> Option<Term> {
    use Ordering::{Equal, Greater, Less};
    let accepts: &[Ordering] = match operator {
        "" | "=" | "==" => &[Equal],
        "!" | "!=" => &[Less, Greater],
        "<" => &[Less],
        "<=" => &[Less, Equal],
        ">" => &[Greater],
        ">=" => &[Greater, Equal],
        _ => return None,
    };
    Some(Term { accepts, bound: Version::parse(version).ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_mean_what_they_mean_to_olm() {
        for (range, version, inside) in [
            (">=1.0.0 <2.0.0", "2.0.0-rc.1", true),
            (">= 1.0.0 < 2.0.0", "2.0.0", false),
            ("<1.0.0 || 1.2.3", "1.2.3+build", true),
            ("1.x", "1.9.0", true),
            ("1.x.x", "1.1.0", false),
            ("<=1.2.x", "1.2.9", true),
            (">1.2.x", "1.2.9", false),
            ("!=1.2.x", "3.0.0", false),
            ("^1.2.x", "1.2.1", false),
            ("1.0.0 - 2.0.0", "1.5.0", false),
            ("<1.0.0-next", "0.9.0", true),
        ] {
            assert_eq!(
                Range::parse(range).unwrap().contains(&Version::parse(version).unwrap()),
                inside,
                "{version} in {range}"
            );
        }
    }

    #[test]
    fn other_grammars_are_refused() {
        for range in [
            "",
            "*",
            "^1.0.0",
            "~1.0.0",
            ">=1.0",
            "<v1.0.0",
            ">=1.0.0, <2.0.0",
            ">=1.0.0<2.0.0",
            "<=1.0.0-next",
            "|| 1.0.0",
        ] {
            assert!(Range::parse(range).is_err(), "{range}");
        }
    }
}
