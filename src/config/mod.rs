//! `olmkit.yaml`: its keys, its schema, and the selectors and patches that it holds.
//!
//! Doc comments on these types are the descriptions in the published JSON Schema.

pub mod adapt;
mod assets;
mod checks;
pub mod csv;
pub mod diff;
pub mod lock;
pub mod patch;
pub mod policy;
pub mod publish;
pub mod selector;
pub mod severity;
pub mod source;
mod target;
pub mod upgrade;
pub mod variables;

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::severity::Severity;
use crate::error::{Error, Result};
use crate::olm::File;
use crate::olm::install::InstallMode;
use crate::yaml::{self, Document, KeyProblem, Node};

pub use assets::Assets;

pub const FILE_NAME: &str = "olmkit.yaml";

/// How olmkit builds and checks one package.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(title = "olmkit.yaml")]
pub struct Settings {
    /// The package's name in catalogs. Needed to generate.
    pub package: Option<String>,
    /// The namespace that the operator is meant to be installed in.
    pub namespace: Option<String>,
    /// The channels of new releases. The default is `stable`.
    pub channels: Vec<String>,
    /// The default is the first of `channels`. `""` names none, which leaves the catalog's default as it is.
    pub default_channel: Option<String>,
    /// Where the upstream manifests come from, unless `--from` says.
    pub source: Option<source::Source>,
    /// The one folder that holds the bundle of each release in turn, such as `bundle`. The default is a folder for
    /// each version.
    pub out: Option<String>,
    /// With `out`, a Dockerfile outside that folder to keep up to date, such as `bundle.Dockerfile`.
    pub dockerfile: Option<String>,
    /// More `{{ name }}` variables, each with its default. `--set NAME=VALUE` changes one for a run.
    pub variables: BTreeMap<String, String>,
    /// The platforms that each release must install and upgrade on, as `--platform` spells them.
    pub platforms: Vec<String>,
    /// Stop where the manifests suggest, but do not prove, that the operator will not work. Without it, that is a
    /// warning. `init` turns it on.
    pub strict: bool,
    /// More objects, treated as if they were among the manifests.
    pub objects: Vec<Map<String, Value>>,
    /// Changes to the manifests, in order. One that matches nothing is an error.
    pub patches: Vec<patch::Patch>,
    /// Flags to set or remove by name, after the patches.
    pub flags: Vec<adapt::ContainerSettings>,
    /// Environment variables to set or remove by name, after the patches.
    pub env: Vec<adapt::ContainerSettings>,
    /// Settings to change in files that ConfigMaps hold, after the patches.
    pub config_files: Vec<adapt::ConfigFile>,
    /// Where programs get OLM's serving certificate, beside OLM's own two folders.
    pub certificates: Vec<adapt::Certificate>,
    /// The recipes that fit the manifests to OLM.
    pub adapt: Vec<adapt::Adaptation>,
    pub helm_hooks: Option<adapt::HelmHooks>,
    pub wildcard_groups: Option<adapt::WildcardGroups>,
    /// Variants that `--target` turns on.
    pub targets: BTreeMap<String, target::Target>,
    /// Input to leave out, each with its reason.
    pub exclude: Vec<policy::Exclude>,
    /// Stops to pass, each with its reason.
    pub accept: Vec<policy::Accept>,
    pub csv: csv::Csv,
    /// The default is the base CSV's, else AllNamespaces alone.
    pub install_modes: Option<Vec<InstallMode>>,
    /// The variables that tell the operator what to watch; OLM's target namespaces replace their values.
    /// The default is `WATCH_NAMESPACE`.
    pub watch_namespace_variables: Option<Vec<String>>,
    /// Labels for every object, pod template and the namespace template.
    pub labels: BTreeMap<String, String>,
    /// The injected labels that replace upstream's value. Others are added only where upstream has none.
    pub override_labels: Vec<String>,
    /// What olmkit adds or rewrites unasked.
    pub automatic: Automatic,
    /// Roles that the operator binds by name at run time. They ship as files even when the CSV has their rules.
    pub keep_roles: Option<Vec<String>>,
    /// Bindings that stay files.
    pub keep_bindings: Vec<policy::KeepBinding>,
    /// The rules of roles that the manifests bind but do not define, by the role's name.
    pub roles: BTreeMap<String, Vec<Map<String, Value>>>,
    /// What the APIServices of the manifests serve.
    pub api_services: Vec<csv::ApiService>,
    /// Ship NetworkPolicies. They need OLM 0.32, and the OpenShift community pipeline refuses them.
    pub network_policies: bool,
    /// Files or folders of sample resources for `alm-examples`.
    pub examples: Vec<String>,
    pub images: csv::Images,
    /// Cut each description in the CRDs' schemas to this many characters; 0 removes them.
    pub trim_descriptions: Option<usize>,
    /// The entries of `metadata/dependencies.yaml`.
    pub dependencies: Vec<csv::Property>,
    /// The entries of `metadata/properties.yaml`.
    pub properties: Vec<csv::Property>,
    /// The OpenShift releases whose catalogs take the bundle: `v4.14` and later, `v4.14-v4.18`, or `=v4.14`.
    pub openshift_versions: Option<String>,
    /// More entries for `metadata/annotations.yaml`.
    pub annotations: BTreeMap<String, String>,
    /// Labels for the bundle image alone. They go into the Dockerfile, and not into the annotations.
    pub image_labels: BTreeMap<String, String>,
    /// A file with a scorecard `Configuration`, in place of one among the manifests.
    pub scorecard: Option<String>,
    /// Earlier releases that are not folders of this package: bundles, packages or image references.
    pub previous: Vec<String>,
    /// Findings to leave out, each with its reason.
    pub allow: Vec<policy::Allow>,
    /// Another severity for a rule, by its id.
    pub severity: BTreeMap<String, Severity>,
    /// Upgrade edges and stored versions.
    pub upgrade: upgrade::Upgrade,
    /// What `diff` leaves out.
    pub diff: diff::Diff,
    /// Catalogs and hub submissions.
    pub publish: publish::Publish,
}

