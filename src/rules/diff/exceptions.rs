//! The exceptions that a branch's `olmkit.yaml` has and its base's does not.

use semver::{Prerelease, Version};

use crate::config::Config;
use crate::config::diff::{PathPattern, Releases};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::platform::Platforms;
use crate::rules::{self, Check, Group, Options};
use crate::yaml::{Location, Node};

rules! {
    ADDED: "diff-exception-added", Diff, Warning,
        "The branch adds or widens an `allow` or `diff.ignore` entry, lowers a `severity`, or drops a platform.",
        "It can hide the branch's own faults. This finding comes first in the report, and no entry can take it out.",
        "review it as you would a change to the workflow; `--policy base` judges without it";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// One thing that the branch excuses and the base does not.
enum Exception {
    /// By its index, as is the next.
    Allow(usize),
    Ignore(usize),
    /// The id of the rule.
    Severity(String),
    Platforms(Platforms),
}

pub struct Exceptions<'a> {
    base: &'a Config,
    branch: &'a Config,
    list: Vec<Exception>,
}

impl<'a> Exceptions<'a> {
    pub fn new(base: &'a Config, branch: &'a Config) -> Self {
        let entries = |config: &'a Config, key| config.node().at(key).items();
        let allow = entries(branch, "allow").enumerate().filter(|&(_, new)| {
            !entries(base, "allow").any(|old| old.get("rule").str() == new.get("rule").str() && is_as_wide(old, new))
        });
        let ignore = entries(branch, "diff.ignore").enumerate().filter(|&(_, new)| {
            let known = entries(base, "diff.ignore").filter(|&old| is_as_wide(old, new)).flat_map(paths);
            !paths(new).all(|path| known.clone().any(|old| path.steps().starts_with(old.steps())))
        });
        let (before, after) = (&base.settings.severity, &branch.settings.severity);
        let is_lowered = |id: &&String| {
            let usual = rules::find(id).map_or(Severity::Error, |rule| rule.severity);
            match (before.get(*id), after.get(*id)) {
                // A rule's findings can be graver than the rule, so to pin its usual severity lowers those.
                (None, Some(&new)) => new <= usual && new < Severity::Error,
                (old, new) => new.unwrap_or(&usual) < old.unwrap_or(&usual),
            }
        };
        let ids = after.keys().chain(before.keys().filter(|id| !after.contains_key(*id)));
        let platforms = |config| Options::default().or_configured(config).map(|options| options.chosen());
        let dropped = platforms(base).ok().zip(platforms(branch).ok()).map(|(old, new)| old - new);
        let list = (allow.map(|(index, _)| Exception::Allow(index)))
            .chain(ignore.map(|(index, _)| Exception::Ignore(index)))
            .chain(ids.filter(is_lowered).cloned().map(Exception::Severity))
            .chain(dropped.filter(|dropped| !dropped.is_empty()).map(Exception::Platforms))
            .collect();
        Self { base, branch, list }
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// `are_honoured` says whether the run judges with them.
    pub fn report(&self, are_honoured: bool, findings: &mut Findings) {
        for exception in &self.list {
            let (at, what) = self.describe(exception);
            let draft = findings.add(&ADDED, at, format!("this branch {what}"));
            if !are_honoured {
                draft.help("it does not count in this run; to use it, merge it first in a change of its own");
            }
        }
    }

    fn describe(&self, exception: &Exception) -> (Location, String) {
        let root = self.branch.node();
        let entry = |entry: Node<'_>, what: String| {
            let part = |lead: &str, node: Node<'_>| {
                if node.is_set() { format!("{lead}{}", node.text()) } else { String::new() }
            };
            let target = Some(entry.get("target")).filter(|it| it.is_set());
            let target = target.map(|it| format!(" for `{}`", crate::yaml::to_flow(&it.to_json()))).unwrap_or_default();
            (
                entry.location(),
                format!("{what}{}{target}{}", part(" in ", entry.get("version")), part(": ", entry.get("reason"))),
            )
        };
        match exception {
            Exception::Allow(index) => {
                let node = root.get("allow").item(*index);
                entry(node, format!("allows `{}`", node.get("rule").str()))
            }
            Exception::Ignore(index) => {
                let node = root.at("diff.ignore").item(*index);
                entry(node, format!("ignores changes to {}", crate::text::quoted_list(node.get("paths").strings())))
            }
            Exception::Severity(id) => {
                let what = match self.branch.settings.severity.get(id) {
                    Some(severity) => format!("makes `{id}` a {severity}"),
                    None => format!("no longer raises the severity of `{id}`"),
                };
                (root.get("severity").get(id).location(), what)
            }
            Exception::Platforms(dropped) => {
                (root.get("platforms").location(), format!("no longer checks for {dropped}"))
            }
        }
    }

    /// The branch's configuration with what the base says in the place of each.
    pub fn left_out(&self) -> Config {
        let (mut config, base) = (self.branch.clone(), &self.base.settings);
        let settings = &mut config.settings;
        // From the last, so that the indexes hold.
        for exception in self.list.iter().rev() {
            match exception {
                Exception::Allow(index) => {
                    let rule = &self.branch.settings.allow[*index].rule;
                    settings.allow.splice(index..=index, base.allow.iter().filter(|old| old.rule == *rule).cloned());
                }
                Exception::Ignore(index) => _ = settings.diff.ignore.splice(index..=index, base.diff.ignore.clone()),
                Exception::Severity(id) => {
                    settings.severity.remove(id);
                    settings.severity.extend(base.severity.get(id).map(|&severity| (id.clone(), severity)));
                }
                Exception::Platforms(dropped) => {
                    let kept = Options::default().or_configured(self.branch).map_or(*dropped, |it| it.chosen());
                    settings.platforms = (kept | *dropped).iter().map(|platform| platform.to_string()).collect();
                }
            }
        }
        config
    }
}

fn paths(entry: Node<'_>) -> impl Iterator<Item = PathPattern> + Clone {
    entry.get("paths").strings().filter_map(|path| path.parse().ok())
}

/// Whether the `target` and `version` of `old` take in all that those of `new` do.
fn is_as_wide(old: Node<'_>, new: Node<'_>) -> bool {
    let is_kept = |(key, value): (&str, Node<'_>)| new.get("target").get(key).to_json() == value.to_json();
    let range = |entry: Node<'_>| Releases::try_from(entry.get("version").text().into_owned()).ok().map(|it| it.0);
    let has_versions = match (range(old), range(new)) {
        _ if !old.get("version").is_set() => true,
        (Some(old), Some(new)) => {
            // A range's answer changes only at a bound, so the bounds and what follows each stand for all versions.
            let probes = old.bounds().chain(new.bounds()).flat_map(|bound| [bound.clone(), just_above(bound)]);
            probes.chain([Version::new(0, 0, 0)]).all(|version| old.contains(&version) || !new.contains(&version))
        }
        _ => false,
    };
    has_versions && old.get("target").entries().all(is_kept)
}

fn just_above(version: &Version) -> Version {
    let (patch, pre) = match version.pre.as_str() {
        "" => (version.patch.saturating_add(1), "0".to_owned()),
        pre => (version.patch, format!("{pre}.0")),
    };
    Version { pre: Prerelease::new(&pre).unwrap_or_default(), ..Version::new(version.major, version.minor, patch) }
}
