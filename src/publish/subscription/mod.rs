//! The manifests that install a package: here what both OLMs need, and in `v0` and `v1` their own objects.

mod v0;
mod v1;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::k8s::Object;
use crate::olm::bundle::EXTRAS_FILE;
use crate::olm::csv::NAMESPACE_TEMPLATE;
use crate::olm::platform::Olm;
use crate::olm::{Bundle, Csv};

pub use v0::GROUP_COMMENT;

/// The labels by which tools find an application's namespace.
const IDENTIFYING_LABELS: [&str; 2] = ["app.kubernetes.io/instance", "app.kubernetes.io/part-of"];

/// Where the package comes from.
#[derive(Clone, Debug)]
pub enum Catalog {
    /// A catalog that the cluster has. What is left open is that of OperatorHub.io or of OpenShift's community.
    Existing {
        /// Its name.
        name: Option<String>,
        /// The namespace of a CatalogSource.
        namespace: Option<String>,
        /// The cluster is OpenShift.
        is_openshift: bool,
    },
    /// An image, for which a CatalogSource or ClusterCatalog is made.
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
    /// The namespace has an OperatorGroup already.
    pub has_group: bool,
    /// An account that exists, for OLM v1 to install as.
    pub installer: Option<&'a str>,
}

impl Install<'_> {
    /// In the order to apply them.
    pub fn objects(&self, olm: Olm) -> Result<Vec<Value>> {
        let own = match olm {
            Olm::V0 => v0::objects(self)?,
            Olm::V1 => v1::objects(self)?,
        };
        Ok([vec![self.namespace_object()?], self.extras()?, own].concat())
    }

    /// What the reader should know before applying them, one line each.
    pub fn cautions(&self, olm: Olm) -> Vec<String> {
        match olm {
            Olm::V0 => v0::cautions(self),
            Olm::V1 => v1::cautions(self),
        }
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
}
