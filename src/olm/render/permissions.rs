//! The accounts, roles and bindings that OLM makes of a CSV's `permissions` and `clusterPermissions`.
//!
//! Sources: operator-lifecycle-manager v0.46, `pkg/controller/registry/resolver/rbac.go`,
//! `pkg/controller/operators/olm/operatorgroup.go` and `pkg/controller/operators/operatorcondition_controller.go`;
//! operator-controller v1.10, `internal/operator-controller/rukpak/render/registryv1/generators/generators.go`.

use std::collections::BTreeSet;

use super::{Created, Origin, Renderer, VersionAndKind};
use crate::k8s::decode::{POLICY_RULES, decoded, in_any_case};
use crate::k8s::kinds::RBAC;
use crate::olm::install::InstallMode;
use crate::olm::platform::Olm;
use crate::olm::rights::{self, GrantScope};
use crate::olm::{Csv, serving};
use crate::yaml::{Node, Part, part};

const RBAC_V1: &str = "rbac.authorization.k8s.io/v1";
pub(super) const ROLE: VersionAndKind = (RBAC_V1, "Role");
pub(super) const ROLE_BINDING: VersionAndKind = (RBAC_V1, "RoleBinding");
pub(super) const CLUSTER_ROLE: VersionAndKind = (RBAC_V1, "ClusterRole");
pub(super) const CLUSTER_ROLE_BINDING: VersionAndKind = (RBAC_V1, "ClusterRoleBinding");

pub(super) const READ_VERBS: &[&str] = &["get", "list", "watch"];

/// One item of `permissions` or `clusterPermissions`.
struct PermissionsEntry<'a> {
    node: Node<'a>,
    scope: GrantScope,
    pointer: String,
    /// Its position among the entries of both lists.
    number: usize,
}

impl<'a> PermissionsEntry<'a> {
    fn all(csv: Csv<'a>) -> impl Iterator<Item = Self> {
        let entries = rights::permission_entries(csv).enumerate();
        entries.map(|(number, (entry, scope))| Self { node: entry.node, scope, pointer: entry.pointer, number })
    }

    fn account(&self) -> &'a str {
        Some(self.account_node().str()).filter(|name| !name.is_empty()).unwrap_or("default")
    }

    fn account_node(&self) -> Node<'a> {
        in_any_case(self.node, "serviceAccountName")
    }

    fn rules(&self) -> Node<'a> {
        in_any_case(self.node, "rules")
    }
}

pub(super) fn accounts(csv: Csv<'_>, out: &mut Renderer<'_>) {
    let mut made = BTreeSet::from(["default"]);
    for entry in PermissionsEntry::all(csv).filter(|entry| made.insert(entry.account())) {
        let name = entry.account_node();
        let account = out.make(Origin::Permissions, ("v1", "ServiceAccount"), name.into(), Part::default(), name);
        out.add(Created { pointer: entry.pointer, ..account });
    }
}

/// OLM v0 always has a Role in the install namespace. OLM v1 has one only where the operator watches.
pub(super) fn roles(csv: Csv<'_>, out: &mut Renderer<'_>) {
    let placement = out.placement;
    let is_home = |name: &&String| **name == placement.namespace;
    let is_unknown = placement.mode != InstallMode::AllNamespaces && placement.watched().is_empty();
    let at_home = out.olm() == Olm::V0 || is_unknown || placement.watched().iter().any(|name| is_home(&name));
    let others = placement.watched().iter().filter(|name| !is_home(name)).map(|name| Some(name.as_str()));
    let namespaces: Vec<Option<&str>> = at_home.then_some(None).into_iter().chain(others).collect();
    for entry in PermissionsEntry::all(csv) {
        let rules = || decoded(&POLICY_RULES, entry.rules());
        match entry.scope {
            GrantScope::Cluster => grant(csv, &entry, rules(), (Origin::Permissions, CLUSTER_ROLE, None), out),
            GrantScope::Namespace => {
                namespaces.iter().for_each(|&it| grant(csv, &entry, rules(), (Origin::Permissions, ROLE, it), out));
            }
        }
    }
}

