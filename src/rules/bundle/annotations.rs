//! `metadata/annotations.yaml`.

use super::documents;
use crate::finding::Findings;
use crate::finding::fix::Place;
use crate::k8s::names::Grammar;
use crate::olm::Bundle;
use crate::olm::bundle::key;
use crate::olm::openshift::Versions;
use crate::rules::{BundleContext, Check, Group, fixes};
use crate::text::closest;
use crate::yaml::{Location, Node};

rules! {
    MISSING: "annotations-missing", Default, Error,
        "No file in `metadata/` has an `annotations` map.",
        "It names the package and the channels; without it opm refuses the bundle.",
        "add `metadata/annotations.yaml`";
    UNPARSABLE: "annotations-unparsable", Default, Error,
        "`metadata/annotations.yaml` is not YAML, or `annotations` is not a map of scalars.",
        "opm and OLM's unpack job cannot read it.",
        "make `annotations` a map from keys to strings";
    KEY_MISSING: "annotations-key-missing", Default, Error,
        "One of the five required annotations is absent.",
        "Without a package or channels the bundle has no place in a catalog. Only operator-sdk insists on the \
         other three.",
        "add the key to `metadata/annotations.yaml`";
    KEY_MISSPELT: "annotations-key-misspelt", Default, Warning,
        "An annotation's key is nearly one that has a meaning.",
        "Unknown keys are ignored, so the setting has no effect.",
        "correct the key";
    MEDIA_TYPE: "annotations-media-type", Default, Warning,
        "The media type is not `registry+v1`.",
        "It is the only format that OLM installs, and operator-sdk refuses a bundle that claims another.",
        "set it to `registry+v1`";
    FOLDER: "annotations-folder", Default, Warning,
        "The annotations name folders other than `manifests/` and `metadata/`.",
        "operator-sdk follows the annotation, but opm and OLM read the customary folders whatever it says.",
        "use `manifests/` and `metadata/`";
    PACKAGE_INVALID: "annotations-package-invalid", Default, Error,
        "The package name is empty or not a DNS label.",
        "opm refuses a catalog with such a package.",
        "use lower-case letters, digits and `-`";
    CHANNELS_EMPTY: "annotations-channels-empty", Default, Error,
        "The bundle is in no channel.",
        "A Subscription follows a channel, so nothing could install it.",
        "name a channel, such as `stable`";
    CHANNEL_PADDED: "annotations-channel-padded", Default, Warning,
        "The list of channels has an empty item, or spaces around one.",
        "opm splits at commas and trims nothing, so the spaces become part of the channel's name.",
        "join the names with bare commas";
    DEFAULT_CHANNEL_EMPTY: "annotations-default-channel-empty", Default, Warning,
        "The default channel is present and empty.",
        "opm takes it as unset, and operator-sdk refuses the bundle.",
        "name a channel, or remove the key";
    OPENSHIFT_VERSIONS: "annotations-openshift-versions", Default, Warning,
        "`com.redhat.openshift.versions` is not a range of OpenShift releases.",
        "It chooses the OpenShift catalogs that get the bundle. Plain OLM ignores it.",
        "write `v4.12` (and later), `v4.12-v4.15`, or `=v4.12` (alone)";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const REQUIRED: [&str; 5] = [key::MEDIA_TYPE, key::MANIFESTS, key::METADATA, key::PACKAGE, key::CHANNELS];

const CUSTOMARY: [(&str, &str); 3] =
    [(key::MEDIA_TYPE, "registry+v1"), (key::MANIFESTS, "manifests/"), (key::METADATA, "metadata/")];

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let Some(annotations) = read(context.bundle, findings) else { return };
    check_keys(annotations, findings);
    check_format(annotations, findings);
    check_channels(annotations, findings);
    let package = annotations.get(key::PACKAGE);
    if package.exists() && !Grammar::Label.accepts(&package.text()) {
        findings
            .add(&PACKAGE_INVALID, package, format!("`{}` cannot be the name of a package", package.text()))
            .help(format!("it must be {}", Grammar::Label.rule()));
    }
    let versions = annotations.get(key::OPENSHIFT_VERSIONS);
    // A bare number that loses digits is `bundle-number-loses-digits`.
    if versions.as_number().is_some() && versions.location().span.length as usize == versions.text().len() {
        findings.add(&OPENSHIFT_VERSIONS, versions, "the OpenShift versions are a bare number, not a string");
    } else if let Some(Err(why)) = (!versions.is_empty()).then(|| Versions::parse(&versions.text())) {
        findings.add(&OPENSHIFT_VERSIONS, versions, format!("the OpenShift versions cannot be read: {why}"));
    }
}

