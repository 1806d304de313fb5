//! Programs that issue their own serving certificate, which are called rotators.
//!
//! A rotator also writes its CA into the objects that call it, which it finds by name. OLM gives webhook
//! configurations other names, so a rotator that knows only those is harmless. A converted CRD and an APIService keep
//! their names, and lose OLM's CA.

use super::settings::{has_word, settings};
use super::{Operator, rule_of, secrets};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::rbac::{self, Permission, Protected};
use crate::k8s::{Deployment, pod};
use crate::olm::render::{Created, Rendered};
use crate::olm::rights::grants;
use crate::yaml::{self, Node};

rules! {
    OVERWRITES_CA: "needs-rotator-overwrites-ca", Default, Warning,
        "A program seems to issue its own certificate, and may update a converted CRD or an APIService of the bundle.",
        "It puts its own CA in the place of OLM's. Calls then fail with an unknown authority, and the CSV never \
         succeeds. The signs are a flag or a setting that turns rotation on, or an empty Secret for a certificate. A \
         rotator that may edit only webhook configurations is harmless, and is not reported.",
        "turn off its patching of that object, or all of its certificate rotation. In the second case, give OLM's \
         certificate to every volume that held the rotator's, or those pods start without one", V0, Depends;
}

pub const ALL: &[&Rule] = RULES;

/// The flag, or the mounted configuration file among `files`, that turns rotation on or off, and which it does.
pub fn switch<'a>(pod: Node<'a>, files: impl IntoIterator<Item = Node<'a>>) -> Option<(Node<'a>, bool)> {
    fn is_switch(name: &str) -> bool {
        has_word(name, &["cert", "certs", "certificate"])
            && has_word(name, &["rotation", "rotator", "management", "generation"])
    }
    fn in_file(node: Node<'_>) -> Option<bool> {
        node.entries().find_map(|(key, child)| {
            let value = [child, child.get("enable"), child.get("enabled")].into_iter().find_map(Node::as_bool);
            value
                .filter(|_| is_switch(key))
                .map(|value| value != has_word(key, &["disable"]))
                .or_else(|| in_file(child))
        })
    }
    let mut files = files.into_iter().filter(|text| text.str().contains("ert"));
    by_flag(pod, is_switch).or_else(|| {
        files.find_map(|text| {
            Some((text, yaml::parse(text.str().as_bytes()).ok()?.documents(&text.location().path).find_map(in_file)?))
        })
    })
}

/// The last such flag counts.
fn by_flag(pod: Node<'_>, is_it: impl Fn(&str) -> bool) -> Option<(Node<'_>, bool)> {
    settings(pod).iter().rev().find_map(|setting| {
        let (name, is_true) = setting.as_switch().filter(|(name, _)| is_it(name))?;
        Some((setting.at, is_true != has_word(name, &["disable", "no"])))
    })
}

fn switch_of<'a>(rendered: &'a Rendered, deployment: Deployment<'a>) -> Option<(Node<'a>, bool)> {
    let maps = pod::references(deployment.pod()).into_iter().filter(|it| it.kind == "ConfigMap");
    let maps = maps.filter_map(|it| rendered.find("ConfigMap", it.name.str()));
    switch(deployment.pod(), maps.flat_map(|map| map.object().get("data").entries()).map(|(_, text)| text))
}

/// Whether a rotator of the bundle creates this Secret: it starts without it, and may create Secrets.
pub fn makes_secret(rendered: &Rendered, name: &str) -> bool {
    rendered.objects.iter().filter_map(Created::as_deployment).any(|deployment| {
        let creates = |rule| rbac::allows(rule, Permission::on("create", "", "secrets"));
        pod::references(deployment.pod()).iter().any(|it| it.name.str() == name && it.is_optional())
            && switch_of(rendered, deployment).is_some_and(|(_, is_on)| is_on)
            && grants(rendered, "").of_account(deployment.account()).filter_map(rule_of).any(creates)
    })
}

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    let crds = operator.bundle.crds().filter(|crd| operator.csv.conversion_of(crd.name()).is_some());
    let crds = crds.map(|crd| ("CRD", "apiextensions.k8s.io", "customresourcedefinitions", crd.name()));
    let apis = operator
        .rendered
        .of_kind("APIService")
        .map(|api| ("APIService", "apiregistration.k8s.io", "apiservices", api.name()));
    let exposed: Vec<_> = crds.chain(apis).collect();
    for deployment in operator.deployments().filter(|_| !exposed.is_empty()) {
        let Some((at, sign)) = sign(operator, deployment) else { continue };
        let overwritten = exposed.iter().find_map(|&(kind, group, resource, name)| {
            let words: &[&str] =
                if kind == "CRD" { &["crd", "crds", "conversion"] } else { &["apiservice", "apiservices"] };
            let is_patching = |flag: &str| {
                has_word(flag, words) && has_word(flag, &["patch", "patching", "inject", "injection", "injector"])
            };
            let is_spared = by_flag(deployment.pod(), is_patching).is_some_and(|(_, is_on)| !is_on);
            Some((kind, name, right_to_change(operator, deployment, (group, resource, name)).filter(|_| !is_spared)?))
        });
        if let Some((kind, name, rule)) = overwritten {
            let message = format!(
                "Deployment `{}` seems to rotate its own certificate, and would overwrite OLM's CA in the {kind} `{name}`",
                deployment.name()
            );
            findings.add(&OVERWRITES_CA, at, message).label(sign).related(rule, "it may update that object");
        }
    }
}

/// What shows that it is a rotator.
fn sign<'a>(operator: &Operator<'a>, deployment: Deployment<'a>) -> Option<(Node<'a>, &'static str)> {
    if let Some((at, is_on)) = switch_of(operator.rendered, deployment) {
        return is_on.then_some((at, "this turns rotation on"));
    }
    // Of several Deployments with one account, the one that has a switch is the rotator.
    let mut sharing = operator.deployments().filter(|other| other.account() == deployment.account());
    let is_other = sharing.any(|other| switch_of(operator.rendered, other).is_some());
    let mut empty = operator
        .bundle
        .of_kind("Secret")
        .filter(|&it| secrets::is_left_to_fill(it) && secrets::is_for_a_certificate(it));
    let filled = empty.find(|secret| right_to_change(operator, deployment, ("", "secrets", secret.name())).is_some());
    filled.filter(|_| !is_other).map(|secret| (secret.name_node(), "an empty Secret that it may fill"))
}

fn right_to_change<'a>(
    operator: &Operator<'a>,
    deployment: Deployment<'_>,
    (group, resource, name): (&str, &str, &str),
) -> Option<Node<'a>> {
    let target = Protected::Resource { group, resource, name: Some(name) };
    operator
        .rules_of(deployment.account())
        .find(|&rule| ["update", "patch"].iter().any(|verb| rbac::allows(rule, Permission { target, verb })))
}
