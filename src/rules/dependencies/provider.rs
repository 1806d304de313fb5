//! What goes wrong after the resolver is content with the bundles that it picked.

use super::{
    CRD_MISMATCH, DEPENDENCY, DEPLOYMENT_CLASH, INSTALL_MODE, UPGRADE_WITHHELD, is_for_others, origin, subject,
};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::install::InstallMode;
use crate::olm::resolve::{Dependency, Index, Offer, Pick, Resolution};
use crate::text::quoted_list;

pub(super) fn check<'a>(index: &Index<'a>, root: &'a Offer, picks: &[Pick<'a>], findings: &mut Findings) {
    for &pick in picks {
        let (provider, at) = (pick.offer, &origin(picks, pick).at);
        let is_absent = |it: &&Dependency| {
            is_for_others(provider, &it.condition) && !it.condition.is_met_by(root) && !index.decides(&it.condition)
        };
        if let Some(absent) = provider.dependencies.iter().find(is_absent) {
            let needs = &absent.condition;
            let message =
                format!("{} needs {provider}, which requires {needs}; no catalog at hand provides that", subject(root));
            findings.add(&DEPENDENCY, at, message).related(&absent.at, "it is required here");
        }
        if let Some(name) = root.deployments.iter().find(|name| provider.deployments.contains(name)) {
            let message = format!("{} and {provider}, which it needs, both have a Deployment `{name}`", subject(root));
            findings.add(&DEPLOYMENT_CLASH, at, message).related(&provider.at, "OLM installs this beside it");
        }
        check_modes(index, root, pick, origin(picks, pick), findings);
    }
    for dependency in root.dependencies.iter().filter(|it| !it.condition.is_met_by(root)) {
        if let Some(pick) = picks.iter().find(|pick| dependency.condition.is_met_by(pick.offer)) {
            check_crd(root, dependency, pick.offer, findings);
        }
    }
    check_upgrade(index, root, findings);
}

fn check_modes(index: &Index<'_>, root: &Offer, pick: Pick<'_>, origin: &Dependency, findings: &mut Findings) {
    let provider = pick.offer;
    let lacking: Vec<InstallMode> = root.modes.iter().copied().filter(|mode| !provider.modes.contains(mode)).collect();
    let usual = root.modes.iter().find(|&&mode| mode == InstallMode::AllNamespaces).or(root.modes.first());
    let Some(usual) = usual.filter(|_| !lacking.is_empty() && !provider.modes.is_empty()) else { return };
    let would_do =
        |other: &&Offer| other.is_offered() && other.package != provider.package && other.modes.contains(usual);
    let other = index.matching(&pick.dependency.condition).find(would_do);
    let message =
        format!("{} supports {}, but {provider}, which it needs, does not", subject(root), quoted_list(&lacking));
    let mut draft = findings
        .add(&INSTALL_MODE, &origin.at, message)
        .related(&provider.at, format!("this supports only {}", quoted_list(&provider.modes)));
    if !lacking.contains(usual) {
        draft = draft.severity(Severity::Warning).note(format!("an install in the mode `{usual}` works"));
    } else if let Some(other) = other {
        draft = draft.severity(Severity::Warning).note(format!("it works if {other} is installed first"));
    }
    if provider.modes.contains(&InstallMode::AllNamespaces) {
        draft.note("a cluster that has the provider for all namespaces already is not affected");
    }
}

/// Source: operator-lifecycle-manager v0.46, `pkg/controller/operators/olm/requirements.go`.
fn check_crd(root: &Offer, dependency: &Dependency, provider: &Offer, findings: &mut Findings) {
    let Some((wanted, api)) = dependency.crd.as_ref().zip(dependency.condition.api_of(provider)) else { return };
    let fault = match &api.crd {
        Some(name) if name != wanted => format!("has that kind in `{name}`"),
        _ if !api.is_served => format!("does not serve its version `{}`", api.version),
        _ => return,
    };
    let message = format!("{} requires the CRD `{wanted}`, but {provider} {fault}", subject(root));
    findings.add(&CRD_MISMATCH, &dependency.at, message).related(&provider.at, "OLM picks this provider");
}

/// The Subscription that OLM made for a provider stays in its channel, and only moves forward.
fn check_upgrade<'a>(index: &Index<'a>, root: &'a Offer, findings: &mut Findings) {
    let Some(&last) = index.of_package(&root.package).iter().find(|it| Some(&it.name) == root.follows.as_ref()) else {
        return;
    };
    let Resolution::Found(installed) = index.resolve(last, &last.dependencies) else { return };
    for dependency in root.dependencies.iter().filter(|it| !it.condition.is_met_by(root)) {
        let is_out_of_reach = |candidate: &Offer| {
            let held = installed.iter().map(|pick| pick.offer).find(|held| held.package == candidate.package)?;
            let channel = held.usual_channel()?;
            (candidate.version < held.version || !candidate.channels.contains(channel)).then_some((held, channel))
        };
        let offered = index.matching(&dependency.condition).filter(|it| it.is_offered());
        let obstacles: Option<Vec<_>> = offered.map(is_out_of_reach).collect();
        if let Some(&(held, channel)) = obstacles.as_ref().and_then(|all| all.first()) {
            let (subject, condition) = (subject(root), &dependency.condition);
            let message =
                format!("{subject} requires {condition}, which the channel `{channel}` does not offer from {held} on");
            findings
                .add(&UPGRADE_WITHHELD, &dependency.at, message)
                .related(&held.at, format!("{last} brings this in"));
        }
    }
}
