//! Taking over from a published bundle: everything that its manifests do not hold.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::text::ConfigDraft;
use crate::error::{Error, Result};
use crate::generate::files::SCORECARD_FILE;
use crate::generate::namespace::TARGET_NAMESPACES;
use crate::generate::{csv, edit, images, rbac, serving};
use crate::k8s::Object;
use crate::k8s::kinds::RBAC;
use crate::olm::bundle::key;
use crate::olm::csv::SKIP_RANGE;
use crate::olm::{Bundle, Csv, File};
use crate::rules::generation::losses::{CRD_V1BETA1, SECRET_DATA};
use crate::rules::generation::serving::{CERTIFICATE_PATH, SCOPE_LOST};
use crate::yaml::{self, Node};

const BASE_FILE: &str = "csv.yaml";
const SCORECARD_COPY: &str = "scorecard.yaml";

/// What a new release must share with an earlier one for clusters to upgrade to it.
pub fn continuity(bundle: &Bundle, package: &str, outline: &mut ConfigDraft) {
    channels(bundle, package, outline);
    let modes: Vec<&str> = bundle.csv().into_iter().flat_map(Csv::supported_modes).collect();
    if modes != ["AllNamespaces"] {
        let comment = "As published. Dropping a mode fails the upgrade where it is in use.";
        outline.set_with_comment("installModes", json!(modes), comment);
    }
}

/// Where the bundle stands in its catalogs, and how its CSV is named.
pub fn channels(bundle: &Bundle, package: &str, outline: &mut ConfigDraft) {
    let channels = bundle.channels();
    if !channels.is_empty() {
        outline.set("channels", json!(channels));
    }
    let default = bundle.default_channel().unwrap_or_default();
    outline.set("defaultChannel", channels.first().filter(|first| **first != default).map(|_| default.as_str()));
    outline.set(
        "openshiftVersions",
        json!(bundle.annotation(key::OPENSHIFT_VERSIONS).filter(|range| !range.is_empty()).map(Node::text)),
    );
    let pattern = with_version_variable(bundle.name(), bundle);
    outline.set_inner(&["csv"], "name", pattern.filter(|it| *it != format!("{package}.v{{{{ version }}}}")));
}

pub fn with_version_variable(text: &str, bundle: &Bundle) -> Option<String> {
    let version = bundle.version()?.to_string();
    let (before, after) = text.rsplit_once(&version).or_else(|| text.rsplit_once(&version.replace('+', "-")))?;
    Some(format!("{before}{{{{ version }}}}{after}"))
}

pub fn everything(bundle: &Bundle, outline: &mut ConfigDraft, files: &mut BTreeMap<String, String>) -> Result<()> {
    let csv = bundle.csv().ok_or_else(|| {
        Error::new("the bundle has no CSV to adopt").at(bundle).with_help("`olmkit validate` shows what is wrong")
    })?;
    files.insert(BASE_FILE.to_owned(), yaml::to_string(&base(csv)));
    outline.set_inner(&["csv"], "base", BASE_FILE);
    images(bundle, csv, outline);
    outline.set_inner(&["upgrade"], "skipRange", csv.annotations().get(SKIP_RANGE).is_set().then_some(true));
    behaviour(bundle, csv, None, outline);
    if let Some(scorecard) =
        bundle.file(SCORECARD_FILE).and_then(File::root).filter(|root| root.get("kind").str() == "Configuration")
    {
        files.insert(SCORECARD_COPY.to_owned(), yaml::to_string(&scorecard.to_json()));
        outline.set("scorecard", SCORECARD_COPY);
    }
    Ok(())
}

