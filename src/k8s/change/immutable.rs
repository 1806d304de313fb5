//! Fields that the API server does not let an update change. OLM never deletes an object to get past one.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{BuildHasher, Hasher};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use foldhash::quality::FixedState;

use crate::k8s::kinds;
use crate::k8s::{Crd, Deployment, Object};
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedField {
    Selector,
    /// A Service's address, IP family, load balancer class or health check port.
    Service,
    RoleRef,
    PriorityClass,
    SecretType,
    /// The content, or the flag, of a ConfigMap or Secret that is `immutable`.
    Data,
    CrdScope,
    CrdKind,
    CrdPreserveUnknown,
}

/// A change that does not take effect.
#[derive(Clone, Copy, Debug)]
pub struct Refusal<'a> {
    pub field: FixedField,
    /// From the object, or from the CSV's deployment entry.
    pub pointer: &'static str,
    pub old: Node<'a>,
    pub new: Node<'a>,
    /// The update fails. Otherwise it succeeds, and the field silently keeps its old value.
    pub refused: bool,
}

/// Completes "Service `web` …". It never shows data, which may be a secret.
impl fmt::Display for Refusal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.pointer[1..].replace("/0", "[0]").replace('/', ".");
        let show = |node: Node<'_>| match node.as_str() {
            _ if node.is_empty() => "unset".to_owned(),
            Some(text) => format!("`{text}`"),
            None => format!("`{node}`"),
        };
        match self.field {
            FixedField::Data => write!(f, "is immutable and changes `{name}`"),
            _ if !self.refused => write!(f, "drops `{name}: None` but stays headless"),
            _ => write!(f, "changes the immutable `{name}` from {} to {}", show(self.old), show(self.new)),
        }
    }
}

/// Two objects of one kind and name.
#[derive(Clone, Copy)]
struct ObjectPair<'a>(Node<'a>, Node<'a>);

