//! A package's `olm.bundle` objects.

use std::collections::BTreeSet;

use semver::{Prerelease, Version};

use super::{group, repeats};
use crate::catalog::shape::CatalogShape::{self, Any, Base64, Integer, Record, Text};
use crate::catalog::shape::{CSV_METADATA, GVK};
use crate::catalog::{METADATA_PROPERTY, Members, OBJECT_PROPERTY, PACKAGE, field, name_of, package_of, properties};
use crate::finding::Findings;
use crate::k8s::image::ImageRef;
use crate::rules::Group;
use crate::text::count;
use crate::yaml::{self, Node};

rules! {
    NAME: "catalog-bundle-name", Catalog, Error,
        "A bundle has no name or, with a release, is not named PACKAGE-vVERSION-RELEASE.",
        "Channels refer to bundles by name, and opm refuses the whole catalog.",
        "name the bundle as its CSV is named";
    DUPLICATE: "catalog-bundle-duplicate", Catalog, Error,
        "A package has two bundles of one name.",
        "opm refuses the whole catalog.",
        "keep one of them; changed content needs a new version";
    NO_CHANNEL: "catalog-bundle-no-channel", Catalog, Error,
        "A bundle is in no channel.",
        "Nobody can install it, and opm refuses the whole catalog.",
        "add an entry for it to a channel, or remove it";
    NO_IMAGE: "catalog-bundle-no-image", Catalog, Error,
        "A bundle has neither an image nor `olm.bundle.object` properties.",
        "OLM would have nothing to install, and opm refuses the whole catalog.",
        "set `image`";
    IMAGE_REFERENCE: "catalog-image-reference", Catalog, Error,
        "A bundle's image or related image is not a valid reference.",
        "It cannot be pulled or mirrored, and opm refuses the whole catalog.",
        "write it as REGISTRY/REPOSITORY with a tag or a digest";
    PROPERTY_VALUE: "catalog-property-value", Catalog, Error,
        "A property of a known type has a value that does not decode.",
        "opm refuses the whole catalog.",
        "correct the value, or render the bundle again";
    PACKAGE_PROPERTY: "catalog-package-property", Catalog, Error,
        "A bundle does not have exactly one `olm.package` property that names its own package.",
        "That property holds the bundle's version, and opm refuses the whole catalog.",
        "render the bundle again";
    VERSION: "catalog-version", Catalog, Error,
        "A bundle's version is not strict SemVer.",
        "opm refuses the whole catalog.",
        "write three numbers with no `v` and no leading zeros, such as `1.2.0`";
    VERSION_DUPLICATE: "catalog-version-duplicate", Catalog, Error,
        "Two bundles of a package have the same version and release.",
        "OLM could not order them, and opm refuses the whole catalog.",
        "give one of them a new version";
    RELEASE: "catalog-release", Catalog, Error,
        "A bundle's release is malformed, or accompanies build metadata.",
        "opm refuses the whole catalog.",
        "use at most 20 characters in the form of a SemVer pre-release, and no `+` in the version";
}

pub const GROUP: Group = group(RULES);

const RELEASE_LENGTH: usize = 20;

fn shape(property_type: &str) -> CatalogShape {
    match property_type {
        PACKAGE => Record(&[("packageName", Text), ("version", Text), ("release", Text)]),
        "olm.package.required" => Record(&[("packageName", Text), ("versionRange", Text)]),
        "olm.gvk" | "olm.gvk.required" => GVK,
        "olm.channel" => Record(&[("channelName", Text), ("priority", Integer)]),
        OBJECT_PROPERTY => Record(&[("data", Base64)]),
        METADATA_PROPERTY => CSV_METADATA,
        _ => Any,
    }
}

