//! One release of an operator, in the registry+v1 layout.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use semver::Version;

use super::install::{InstallMode, Placement};
use super::platform::Olm;
use super::render::{self, Rendered};
use super::{Csv, File, version};
use crate::k8s::{Crd, Object, object};
use crate::yaml::{Document, Location, Node, Span};

/// Keys of `metadata/annotations.yaml`.
pub mod key {
    pub const MEDIA_TYPE: &str = "operators.operatorframework.io.bundle.mediatype.v1";
    pub const MANIFESTS: &str = "operators.operatorframework.io.bundle.manifests.v1";
    pub const METADATA: &str = "operators.operatorframework.io.bundle.metadata.v1";
    pub const PACKAGE: &str = "operators.operatorframework.io.bundle.package.v1";
    pub const CHANNELS: &str = "operators.operatorframework.io.bundle.channels.v1";
    pub const DEFAULT_CHANNEL: &str = "operators.operatorframework.io.bundle.channel.default.v1";
    pub const OPENSHIFT_VERSIONS: &str = "com.redhat.openshift.versions";
}

/// Beside `manifests/`: objects that the bundle cannot carry but that can be applied next to it.
pub const EXTRAS_FILE: &str = "extras.yaml";

/// Whatever a bundle folder holds. It may be broken in any way; the rules say how.
#[derive(Clone, Debug)]
pub struct Bundle {
    /// The folder, or the name of whatever else it came from.
    pub dir: Arc<Path>,
    /// Files and folders at any depth, sorted by relative path.
    pub files: Vec<File>,
    /// Indexes into `files`.
    objects: Vec<usize>,
    csv: Option<usize>,
    version: Option<Version>,
    /// By OLM, and shared between clones.
    rendered: Arc<[OnceLock<Rendered>; 2]>,
}

impl Bundle {
    /// Parses the manifests.
    pub fn new(dir: Arc<Path>, mut files: Vec<File>) -> Self {
        files.sort_by(|a, b| a.relative.cmp(&b.relative));
        let object = |index: usize| files[index].root().and_then(Object::new);
        let objects: Vec<usize> = (0..files.len())
            .filter(|&index| {
                files[index].is_in("manifests") && !files[index].name().starts_with('.') && object(index).is_some()
            })
            .collect();
        let csv = objects.iter().copied().find(|&index| object(index).and_then(Object::as_csv).is_some());
        let version = csv.and_then(|index| object(index)?.as_csv()?.semver());
        let version = version.or_else(|| version::tolerant(dir.file_name()?.to_str()?));
        Self { dir, files, objects, csv, version, rendered: Default::default() }
    }

    pub fn file(&self, relative: &str) -> Option<&File> {
        self.files.binary_search_by(|file| file.relative.as_str().cmp(relative)).ok().map(|index| &self.files[index])
    }

    /// The entries directly in `folder`, in name order.
    pub fn files_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a File> + Clone {
        self.files.iter().filter(move |file| file.is_in(folder))
    }

    /// What OLM v0 installs: the first document of each visible manifest, with its file.
    pub fn manifests(&self) -> impl Iterator<Item = (&File, Object<'_>)> + Clone {
        self.objects.iter().map(|&index| &self.files[index]).filter_map(|file| Some((file, Object::of(file.root()?))))
    }

    /// The objects of [`Self::manifests`], the CSV and the CRDs among them.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> + Clone {
        self.manifests().map(|(_, object)| object)
    }

    /// The objects that an OLM reads. OLM v1 takes every document of every file in `manifests/`, and opens a `List`.
    pub fn documents(&self, olm: Olm) -> Vec<Document> {
        fn keep(file: &File, node: Node<'_>) -> Option<Document> {
            Some(Document::new(file.tree()?, *Object::new(node)?))
        }
        match olm {
            Olm::V0 => self.manifests().filter_map(|(file, object)| keep(file, *object)).collect(),
            Olm::V1 => self
                .files_in("manifests")
                .flat_map(|file| file.documents().flat_map(object::flattened).filter_map(move |node| keep(file, node)))
                .collect(),
        }
    }

    /// What an OLM makes of it in the usual install mode, in a namespace that is not known. It is worked out once.
    pub fn rendered(&self, olm: Olm) -> &Rendered {
        let placement = || Placement::new(olm, "", InstallMode::usual(self.csv()));
        self.rendered[olm as usize].get_or_init(|| self.render(placement()))
    }

    /// What an OLM makes of it in one particular install.
    pub fn render(&self, placement: Placement) -> Rendered {
        render::render(self.documents(placement.olm), placement)
    }

    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = Object<'a>> + Clone {
        self.objects().filter(move |object| object.kind() == kind)
    }

    pub fn find(&self, kind: &str, name: &str) -> Option<Object<'_>> {
        self.objects().find(|object| object.kind() == kind && object.name() == name)
    }

    /// The first, as opm picks it.
    pub fn csv(&self) -> Option<Csv<'_>> {
        Object::of(self.files[self.csv?].root()?).as_csv()
    }

    pub fn crds(&self) -> impl Iterator<Item = Crd<'_>> + Clone {
        self.objects().filter_map(Object::as_crd)
    }

    /// The non-empty value of `key` in the first metadata file that has one; opm goes by content, not by name.
    pub fn metadata(&self, key: &str) -> Option<Node<'_>> {
        self.files_in("metadata").filter_map(File::root).map(|root| root.get(key)).find(|node| node.has_children())
    }

    /// One of the [`key`]s, or another; `None` when there are no annotations at all.
    pub fn annotation(&self, key: &str) -> Option<Node<'_>> {
        self.metadata("annotations").map(|annotations| annotations.get(key))
    }

    /// `""` if it names none.
    pub fn package(&self) -> &str {
        self.annotation(key::PACKAGE).map_or("", Node::str)
    }

    /// Trimmed, without empty items.
    pub fn channels(&self) -> Vec<String> {
        let list = self.annotation(key::CHANNELS).map(Node::text).unwrap_or_default();
        list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }

    pub fn default_channel(&self) -> Option<String> {
        Some(self.annotation(key::DEFAULT_CHANNEL)?.text().trim().to_owned()).filter(|name| !name.is_empty())
    }

    /// The CSV's name, or `""`.
    pub fn name(&self) -> &str {
        self.csv().map_or("", |csv| csv.name())
    }

    /// The CSV's version, else the one that the folder is named for.
    pub fn version(&self) -> Option<&Version> {
        self.version.as_ref()
    }

    /// What messages call this release: its version, else its folder.
    pub fn label(&self) -> String {
        self.version.as_ref().map_or_else(|| self.dir.display().to_string(), Version::to_string)
    }

    /// The accounts that OLM creates: those with a permissions entry, and those shipped as manifests.
    pub fn created_accounts(&self) -> BTreeSet<&str> {
        self.rendered(Olm::V0).of_kind("ServiceAccount").map(render::Created::name).collect()
    }
}

impl From<&Bundle> for Location {
    fn from(bundle: &Bundle) -> Self {
        Location::new(&bundle.dir, Span::UNKNOWN)
    }
}
