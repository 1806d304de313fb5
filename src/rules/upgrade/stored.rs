//! Versions in a CRD's `status.storedVersions`. The list grows with every storage version that a cluster goes
//! through, whether or not any object exists, and neither OLM shortens it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::track::{Occurrence, Track};
use super::{UpgradeFindings, Upgrades};
use crate::config::upgrade::Migration;
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::Crd;
use crate::k8s::crd::CrdVersion;
use crate::olm::Bundle;
use crate::olm::graph::{ReleaseSet, Stored};
use crate::yaml::Node;

rules! {
    #![Upgrade]
    STORED_VERSION_REMOVED: "upgrade-stored-version-removed", Default, Error,
        "A CRD drops a version that was its storage version in a release with a path to this one.",
        "A cluster records every storage version that it has gone through, even with no objects, and OLM and the \
         API server refuse a CRD that lacks one. The InstallPlan fails for good, with the old CSV left `Replacing`.",
        "keep the version listed with `served: false`; `upgrade: {keepStoredVersions: true}` in olmkit.yaml does that \
         from the release history. If an earlier release migrates it, declare that under `upgrade.migrations`", StopsGenerate;
    POSSIBLY_STORED_VERSION_REMOVED: "upgrade-possibly-stored-version-removed", Default, Warning,
        "A CRD drops a version that its oldest known release already listed beside the storage version.",
        "No known release stores it, but an older one or an install without OLM may have, and there the upgrade fails.",
        "keep the version listed with `served: false`, or add the older releases as `previous` in olmkit.yaml; \
         `olmkit preflight` tells for one cluster", Depends;
    MIGRATION_INVALID: "upgrade-migration-invalid", Default, Warning,
        "An entry of `upgrade.migrations` describes something that its release cannot do.",
        "The entry has no effect, so the stored version counts as never migrated.",
        "name a release that ships the CRD, still lists the version and stores another";
    STORED_VERSION_KEPT: "upgrade-stored-version-kept", Generate, Note,
        "A version that the manifests drop was put back into the CRD, unserved.",
        "Clusters may have stored it, and could not upgrade without it. Their objects keep the old encoding until \
         something rewrites them.",
        "once a release migrates the version, declare that under `upgrade.migrations` and it is no longer kept";
    MIGRATION_SKIPPED: "upgrade-migration-skipped", Generate, Error,
        "An edge into the new release would jump over a release that migrates stored versions.",
        "A cluster that takes the edge never runs the migration, and fails once the old version is dropped.",
        "publish the migrating release in this channel too, or correct `upgrade.edges` in olmkit.yaml";
}

pub const ALL: &[&Rule] = RULES;

fn version_in<'a>(member: Occurrence<'a>, name: &str) -> Option<CrdVersion<'a>> {
    member.crd()?.find_version(name)
}

fn names(member: Occurrence<'_>) -> impl Iterator<Item = &str> {
    member.crd().into_iter().flat_map(Crd::versions).map(|version| version.name.str())
}

pub(super) fn check(upgrades: &Upgrades<'_>, track: &Track<'_>, verdict: &mut UpgradeFindings) {
    let classes = track.classes(|member| FixedState::default().hash_one(names(member).collect::<Vec<_>>()));
    let mut histories: HashMap<&str, Stored> = HashMap::default();
    for (new, earlier) in track.upgrades(&upgrades.asked) {
        // A CRD without versions is broken in itself.
        let Some(crd) = new.crd().filter(|crd| crd.versions().next().is_some()) else { continue };
        let mut dropped: BTreeMap<&str, ReleaseSet> = BTreeMap::new();
        for old in classes.distinct(&earlier) {
            for name in names(track.at(old)).filter(|name| crd.find_version(name).is_none()) {
                dropped.entry(name).or_insert_with(|| upgrades.edges.none()).union_with(classes.of(old));
            }
        }
        for (version, listing) in dropped {
            let migrations = &upgrades.config.settings.upgrade;
            let stored = histories.entry(version).or_insert_with(|| {
                Stored::new(
                    upgrades.graph.package,
                    upgrades.edges,
                    track.name,
                    version,
                    migrations.migrating(track.name, version),
                )
            });
            let stuck = upgrades.edges.set(listing.intersection(&earlier).filter(|&old| stored.source(old).is_some()));
            let removal = DroppedVersion { upgrades, track, release: new.release, crd, version };
            match stuck.ones().filter_map(|old| stored.source(old)).max() {
                Some(source) => removal.of_stored(source, stuck, verdict),
                None if !stored.is_ever_stored() => removal.of_never_stored(&mut verdict.findings),
                None => {}
            }
        }
    }
}