/// In the mode AllNamespaces, `permissions` hold in the whole cluster, and the account may also list namespaces.
/// OLM v0 does this only if some account lacks one of those rights there.
pub(super) fn promoted_roles(csv: Csv<'_>, out: &mut Renderer<'_>) {
    let entries: Vec<_> = PermissionsEntry::all(csv).filter(|entry| entry.scope == GrantScope::Namespace).collect();
    if out.placement.mode != InstallMode::AllNamespaces || (out.olm() == Olm::V0 && are_held_everywhere(&entries, out))
    {
        return;
    }
    for entry in &entries {
        let mut rules = decoded(&POLICY_RULES, entry.rules());
        rules.items().push(rule("", "namespaces", READ_VERBS, None).at(entry.node));
        grant(csv, entry, rules, (Origin::Promoted, CLUSTER_ROLE, None), out);
    }
}

fn are_held_everywhere(entries: &[PermissionsEntry<'_>], out: &Renderer<'_>) -> bool {
    if entries.iter().all(|entry| entry.rules().is_empty()) {
        return true;
    }
    let grants = rights::grants(out.rendered, out.namespace());
    let accounts: BTreeSet<&str> = entries.iter().map(PermissionsEntry::account).collect();
    accounts.into_iter().all(|account| {
        let held = rights::index(grants.of_account(account), GrantScope::Cluster);
        let own = entries.iter().filter(|entry| entry.account() == account);
        own.flat_map(|entry| entry.rules().items()).all(|rule| held.covers(rule))
    })
}

/// A role of `kind` with `rules`, and its binding to the entry's account.
fn grant<'a>(
    csv: Csv<'a>,
    entry: &PermissionsEntry<'a>,
    rules: Part<'a>,
    (origin, kind, elsewhere): (Origin, VersionAndKind, Option<&str>),
    out: &mut Renderer<'_>,
) {
    let base = match (out.olm(), entry.scope) {
        (Olm::V0, GrantScope::Cluster) => csv.name().to_owned(),
        _ => format!("{}-{}", csv.name(), entry.account()),
    };
    let name = serving::with_suffix(&base, &format!("generated-{}", entry.number + 1));
    let binding_kind = if kind == ROLE { ROLE_BINDING } else { CLUSTER_ROLE_BINDING };
    let binding = binding(kind, name.clone(), [subject(entry.account(), out.namespace()).at(entry.node)]);
    for (kind, body) in [(kind, part! {"rules": rules}), (binding_kind, binding)] {
        let mut made = out.make(origin, kind, name.clone().into(), body, entry.node);
        (made.pointer, made.elsewhere) = (entry.pointer.clone(), elsewhere.map(str::to_owned));
        out.add(Created { has_generated_name: true, ..made });
    }
}

/// OLM v0 lets every account of the permissions set the OperatorCondition, which has the CSV's name.
pub(super) fn condition_role(csv: Csv<'_>, out: &mut Renderer<'_>) {
    let (namespaced, cluster): (Vec<_>, Vec<_>) =
        PermissionsEntry::all(csv).partition(|it| it.scope == GrantScope::Namespace);
    let mut accounts: Vec<&str> = cluster.iter().chain(&namespaced).map(PermissionsEntry::account).collect();
    if accounts.is_empty() {
        accounts.push("default");
    }
    let rule = rule("operators.coreos.com", "operatorconditions", &["get", "update", "patch"], Some(csv.name().into()));
    let binding = binding(ROLE, csv.name().to_owned(), accounts.into_iter().map(|account| subject(account, "")));
    for (kind, body) in [(ROLE, part! {"rules": [rule]}), (ROLE_BINDING, binding)] {
        out.add(out.make(Origin::Condition, kind, csv.name().into(), body, csv.name_node()));
    }
}

pub(super) fn rule<'a>(group: &'a str, resource: &'a str, verbs: &[&'a str], name: Option<String>) -> Part<'a> {
    part! {
        "apiGroups": [group],
        "resources": [resource],
        "resourceNames": name.map(|name| [name]),
        "verbs": Part::list(verbs.iter().copied()),
    }
}

pub(super) fn subject<'a>(account: &'a str, namespace: &'a str) -> Part<'a> {
    part! {"kind": "ServiceAccount", "name": account, "namespace": Some(namespace).filter(|name| !name.is_empty())}
}

pub(super) fn binding<'a>(
    (_, kind): VersionAndKind,
    role: String,
    subjects: impl IntoIterator<Item = Part<'a>>,
) -> Part<'a> {
    part! {"roleRef": part! {"apiGroup": RBAC, "kind": kind, "name": role}, "subjects": Part::list(subjects)}
}
