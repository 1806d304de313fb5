//! Names beside a package's releases that are nearly those that are read, and so are passed over without a word.

use crate::finding::Findings;
use crate::rules::{Check, Group, PackageContext};
use crate::text::closest;
use crate::yaml::Node;

rules! {
    NEAR_MISS: "package-name-misspelt", Default, Warning,
        "A file of the package, or a key of its `ci.yaml`, has nearly the name of one that is read.",
        "Neither olmkit nor a hub reads it, so its settings have no effect and other edges may be built.",
        "correct the name";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

const RELEASE_CONFIG: &str = "release-config.yaml";
const CI_KEYS: [&str; 3] = ["updateGraph", "fbc", "reviewers"];
const FBC_KEYS: [&str; 2] = ["enabled", "catalog_mapping"];

/// What a package's folder may hold beside its releases.
pub const PACKAGE_FILES: [&str; 3] = [crate::config::FILE_NAME, "ci.yaml", "catalog-templates"];

/// The one of `known` that the file `name` is a slip for. Another ending, as in `olmkit.lock`, makes another file.
pub fn meant<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let stem = |name: &str| {
        let name = name.trim_start_matches('.').to_lowercase();
        [".yaml", ".yml"].iter().find_map(|ending| Some(format!("{}.", name.strip_suffix(ending)?))).unwrap_or(name)
    };
    let is_slip = |wanted: &&str| {
        let (found, stem) = (stem(name), stem(wanted));
        found.ends_with('.') == stem.ends_with('.')
            && found.chars().count().abs_diff(stem.len()) <= 1
            && strsim::osa_distance(&found, &stem) <= usize::from(stem.len() > 5)
    };
    known.iter().copied().find(is_slip).filter(|wanted| *wanted != name)
}

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let package = context.package;
    let beside = package.files.iter().filter_map(|file| Some((file, meant(&file.relative, &PACKAGE_FILES)?)));
    let in_releases = package.bundles.iter().flat_map(|bundle| &bundle.files);
    for (file, wanted) in beside.chain(in_releases.filter_map(|it| Some((it, meant(&it.relative, &[RELEASE_CONFIG])?))))
    {
        // Other tools have a `ci.yml` too.
        let has_ci_keys =
            || file.root().is_some_and(|root| root.entries().any(|(key, _)| closest(key, CI_KEYS).is_some()));
        if wanted != "ci.yaml" || has_ci_keys() {
            let message = format!("`{}` is not read; only `{wanted}` is", file.relative);
            findings.add(&NEAR_MISS, file, message).help(format!("rename it to `{wanted}`"));
        }
    }
    if let Some(ci) = package.ci() {
        check_keys(ci, &CI_KEYS, findings);
        check_keys(ci.get("fbc"), &FBC_KEYS, findings);
    }
}

fn check_keys(map: Node<'_>, known: &[&str], findings: &mut Findings) {
    for (key, value) in map.entries().filter(|(key, _)| !known.contains(key)) {
        if let Some(wanted) = closest(key, known.iter().copied()) {
            let message = format!("the key `{key}` of `ci.yaml` is not read; only `{wanted}` is");
            findings.add(&NEAR_MISS, value.key_location(), message).help(format!("write `{wanted}`"));
        }
    }
}
