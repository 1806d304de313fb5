//! A package's `olm.package` object.

use super::group;
use crate::catalog::{Members, field, name_of};
use crate::finding::Findings;
use crate::k8s::names::Grammar;
use crate::rules::Group;
use crate::text::quoted_list;

rules! {
    NAME: "catalog-package-name", Catalog, Error,
        "A package's name is not a DNS label.",
        "opm refuses the whole catalog.",
        "use at most 63 lower-case letters, digits and inner `-`";
    DUPLICATE: "catalog-package-duplicate", Catalog, Error,
        "Two `olm.package` objects have one name.",
        "opm refuses the whole catalog.",
        "keep one of them";
    UNKNOWN: "catalog-package-unknown", Catalog, Error,
        "A channel, bundle or deprecation belongs to no declared package.",
        "opm refuses the whole catalog.",
        "correct `package`, or add the `olm.package` object";
    NO_CHANNELS: "catalog-package-no-channels", Catalog, Error,
        "A package has no channel.",
        "Nobody can subscribe to it, and opm refuses the whole catalog.",
        "add an `olm.channel` object, or remove the package";
    DEFAULT_CHANNEL: "catalog-default-channel", Catalog, Error,
        "A package's default channel is unset or does not exist.",
        "A Subscription without a channel has nothing to follow, and opm refuses the whole catalog.",
        "set `defaultChannel` to one of the package's channels";
}

pub const GROUP: Group = group(RULES);

pub fn check(name: &str, members: &Members<'_>, findings: &mut Findings) {
    let Some((&package, others)) = members.packages.split_first() else {
        for &object in members.channels.iter().chain(&members.bundles).chain(&members.deprecations) {
            let fault = if name.is_empty() { "no package".into() } else { format!("the undeclared package `{name}`") };
            let message = format!("this `{}` names {fault}", field(object, "schema").str());
            findings.add(&UNKNOWN, field(object, "package"), message);
        }
        return;
    };
    let at = field(package, "name");
    if !Grammar::Label.accepts(name) {
        findings.add(&NAME, at, format!("`{name}` cannot be the name of a package"));
    }
    for &other in others {
        findings
            .add(&DUPLICATE, field(other, "name"), format!("the package `{name}` is declared twice"))
            .related(at, "first here");
    }
    if members.channels.is_empty() {
        findings.add(&NO_CHANNELS, at, format!("the package `{name}` has no channel"));
    }
    let (default, channels) = (field(package, "defaultChannel"), members.channels.iter().copied().map(name_of));
    if default.is_empty() {
        findings.add(&DEFAULT_CHANNEL, default, format!("the package `{name}` has no default channel"));
    } else if !members.channels.is_empty() && channels.clone().all(|channel| channel != default.text()) {
        findings
            .add(
                &DEFAULT_CHANNEL,
                default,
                format!("the default channel `{}` of `{name}` does not exist", default.text()),
            )
            .note(format!("the package has {}", quoted_list(channels)));
    }
}