/// The keys that make generation do as the bundle's own tool did, and its metadata files. Where the objects of its
/// `source` are known, entries that would change nothing are left out.
pub fn behaviour(bundle: &Bundle, csv: Csv<'_>, source: Option<&[Object<'_>]>, outline: &mut ConfigDraft) {
    let watching = watching_variables(csv);
    let variables = csv.deployments().flat_map(|it| it.containers()).flat_map(|container| container.get("env").items());
    let usual = variables.map(|variable| variable.get("name").str()).filter(|name| *name == "WATCH_NAMESPACE");
    if source.is_none() || watching != usual.collect() {
        outline.set_list("watchNamespaceVariables", watching);
    }
    let automatic = json!({"labels": false, "namespace": false, "descriptors": false, "certificateVolumes": false});
    let comment = "Off, so that the first bundle equals the published one. Remove a line to turn it on.";
    outline.set_with_comment("automatic", automatic, comment);

    let roles = bundle.objects().filter(|object| object.group() == RBAC && object.kind().ends_with("Role"));
    let binds = |binding: Object<'_>, name: &str| binding.at("roleRef.name").str() == name;
    let unbound = roles.map(|role| role.name()).filter(|name| !bundle.objects().any(|it| binds(it, name)));
    match source {
        Some(source) => {
            outline.set("keepRoles", Value::from_iter(unbound.filter(|name| source.iter().any(|it| binds(*it, name)))))
        }
        None => outline.set_list("keepRoles", unbound.collect::<BTreeSet<_>>()),
    }
    let is_in_source = |entry: &Value| {
        let is_target = |it: &Object<'_>| entry["target"] == json!({"kind": it.kind(), "name": it.name()});
        source.is_none_or(|objects| objects.iter().any(is_target))
    };
    outline.set("keepBindings", Value::from_iter(bindings_to_keep(bundle).into_iter().filter(is_in_source)));
    outline.set("networkPolicies", json!(bundle.of_kind("NetworkPolicy").next().map(|_| true)));
    let accepted = as_published(bundle, csv, source.unwrap_or_default());
    outline.set("accept", Value::from_iter(accepted.into_iter().filter(is_in_source)));
    for section in ["dependencies", "properties"] {
        let entry = |entry: Node<'_>| json!({"type": entry.get("type").text(), "value": entry.get("value").to_json()});
        outline.set(section, bundle.metadata(section).map(|entries| Value::from_iter(entries.items().map(entry))));
    }
    for (name, value) in bundle.metadata("annotations").into_iter().flat_map(Node::entries) {
        // The others are derived, or say which tool built the bundle.
        if !name.starts_with("operators.operatorframework.io.") && name != key::OPENSHIFT_VERSIONS {
            outline.set_inner(&["annotations"], name, value.text());
        }
    }
}

/// Those that hold OLM's target namespaces in every container that has them.
fn watching_variables(csv: Csv<'_>) -> BTreeSet<&str> {
    let containers = csv.deployments().flat_map(|deployment| deployment.containers());
    let variables = containers.flat_map(|container| container.get("env").items());
    let names = |is_watching: bool| -> BTreeSet<&str> {
        let source = |variable: &Node<'_>| variable.at("valueFrom.fieldRef.fieldPath").str() == TARGET_NAMESPACES;
        variables
            .clone()
            .filter(|variable| source(variable) == is_watching)
            .map(|variable| variable.get("name").str())
            .collect()
    };
    &names(true) - &names(false)
}

/// The binding files that the CSV's permissions cannot stand in for. The others are inlined, which frees them of
/// their namespace.
fn bindings_to_keep(bundle: &Bundle) -> Vec<Value> {
    let own = bundle.created_accounts();
    let entry = |binding: Object<'_>| {
        let name = binding.at("roleRef.name").str();
        let role = bundle.find(binding.at("roleRef.kind").str(), name);
        let mut accounts =
            binding.get("subjects").items().filter(|subject| subject.get("kind").str() == "ServiceAccount");
        let why = match role {
            _ if !accounts.clone().any(|subject| own.contains(subject.get("name").str())) => {
                accounts.next().map(|_| "its accounts are made elsewhere")?
            }
            None if rbac::built_in(name).is_none() => "its role is not in the bundle",
            Some(role) if role.get("aggregationRule").is_set() => "its role is aggregated",
            _ => return None,
        };
        let target = json!({"kind": binding.kind(), "name": binding.name()});
        Some(json!({"target": target, "reason": format!("as published in {}; {why}", bundle.label())}))
    };
    bundle.objects().filter(|object| object.kind().ends_with("RoleBinding")).filter_map(entry).collect()
}

