//! The fate of each input object, as the steps of a generation decide it.

use super::input::{InputObject, Item};
use crate::finding::fate::{Accounted, Fate};

#[derive(Clone)]
enum Standing {
    /// No step has claimed it yet.
    Open,
    /// A stop keeps it out, and no bundle is written.
    Blocked,
    /// With the reason.
    Settled(Fate, String),
    /// It shares the fate of the identical object at this index.
    DuplicateOf(usize),
}

/// By the index of the item.
pub struct Ledger(Vec<Standing>);

impl Ledger {
    pub fn new(input: &[InputObject]) -> Self {
        let entry = |input: &InputObject| match input.duplicate_of {
            Some(first) => Standing::DuplicateOf(first),
            None if input.is_deleted => Standing::Settled(Fate::Dropped, "a patch deletes it".to_owned()),
            None => Standing::Open,
        };
        Self(input.iter().map(entry).collect())
    }

    pub fn settle(&mut self, item: Item<'_>, fate: Fate, reason: String) {
        self.0[item.index] = Standing::Settled(fate, reason);
    }

    pub fn block(&mut self, item: Item<'_>) {
        self.0[item.index] = Standing::Blocked;
    }

    pub fn is_open(&self, item: Item<'_>) -> bool {
        matches!(self.0[item.index], Standing::Open)
    }

    pub fn is_dropped(&self, item: Item<'_>) -> bool {
        matches!(self.0[item.index], Standing::Blocked | Standing::Settled(Fate::Dropped, _))
    }

    pub fn is_duplicate(&self, item: Item<'_>) -> bool {
        matches!(self.0[item.index], Standing::DuplicateOf(_))
    }

    pub fn account(&self, item: Item<'_>) -> Accounted {
        let (fate, reason) = self.fate(item.index);
        let (kind, name) = (item.kind().to_owned(), item.name().to_owned());
        Accounted { kind, name, fate, reason, location: item.object.into() }
    }

    fn fate(&self, index: usize) -> (Fate, String) {
        match &self.0[index] {
            Standing::Open | Standing::Blocked => (Fate::Dropped, "stops the run".to_owned()),
            Standing::Settled(fate, reason) => (*fate, reason.clone()),
            Standing::DuplicateOf(first) => {
                let (fate, reason) = self.fate(*first);
                (fate, format!("merged with an identical copy; {reason}"))
            }
        }
    }
}
