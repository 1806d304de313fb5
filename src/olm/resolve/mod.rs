//! Which other bundles OLM v0 installs beside one that has dependencies.
//!
//! Source: operator-lifecycle-manager v0.46, `pkg/controller/registry/resolver/resolver.go`. OLM v1 resolves none.

mod condition;
mod offer;

use std::cmp::Reverse;

use foldhash::HashMap;

pub use condition::Condition;
pub use offer::{Dependency, Offer, ProvidedApi, offered_channels};

/// How many candidates one resolution tries before it gives up.
const ATTEMPTS: usize = 20_000;

/// The bundles of the catalogs that a cluster has.
#[derive(Default)]
pub struct Index<'a> {
    /// In OLM's order of preference.
    offers: Vec<&'a Offer>,
    by_package: HashMap<&'a str, Vec<&'a Offer>>,
    by_kind: HashMap<(&'a str, &'a str), Vec<&'a Offer>>,
}

/// A bundle that OLM adds, and the dependency that it meets.
#[derive(Clone, Copy)]
pub struct Pick<'a> {
    pub offer: &'a Offer,
    pub wanted_by: &'a Offer,
    pub dependency: &'a Dependency,
}

pub enum Resolution<'a> {
    /// In the order of picking. What nothing in the index could meet is left to other catalogs.
    Found(Vec<Pick<'a>>),
    Impossible,
    /// The search was given up.
    Unknown,
}

impl<'a> Index<'a> {
    /// Each catalog is preferred to those after it. Within one, OLM takes default channels first, then goes by the
    /// names of packages and channels, and down from the head.
    pub fn new(catalogs: impl IntoIterator<Item = &'a [Offer]>) -> Self {
        let mut index = Self::default();
        for catalog in catalogs {
            let mut offers: Vec<&Offer> = catalog.iter().collect();
            offers.sort_by_key(|&it| {
                let channel = it.usual_channel();
                (channel != it.default_channel.as_ref(), &it.package, channel, Reverse(&it.version))
            });
            index.offers.extend(offers);
        }
        for &offer in &index.offers {
            index.by_package.entry(&offer.package).or_default().push(offer);
            for api in &offer.apis {
                let known = index.by_kind.entry((&api.group, &api.kind)).or_default();
                if !known.last().is_some_and(|&last| std::ptr::eq(last, offer)) {
                    known.push(offer);
                }
            }
        }
        index
    }

    pub fn of_package(&self, name: &str) -> &[&'a Offer] {
        self.by_package.get(name).map_or(&[], Vec::as_slice)
    }

    /// The bundles that provide some version of a kind.
    pub fn of_kind<'s>(&'s self, group: &'s str, kind: &'s str) -> &'s [&'a Offer] {
        let by_kind: &'s HashMap<(&'s str, &'s str), Vec<&'a Offer>> = &self.by_kind;
        by_kind.get(&(group, kind)).map_or(&[], Vec::as_slice)
    }

    /// Every bundle that meets the condition, whether or not a channel offers it.
    pub fn matching<'s>(&'s self, condition: &'s Condition) -> impl Iterator<Item = &'a Offer> + Clone + 's {
        let candidates = match condition {
            Condition::Package { name, .. } => self.of_package(name),
            Condition::Api { group, kind, .. } => self.of_kind(group, kind),
            _ => &self.offers,
        };
        candidates.iter().copied().filter(|offer| condition.is_met_by(offer))
    }

    /// Whether the index has a say on the condition: it meets it, or it has all of the package that it names.
    pub fn decides(&self, condition: &Condition) -> bool {
        let is_whole = |name| self.of_package(name).iter().any(|offer| offer.is_of_whole_package);
        matches!(condition, Condition::Package { name, .. } if is_whole(name))
            || self.matching(condition).next().is_some()
    }

    /// What OLM installs with `root` for these of its dependencies.
    pub fn resolve(&self, root: &'a Offer, dependencies: &'a [Dependency]) -> Resolution<'a> {
        let mut search = Solver { index: self, root, picks: Vec::new(), attempts: 0 };
        let open: Vec<_> = dependencies.iter().rev().map(|dependency| (root, dependency)).collect();
        match search.meet(open) {
            true => Resolution::Found(search.picks),
            false if search.attempts > ATTEMPTS => Resolution::Unknown,
            false => Resolution::Impossible,
        }
    }
}

struct Solver<'s, 'a> {
    index: &'s Index<'a>,
    root: &'a Offer,
    picks: Vec<Pick<'a>>,
    attempts: usize,
}

impl<'a> Solver<'_, 'a> {
    /// No real operator brings this many others along, and each takes a frame of the stack.
    const MOST_PICKS: usize = 200;

    fn chosen(&self) -> impl Iterator<Item = &'a Offer> {
        self.picks.iter().map(|pick| pick.offer).chain([self.root])
    }

    /// Takes the preferred bundle for the last of `open`, and goes back on that if the rest cannot then be met.
    fn meet(&mut self, mut open: Vec<(&'a Offer, &'a Dependency)>) -> bool {
        let index = self.index;
        let is_settled =
            |condition: &Condition| self.chosen().any(|it| condition.is_met_by(it)) || !index.decides(condition);
        let Some(position) = open.iter().rposition(|(_, dependency)| !is_settled(&dependency.condition)) else {
            return true;
        };
        let (wanted_by, dependency) = open[position];
        open.truncate(position);
        for offer in index.matching(&dependency.condition).filter(|offer| offer.is_offered()) {
            self.attempts += if self.picks.len() < Self::MOST_PICKS { 1 } else { ATTEMPTS };
            if self.attempts > ATTEMPTS {
                return false;
            }
            if self.chosen().any(|chosen| chosen.package == offer.package || chosen.shared_api(offer).is_some()) {
                continue;
            }
            self.picks.push(Pick { offer, wanted_by, dependency });
            let own = offer.dependencies.iter().rev().map(|dependency| (offer, dependency));
            if self.meet(open.iter().copied().chain(own).collect()) {
                return true;
            }
            self.picks.pop();
        }
        false
    }
}
