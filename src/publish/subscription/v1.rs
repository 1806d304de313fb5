//! The ClusterCatalog and ClusterExtension of OLM v1, and the account that it installs as.
//!
//! The fields are those of operator-controller daa260a3, `api/v1/cluster{catalog,extension}_types.go`.

use serde_json::{Value, json};

use super::{Catalog, Install};
use crate::error::{Error, Result};
use crate::k8s::image::ImageRef;
use crate::k8s::kinds::RBAC;
use crate::k8s::names::Grammar;

const API_VERSION: &str = "olm.operatorframework.io/v1";
/// catalogd's webhook gives each catalog this label. It is written out, so that the selector needs no webhook.
const CATALOG_LABEL: &str = "olm.operatorframework.io/metadata.name";
const OPERATORHUB_IMAGE: &str = "quay.io/operatorhubio/catalog:latest";
const POLL_MINUTES: u32 = 10;

fn new_installer(install: &Install<'_>) -> String {
    format!("{}-olm-installer", install.bundle.package())
}

pub fn cautions(install: &Install<'_>) -> Vec<String> {
    let account = install.installer.is_none().then(|| {
        format!(
            "OLM installs as the new account `{}`, which is cluster-admin; `--service-account` names one of your own",
            new_installer(install)
        )
    });
    let pin = (install.is_pinned && !install.is_manual).then(|| {
        "OLM v1 stays at a version that is named; remove `version` from the ClusterExtension to upgrade".to_owned()
    });
    account.into_iter().chain(pin).collect()
}

pub fn objects(install: &Install<'_>) -> Result<Vec<Value>> {
    check(install)?;
    let (package, mut objects) = (install.bundle.package(), Vec::new());
    let account = install.installer.map_or_else(|| new_installer(install), str::to_owned);
    if install.installer.is_none() {
        let subject = json!({"kind": "ServiceAccount", "name": account, "namespace": install.namespace});
        let metadata = json!({"name": account, "namespace": install.namespace});
        objects.push(json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}));
        objects.push(json!({
            "apiVersion": format!("{RBAC}/v1"), "kind": "ClusterRoleBinding", "metadata": {"name": account},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "cluster-admin"}, "subjects": [subject],
        }));
    }
    let (catalog, image) = match install.catalog {
        Catalog::Existing { name: Some(name), .. } => (name.clone(), None),
        Catalog::Existing { is_openshift: true, .. } => ("openshift-community-operators".to_owned(), None),
        Catalog::Existing { .. } => ("operatorhubio".to_owned(), Some(OPERATORHUB_IMAGE)),
        Catalog::Image { reference, .. } => (format!("{package}-catalog"), Some(reference.as_str())),
    };
    objects.extend(image.map(|image| cluster_catalog(&catalog, image)).transpose()?);
    let mut wanted = json!({
        "packageName": package, "channels": [install.channel], "selector": {"matchLabels": {CATALOG_LABEL: catalog}},
    });
    if install.is_pinned || install.is_manual {
        wanted["version"] = install.bundle.label().into();
    }
    let spec = json!({
        "namespace": install.namespace,
        "serviceAccount": {"name": account},
        "source": {"sourceType": "Catalog", "catalog": wanted},
    });
    objects.push(
        json!({"apiVersion": API_VERSION, "kind": "ClusterExtension", "metadata": {"name": package}, "spec": spec}),
    );
    Ok(objects)
}

fn cluster_catalog(name: &str, reference: &str) -> Result<Value> {
    let mut image = json!({"ref": reference});
    match ImageRef::parse(reference) {
        Ok(parsed) if parsed.digest.is_some() => {}
        Ok(parsed) if parsed.tag.is_some() => image["pollIntervalMinutes"] = POLL_MINUTES.into(),
        _ => {
            return Err(Error::new(format!(
                "a ClusterCatalog needs an image with a tag or a digest, unlike `{reference}`"
            ))
            .with_help("add one, such as `:latest`"));
        }
    }
    let metadata = json!({"name": name, "labels": {CATALOG_LABEL: name}});
    let spec = json!({"source": {"type": "Image", "image": image}});
    Ok(json!({"apiVersion": API_VERSION, "kind": "ClusterCatalog", "metadata": metadata, "spec": spec}))
}

/// Refuses what the server would refuse, or drop without a word.
fn check(install: &Install<'_>) -> Result<()> {
    let has_namespace = matches!(install.catalog, Catalog::Existing { namespace: Some(_), .. });
    for (is_given, flag, why) in [
        (!install.targets.is_empty(), "--target-namespace", "an operator there watches all namespaces"),
        (has_namespace, "--source-namespace", "a ClusterCatalog has no namespace"),
    ] {
        if is_given {
            return Err(Error::new(format!("OLM v1 has no use for `{flag}`: {why}")).with_help("leave it out"));
        }
    }
    if !install.csv.supports("AllNamespaces") {
        return Err(Error::new(format!(
            "OLM v1 needs the mode AllNamespaces, which `{}` does not support",
            install.csv.name()
        ))
        .at(install.csv.spec().get("installModes"))
        .with_help("install it with OLM v0"));
    }
    let names = [("package", install.bundle.package()), ("channel", install.channel)];
    for (what, name) in names.into_iter().chain(install.installer.map(|name| ("account", name))) {
        if !Grammar::Subdomain.accepts(name) {
            return Err(Error::new(format!("a ClusterExtension cannot name the {what} `{name}`"))
                .with_help(format!("the name must be {}", Grammar::Subdomain.rule())));
        }
    }
    Ok(())
}
