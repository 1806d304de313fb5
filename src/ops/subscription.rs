//! `subscription`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::validate::checked_namespace;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::finding::rule::Severity;
use crate::k8s::image::ImageRef;
use crate::load::{Store, assets, discover, folder};
use crate::olm::platform::{Platform, Platforms};
use crate::olm::{Bundle, version};
use crate::publish::subscription::{GROUP_COMMENT, Install};
use crate::rules::Options;
use crate::rules::subjects::SUBJECT_NAMESPACE;
use crate::text::{list, one_line, quoted_list};
use crate::yaml;

pub use crate::publish::subscription::Catalog;

/// What to install, and where.
#[derive(Clone, Debug)]
pub struct SubscriptionOptions {
    /// A package or a bundle.
    pub dir: PathBuf,
    /// The release to start at. The default is the channel's head, with the objects of the newest release.
    pub version: Option<String>,
    /// The default is the configuration's, else the CSV's suggested one, else the package's name.
    pub namespace: Option<String>,
    /// The default is the release's default channel.
    pub channel: Option<String>,
    /// The namespaces to watch.
    pub targets: Vec<String>,
    /// Where the package comes from.
    pub catalog: Catalog,
    /// Each install and upgrade waits for approval.
    pub is_manual: bool,
    /// As `--platform` spells it. It says which OLM to write for.
    pub platform: String,
    /// The namespace has an OperatorGroup already.
    pub has_group: bool,
    /// An account in the namespace for OLM v1 to install as. Without one, an account with every right is added.
    pub installer: Option<String>,
    /// In the place of the package's `olmkit.yaml`.
    pub config: Option<PathBuf>,
}

/// The install manifests as a YAML stream, and warnings about them, one line each.
pub fn subscription(options: &SubscriptionOptions) -> Result<(String, Vec<String>)> {
    let platform: Platform = options.platform.parse()?;
    let ChosenRelease { bundle, config, package_dir } = find_release(&options.dir, options.version.as_deref())?;
    let named_config = options.config.as_deref().map(|file| assets::config(&package_dir, Some(file))).transpose()?;
    let (bundle, config) = (&bundle, named_config.flatten().unwrap_or(config));
    let Some(csv) = bundle.csv().filter(|_| !bundle.package().is_empty()) else {
        return Err(Error::new(format!("{} has no CSV or no package name", bundle.dir.display()))
            .with_help("`olmkit validate` says what is wrong with it"));
    };
    let named = options.namespace.clone().or_else(|| config.settings.namespace.clone());
    let namespace = named.or_else(|| csv.suggested_namespace()).unwrap_or_else(|| bundle.package().to_owned());
    for name in options.targets.iter().chain([&namespace]) {
        checked_namespace(name)?;
    }
    if let Catalog::Image { reference, .. } = &options.catalog {
        ImageRef::parse(reference).map_err(|why| Error::new(format!("`{reference}` is not an image: {why}")))?;
    }
    let mut catalog = options.catalog.clone();
    if let Catalog::Existing { is_openshift, .. } = &mut catalog {
        *is_openshift |= platform.openshift().is_some();
    }
    let install = Install {
        bundle,
        csv,
        namespace: &namespace,
        channel: &channel(bundle, options)?,
        targets: &options.targets,
        catalog: &catalog,
        is_pinned: options.version.is_some(),
        is_manual: options.is_manual,
        has_group: options.has_group,
        installer: options.installer.as_deref(),
    };
    let write = |object: &Value| {
        let comment = if object["kind"] == "OperatorGroup" { GROUP_COMMENT } else { "" };
        format!("---\n{comment}{}", yaml::to_string(object))
    };
    let text = install.objects(platform.olm)?.iter().map(write).collect();
    Ok((text, [faults(bundle, &namespace, platform)?, install.cautions(platform.olm)].concat()))
}

fn channel(bundle: &Bundle, options: &SubscriptionOptions) -> Result<String> {
    let own = bundle.channels();
    // OLM looks for a starting CSV in the subscribed channel only.
    let is_usable = |name: &String| options.version.is_none() || own.contains(name);
    let usual = || bundle.default_channel().filter(|name| own.contains(name)).or_else(|| own.first().cloned());
    options.channel.clone().or_else(usual).filter(is_usable).ok_or_else(|| {
        let wanted = options.channel.as_ref().map_or("any channel".into(), |name| format!("the channel `{name}`"));
        let error = Error::new(format!("{} is not in {wanted}", bundle.dir.display()));
        if own.is_empty() { error } else { error.with_help(format!("it is in {}", quoted_list(&own))) }
    })
}

/// The errors that come of this namespace or of OLM v1. The bundle's other faults are for `validate` to tell.
fn faults(bundle: &Bundle, namespace: &str, platform: Platform) -> Result<Vec<String>> {
    let options = Options { namespace: Some(namespace.to_owned()), platforms: platform.into(), ..Options::default() };
    let mut found = super::preflight::own_faults(bundle, &Config::default(), options)?.findings;
    found.retain(|finding| {
        let is_of_v1 = finding.severity == Severity::Error && !finding.fails_on().meets(Platforms::V0);
        is_of_v1 || *finding.rule == SUBJECT_NAMESPACE
    });
    Ok(found.iter().map(|finding| one_line(&finding.message)).collect())
}

/// One release, with the folder and the configuration of its package.
pub(crate) struct ChosenRelease {
    pub bundle: Bundle,
    pub package_dir: PathBuf,
    pub config: Config,
}

/// The release of the package or bundle at `dir` that has this version, else its newest.
pub(crate) fn find_release(dir: &Path, wanted: Option<&str>) -> Result<ChosenRelease> {
    let found = discover::packages(&[dir.to_owned()])?;
    let [found] = found.as_slice() else {
        return Err(
            Error::new(format!("{} holds {} packages", dir.display(), found.len())).with_help("name one of them")
        );
    };
    let store = Store::default();
    let version_of = |dir: &PathBuf| {
        let named = dir.file_name().and_then(|name| version::tolerant(name.to_str()?));
        named.or_else(|| folder::bundle(dir, &store).version().cloned())
    };
    let mut releases: Vec<_> = found.asked.iter().map(|dir| (version_of(dir), dir)).collect();
    releases.sort();
    let is_wanted =
        |version: &Option<_>| wanted.is_none_or(|text| version.is_some() && *version == version::tolerant(text));
    let Some((_, release)) = releases.iter().rfind(|(version, _)| is_wanted(version)) else {
        let newest = list(releases.iter().rev().filter_map(|(version, _)| version.as_ref()).take(3));
        return Err(Error::new(format!("{} has no release {}", dir.display(), wanted.unwrap_or_default()))
            .with_help(format!("`olmkit release` adds one; its newest are {newest}")));
    };
    let config = assets::config_of(found, None)?;
    Ok(ChosenRelease { bundle: folder::bundle(release, &store), package_dir: found.dir.clone(), config })
}
