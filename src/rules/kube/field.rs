//! A cursor that records what is wrong with the field it points at, so that a server's rule takes one line.
//!
//! A check passes a field that is unset or has the wrong type, unless its name says otherwise. Types are the
//! business of [`crate::k8s::decode`].

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::hash::Hash;
use std::ops::{Deref, RangeInclusive};

use foldhash::HashSet;

use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::names::Grammar;
use crate::text::{closest, quoted_list};
use crate::yaml::{Location, Node};

pub const PORTS: RangeInclusive<i64> = 1..=65535;
pub const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];

/// A key, and the position in the list that it holds.
type PathSegment<'a> = (&'a str, Option<usize>);

#[derive(Clone, Copy)]
pub struct Field<'a> {
    node: Node<'a>,
    /// The last steps that led here. With the line, they are enough to find it.
    trail: [PathSegment<'a>; 3],
    faults: &'a RefCell<Vec<(Location, String)>>,
}

/// Where the faults of one object go.
pub struct Judge<'a> {
    pub subject: &'a dyn Display,
    pub findings: &'a mut Findings,
}

impl Judge<'_> {
    /// Runs `check` on `root`, and reports what it finds under `rule`.
    pub fn run(&mut self, rule: &'static Rule, root: Node<'_>, check: impl FnOnce(Field<'_>)) {
        let faults = RefCell::default();
        check(Field { node: root, trail: Default::default(), faults: &faults });
        for (location, fault) in faults.into_inner() {
            self.findings.add(rule, location, format!("{}: {fault}", self.subject));
        }
    }
}

