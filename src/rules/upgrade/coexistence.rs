//! Two releases side by side. An object that leaves the bundle is still there while the new ones are created, and
//! some stay for good, so nothing new can take what it has.

use foldhash::HashMap;

use super::crd::CRD_RENAMED;
use super::track::Track;
use super::{UpgradeFindings, Upgrades};
use crate::finding::rule::Severity;
use crate::finding::{Draft, Findings};
use crate::k8s::claims::{self, Exclusive};
use crate::olm::graph::ReleaseSet;
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    #![Upgrade, Depends]
    STILL_HELD: "upgrade-claim-still-held", Default, Error,
        "An object takes a node port, a cluster IP, `globalDefault` or an API version from another that had it.",
        "The old object is still on the cluster when the new one is created, so the API server refuses it. A renamed \
         Service or PriorityClass is the usual cause. OLM v0 never deletes a PriorityClass or a CRD. Where the \
         other object stays and gives it up, the outcome depends on the order of writing, which is a warning.",
        "keep the old object's name, or first ship a release in which it gives this up";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// An object's hold on one thing: the releases in which it has it, and where the last of them says so.
struct Hold<'t, 'a> {
    track: &'t Track<'a>,
    releases: ReleaseSet,
    at: Node<'a>,
}

fn holds<'t, 'a>(upgrades: &Upgrades<'_>, track: &'t Track<'a>) -> Vec<(Exclusive<'a>, Hold<'t, 'a>)> {
    let mut found: Vec<(Exclusive<'a>, Hold<'t, 'a>)> = Vec::new();
    for same in track.members.chunk_by(|a, b| a.content == b.content) {
        for (claim, at) in claims::of(same[same.len() - 1].created.object()) {
            let index = found.iter().position(|(known, _)| *known == claim).unwrap_or_else(|| {
                found.push((claim, Hold { track, releases: upgrades.edges.none(), at }));
                found.len() - 1
            });
            found[index].1.releases.extend(same.iter().map(|member| member.release));
            found[index].1.at = at;
        }
    }
    found
}

pub(super) fn check(upgrades: &Upgrades<'_>, tracks: &[Track<'_>], verdict: &mut UpgradeFindings) {
    let mut held: HashMap<Exclusive<'_>, Vec<Hold<'_, '_>>> = HashMap::default();
    // A name that moves between two CRDs which both stay is taken over once it is free.
    for track in tracks.iter().filter(|track| !track.is_crd() || !upgrades.asked.is_subset(&track.shipped)) {
        holds(upgrades, track).into_iter().for_each(|(claim, hold)| held.entry(claim).or_default().push(hold));
    }
    for track in tracks.iter().filter(|_| !held.is_empty()) {
        let mut reported = upgrades.edges.none();
        for (claim, taker) in holds(upgrades, track).into_iter().filter(|(claim, _)| claim.stops(track.kind)) {
            let rivals = held.get(&claim).map_or(&[][..], Vec::as_slice);
            for release in taker.releases.intersection(&upgrades.asked) {
                let is_rival = |old: &&Hold<'_, '_>| {
                    let stays = old.track.is_crd() && old.track.shipped.contains(release);
                    !(stays || old.releases.contains(release))
                };
                let stuck = rivals.iter().rev().filter(is_rival).find_map(|old| {
                    let mut from = old.track.edges_from(old.releases.clone(), release);
                    from.difference_with(&taker.releases);
                    (!from.is_clear()).then_some((old, from))
                });
                let Some((old, from)) = stuck.filter(|_| !reported.put(release)) else { continue };
                let draft = report(upgrades, (track, release), &claim, old, &mut verdict.findings);
                if !old.track.shipped.contains(release) || is_swap(track, old.track, &from, release) {
                    verdict.block(upgrades, from, release);
                } else {
                    draft
                        .severity(Severity::Warning)
                        .note("it fails if OLM writes this object first, and the order is not fixed");
                }
            }
        }
    }
}

/// Whether `other` in turn takes something that `track` had before, so that neither can be written first.
fn is_swap(track: &Track<'_>, other: &Track<'_>, from: &ReleaseSet, release: usize) -> bool {
    let taken = claims::of(other.at(release).created.object());
    let mut held = from.intersection(&track.shipped).flat_map(|old| claims::of(track.at(old).created.object()));
    held.any(|(claim, _)| taken.iter().any(|(other, _)| *other == claim))
}

fn report<'f>(
    upgrades: &Upgrades<'_>,
    (track, release): (&Track<'_>, usize),
    claim: &Exclusive<'_>,
    old: &Hold<'_, '_>,
    findings: &'f mut Findings,
) -> Draft<'f> {
    let (new, last) = (track.at(release).created, old.releases.maximum().unwrap_or_default());
    let at = claims::of(new.object()).into_iter().find(|(other, _)| other == claim).map_or(*new.object(), |(_, at)| at);
    let label = upgrades.label(last);
    let message = format!("{new} takes {claim}, which {} from {label} still holds", old.track.at(last).created);
    if claim.is_name_of_crd() {
        findings
            .add(&CRD_RENAMED, at, message)
            .related(old.at, format!("{label} installed this, and OLM never deletes it"))
            .note("the CRD's names are never accepted, and the CSV stays `Pending`")
    } else {
        findings.add(&STILL_HELD, at, message).related(old.at, format!("{label} installed this"))
    }
}
