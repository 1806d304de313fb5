//! The configuration's say over findings: `allow` and `severity`.

use semver::Version;

use super::{Check, Group, Options, Purpose, severity};
use crate::config::Config;
use crate::config::policy::Allow;
use crate::error::{Error, Result};
use crate::finding::rule::Rule;
use crate::finding::{Finding, Findings};
use crate::olm::range::Range;
use crate::olm::{Bundle, version};
use crate::yaml::Node;

rules! {
    UNUSABLE: "config-unusable", Default, Error,
        "In a run over several packages, one cannot be checked as its `olmkit.yaml` asks.",
        "The file is malformed, or names history that cannot be read. That package is skipped, so that the others \
         are still checked. Alone, it would end the run with exit code 2.",
        "correct the file";
    ALLOW_UNUSED: "config-allow-unused", Default, Warning,
        "An `allow` entry matches no finding.",
        "It no longer documents anything, and would hide the fault if that came back.",
        "remove the entry, or correct its rule, version or target";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// A finding that an `allow` entry took out of the report, with that entry's reason.
pub type Allowed = (Finding, String);

struct Exception<'a> {
    allow: &'a Allow,
    rule: &'static Rule,
    versions: Option<Range>,
    node: Node<'a>,
    used: bool,
}

/// The entries of one configuration, checked against the registry.
pub struct Policy<'a> {
    config: &'a Config,
    options: Options,
    entries: Vec<Exception<'a>>,
}

impl<'a> Policy<'a> {
    pub fn new(config: &'a Config) -> Result<Self> {
        for (id, node) in config.node().get("severity").entries() {
            super::find(id).map_err(|error| error.at(node.key_location()))?;
        }
        let entries = config.settings.allow.iter().enumerate().map(|(index, allow)| {
            let node = config.node().get("allow").item(index);
            let rule = super::find(&allow.rule).map_err(|error| error.at(node.get("rule")))?;
            let versions = allow.version.as_deref().map(|text| {
                Range::parse(&version::tolerant(text).map_or_else(|| text.to_owned(), |exact| exact.to_string()))
                    .map_err(|why| {
                        Error::new(format!("`{text}` is neither a version nor a range: {why}")).at(node.get("version"))
                    })
            });
            Ok(Exception { allow, rule, versions: versions.transpose()?, node, used: false })
        });
        Ok(Self { config, options: Options::default(), entries: entries.collect::<Result<_>>()? })
    }

    /// For a run with other platforms, suites or purpose than the default ones.
    pub fn with(self, options: &Options) -> Self {
        Self { options: options.clone(), ..self }
    }

    /// Derives severities, and takes out what is allowed. `bundles` are those that the findings may be in.
    pub fn apply(&mut self, findings: &mut Findings, bundles: &[Bundle]) -> Vec<Allowed> {
        let mut allowed = Vec::new();
        severity::derive(findings, &self.options, self.config);
        for mut finding in std::mem::take(&mut findings.list) {
            let mut reason = None;
            for entry in self.entries.iter_mut().filter(|entry| entry.rule.id == finding.rule.id) {
                let bundle = bundles.iter().find(|bundle| Some(&bundle.dir) == finding.bundle.as_ref());
                if entry.covers_version(bundle.and_then(Bundle::version)) && entry.covers_place(&finding, bundle) {
                    entry.used = true;
                    reason.get_or_insert_with(|| entry.allow.reason.0.clone());
                }
            }
            match reason {
                Some(_) if self.options.purpose == Purpose::Submit && severity::hub_refuses(&finding) => {
                    finding
                        .notes
                        .push("an `allow` entry matches this, but the hub does not read olmkit.yaml".to_owned());
                    findings.list.push(finding);
                }
                Some(reason) => allowed.push((finding, reason)),
                None => findings.list.push(finding),
            }
        }
        allowed
    }

    /// Reports the entries that matched nothing, where `was_tried` says that the run could have found their rule
    /// in all the versions that they name.
    pub fn report_unused(&self, was_tried: impl Fn(&Rule, Option<&Range>) -> bool, findings: &mut Findings) {
        for entry in self.entries.iter().filter(|entry| !entry.used && was_tried(entry.rule, entry.versions.as_ref())) {
            findings.add(
                &ALLOW_UNUSED,
                entry.node,
                format!("this `allow` entry for `{}` matches no finding", entry.rule.id),
            );
        }
    }
}

impl Exception<'_> {
    fn covers_version(&self, version: Option<&Version>) -> bool {
        self.versions.as_ref().is_none_or(|range| version.is_some_and(|version| range.contains(version)))
    }

    fn covers_place(&self, finding: &Finding, bundle: Option<&Bundle>) -> bool {
        self.allow.target.as_ref().is_none_or(|target| {
            let mut manifests = bundle.into_iter().flat_map(Bundle::manifests);
            manifests.any(|(file, object)| file.path == finding.location.path && target.matches(object))
        })
    }
}
