//! The ClusterRoles with which OLM v0 opens each owned API to whoever has `admin`, `edit` or `view`.
//!
//! Source: operator-lifecycle-manager v0.46, `ensureClusterRolesForCSV` in
//! `pkg/controller/operators/olm/operatorgroup.go`.

use std::collections::BTreeSet;

use super::permissions::{CLUSTER_ROLE, READ_VERBS, rule};
use super::{Created, Lifetime, Origin, Renderer};
use crate::olm::Csv;
use crate::yaml::{Node, Part, part};

const LEVELS: [(&str, &[&str]); 3] =
    [("admin", &["*"]), ("edit", &["create", "update", "patch", "delete"]), ("view", READ_VERBS)];

pub(super) fn user_roles(csv: Csv<'_>, out: &mut Renderer<'_>) {
    let mut seen = BTreeSet::new();
    let mut is_new = |api: &Node<'_>| seen.insert(format!("{}-{}", api.get("name").str(), api.get("version").str()));
    for crd in csv.owned_crds().items().filter(&mut is_new) {
        let name = crd.get("name").str();
        let Some((plural, group)) = name.split_once('.') else { continue };
        for (level, verbs) in LEVELS {
            add(crd, group, ("", level), rule(group, plural, verbs, None), out);
        }
        let definition = rule("apiextensions.k8s.io", "customresourcedefinitions", &["get"], Some(name.to_owned()));
        add(crd, group, ("crd", "view"), definition, out);
    }
    for api in csv.owned_api_services().items().filter(&mut is_new) {
        let group = api.get("group").str();
        for (level, verbs) in LEVELS {
            add(api, group, ("", level), rule(group, api.get("name").str(), verbs, None), out);
        }
    }
}

/// The role belongs to the CRD, and so outlives the release.
fn add<'a>(api: Node<'a>, group: &str, (prefix, level): (&str, &str), rule: Part<'a>, out: &mut Renderer<'_>) {
    let [name, version, kind] = ["name", "version", "kind"].map(|key| api.get(key).str());
    let labels = [
        format!("rbac.authorization.k8s.io/aggregate-to-{level}"),
        format!("olm.opgroup.permissions/aggregate-to-{:x}-{level}", fnv1a(&format!("{kind}.{version}.{group}"))),
    ];
    let body = part! {"metadata": part! {"labels": Part::map(labels.map(|key| (key, "true".into())))}, "rules": [rule]};
    let name = format!("{name}-{version}-{prefix}{level}");
    let role = out.make(Origin::UserRole, CLUSTER_ROLE, name.into(), body, api.get("name"));
    out.add(Created { lifetime: Lifetime::Lasting, ..role });
}

/// The 64-bit FNV-1a hash, by which an OperatorGroup's roles select those of an API.
fn fnv1a(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