impl<'a> Field<'a> {
    /// Whether `check` finds nothing wrong with `root`.
    pub fn passes(root: Node<'_>, check: impl FnOnce(Field<'_>)) -> bool {
        let faults = RefCell::default();
        check(Field { node: root, trail: Default::default(), faults: &faults });
        faults.into_inner().is_empty()
    }

    fn child(self, key: &'a str, node: Node<'a>) -> Self {
        Self { node, trail: [self.trail[1], self.trail[2], (key, None)], ..self }
    }

    pub fn get(self, key: &'a str) -> Self {
        self.child(key, self.node.get(key))
    }

    pub fn at(self, path: &'a str) -> Self {
        path.split('.').fold(self, Self::get)
    }

    pub fn items(self) -> impl Iterator<Item = Self> + Clone {
        let [first, second, (key, _)] = self.trail;
        let item = move |(index, node)| Self { node, trail: [first, second, (key, Some(index))], ..self };
        self.node.items().enumerate().map(item)
    }

    pub fn entries(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        self.node.entries().map(move |(key, node)| (key, self.child(key, node)))
    }

    /// Itself, if it is set.
    pub fn given(self) -> Option<Self> {
        self.is_set().then_some(self)
    }

    /// The string, or the server's default for an empty one.
    pub fn or(self, default: &'a str) -> &'a str {
        if self.str().is_empty() { default } else { self.node.str() }
    }

    /// The integer; 0 when unset, as in Go.
    pub fn int(self) -> i64 {
        self.as_int().unwrap_or_default()
    }

    /// `complaint` completes a sentence that starts with the field.
    pub fn fault(self, complaint: impl Display) {
        self.faults.borrow_mut().push((self.location(), format!("{self} {complaint}")));
    }

    /// Like [`Self::fault`], about the key that leads here.
    pub fn key_fault(self, complaint: impl Display) {
        let [first, second, (key, _)] = self.trail;
        let parent = Self { trail: [PathSegment::default(), first, second], ..self };
        self.faults.borrow_mut().push((self.key_location(), format!("{parent} has the key `{key}`, {complaint}")));
    }

    pub fn fault_if(self, is_wrong: bool, complaint: &str) -> Self {
        if is_wrong {
            self.fault(complaint);
        }
        self
    }

    /// Like [`Self::fault`], naming the value and what it must be.
    pub fn must_be(self, wanted: impl Display) {
        const SHOWN: usize = 80;
        let text = self.text();
        let more = if text.chars().count() > SHOWN { "…" } else { "" };
        self.fault(format_args!("is `{text:.SHOWN$}{more}`, but must be {wanted}"));
    }

    /// Not absent, null or empty.
    pub fn required(self) -> Self {
        self.fault_if(self.is_empty(), "is required")
    }

    /// Not absent or null; `{}` will do.
    pub fn present(self) -> Self {
        self.fault_if(!self.is_set(), "is required")
    }

    /// It may not be set at all while `applies`. `reason` completes "is not allowed …".
    pub fn forbidden_if(self, applies: bool, reason: &str) -> Self {
        if applies && self.is_set() && (self.is_map() || !self.is_empty()) {
            self.fault(format_args!("is not allowed {reason}"));
        }
        self
    }

    /// A string that is not empty must pass `test`.
    pub fn satisfies(self, test: impl FnOnce(&str) -> bool, wanted: &str) -> Self {
        if !self.str().is_empty() && !test(self.str()) {
            self.must_be(wanted);
        }
        self
    }

    /// For a field in which the server tells `""` from unset.
    pub fn not_blank(self) -> Self {
        self.fault_if(self.as_str() == Some(""), "may not be empty")
    }

    pub fn named(self, grammar: Grammar) -> Self {
        self.satisfies(|name| grammar.accepts(name), grammar.rule())
    }

    pub fn one_of(self, allowed: &[&str]) -> Self {
        let found = self.str();
        if !found.is_empty() && !allowed.contains(&found) {
            match (allowed, closest(found, allowed.iter().copied())) {
                ([only], _) => self.must_be(format_args!("`{only}`")),
                (_, Some(near)) => self.fault(format_args!("is `{found}`; did you mean `{near}`?")),
                _ => self.must_be(format_args!("one of {}", quoted_list(allowed))),
            }
        }
        self
    }

    pub fn within(self, range: RangeInclusive<i64>) -> Self {
        match (self.as_int().filter(|number| !range.contains(number)), range.end()) {
            (None, _) => {}
            (_, &i64::MAX) => self.must_be(format_args!("at least {}", range.start())),
            (_, end) => self.must_be(format_args!("from {} to {end}", range.start())),
        }
        self
    }

    pub fn at_least(self, least: i64) -> Self {
        self.within(least..=i64::MAX)
    }

    /// Like [`Self::within`], where 0 stands for unset.
    pub fn zero_or_within(self, range: RangeInclusive<i64>) -> Self {
        if self.int() == 0 { self } else { self.within(range) }
    }

    pub fn at_most_items(self, most: usize) -> Self {
        if self.len() > most {
            self.fault(format_args!("has {} items, but may have at most {most}", self.len()));
        }
        self
    }

    /// Exactly one of `keys` must be set in this map.
    pub fn exactly_one(self, keys: &[&str]) -> Self {
        if keys.iter().filter(|key| self.node.get(key).is_set()).count() != 1 {
            self.fault(format_args!("must have exactly one of {}", quoted_list(keys)));
        }
        self
    }

    /// A port's number or name. It is required.
    pub fn port(self) -> Self {
        let is_name = |name: &str| {
            name.len() <= 15
                && Grammar::Label.accepts(name)
                && !name.contains("--")
                && name.contains(|c: char| c.is_ascii_lowercase())
        };
        const NAME: &str = "at most 15 lower-case letters, digits and single inner `-`, with at least one letter";
        self.required().within(PORTS).satisfies(is_name, NAME)
    }

    /// A count, or a percentage such as `25%`. Gives the number in either.
    pub fn count_or_percent(self, most_percent: i64) -> Option<i64> {
        let Some(text) = self.as_str() else { return self.at_least(0).as_int() };
        let digits = text.strip_suffix('%').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
        let percent = digits.and_then(|digits| digits.parse().ok());
        match percent {
            None => self.must_be("a number without quotes, or a percentage such as `25%`"),
            Some(percent) if percent > most_percent => self.must_be(format_args!("at most {most_percent}%")),
            Some(_) => {}
        }
        percent
    }
}

/// No two of `fields` may hold the same string, empty ones aside.
pub fn unique<'a>(fields: impl Iterator<Item = Field<'a>>) {
    unique_by(fields.filter(|field| !field.str().is_empty()).map(|field| (field, field.str())));
}

/// No two fields may come with the same key.
pub fn unique_by<'a, K: Hash + Eq>(fields: impl Iterator<Item = (Field<'a>, K)>) {
    let mut seen = HashSet::default();
    for (field, key) in fields {
        if !seen.insert(key) {
            field.fault(format_args!("repeats `{}`", field.text()));
        }
    }
}

impl<'a> Deref for Field<'a> {
    type Target = Node<'a>;

    fn deref(&self) -> &Node<'a> {
        &self.node
    }
}

impl Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step =
            |&(key, index): &PathSegment<'_>| index.map_or_else(|| key.to_owned(), |index| format!("{key}[{index}]"));
        let steps: Vec<String> = self.trail.iter().map(step).filter(|step| !step.is_empty()).collect();
        if steps.is_empty() { f.write_str("it") } else { write!(f, "`{}`", steps.join(".")) }
    }
}
