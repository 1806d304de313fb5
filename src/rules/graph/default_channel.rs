//! The channel that a Subscription gets when it names none.

use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::bundle::key;
use crate::olm::graph::{self, Graph, Mode};
use crate::rules::hub::has_final_ci;
use crate::rules::{Check, Group};
use crate::text::quoted_list;

rules! {
    MISSING: "graph-default-channel-missing", Default, Warning,
        "The package has several channels and no release names the default, or it names one that no release is in.",
        "opm cannot add such a package to a hub's index, so there it is an error. Elsewhere the default is a guess.",
        "set `operators.operatorframework.io.bundle.channel.default.v1` in `metadata/annotations.yaml` to one of \
         the channels";
    LEFT: "graph-default-channel-left", Default, Warning,
        "The newest release follows the head of the default channel, and is not in that channel.",
        "Everyone on that channel stops getting upgrades, with no message. It is a note where that looks intended: \
         the default stays where it is, or both channels are named for versions.",
        "add the channel to the release's channels, unless its users are meant to stay behind", Upgrade;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// The default is that of the highest release that names one (operator-framework/operator-registry, as in
/// openshift/operator-framework-olm ebb467559, `SemverPackageManifest` in pkg/registry/populator.go).
pub(super) fn check(graph: &Graph<'_>, asked: &[bool], findings: &mut Findings) {
    let Some((newest, earlier)) = graph.package.bundles.split_last() else { return };
    let is_judged = graph.mode != Mode::Templates && asked[earlier.len()];
    let Some(channels) = newest.annotation(key::CHANNELS).filter(|_| is_judged) else { return };
    let members = graph::members(graph.package);
    let (own, before) = (newest.default_channel(), earlier.iter().rev().find_map(|bundle| bundle.default_channel()));

    let fault = match own.as_ref().or(before.as_ref()) {
        _ if graph.package.is_partial || members.is_empty() => None,
        None if members.len() > 1 => {
            Some(format!("no release says which of {} is the default", quoted_list(members.keys())))
        }
        Some(default) if !members.contains_key(default) => {
            Some(format!("no release is in the default channel `{default}`"))
        }
        _ => None,
    };
    if let Some(message) = fault {
        let at = newest.annotation(key::DEFAULT_CHANNEL).filter(|node| node.exists()).unwrap_or(channels);
        let draft = findings.add(&MISSING, at, message);
        if has_final_ci(graph.package) {
            draft.hub_only();
        }
    }

    let Some((left, &head)) = before.and_then(|name| members.get(&name)?.last().map(|head| (name, head))) else {
        return;
    };
    let is_by_version = !graph.mode.follows_csvs() && head + 1 == earlier.len();
    if head < earlier.len() && (is_by_version || graph.covered_by(&graph.declared[earlier.len()]).contains(head)) {
        let has_version = |name: &str| name.contains(|c: char| c.is_ascii_digit());
        let is_intended = own.is_none_or(|own| own == left || (has_version(&own) && has_version(&left)));
        let (version, last) = (newest.label(), graph.bundle(head).label());
        findings
            .add(&LEFT, channels, format!("{version} is not in `{left}`, the default so far, which now ends at {last}"))
            .severity(if is_intended { Severity::Note } else { Severity::Warning });
    }
}
