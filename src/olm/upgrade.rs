//! An upgrade: the next release's objects, written over what the last one left.
//!
//! Both OLMs update an object in place by its kind and name, and delete what the new release lacks only after it has
//! been written whole. Until then the two releases stand side by side.
//!
//! Sources: operator-lifecycle-manager v0.46, `pkg/controller/operators/catalog/step_ensurer.go` and
//! `pkg/controller/install/certresources.go`. What OLM v1 does was observed on operator-controller v1.10.

use super::platform::Olm;
use super::render::{Created, Lifetime, Origin, Rendered};
use crate::k8s::Object;
use crate::k8s::change::immutable::{self, Refusal};
use crate::yaml::{Document, Node, Part};

/// The objects of `old` that `new` does not write again. Their [`Lifetime`] says whether they stay or are deleted.
pub fn dropped<'a>(old: &'a Rendered, new: &'a Rendered) -> impl Iterator<Item = &'a Created> {
    let exists = |created: &&Created| created.lifetime != Lifetime::Never;
    old.objects.iter().filter(move |it| exists(it) && new.counterpart(it).filter(exists).is_none())
}

/// Whether an object that both releases have is deleted with the old one all the same. OLM v0 replaces the owners of
/// every other kind, but adds to those of an account.
pub fn keeps_only_its_old_owner(olm: Olm, old: &Created, new: &Created) -> bool {
    olm == Olm::V0
        && new.kind() == "ServiceAccount"
        && (old.lifetime, new.lifetime) == (Lifetime::Release, Lifetime::Lasting)
}

/// What a cluster holds once `new` is written over `existing`, if that is not simply `new`.
pub fn merged(olm: Olm, existing: Object<'_>, new: &Created) -> Option<Document> {
    let mut result = Part::from(*existing);
    match (new.origin, new.kind(), olm) {
        // OLM v0 applies this Service on the server's side, which merges ports by number and protocol.
        (Origin::Serving, "Service", Olm::V0) => {
            let (spec, own) = (result.key("spec"), new.object().get("spec"));
            spec.set("selector", own.get("selector"));
            spec.set("ports", merged_ports(existing.at("spec.ports"), own.get("ports")));
        }
        (Origin::Permissions, "ServiceAccount", Olm::V0) => {
            result = Part::from(*new.object());
            result.key("metadata").set("annotations", existing.annotations());
            result.set("secrets", existing.get("secrets"));
            return Some(result.finish(*new.object()));
        }
        _ => return None,
    }
    Some(result.finish(*existing))
}

fn merged_ports<'a>(existing: Node<'a>, added: Node<'a>) -> Part<'a> {
    let is_same = |old: Node<'_>, new: Node<'_>| {
        old.get("port") == new.get("port") && matches!(old.get("protocol").str(), "" | "TCP")
    };
    let kept = existing.items().map(|old| {
        let mut port = Part::from(old);
        for (key, value) in added.items().filter(|&new| is_same(old, new)).flat_map(Node::entries) {
            port.set(key, value);
        }
        port
    });
    let others = added.items().filter(|&new| !existing.items().any(|old| is_same(old, new)));
    Part::list(kept.chain(others.map(Part::from))).at(existing)
}

/// Two objects of one release with the same kind and name, as one.
pub(super) fn written_over(olm: Olm, first: &Created, mut second: Created) -> Created {
    let is_own = second.origin != Origin::Manifest && first.origin == Origin::Manifest;
    let result = match (olm, second.kind()) {
        // Helm fails once, and on its next attempt merges the two.
        (Olm::V1, "ServiceAccount") if is_own => Some(first.document.clone()),
        (Olm::V1, "Service") if is_own => merged(Olm::V0, first.object(), &second),
        _ => merged(olm, first.object(), &second),
    };
    if let Some(document) = result {
        second.document = document;
    }
    second.written_over = Some(Box::new(first.clone()));
    second
}

/// The changes from `existing`, an earlier object or a live one, that the API server does not let `new` make.
pub fn refusals<'a>(olm: Olm, existing: Object<'a>, new: &'a Created) -> Vec<Refusal<'a>> {
    match (olm, new.origin, new.kind()) {
        (Olm::V0, Origin::Serving, "Service") => Vec::new(),
        _ => immutable::changes(existing, new.object()),
    }
}

/// The ports of `new` that an update of `old` mangles. A patch tells a Service's ports apart by number alone, so it
/// cannot add or change one of two that differ only in protocol.
pub fn mangled_ports<'a>(old: Object<'a>, new: Object<'a>) -> Vec<Node<'a>> {
    let numbered = |service: Object<'a>, number: Node<'a>| -> Vec<Node<'a>> {
        service.at("spec.ports").items().filter(|port| port.get("port") == number).collect()
    };
    let is_mangled = |port: &Node<'a>| {
        let (before, after) = (numbered(old, port.get("port")), numbered(new, port.get("port")));
        after.len() > 1 && before != after && after.last() == Some(port)
    };
    new.at("spec.ports").items().filter(is_mangled).collect()
}
