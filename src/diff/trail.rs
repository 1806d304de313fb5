//! The way from the roots of two objects down to one difference.

use std::borrow::Cow;

use crate::yaml::Node;

/// Stands for any list item in [`Trail::shape`].
pub const ITEM: &str = "[]";

#[derive(Clone, Debug)]
pub enum KeyOrIndex<'a> {
    Key(&'a str),
    /// Its index on each side, and its name in a list whose items have one.
    Item {
        old: usize,
        new: usize,
        name: Option<Cow<'a, str>>,
    },
}

/// The two values at one place. Either may be absent.
#[derive(Clone, Debug)]
pub struct BothSides<'a> {
    pub via: KeyOrIndex<'a>,
    pub old: Node<'a>,
    pub new: Node<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    Added,
    Removed,
    Changed,
    /// The same items in another order, in a list whose order counts.
    Reordered,
}

/// A step of a pointer as an ignore rule sees it: the key or index, and the item's name.
pub type Token<'a> = (Cow<'a, str>, Option<&'a str>);

#[derive(Clone, Copy)]
pub struct Trail<'t, 'a> {
    pub steps: &'t [BothSides<'a>],
    /// The values at its end.
    pub old: Node<'a>,
    pub new: Node<'a>,
    pub edit: Difference,
}

impl<'a> BothSides<'a> {
    pub fn key(&self) -> &'a str {
        if let KeyOrIndex::Key(key) = self.via { key } else { ITEM }
    }
}

impl<'t, 'a> Trail<'t, 'a> {
    /// Its keys, with [`ITEM`] for each list item.
    pub fn shape(self) -> Vec<&'a str> {
        self.steps.iter().map(BothSides::key).collect()
    }

    /// What remains after the first `count` steps.
    pub fn after(self, count: usize) -> Self {
        Self { steps: self.steps.get(count..).unwrap_or_default(), ..self }
    }

    pub fn tokens(self) -> Vec<Token<'t>> {
        let token = |step: &'t BothSides<'a>| match &step.via {
            KeyOrIndex::Key(key) => (Cow::Borrowed(*key), None),
            KeyOrIndex::Item { old, new, name } => {
                (if self.edit == Difference::Removed { old } else { new }.to_string().into(), name.as_deref())
            }
        };
        self.steps.iter().map(token).collect()
    }

    pub fn pointer(self) -> String {
        self.tokens().iter().map(|(token, _)| format!("/{}", token.replace('~', "~0").replace('/', "~1"))).collect()
    }

    /// As a person would write it: `containers[manager].image`.
    pub fn words(self) -> String {
        let mut words = String::new();
        for (step, (token, name)) in self.steps.iter().zip(self.tokens()) {
            words += &match step.via {
                KeyOrIndex::Key(_) if words.is_empty() => token.into_owned(),
                KeyOrIndex::Key(_) => format!(".{token}"),
                KeyOrIndex::Item { .. } => format!("[{}]", name.unwrap_or(&token)),
            };
        }
        words
    }
}