pub fn check(members: &Members<'_>, findings: &mut Findings) {
    let entries = members.channels.iter().flat_map(|&channel| field(channel, "entries").items());
    let listed: BTreeSet<&str> = entries.map(name_of).collect();
    let mut versions = Vec::new();
    for &bundle in &members.bundles {
        let (name, at) = (name_of(bundle), field(bundle, "name"));
        if name.is_empty() {
            findings.add(&NAME, at, "this bundle has no name");
        } else if !listed.contains(name) && !members.packages.is_empty() {
            findings.add(&NO_CHANNEL, at, format!("the bundle `{name}` is in no channel"));
        }
        check_images(bundle, findings);
        check_properties(bundle, findings);
        versions.extend(check_version(bundle, findings).map(|version| (version, bundle)));
    }
    for (first, second) in repeats(members.bundles.iter().copied(), name_of) {
        findings
            .add(&DUPLICATE, field(second, "name"), format!("the bundle `{}` is defined twice", name_of(second)))
            .related(field(first, "name"), "first here");
    }
    for ((version, first), (_, second)) in repeats(&versions, |(version, _)| version) {
        let (one, other) = (name_of(*first), name_of(*second));
        if one != other {
            let message = format!("`{one}` and `{other}` both have the version {version}");
            findings
                .add(&VERSION_DUPLICATE, field(*second, "name"), message)
                .related(field(*first, "name"), "the other");
        }
    }
}

fn check_images(bundle: Node<'_>, findings: &mut Findings) {
    let own = field(bundle, "image");
    if own.is_empty() && properties(bundle, OBJECT_PROPERTY).next().is_none() {
        findings.add(&NO_IMAGE, own, format!("the bundle `{}` has neither an image nor objects", name_of(bundle)));
    }
    let related = field(bundle, "relatedImages").items().map(|related| field(related, "image"));
    for image in related.chain([own]).filter(|image| !image.str().is_empty()) {
        if let Err(why) = ImageRef::parse(image.str()) {
            findings.add(&IMAGE_REFERENCE, image, format!("`{}` is not an image reference: {why}", image.str()));
        }
    }
}

fn check_properties(bundle: Node<'_>, findings: &mut Findings) {
    for property in field(bundle, "properties").items() {
        let (kind, value) = (field(property, "type").str(), field(property, "value"));
        let absent = || (!value.exists()).then(|| (value, "it has no `value`".to_owned()));
        let garbled = || {
            let data = Some(field(value, "data")).filter(|_| kind == OBJECT_PROPERTY)?;
            let bytes = yaml::decode_base64(data.str())?;
            let is_json = serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_ok();
            (!is_json && yaml::parse(&bytes).is_err()).then(|| (data, "`data` holds neither JSON nor YAML".to_owned()))
        };
        if let Some((at, why)) = absent().or_else(|| shape(kind).misfit(value, "value")).or_else(garbled) {
            findings.add(
                &PROPERTY_VALUE,
                at,
                format!("`{}` has a malformed `{kind}` property: {why}", name_of(bundle)),
            );
        }
    }
}

/// Returns the version with its release, in the form that must be unique.
fn check_version(bundle: Node<'_>, findings: &mut Findings) -> Option<String> {
    let (name, package) = (name_of(bundle), package_of(bundle));
    let found: Vec<_> = properties(bundle, PACKAGE).collect();
    let [property] = found[..] else {
        let message = format!("`{name}` has {} for `{PACKAGE}` in its properties", count(found.len(), "value"));
        findings.add(&PACKAGE_PROPERTY, field(bundle, "properties"), message);
        return None;
    };
    let [claimed, version, release] = ["packageName", "version", "release"].map(|key| field(property, key));
    if claimed.str() != package {
        let message = format!("`{name}` is in the package `{package}`, but its property says `{}`", claimed.text());
        findings.add(&PACKAGE_PROPERTY, claimed, message);
    }
    let Ok(parsed) = Version::parse(version.str()) else {
        findings.add(&VERSION, version, format!("the version `{}` of `{name}` is not strict SemVer", version.text()));
        return None;
    };
    if release.str().is_empty() {
        return Some(parsed.to_string());
    }
    let full = format!("{parsed}-{}", release.str());
    if release.str().len() > RELEASE_LENGTH || Prerelease::new(release.str()).is_err() {
        findings.add(&RELEASE, release, format!("`{}` cannot be the release of `{name}`", release.str()));
    } else if !parsed.build.is_empty() {
        findings.add(&RELEASE, release, format!("`{name}` has both a release and build metadata"));
    } else if name != format!("{package}-v{full}") {
        findings.add(
            &NAME,
            field(bundle, "name"),
            format!("`{name}` has a release, so it must be `{package}-v{full}`"),
        );
    }
    Some(full)
}
