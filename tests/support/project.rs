//! A package to generate from: the example operator's manifests, and the bundle that comes of them.

use std::path::Path;

use serde_json::Value;

use super::{Sandbox, documents, items, text, tree};

pub const MANIFESTS: &str = include_str!("../../bundles/kettle/upstream/0.4.0.yaml");

/// A sandbox with `in.yaml`, and the package `pkg` whose source it is. `more` is added to its configuration.
pub fn project(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", MANIFESTS);
    sandbox.write("pkg/olmkit.yaml", format!("package: kettle\nsource: {{paths: [../in.yaml]}}\n{more}"));
    sandbox
}

/// The manifests of a bundle on disk, by a reader other than olmkit's.
pub struct Written {
    pub csv: Value,
    /// Without the CSV.
    pub objects: Vec<Value>,
}

impl Written {
    pub fn read(bundle: impl AsRef<Path>) -> Self {
        let files = tree(&bundle.as_ref().join("manifests"));
        let first = |bytes: &[u8]| documents(&String::from_utf8_lossy(bytes)).into_iter().next();
        let (mut csvs, objects): (Vec<_>, _) = files
            .iter()
            .filter_map(|(_, bytes)| first(bytes))
            .partition(|object: &Value| object["kind"] == "ClusterServiceVersion");
        Self { csv: csvs.remove(0), objects }
    }

    pub fn install(&self, list: &str) -> &[Value] {
        items(&self.csv["spec"]["install"]["spec"][list])
    }

    /// The pod spec of a Deployment.
    pub fn pod(&self, deployment: &str) -> &Value {
        &self.install("deployments").iter().find(|entry| entry["name"] == deployment).unwrap()["spec"]["template"]["spec"]
    }

    pub fn webhooks(&self) -> &[Value] {
        items(&self.csv["spec"]["webhookdefinitions"])
    }

    pub fn examples(&self) -> Vec<Value> {
        serde_json::from_str(text(&self.csv["metadata"]["annotations"]["alm-examples"])).unwrap()
    }
}

/// `Kind/name`.
pub fn identity(object: &Value) -> String {
    format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"]))
}