/// The annotations, unless a finding says why there are none.
fn read<'a>(bundle: &'a Bundle, findings: &mut Findings) -> Option<Node<'a>> {
    let file = bundle.file("metadata/annotations.yaml");
    if let Some((file, error)) = file.and_then(|file| Some((file, file.syntax_error()?))) {
        let message = format!("`annotations.yaml` does not parse: {}", error.message);
        findings.add(&UNPARSABLE, file.location(error.span), message).help(error.help);
        return None;
    }
    if let Some(separator) = file.and_then(documents::empty_first_document) {
        let fix = file.and_then(|file| fixes::remove_separator(file, &separator));
        findings
            .add(&MISSING, separator, "the first document ends here, so the annotations are never read")
            .help(documents::NO_MARKER)
            .fix(fix);
    }
    let found = bundle.metadata("annotations").or_else(|| Some(file?.root()?.get("annotations")));
    let Some(annotations) = found.filter(|node| !node.is_empty()) else {
        let at = file.map_or_else(|| bundle.into(), Location::from);
        findings.add(&MISSING, at, "no file in `metadata/` has an `annotations` map");
        return None;
    };
    if !annotations.is_map() {
        findings.add(&UNPARSABLE, annotations, format!("`annotations` is {}, not a map", annotations.type_name()));
        return None;
    }
    let nested: Vec<_> = annotations.entries().filter(|(_, value)| value.is_map() || value.is_seq()).collect();
    for &(key, value) in &nested {
        findings.add(&UNPARSABLE, value, format!("the annotation `{key}` is {}, not a string", value.type_name()));
    }
    nested.is_empty().then_some(annotations)
}

fn check_keys(annotations: Node<'_>, findings: &mut Findings) {
    for required in REQUIRED.into_iter().filter(|required| !annotations.get(required).exists()) {
        let customary = CUSTOMARY.iter().find(|(key, _)| *key == required);
        let is_misspelt =
            closest(required, annotations.entries().map(|(key, _)| key).filter(|key| !REQUIRED.contains(key)))
                .is_some();
        let fix = customary
            .filter(|_| !is_misspelt)
            .map(|(key, value)| fixes::write(Place::of(annotations).key(key), &format!("`{key}`"), value));
        let draft = findings.add(&KEY_MISSING, annotations, format!("the annotation `{required}` is missing")).fix(fix);
        if ![key::PACKAGE, key::CHANNELS].contains(&required) {
            draft.hub_only();
        }
    }
    let known = || REQUIRED.into_iter().chain([key::DEFAULT_CHANNEL, key::OPENSHIFT_VERSIONS]);
    let absent = || known().filter(|known| !annotations.get(known).exists());
    for (written, value) in annotations.entries().filter(|(written, _)| known().all(|known| known != *written)) {
        if let Some(meant) = closest(written, absent()) {
            findings
                .add(&KEY_MISSPELT, value.key_location(), format!("the annotation `{written}` has no meaning"))
                .help(format!("did you mean `{meant}`?"))
                .fix(fixes::respell_key(value, written, meant));
        }
    }
}

fn check_format(annotations: Node<'_>, findings: &mut Findings) {
    let media_type = annotations.get(key::MEDIA_TYPE);
    if media_type.str() != "registry+v1" {
        let message = format!("the media type is `{}`, but the bundle is `registry+v1`", media_type.text());
        let fix = media_type.exists().then(|| fixes::write(media_type, "the media type", "registry+v1"));
        findings.add(&MEDIA_TYPE, media_type, message).hub_only().fix(fix);
    }
    for (key, folder) in [(key::MANIFESTS, "manifests"), (key::METADATA, "metadata")] {
        let named = annotations.get(key);
        if named.exists() && named.str().trim_start_matches("./").trim_matches('/') != folder {
            findings
                .add(&FOLDER, named, format!("the annotations name `{}`, but OLM reads `{folder}/`", named.text()))
                .fix(fixes::write(named, "the folder", &format!("{folder}/")));
        }
    }
}

fn check_channels(annotations: Node<'_>, findings: &mut Findings) {
    let (channels, default) = (annotations.get(key::CHANNELS), annotations.get(key::DEFAULT_CHANNEL));
    let names = channels.text();
    if names.split(',').all(|name| name.trim().is_empty()) {
        findings.add(&CHANNELS_EMPTY, channels, "the bundle is in no channel");
    } else if let Some(name) = names.split(',').find(|name| name.is_empty() || name.trim() != *name) {
        let trimmed: Vec<&str> = names.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
        findings
            .add(&CHANNEL_PADDED, channels, format!("opm reads one of these channels as {name:?}"))
            .fix(fixes::write(channels, "the channels", &trimmed.join(",")));
    }
    if default.exists() && default.is_empty() {
        findings
            .add(&DEFAULT_CHANNEL_EMPTY, default, "the default channel is empty")
            .hub_only()
            .fix(fixes::remove(default, "the empty default channel"));
    }
}