impl<'a> ObjectPair<'a> {
    fn at(self, pointer: &str) -> Self {
        let follow = |node: Node<'a>| {
            pointer.split('/').skip(1).fold(node, |node, key| if key == "0" { node.item(0) } else { node.get(key) })
        };
        Self(follow(self.0), follow(self.1))
    }

    /// Whether the scalars differ once the server has filled in `default`.
    fn differs(self, pointer: &str, default: &str) -> bool {
        let Self(old, new) = self.at(pointer);
        let filled = |node: Node<'a>| if node.is_empty() { default.into() } else { node.text() };
        filled(old) != filled(new)
    }

    fn refusal(self, field: FixedField, pointer: &'static str) -> Refusal<'a> {
        let Self(old, new) = self.at(pointer);
        Refusal { field, pointer, old, new, refused: true }
    }

    fn changed(self, field: FixedField, pointer: &'static str, default: &str) -> Option<Refusal<'a>> {
        self.differs(pointer, default).then(|| self.refusal(field, pointer))
    }
}

/// What cannot be updated from `old`, a manifest or a live object, to `new`.
pub fn changes<'a>(old: Object<'a>, new: Object<'a>) -> Vec<Refusal<'a>> {
    let pair = ObjectPair(*old, *new);
    let found = match new.kind() {
        "Deployment" => vec![selector(Deployment(*old), Deployment(*new))],
        "Service" => service(pair),
        "RoleBinding" | "ClusterRoleBinding" => {
            let parts = [("/roleRef/apiGroup", kinds::RBAC), ("/roleRef/kind", ""), ("/roleRef/name", "")];
            let differs = parts.iter().any(|(pointer, default)| pair.differs(pointer, default));
            vec![differs.then(|| pair.refusal(FixedField::RoleRef, "/roleRef"))]
        }
        "PriorityClass" => vec![
            pair.changed(FixedField::PriorityClass, "/value", "0"),
            pair.changed(FixedField::PriorityClass, "/preemptionPolicy", "PreemptLowerPriority"),
        ],
        "Secret" => vec![pair.changed(FixedField::SecretType, "/type", "Opaque"), data(pair, true)],
        "ConfigMap" => vec![data(pair, false)],
        _ => old.as_crd().zip(new.as_crd()).map(|(old, new)| crd(old, new)).unwrap_or_default(),
    };
    found.into_iter().flatten().collect()
}

/// For two Deployments of one name.
pub fn selector<'a>(old: Deployment<'a>, new: Deployment<'a>) -> Option<Refusal<'a>> {
    let pair = ObjectPair(old.0, new.0);
    let same = |old: Node<'_>, new: Node<'_>| old == new || (old.is_empty() && new.is_empty());
    let (labels, terms) = (pair.at("/spec/selector/matchLabels"), pair.at("/spec/selector/matchExpressions"));
    // The server compares the lists in order, and takes an empty value for an absent one.
    let same_term = |(old, new): (Node<'_>, Node<'_>)| {
        ["key", "operator", "values"].iter().all(|key| same(old.get(key), new.get(key)))
    };
    let is_same = same(labels.0, labels.1)
        && terms.0.len() == terms.1.len()
        && terms.0.items().zip(terms.1.items()).all(same_term);
    (!is_same).then(|| pair.refusal(FixedField::Selector, "/spec/selector"))
}

fn service(pair: ObjectPair<'_>) -> Vec<Option<Refusal<'_>>> {
    let ObjectPair(old, new) = pair.at("/spec");
    let both = |key: &str, value: &str| old.get(key).str() == value && new.get(key).str() == value;
    // An ExternalName Service has no address, so it may gain or lose any.
    if [old, new].iter().any(|spec| spec.get("type").str() == "ExternalName") {
        return Vec::new();
    }
    // Where the new manifest is silent, the server keeps what it allocated.
    let set_anew = |pointer| pair.changed(FixedField::Service, pointer, "").filter(|change| !change.new.is_empty());
    let address = address(pair);
    let is_balanced = both("type", "LoadBalancer");
    let is_headless = address_of(old).str() == "None";
    vec![
        address,
        set_anew("/spec/ipFamilies/0").filter(|change| change.old.is_set() && !is_headless),
        pair.changed(FixedField::Service, "/spec/loadBalancerClass", "").filter(|_| is_balanced),
        set_anew("/spec/healthCheckNodePort").filter(|_| is_balanced && both("externalTrafficPolicy", "Local")),
    ]
}

fn address_of(spec: Node<'_>) -> Node<'_> {
    let (single, first) = (spec.get("clusterIP"), spec.get("clusterIPs").item(0));
    if single.is_empty() && !first.is_empty() { first } else { single }
}

fn address(pair: ObjectPair<'_>) -> Option<Refusal<'_>> {
    let specs = pair.at("/spec");
    let (old, new) = (address_of(specs.0), address_of(specs.1));
    let change = |refused| Refusal { field: FixedField::Service, pointer: "/spec/clusterIP", old, new, refused };
    match (old.str(), new.str()) {
        // It stays headless, which these two types cannot be.
        ("None", "") => Some(change(matches!(specs.1.get("type").str(), "NodePort" | "LoadBalancer"))),
        (old, new) => (!new.is_empty() && old != new).then(|| change(true)),
    }
}

fn data(pair: ObjectPair<'_>, is_secret: bool) -> Option<Refusal<'_>> {
    let ObjectPair(old, new) = pair;
    if !old.get("immutable").is_true() {
        return None;
    }
    let differs = |key| {
        let (old, new) = (old.get(key), new.get(key));
        old != new && !(old.is_empty() && new.is_empty())
    };
    let pointer = match is_secret {
        _ if !new.get("immutable").is_true() => "/immutable",
        true if secret_data(old) == secret_data(new) => return None,
        true if differs("stringData") && new.get("stringData").is_set() => "/stringData",
        true => "/data",
        false if differs("data") => "/data",
        false if differs("binaryData") => "/binaryData",
        false => return None,
    };
    Some(pair.refusal(FixedField::Data, pointer))
}

/// As the server stores it: `stringData` laid over `data`.
fn secret_data(secret: Node<'_>) -> BTreeMap<&str, String> {
    let encoded = secret.get("data").entries().map(|(key, value)| (key, value.text().replace(['\n', '\r'], "")));
    let plain = secret.get("stringData").entries().map(|(key, value)| (key, BASE64_STANDARD.encode(&*value.text())));
    encoded.chain(plain).collect()
}

fn crd<'a>(old: Crd<'a>, new: Crd<'a>) -> Vec<Option<Refusal<'a>>> {
    let pair = ObjectPair(old.node(), new.node());
    let preserved = old.at("spec.preserveUnknownFields").as_bool().unwrap_or(old.is_v1beta1());
    let preserves = new.at("spec.preserveUnknownFields").is_true() && !new.is_v1beta1();
    vec![
        (old.scope() != new.scope()).then(|| pair.refusal(FixedField::CrdScope, "/spec/scope")),
        pair.changed(FixedField::CrdKind, "/spec/names/kind", ""),
        (preserves && !preserved).then(|| pair.refusal(FixedField::CrdPreserveUnknown, "/spec/preserveUnknownFields")),
    ]
}

/// Equal for objects, or deployment entries, that [`changes`] cannot tell apart.
pub fn fingerprint(kind: &str, object: Node<'_>) -> u64 {
    let paths: &[&str] = match kind {
        "Deployment" => &["spec.selector"],
        "Service" => &[
            "spec.type",
            "spec.clusterIP",
            "spec.clusterIPs",
            "spec.ipFamilies",
            "spec.loadBalancerClass",
            "spec.externalTrafficPolicy",
            "spec.healthCheckNodePort",
        ],
        "RoleBinding" | "ClusterRoleBinding" => &["roleRef"],
        "PriorityClass" => &["value", "preemptionPolicy"],
        "Secret" | "ConfigMap" if object.get("immutable").is_true() => {
            &["type", "immutable", "data", "stringData", "binaryData"]
        }
        "Secret" => &["type"],
        "CustomResourceDefinition" => &["apiVersion", "spec.scope", "spec.names.kind", "spec.preserveUnknownFields"],
        _ => &[],
    };
    let mut state = FixedState::default().build_hasher();
    paths.iter().for_each(|path| object.at(path).hash_content(&mut state));
    state.finish()
}
