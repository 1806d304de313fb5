//! One object that OLM puts on a cluster.

use std::fmt;

use crate::k8s::{Deployment, Object, kinds};
use crate::yaml::{Document, Location};

/// The part of the bundle that calls for an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A file of `manifests/`.
    Manifest,
    /// An entry of `permissions` or `clusterPermissions`: its account, role or binding.
    Permissions,
    /// A cluster-wide copy of an entry of `permissions`, in the mode AllNamespaces.
    Promoted,
    /// An entry of `deployments`.
    Deployment,
    /// A deployment that the API server calls: its Service and certificate, and the rights that come with them.
    Serving,
    /// An entry of `webhookdefinitions`, or an owned API service.
    Webhook,
    /// The CSV itself: the Role and binding with which the operator may set its OperatorCondition.
    Condition,
    /// An owned API: a role that gives the cluster's users access to it.
    UserRole,
}

/// What becomes of an object when the next release lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lifetime {
    /// It is deleted.
    Release,
    /// It stays on the cluster.
    Lasting,
    /// It is never there: Helm takes it for a hook that no install or upgrade runs.
    Never,
}

#[derive(Clone, Debug)]
pub struct Created {
    pub(in crate::olm) document: Document,
    pub(super) source: Document,
    pub origin: Origin,
    pub lifetime: Lifetime,
    /// The JSON pointer of the CSV's entry that it was made of, for permissions and deployments.
    pub pointer: String,
    /// Its namespace, if it has one and that is not the install namespace.
    pub elsewhere: Option<String>,
    /// OLM ends the name with a hash or a random part. Here it ends in `-generated` and a number.
    pub has_generated_name: bool,
    /// The object of this kind and name that the same release wrote before it.
    pub written_over: Option<Box<Created>>,
}

impl Created {
    pub(super) fn new(document: Document, source: Document, origin: Origin) -> Self {
        let (pointer, elsewhere, has_generated_name, written_over) = Default::default();
        Self {
            document,
            source,
            origin,
            lifetime: Lifetime::Release,
            pointer,
            elsewhere,
            has_generated_name,
            written_over,
        }
    }

    /// The content, with the lines of the bundle. It lacks what OLM stamps on every object, such as the namespace,
    /// and a CRD keeps the conversion of its file; [`super::Rendered::to_json`] has all that.
    pub fn object(&self) -> Object<'_> {
        Object::of(self.document.root())
    }

    /// The manifest or the CSV that it comes from, as written.
    pub fn source(&self) -> Object<'_> {
        Object::of(self.source.root())
    }

    /// The same for objects that come from identical files of one package.
    pub fn content_id(&self) -> usize {
        // Identical files share their text, and every object has a kind.
        self.source().kind().as_ptr().addr()
    }

    pub fn kind(&self) -> &str {
        self.object().kind()
    }

    pub fn name(&self) -> &str {
        self.object().name()
    }

    pub fn is_namespaced(&self) -> bool {
        kinds::is_namespaced(self.kind())
    }

    /// For a Deployment that OLM makes of the CSV.
    pub fn as_deployment(&self) -> Option<Deployment<'_>> {
        (self.origin == Origin::Deployment).then(|| Deployment(self.document.root()))
    }

    /// The bundle's own manifest of this kind and name, even if OLM writes an object of its own over it.
    pub fn shipped(&self) -> Option<&Self> {
        if self.origin == Origin::Manifest { Some(self) } else { self.written_over.as_deref()?.shipped() }
    }
}

impl From<&Created> for Location {
    fn from(created: &Created) -> Self {
        created.object().into()
    }
}

/// As messages name it.
impl fmt::Display for Created {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.origin {
            Origin::Manifest | Origin::Deployment => self.object().fmt(f),
            _ => write!(f, "OLM's {}", self.object()),
        }
    }
}
