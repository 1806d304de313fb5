//! The CatalogSource, OperatorGroup and Subscription of OLM v0.

use serde_json::{Value, json};

use super::{Catalog, Install};
use crate::error::{Error, Result};
use crate::publish::image::CATALOG_DIR;
use crate::rules::preflight::records::needed_modes;
use crate::text::quoted_list;

/// Namespaces in which OLM has an OperatorGroup already. A second one there would stop every install.
const SHARED_NAMESPACES: [&str; 2] = ["operators", "openshift-operators"];

/// Stands above the OperatorGroup.
pub const GROUP_COMMENT: &str = "\
# A namespace can have only one OperatorGroup. A second fails every operator there (TooManyOperatorGroups).
# If this namespace has one already, leave this one out with --no-operator-group.
";

fn is_shared(install: &Install<'_>) -> bool {
    SHARED_NAMESPACES.contains(&install.namespace)
}

pub fn cautions(install: &Install<'_>) -> Vec<String> {
    let namespace = install.namespace;
    let shared = || format!("other operators share `{namespace}`, and the labels and policies here apply to them too");
    is_shared(install).then(shared).into_iter().collect()
}

pub fn objects(install: &Install<'_>) -> Result<Vec<Value>> {
    if install.installer.is_some() {
        return Err(
            Error::new("`--service-account` is for OLM v1").with_help("add `--platform olm-v1`, or leave it out")
        );
    }
    let object = |version: &str, kind: &str, name: &str, spec: Value| {
        let metadata = json!({"name": name, "namespace": install.namespace});
        json!({"apiVersion": format!("operators.coreos.com/{version}"), "kind": kind, "metadata": metadata, "spec": spec})
    };
    let (package, mut objects) = (install.bundle.package(), Vec::new());
    let (source, source_namespace) = match install.catalog {
        Catalog::Existing { name, namespace, is_openshift } => {
            let usual = if *is_openshift {
                ("community-operators", "openshift-marketplace")
            } else {
                ("operatorhubio-catalog", "olm")
            };
            (name.as_deref().unwrap_or(usual.0).to_owned(), namespace.as_deref().unwrap_or(usual.1))
        }
        Catalog::Image { reference, is_scratch } => {
            let mut spec = json!({"sourceType": "grpc", "image": reference, "displayName": package});
            if *is_scratch {
                spec["grpcPodConfig"] = json!({"extractContent": {"catalogDir": format!("/{CATALOG_DIR}")}});
            }
            let name = format!("{package}-catalog");
            objects.push(object("v1alpha1", "CatalogSource", &name, spec));
            (name, install.namespace)
        }
    };
    if !install.has_group {
        objects.extend(group_spec(install)?.map(|spec| object("v1", "OperatorGroup", package, spec)));
    }
    let mut spec = json!({
        "name": package,
        "channel": install.channel,
        "source": source,
        "sourceNamespace": source_namespace,
        "installPlanApproval": if install.is_manual { "Manual" } else { "Automatic" },
    });
    if install.is_pinned {
        spec["startingCSV"] = install.csv.name().into();
    }
    objects.push(object("v1alpha1", "Subscription", package, spec));
    Ok(objects)
}

/// `None` where OLM's own group is used.
fn group_spec(install: &Install<'_>) -> Result<Option<Value>> {
    let (own, is_shared) = ([install.namespace.to_owned()], is_shared(install));
    if is_shared && !install.targets.is_empty() {
        return Err(Error::new(format!("the OperatorGroup of `{}` watches all namespaces", install.namespace))
            .with_help("install in another namespace with `--namespace`"));
    }
    let watches_all = install.targets.is_empty() && (is_shared || install.csv.supports("AllNamespaces"));
    let targets = if install.targets.is_empty() { &own } else { install.targets };
    let watched: Vec<&str> = if watches_all { vec![""] } else { targets.iter().map(String::as_str).collect() };
    if let Some(mode) = needed_modes(install.namespace, &watched).iter().find(|mode| !install.csv.supports(mode.name()))
    {
        return Err(Error::new(format!(
            "this install needs the mode {mode}, which `{}` does not support",
            install.csv.name()
        ))
        .at(install.csv.spec().get("installModes"))
        .with_help(format!(
            "it supports {}; choose with `--namespace` and `--target-namespace`",
            quoted_list(install.csv.supported_modes())
        )));
    }
    Ok((!is_shared).then(|| if watches_all { json!({}) } else { json!({"targetNamespaces": targets}) }))
}
