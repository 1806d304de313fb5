//! The objects that a cluster ends up with when OLM installs a bundle. Each keeps the lines of the bundle that it
//! came from, so a check of a rendered object can point at what to edit.
//!
//! OLM's own records are left out: the CSV, the Subscription, the InstallPlan, the OperatorCondition and the Operator.
//! A bundle may be broken in any way. What OLM would refuse is still rendered where it can be, for the rules to judge.

mod created;
mod deployments;
mod manifests;
mod output;
mod permissions;
mod serving;
mod user_roles;
mod webhooks;

use foldhash::HashMap;

pub use created::{Created, Lifetime, Origin};
pub use deployments::TARGET_NAMESPACES;
pub use manifests::HELM_HOOK;

use super::install::Placement;
use super::platform::Olm;
use super::{Csv, upgrade};
use crate::k8s::Object;
use crate::yaml::{Document, Node, Part};

/// Adds the objects that OLM makes of one part of a CSV.
type Generator = fn(Csv<'_>, &mut Renderer<'_>);

/// In the order in which OLM v0 writes them, after the manifests. A later object meets an earlier one of its name.
const V0: &[Generator] = &[
    permissions::accounts,
    permissions::roles,
    permissions::promoted_roles,
    permissions::condition_role,
    serving::services,
    serving::secrets,
    deployments::deployments,
    webhooks::api_services,
    webhooks::configurations,
    user_roles::user_roles,
];

const V1: &[Generator] = &[
    permissions::accounts,
    permissions::roles,
    permissions::promoted_roles,
    deployments::deployments,
    webhooks::configurations,
    serving::services,
    serving::certificates,
];

/// What one release puts on a cluster.
#[derive(Clone, Debug)]
pub struct Rendered {
    pub placement: Placement,
    /// In the order of their creation. No two have the same kind, namespace and name.
    pub objects: Vec<Created>,
    csv: Option<Document>,
    /// Indexes into `objects`, by name.
    by_name: HashMap<String, Vec<usize>>,
}

/// `manifests` are the documents that this OLM reads; see [`super::Bundle::documents`].
pub fn render(manifests: Vec<Document>, placement: Placement) -> Rendered {
    let (mut csvs, others): (Vec<_>, Vec<_>) =
        manifests.into_iter().partition(|document| Object::of(document.root()).as_csv().is_some());
    let (csv, generators) = match placement.olm {
        Olm::V0 => (csvs.into_iter().next(), V0),
        Olm::V1 => (csvs.pop(), V1),
    };
    let mut rendered =
        Rendered { placement: placement.clone(), objects: Vec::new(), csv: csv.clone(), by_name: HashMap::default() };
    for document in others {
        rendered.write(manifests::manifest(document, &placement));
    }
    if let Some((source, csv)) = csv.as_ref().and_then(|it| Some((it, Object::of(it.root()).as_csv()?))) {
        let mut renderer = Renderer { placement: &placement, source, rendered: &mut rendered };
        generators.iter().for_each(|generate| generate(csv, &mut renderer));
    }
    rendered
}

impl Rendered {
    pub fn olm(&self) -> Olm {
        self.placement.olm
    }

    /// The CSV that this OLM goes by.
    pub fn csv(&self) -> Option<Csv<'_>> {
        Object::of(self.csv.as_ref()?.root()).as_csv()
    }

    pub fn of_kind<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Created> + Clone {
        self.objects.iter().filter(move |created| created.kind() == kind)
    }

    /// A cluster-scoped object, or one in the install namespace.
    pub fn find(&self, kind: &str, name: &str) -> Option<&Created> {
        self.index_of(kind, name, None).map(|index| &self.objects[index])
    }

    /// The object that takes the place of `other`, which may be of another release.
    pub fn counterpart(&self, other: &Created) -> Option<&Created> {
        let index = self.index_of(other.kind(), other.name(), other.elsewhere.as_deref());
        index.filter(|_| !other.has_generated_name).map(|index| &self.objects[index])
    }

    fn index_of(&self, kind: &str, name: &str, elsewhere: Option<&str>) -> Option<usize> {
        let is_it = |it: &Created| it.kind() == kind && it.elsewhere.as_deref() == elsewhere;
        self.by_name.get(name)?.iter().copied().find(|&index| is_it(&self.objects[index]))
    }

    fn write(&mut self, created: Created) {
        let known = self.index_of(created.kind(), created.name(), created.elsewhere.as_deref());
        match known.filter(|_| !created.name().is_empty()) {
            Some(index) => self.objects[index] = upgrade::written_over(self.olm(), &self.objects[index], created),
            None => {
                self.by_name.entry(created.name().to_owned()).or_default().push(self.objects.len());
                self.objects.push(created);
            }
        }
    }
}

/// What the generators read and write.
struct Renderer<'r> {
    placement: &'r Placement,
    /// The CSV.
    source: &'r Document,
    rendered: &'r mut Rendered,
}

impl<'r> Renderer<'r> {
    fn olm(&self) -> Olm {
        self.placement.olm
    }

    fn namespace(&self) -> &'r str {
        &self.placement.namespace
    }

    /// An object of OLM's own, located at the part of the CSV that calls for it. It goes with its release.
    fn make<'a>(
        &self,
        origin: Origin,
        (api_version, kind): VersionAndKind,
        name: Part<'a>,
        body: Part<'a>,
        at: Node<'a>,
    ) -> Created {
        let mut object = body;
        object.set("apiVersion", api_version);
        object.set("kind", kind);
        object.key("metadata").set("name", name.at(at));
        Created::new(object.finish(at), self.source.clone(), origin)
    }

    fn add(&mut self, created: Created) {
        self.rendered.write(created);
    }
}

/// An `apiVersion` and a kind.
type VersionAndKind = (&'static str, &'static str);