/// One version that one release drops.
struct DroppedVersion<'a, 'b> {
    upgrades: &'b Upgrades<'b>,
    track: &'b Track<'a>,
    release: usize,
    crd: Crd<'a>,
    version: &'a str,
}

impl DroppedVersion<'_, '_> {
    fn place(&self) -> Node<'_> {
        let (list, lone) = (self.crd.at("spec.versions"), self.crd.at("spec.version"));
        if list.is_empty() { lone } else { list }
    }

    fn declared_migration(&self) -> Option<&semver::Version> {
        let own = self.upgrades.graph.bundle(self.release).version();
        let declared = self.upgrades.config.settings.upgrade.migrating(self.track.name, self.version);
        declared.filter(|&migrating| Some(migrating) < own).max()
    }

    fn of_stored(&self, source: usize, stuck: ReleaseSet, verdict: &mut UpgradeFindings) {
        let Self { upgrades, track, version, .. } = *self;
        let (storing, label) = (track.at(source), upgrades.label(source));
        let message = format!("{} drops the version `{version}`, which {label} stored", *self.crd);
        let draft = verdict
            .findings
            .add(&STORED_VERSION_REMOVED, self.place(), message)
            .label(format!("`{version}` is missing here"))
            .related(
                version_in(storing, version).map_or(storing.node, |it| it.name),
                format!("the storage version in {label}"),
            )
            .note(format!("it fails on every cluster that once stored `{version}`, even one with no such objects"));
        if let Some(migrating) = self.declared_migration() {
            draft
                .note(format!("{migrating} is declared to migrate it, but a path from {label} avoids that release"))
                .help(format!(
                    "remove the edges that jump over {migrating}, or keep the version listed with `served: false`"
                ));
        }
        verdict.block(upgrades, track.edges_from(stuck, self.release), self.release);
    }

    fn of_never_stored(&self, findings: &mut Findings) {
        let oldest = self.track.members[0];
        if let Some(listed) = version_in(oldest, self.version).filter(|_| self.declared_migration().is_none()) {
            let label = self.upgrades.label(oldest.release);
            let message = format!(
                "{} drops the version `{}`, which an install older than {label} may have stored",
                *self.crd, self.version
            );
            findings
                .add(&POSSIBLY_STORED_VERSION_REMOVED, self.place(), message)
                .related(listed.name, format!("{label}, the oldest release with this CRD, already lists it"));
        }
    }
}

pub(super) fn check_migrations(upgrades: &Upgrades<'_>, findings: &mut Findings) {
    let (package, config) = (upgrades.graph.package, upgrades.config);
    for (migration, node) in
        config.settings.upgrade.migrations.iter().zip(config.node().at("upgrade.migrations").items())
    {
        let release = &migration.release.0;
        let fault = match package.bundles.iter().find(|bundle| bundle.version() == Some(release)) {
            Some(bundle) => migration_fault(migration, bundle),
            // A migration may be declared ahead of its release.
            None if package.newest().and_then(Bundle::version) < Some(release) => None,
            None => Some("there is no such release".to_owned()),
        };
        if let Some(fault) = fault {
            findings.add(&MIGRATION_INVALID, node, format!("{release} cannot migrate `{}`: {fault}", migration.crd));
        }
    }
}

fn migration_fault(migration: &Migration, bundle: &Bundle) -> Option<String> {
    let Some(crd) = bundle.crds().find(|crd| crd.name() == migration.crd) else {
        return Some("it ships no such CRD".to_owned());
    };
    migration.versions.iter().find_map(|name| match crd.find_version(name) {
        Some(version) => version.storage.then(|| format!("`{name}` is still its storage version")),
        None => Some(format!("it does not list `{name}`")),
    })
}
