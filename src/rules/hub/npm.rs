//! Version ranges in npm's grammar, in which the OpenShift pipeline reads a `skipRange`. OLM's is another.
//!
//! The quirks are those of rbarrois/python-semanticversion 2.10.0, `NpmSpec` in semantic_version/base.py.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use semver::{Prerelease, Version};

/// Alternatives, each of which is bounds that must all hold.
pub struct NpmRange(Vec<Vec<Bound>>);

struct Bound {
    accepts: &'static [Ordering],
    version: Version,
}

const AT_LEAST: &[Ordering] = &[Greater, Equal];
const BELOW: &[Ordering] = &[Less];

impl NpmRange {
    pub fn parse(text: &str) -> Option<Self> {
        let alternative = |text: &str| {
            let words = match text.trim().split_once(" - ") {
                Some((low, high)) => vec![format!(">={low}"), format!("<={high}")],
                None if text.trim().is_empty() => vec!["*".to_owned()],
                None => text.trim().split(' ').map(str::to_owned).collect(),
            };
            let bounds = words.iter().map(|word| bounds(word)).collect::<Option<Vec<_>>>()?;
            Some(bounds.into_iter().flatten().collect())
        };
        text.split("||").map(alternative).collect::<Option<_>>().map(Self)
    }

    pub fn contains(&self, version: &Version) -> bool {
        self.0.iter().any(|bounds| {
            // A pre-release is taken in only by bounds of its own patch version.
            let is_near = |bound: &Bound| version.pre.is_empty() || released(&bound.version) == released(version);
            let holds =
                |bound: &Bound, at: &Version| is_near(bound) && bound.accepts.contains(&version.cmp_precedence(at));
            let holds_closely = |bound: &Bound| {
                let Version { major, minor, patch, .. } = bound.version;
                holds(bound, &bound.version)
                    && (!bound.accepts.contains(&Greater)
                        || *version < Version::new(major, minor, patch.saturating_add(1)))
                    && (!bound.accepts.contains(&Less)
                        || version.cmp_precedence(&Version::new(major, minor, 0)).is_ge())
            };
            let mut early = bounds.iter().filter(|bound| !bound.version.pre.is_empty()).peekable();
            (early.peek().is_some() && early.all(holds_closely))
                || bounds.iter().all(|bound| holds(bound, &released(&bound.version)))
        })
    }
}

fn released(version: &Version) -> Version {
    Version::new(version.major, version.minor, version.patch)
}

fn bounds(word: &str) -> Option<Vec<Bound>> {
    let word = word.strip_prefix('v').unwrap_or(word);
    let (operator, rest) = word.split_at(word.find(|c| !"<>=^~".contains(c))?);
    let rest = rest.split('+').next()?;
    let (numbers, pre) = rest.split_once('-').unwrap_or((rest, ""));
    let number = |text: &str| match text {
        "x" | "X" | "*" => Some(None),
        _ => text.parse::<u64>().ok().filter(|number| number.to_string() == text).map(Some),
    };
    let written = numbers.split('.').map(number).collect::<Option<Vec<_>>>().filter(|parts| parts.len() <= 3)?;
    let given: Vec<u64> = written.into_iter().map_while(|part| part).collect();
    let part = |place: usize| given.get(place).copied().unwrap_or(0);
    let is_full = given.len() == 3;
    let pre = Prerelease::new(pre).ok().filter(|pre| pre.is_empty() || is_full)?;
    let floor = Version { pre, ..Version::new(part(0), part(1), part(2)) };
    // The first version that differs in one of the first `places` numbers.
    let past = |places: usize| {
        let raised =
            |place: usize| if place < places { part(place).saturating_add(u64::from(place + 1 == places)) } else { 0 };
        Version::new(raised(0), raised(1), raised(2))
    };
    let bound = |accepts, version| Bound { accepts, version };
    let up_to = |places| vec![bound(AT_LEAST, floor.clone()), bound(BELOW, past(places))];
    Some(match operator {
        "" | "=" | ">=" if given.is_empty() => vec![bound(AT_LEAST, floor)],
        _ if given.is_empty() => return None,
        "^" => up_to(given.iter().position(|&number| number > 0).map_or(given.len(), |place| place + 1)),
        "~" => up_to(given.len().min(2)),
        "" | "=" if is_full => vec![bound(&[Equal], floor)],
        "" | "=" => up_to(given.len()),
        ">" if is_full => vec![bound(&[Greater], floor)],
        ">" => vec![bound(AT_LEAST, past(given.len()))],
        ">=" => vec![bound(AT_LEAST, floor)],
        "<" => vec![bound(BELOW, floor)],
        "<=" if is_full => vec![bound(&[Less, Equal], floor)],
        "<=" => vec![bound(BELOW, past(given.len()))],
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_mean_what_they_mean_to_the_pipeline() {
        for (range, version, inside) in [
            (">=1.0.0 <2.0.0", "1.5.0", true),
            (">=1.0.0 <2.0.0", "1.5.0-rc.1", false),
            (">=1.5.0-rc.0 <2.0.0", "1.5.0-rc.1", true),
            ("<1.5.0", "1.5.0-rc.1", true),
            ("<=1.5.0-rc.1", "1.5.0", true),
            ("<1.5.0-rc.2", "1.5.0", false),
            ("^0.2.3", "0.3.0", false),
            ("^1.2", "1.9.0", true),
            ("~1.2.3", "1.3.0", false),
            ("1.x || 3", "3.4.0", true),
            (">1.2", "1.2.9", false),
            ("1.0.0 - 1.2", "1.2.9", true),
        ] {
            let range = NpmRange::parse(range).unwrap();
            assert_eq!(range.contains(&Version::parse(version).unwrap()), inside, "{version}");
        }
    }

    #[test]
    fn some_of_olms_grammar_is_refused() {
        for range in [">= 1.0.0 < 2.0.0", ">=1.0.0  <2.0.0", "!1.0.0", "==1.0.0", "<v1.0.0", "<*", "<1.2-rc", "<01.0.0"]
        {
            assert!(NpmRange::parse(range).is_none(), "{range}");
        }
    }
}