/// The CSV without what each release derives anew.
pub fn base(csv: Csv<'_>) -> Value {
    let mut base = csv::metadata_of(*csv);
    edit::retain(&mut base, "spec", |key, _| {
        !matches!(key, "replaces" | "skips" | "relatedImages" | "webhookdefinitions" | "installModes" | "release")
    });
    edit::remove(&mut base, "/metadata", "name");
    if let Some(metadata) = base.get_mut("metadata") {
        edit::retain(metadata, "annotations", |key, _| {
            !matches!(key, SKIP_RANGE | "createdAt" | "containerImage" | "olm.substitutesFor")
        });
    }
    base
}

/// Images that the Deployments hold follow the manifests. The others are carried over, with their version as a variable.
fn images(bundle: &Bundle, csv: Csv<'_>, outline: &mut ConfigDraft) {
    let shown = csv.annotations().get("containerImage").str();
    let main = csv.deployments().find(|deployment| {
        images::main_container(deployment.pod()).is_some_and(|container| container.get("image").str() == shown)
    });
    match main {
        Some(deployment) if csv.deployments().count() > 1 => {
            outline.set_inner(&["csv"], "mainDeployment", deployment.name())
        }
        None if !shown.is_empty() => {
            outline.set_inner(&["csv", "annotations"], "containerImage", templated_image(shown, bundle))
        }
        _ => {}
    }
    outline.set_inner(&["images"], "related", unseen_images(bundle, csv));
}

pub fn templated_image(image: &str, bundle: &Bundle) -> String {
    with_version_variable(image, bundle).filter(|_| !image.contains(['@', '+'])).unwrap_or_else(|| image.to_owned())
}

/// The related images that no container and no `RELATED_IMAGE_` variable names, as entries of `images.related`.
pub fn unseen_images(bundle: &Bundle, csv: Csv<'_>) -> Vec<Value> {
    let mut found = BTreeSet::from([""]);
    for container in csv.deployments().flat_map(|deployment| deployment.containers()) {
        let related =
            container.get("env").items().filter(|variable| variable.get("name").str().starts_with(images::RELATED));
        found.extend(related.map(|variable| variable.get("value").str()).chain([container.get("image").str()]));
    }
    let listed = csv.spec().get("relatedImages").items().filter(|entry| !found.contains(entry.get("image").str()));
    let image = |entry: Node<'_>| templated_image(entry.get("image").str(), bundle);
    listed.map(|entry| json!({"name": entry.get("name").text(), "image": image(entry)})).collect()
}

/// Stops that the published bundle shows the maintainer to have passed already.
fn as_published(bundle: &Bundle, csv: Csv<'_>, source: &[Object<'_>]) -> Vec<Value> {
    let entry = |rule: &str, kind: &str, name: &str| json!({"rule": rule, "target": {"kind": kind, "name": name}, "reason": format!("as published in {}", bundle.label())});
    let secrets = bundle
        .of_kind("Secret")
        .filter(|secret| !secret.get("data").is_empty() || !secret.get("stringData").is_empty());
    let served = csv.webhooks().items().chain(csv.spec().at("apiservicedefinitions.owned").items());
    let names: BTreeSet<&str> = served.map(|definition| definition.get("deploymentName").str()).collect();
    let doubtful = csv
        .deployments()
        .filter(|deployment| names.contains(deployment.name()) && serving::reads_elsewhere(*deployment));
    let is_published =
        |webhook: Node<'_>| csv.webhooks().items().any(|it| it.get("generateName") == webhook.get("name"));
    let widened = source.iter().filter(|object| object.kind().ends_with("WebhookConfiguration")).filter(|object| {
        let mut scoped = object.get("webhooks").items().filter(|it| serving::lost_scope(*it).is_some()).peekable();
        scoped.peek().is_some() && scoped.all(is_published)
    });
    (secrets.map(|secret| entry(SECRET_DATA.id, "Secret", secret.name())))
        .chain(doubtful.map(|deployment| entry(CERTIFICATE_PATH.id, "Deployment", deployment.name())))
        .chain(widened.map(|configuration| entry(SCOPE_LOST.id, configuration.kind(), configuration.name())))
        .chain(bundle.crds().filter(|crd| crd.is_v1beta1()).map(|crd| entry(CRD_V1BETA1.id, crd.kind(), crd.name())))
        .collect()
}
