//! Anchors, and the bounds on what their aliases add.

use super::{Builder, FIX, NODE_BYTES, too_many};
use crate::limits;
use crate::yaml::scalar::{self, Plain};
use crate::yaml::tree::{Data, Slot};
use crate::yaml::{Span, SyntaxError};

#[derive(Clone, Copy)]
pub(super) struct Anchored {
    pub slot: Slot,
    pub weight: u64,
    pub visits: u64,
    pub height: usize,
    /// What an alias gives where a key belongs, or why it cannot stand there.
    pub key: Result<Data, &'static str>,
}

impl Builder {
    #[cold]
    pub(super) fn anchor_scalar(
        &mut self,
        id: usize,
        slot: Slot,
        text: &str,
        meaning: Plain,
    ) -> Result<(), SyntaxError> {
        let key = match meaning {
            Plain::Str => Ok(slot.data),
            _ => scalar::key(text, meaning).map(|key| self.tree.push_str(&key)),
        };
        self.anchor(id, Anchored { slot, weight: NODE_BYTES + text.len() as u64, visits: 1, height: 0, key })
    }

    #[cold]
    pub(super) fn anchor(&mut self, id: usize, value: Anchored) -> Result<(), SyntaxError> {
        self.anchors.insert(id, value);
        self.anchors_seen += 1;
        if self.anchors_seen > limits::ITEMS {
            Err(too_many("anchors", limits::ITEMS, value.slot.span))
        } else {
            Ok(())
        }
    }

    pub fn alias(&mut self, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        let Some(&Anchored { slot, weight, visits, height, key }) = self.anchors.get(&anchor) else {
            return Err(SyntaxError::new(span, "this alias refers to a value that contains it", FIX));
        };
        self.aliased += weight;
        self.visits += visits;
        self.aliased_visits += visits;
        if let Some(limit) = self.passed_limit() {
            return Err(SyntaxError::new(span, format!("aliases expand to more than {limit}"), "use fewer aliases"));
        }
        self.check_depth(height, span)?;
        self.raise_parent(height);
        if self.at_key() {
            return self.push(Slot { data: key.map_err(|why| SyntaxError::new(span, why, FIX))?, span });
        }
        if matches!((self.pending.last().map(|key| key.data), slot.data), (Some(Data::Absent), Data::Seq(_))) {
            return Err(SyntaxError::new(span, "`<<` takes no alias of a list", "list the maps here"));
        }
        self.push(Slot { span, ..slot })
    }

    /// Our own limit, then go-yaml's: 99% of a document's nodes, falling to 10% between 400,000 and 4 million.
    fn passed_limit(&self) -> Option<String> {
        if self.aliased > limits::ALIAS_BYTES {
            return Some(format!("{} MiB", limits::ALIAS_BYTES >> 20));
        }
        let share = 0.99 - 0.89 * ((self.visits as f64 - 4e5) / 3.6e6).clamp(0.0, 1.0);
        let is_excessive = self.visits > 1000 && self.aliased_visits as f64 > share * self.visits as f64;
        is_excessive.then(|| format!("{:.0}% of the document", share * 100.0))
    }
}