impl Settings {
    pub fn adapts(&self, adaptation: adapt::Adaptation) -> bool {
        self.adapt.contains(&adaptation)
    }

    /// What each entry that still has its mark breaks, with the entry's key and its index in a list.
    pub fn marks(&self) -> Vec<(&'static str, Option<usize>, &str)> {
        let lists: [(_, Vec<_>); 5] = [
            ("exclude", self.exclude.iter().map(|entry| &entry.breaks).collect()),
            ("accept", self.accept.iter().map(|entry| &entry.breaks).collect()),
            ("patches", self.patches.iter().map(|entry| &entry.breaks).collect()),
            ("keepBindings", self.keep_bindings.iter().map(|entry| &entry.breaks).collect()),
            ("certificates", self.certificates.iter().map(|entry| &entry.breaks).collect()),
        ];
        let items = lists.into_iter().flat_map(|(key, marks)| {
            marks.into_iter().enumerate().map(move |(index, mark)| (key, Some(index), mark.as_ref()))
        });
        let maps = [
            ("helmHooks", None, self.helm_hooks.as_ref().and_then(|entry| entry.breaks.as_ref())),
            ("wildcardGroups", None, self.wildcard_groups.as_ref().and_then(|entry| entry.breaks.as_ref())),
        ];
        items.chain(maps).filter_map(|(key, index, mark)| Some((key, index, mark?.0.as_str()))).collect()
    }

    /// The channels of a new release.
    pub fn release_channels(&self) -> Vec<String> {
        if self.channels.is_empty() { vec!["stable".to_owned()] } else { self.channels.clone() }
    }
}

/// Each is on unless it is set to `false`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Automatic {
    /// Add `app.kubernetes.io/instance`, `part-of` and `version`.
    pub labels: bool,
    /// Suggest the manifests' namespace when none is configured, and rewrite hard-coded uses of it in containers.
    pub namespace: bool,
    /// Derive console descriptors from the schemas, and complete hand-written entries for owned CRDs.
    pub descriptors: bool,
    /// Remove the certificate volumes that OLM's take the place of.
    pub certificate_volumes: bool,
}

impl Default for Automatic {
    fn default() -> Self {
        Self { labels: true, namespace: true, descriptors: true, certificate_volumes: true }
    }
}

/// The settings, with the tree that they were read from so that a finding can point at an entry.
#[derive(Clone, Debug)]
pub struct Config {
    pub settings: Settings,
    document: Document,
}

impl Config {
    pub fn parse(file: &File) -> Result<Self> {
        let tree = yaml::parse_settings(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?;
        let tree = &Arc::new(tree);
        let mut documents = tree.documents(&file.path).filter(|document| document.is_set());
        let Some(root) = documents.next() else {
            return Ok(Self { document: Document::from_json(&Value::Null, &file.path), ..Self::default() });
        };
        if let Some(second) = documents.next() {
            return Err(Error::new("the configuration has a second document")
                .at(second)
                .with_help("remove the `---` above it"));
        }
        for problem in tree.key_problems() {
            if let KeyProblem::DuplicateKey { key, first, second, .. } = problem {
                let message = format!("the key `{key}` is already on line {}", first.line);
                return Err(Error::new(message).at(file.location(*second)).with_help("merge the two entries"));
            }
        }
        let config = Self { settings: yaml::deserialize(root)?, document: Document::new(tree, root) };
        checks::check(&config)?;
        Ok(config)
    }

    /// The file's tree.
    pub fn node(&self) -> Node<'_> {
        self.document.root()
    }

    /// Where the items of one of the settings' lists are written, those that targets added included.
    pub fn entries<'a>(&'a self, key: &'a str) -> impl Iterator<Item = Node<'a>> {
        self.node().get(key).items()
    }
}

impl Default for Config {
    fn default() -> Self {
        Self { settings: Settings::default(), document: Document::from_json(&Value::Null, FILE_NAME) }
    }
}

/// The JSON Schema of `olmkit.yaml`.
pub fn schema() -> Value {
    schemars::schema_for!(Settings).to_value()
}
