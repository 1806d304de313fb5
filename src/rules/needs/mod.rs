//! What the operator needs in order to run, once OLM has installed it.
//!
//! Most of these rules rest on signals, such as a flag's name, since a bundle does not hold the program. They say what
//! they saw, and are warnings.

mod api_services;
mod content;
pub mod images;
pub mod namespaces;
mod pods;
mod resource_names;
mod rights;
pub mod rotation;
pub mod secrets;
pub mod settings;
pub mod webhooks;

use super::{BundleContext, Check, Group};
use crate::finding::Findings;
use crate::k8s::Deployment;
use crate::k8s::rbac::{self, Permission};
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Origin, Rendered};
use crate::olm::rights::{Grant, Grants, Rights, grants};
use crate::olm::{Bundle, Csv};
use crate::yaml::Node;

/// One check runs them all, so that the rights are worked out once.
pub const GROUPS: &[Group] = &[
    Group { rules: rights::ALL, check: Check::Bundle(check) },
    Group { rules: resource_names::ALL, check: Check::Elsewhere },
    Group { rules: webhooks::ALL, check: Check::Elsewhere },
    Group { rules: rotation::ALL, check: Check::Elsewhere },
    Group { rules: secrets::ALL, check: Check::Elsewhere },
    Group { rules: pods::ALL, check: Check::Elsewhere },
    Group { rules: namespaces::ALL, check: Check::Elsewhere },
    Group { rules: images::ALL, check: Check::Elsewhere },
    Group { rules: api_services::ALL, check: Check::Elsewhere },
    Group { rules: content::ALL, check: Check::Elsewhere },
];

const CHECKS: &[fn(&Operator<'_>, &mut Findings)] = &[
    rights::check,
    resource_names::check,
    webhooks::check,
    rotation::check,
    secrets::check,
    pods::check,
    namespaces::check,
    images::check,
    api_services::check,
    content::check,
];

/// A bundle as OLM v0 installs it in its usual mode.
struct Operator<'a> {
    context: &'a BundleContext<'a>,
    bundle: &'a Bundle,
    csv: Csv<'a>,
    rendered: &'a Rendered,
    grants: Grants<'a>,
    /// Where it is to be installed, if that is known.
    namespace: Option<String>,
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let (bundle, rendered) = (context.bundle, context.bundle.rendered(Olm::V0));
    let Some(csv) = bundle.csv() else { return };
    let (grants, namespace) = (grants(rendered, ""), context.install_namespace());
    let operator = Operator { context, bundle, csv, rendered, grants, namespace };
    CHECKS.iter().for_each(|check| check(&operator, findings));
}

impl<'a> Operator<'a> {
    /// With OLM's volumes and variables.
    fn deployments(&self) -> impl Iterator<Item = Deployment<'a>> + Clone + use<'a> {
        self.rendered.objects.iter().filter_map(Created::as_deployment)
    }

    /// What the bundle itself asks for an account, without what OLM adds for serving.
    fn grants_of<'s>(&'s self, account: &'s str) -> impl Iterator<Item = &'s Grant<'a>> + Clone {
        self.grants.of_account(account).filter(|grant| grant.by.origin != Origin::Serving)
    }

    fn rules_of<'s>(&'s self, account: &'s str) -> impl Iterator<Item = Node<'a>> + Clone {
        self.grants_of(account).filter_map(rule_of)
    }

    /// Whether the account may do this to every object of the resource, at least in its own namespace.
    fn may(&self, account: &str, verb: &str, group: &str, resource: &str) -> bool {
        self.rules_of(account).any(|rule| rbac::allows(rule, Permission::on(verb, group, resource)))
    }

    /// Whether the account is bound to a role that only the cluster knows.
    fn has_unknown_rights(&self, account: &str) -> bool {
        self.grants_of(account).any(|grant| match grant.rights {
            Rights::Role(role) => !role.get("name").str().starts_with("system:"),
            Rights::Rule(_) => false,
        })
    }
}

fn rule_of<'a>(grant: &Grant<'a>) -> Option<Node<'a>> {
    if let Rights::Rule(rule) = grant.rights { Some(rule) } else { None }
}

/// Whether the list `key` of a rule has `wanted`, or a wildcard.
fn covers(rule: Node<'_>, key: &str, wanted: &str) -> bool {
    rule.get(key).items().any(|item| [wanted, "*", "*/*"].contains(&item.str()))
}

/// "`a`", or "`a` and 2 more".
fn first_of(names: &[&str]) -> String {
    match names {
        [first, more @ ..] if more.len() > 2 => format!("`{first}` and {} more", more.len()),
        _ => crate::text::quoted_list(names),
    }
}
