//! The manifests that install a package through OLM v0.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::k8s::Object;
use crate::olm::bundle::EXTRAS_FILE;
use crate::olm::csv::NAMESPACE_TEMPLATE;
use crate::olm::{Bundle, Csv};
use crate::text::quoted_list;

/// Namespaces in which OLM has an OperatorGroup already. A second one there would stop every install.
const SHARED_NAMESPACES: [&str; 2] = ["operators", "openshift-operators"];

/// The labels by which tools find an application's namespace.
const IDENTIFYING_LABELS: [&str; 2] = ["app.kubernetes.io/instance", "app.kubernetes.io/part-of"];

/// Where the package comes from.
#[derive(Clone, Debug)]
pub enum Catalog {
    /// A CatalogSource that the cluster has.
    Existing {
        /// Its name.
        name: String,
        /// Its namespace.
        namespace: String,
    },
    /// An image, for which a CatalogSource is made.
    Image {
        /// Its reference.
        reference: String,
        /// It holds the files alone, so OLM must serve them with its own opm.
        is_scratch: bool,
    },
}

pub struct Install<'a> {
    pub bundle: &'a Bundle,
    pub csv: Csv<'a>,
    pub namespace: &'a str,
    pub channel: &'a str,
    /// The namespaces to watch. With none, all are watched if the operator can, else its own.
    pub targets: &'a [String],
    pub catalog: &'a Catalog,
    /// Start at this release rather than at the channel's head.
    pub is_pinned: bool,
    pub is_manual: bool,
}

impl Install<'_> {
    pub fn is_in_shared_namespace(&self) -> bool {
        SHARED_NAMESPACES.contains(&self.namespace)
    }

    /// In the order to apply them.
    pub fn objects(&self) -> Result<Vec<Value>> {
        let mut objects = vec![self.namespace_object()?];
        objects.extend(self.extras()?);
        let package = self.bundle.package();
        let (source, source_namespace) = match self.catalog {
            Catalog::Existing { name, namespace } => (name.clone(), namespace.as_str()),
            Catalog::Image { reference, is_scratch } => {
                let mut spec = json!({"sourceType": "grpc", "image": reference, "displayName": package});
                if *is_scratch {
                    spec["grpcPodConfig"] =
                        json!({"extractContent": {"catalogDir": format!("/{}", super::image::CATALOG_DIR)}});
                }
                objects.push(self.olm_object("v1alpha1", "CatalogSource", &format!("{package}-catalog"), spec));
                (format!("{package}-catalog"), self.namespace)
            }
        };
        objects.extend(self.group_spec()?.map(|spec| self.olm_object("v1", "OperatorGroup", package, spec)));
        let mut spec = json!({
            "name": package,
            "channel": self.channel,
            "source": source,
            "sourceNamespace": source_namespace,
            "installPlanApproval": if self.is_manual { "Manual" } else { "Automatic" },
        });
        if self.is_pinned {
            spec["startingCSV"] = self.csv.name().into();
        }
        objects.push(self.olm_object("v1alpha1", "Subscription", package, spec));
        Ok(objects)
    }

    fn olm_object(&self, version: &str, kind: &str, name: &str, spec: Value) -> Value {
        let metadata = json!({"name": name, "namespace": self.namespace});
        json!({"apiVersion": format!("operators.coreos.com/{version}"), "kind": kind, "metadata": metadata, "spec": spec})
    }

    /// The CSV's namespace template; without one, the identifying labels that its Deployments agree on.
    fn namespace_object(&self) -> Result<Value> {
        let annotation = self.csv.annotations().get(NAMESPACE_TEMPLATE);
        let mut metadata = json!({"name": self.namespace});
        if annotation.is_empty() {
            for key in IDENTIFYING_LABELS {
                let labelled = self.csv.deployments().flat_map(|it| [it.0.get("label"), it.pod_labels()]);
                let values: BTreeSet<&str> = labelled.filter_map(|labels| labels.get(key).as_str()).collect();
                if let Some(&value) = values.first().filter(|_| values.len() == 1) {
                    metadata["labels"][key] = value.into();
                }
            }
        } else {
            let template: Value = serde_json::from_str(annotation.str())
                .map_err(|error| Error::new(format!("the namespace template is not JSON: {error}")).at(annotation))?;
            for key in ["labels", "annotations"].into_iter().filter(|key| template["metadata"][key].is_object()) {
                metadata[key] = template["metadata"][key].clone();
            }
        }
        Ok(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}))
    }

    fn extras(&self) -> Result<Vec<Value>> {
        let Some(file) = self.bundle.file(EXTRAS_FILE) else { return Ok(Vec::new()) };
        if let Some(error) = file.syntax_error() {
            return Err(error.in_file(&file.path));
        }
        if file.content().is_none() {
            return Err(Error::new(format!("cannot read {}", file.path.display())));
        }
        let placed = |document| {
            let object = Object::new(document).filter(|object| object.get("metadata").is_map());
            let object = object.ok_or_else(|| Error::new("this is not a Kubernetes object").at(document))?;
            let mut value = object.to_json();
            if self.is_namespaced(object) {
                value["metadata"]["namespace"] = self.namespace.into();
            }
            Ok(value)
        };
        file.documents().map(placed).collect()
    }

    fn is_namespaced(&self, object: Object<'_>) -> bool {
        let own = self.bundle.crds().find(|crd| crd.defines(object)).map(|crd| crd.scope() != "Cluster");
        own.unwrap_or_else(|| crate::k8s::kinds::is_namespaced(object.kind()))
    }

    /// `None` where OLM's own group is used.
    fn group_spec(&self) -> Result<Option<Value>> {
        let (own, is_shared) = ([self.namespace.to_owned()], self.is_in_shared_namespace());
        if is_shared && !self.targets.is_empty() {
            return Err(Error::new(format!("the OperatorGroup of `{}` watches all namespaces", self.namespace))
                .with_help("install in another namespace with `--namespace`"));
        }
        let watches_all = self.targets.is_empty() && (is_shared || self.csv.supports("AllNamespaces"));
        let targets = if self.targets.is_empty() { &own } else { self.targets };
        let needed = match targets {
            _ if watches_all => vec!["AllNamespaces"],
            [only] if *only == own[0] => vec!["OwnNamespace"],
            [_] => vec!["SingleNamespace"],
            _ if targets.contains(&own[0]) => vec!["MultiNamespace", "OwnNamespace"],
            _ => vec!["MultiNamespace"],
        };
        if let Some(mode) = needed.into_iter().find(|mode| !self.csv.supports(mode)) {
            return Err(Error::new(format!(
                "this install needs the mode {mode}, which `{}` does not support",
                self.csv.name()
            ))
            .at(self.csv.spec().get("installModes"))
            .with_help(format!(
                "it supports {}; choose with `--namespace` and `--target-namespace`",
                quoted_list(self.csv.supported_modes())
            )));
        }
        Ok((!is_shared).then(|| if watches_all { json!({}) } else { json!({"targetNamespaces": targets}) }))
    }
}
