//! Keys that are repeated, or brought in by `<<`.

use foldhash::{HashMap, HashMapExt};

use super::Builder;
use crate::yaml::tree::Data;
use crate::yaml::{KeyProblem, Span, SyntaxError};

impl Builder {
    pub(super) fn repeats_a_key(&self, first_child: usize) -> bool {
        let (entries, _) = self.pending[first_child..].as_chunks::<2>();
        if entries.len() > 24 {
            let mut seen = HashMap::with_capacity(entries.len());
            return entries.iter().any(|[key, _]| seen.insert(self.tree.key(key), ()).is_some());
        }
        (1..entries.len()).any(|later| {
            let key = self.tree.key(&entries[later][0]);
            entries[..later].iter().any(|[earlier, _]| self.tree.key_is(earlier, key))
        })
    }

    /// Applies merges and repeated keys in the order written, as go-yaml v2 does: the last assignment wins.
    #[cold]
    pub(super) fn settle_entries(&mut self, first_child: usize) -> Result<(), SyntaxError> {
        let written = self.pending.split_off(first_child);
        let mut assignments = Vec::new();
        for &[key, value] in written.as_chunks::<2>().0 {
            if !matches!(key.data, Data::Absent) {
                assignments.push((key, value, true));
                continue;
            }
            let sources = match value.data {
                Data::Seq(extent) => self.tree.children(extent),
                _ => std::slice::from_ref(&value),
            };
            // In a list of maps the first wins, so it is assigned last.
            for source in sources.iter().rev() {
                let Data::Map(extent) = source.data else {
                    return Err(SyntaxError::new(
                        key.span,
                        "`<<` needs a map or a list of maps",
                        "quote `<<` to use it as a key",
                    ));
                };
                assignments.extend(self.tree.children(extent).as_chunks::<2>().0.iter().map(|&[k, v]| (k, v, false)));
            }
        }
        let mut places: HashMap<&str, (usize, Option<Span>)> = HashMap::new();
        let mut key_problems = Vec::new();
        for (key, value, is_written) in assignments {
            let name = self.tree.key(&key);
            let (place, written_at) = places.entry(name).or_insert_with(|| {
                self.pending.extend([key, value]);
                (self.pending.len() - 2, None)
            });
            self.pending[*place..*place + 2].copy_from_slice(&[key, value]);
            if is_written && let Some(first) = written_at.replace(key.span) {
                let top_level = self.open.is_empty();
                key_problems.push(KeyProblem::DuplicateKey {
                    key: name.to_owned(),
                    first,
                    second: key.span,
                    top_level,
                });
            }
        }
        self.tree.key_problems.append(&mut key_problems);
        Ok(())
    }
}
