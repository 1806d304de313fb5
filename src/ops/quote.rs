//! Reading the source lines that a report or an error points at.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::error::Error;
use crate::load::folder::read_file;
use crate::olm::file::Content;
use crate::report::{self, Quote, Report};
use crate::yaml::{self, Location, Span};

impl Report {
    /// Makes it ready to be written: in order, without repeats, and with the lines that it points at.
    pub(crate) fn finish(mut self) -> Self {
        self.sort();
        let mut wanted: HashMap<&Arc<Path>, BTreeSet<Span>> = HashMap::default();
        for location in self.unquoted() {
            wanted.entry(&location.path).or_default().insert(location.span);
        }
        let of_file = |(path, spans)| quotes(path, spans, &self.sources);
        let found: Vec<_> = Vec::from_iter(wanted).into_par_iter().flat_map_iter(of_file).collect();
        self.quotes.extend(found);
        self
    }
}

/// Writes why a command could not run, with the line that caused it.
pub fn write_error(error: &Error, out: &mut dyn Write) -> io::Result<()> {
    let line = error.location().and_then(|at| quotes(&at.path, [at.span].into(), &BTreeMap::new()).pop());
    report::write_error(error, line.as_ref().map(|(_, quote)| quote), out)
}

/// From the text that was `kept`, else from disk.
fn quotes(path: &Arc<Path>, spans: BTreeSet<Span>, kept: &BTreeMap<Arc<Path>, Arc<Content>>) -> Vec<(Location, Quote)> {
    let of = |bytes: &[u8]| yaml::decode(bytes).map(|text| Quote::all(&text, spans)).ok();
    let found = match kept.get(path) {
        Some(content) => of(content.bytes()),
        None if path.is_file() => read_file(path).ok().and_then(|bytes| of(&bytes)),
        None => None,
    };
    found.into_iter().flatten().map(|(span, quote)| (Location::new(path, span), quote)).collect()
}
