//! OLM v0's InstallPlans: the manifests that they hold, and having one run again.
//!
//! Sources: operator-lifecycle-manager v0.46, `pkg/controller/operators/catalog/manifests.go`; operator-registry,
//! `pkg/configmap/configmap.go`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::GzDecoder;
use http::StatusCode;
use serde_json::{Value, json};

use super::client::{Answer, Client, RequestFailure};
use super::objects::{self, usual_api_version};
use super::path::Resource;
use crate::k8s::Object;
use crate::load::folder::read_bounded;
use crate::rules::doctor::cause::PlanName;
use crate::rules::doctor::stuck::{self, RERUN};
use crate::rules::preflight::facts::{Address, Known};

/// How often a write that lost a race is tried.
const CONFLICTS: usize = 10;

/// One release's manifests, as a plan has them.
pub enum Manifests {
    /// In the plan itself. `is_whole` is false if some steps have none.
    Inline { files: Vec<Vec<u8>>, is_whole: bool },
    /// In the ConfigMap that OLM unpacked the bundle's image to.
    Unpacked(Address),
}

pub fn manifests(plan: Object<'_>, release: &str) -> Manifests {
    let (mut files, mut is_whole) = (Vec::new(), true);
    for step in stuck::steps(plan).filter(|step| [release, ""].contains(&step.get("resolving").str())) {
        let text = step.at("resource.manifest").str();
        let manifest: Value = serde_json::from_str(text).unwrap_or_default();
        let field = |key: &str| manifest[key].as_str().unwrap_or_default();
        if field("kind") == "ConfigMap" && !field("catalogSourceName").is_empty() {
            return Manifests::Unpacked(Address::new("ConfigMap", field("namespace"), field("name")));
        }
        // OLM adds steps of its own: the CSV's accounts and roles, pull secrets, and Subscriptions to dependencies.
        let metadata = &manifest["metadata"];
        let is_olms = matches!(step.at("resource.kind").str(), "Secret" | "Subscription")
            || metadata["labels"]["olm.owner"] == release
            || metadata["ownerReferences"][0]["name"] == release;
        match manifest.get("kind") {
            _ if is_olms => {}
            Some(_) => files.push(text.as_bytes().to_vec()),
            None => is_whole = false,
        }
    }
    Manifests::Inline { files, is_whole }
}

/// The files in the ConfigMap at `address`.
pub fn unpacked(client: &Client, address: &Address) -> Known<Vec<Vec<u8>>> {
    let map = objects::object(client, "v1", address)?.ok_or_else(|| format!("{address} is gone"))?;
    let values = |key: &str| map[key].as_object().into_iter().flatten().filter_map(|(_, value)| value.as_str());
    if map["metadata"]["annotations"]["olm.contentEncoding"] != "gzip+base64" {
        return Ok(values("data").map(Into::into).collect());
    }
    let unzip = |text: &str| {
        let zipped = STANDARD.decode(STANDARD.decode(text).ok()?).ok()?;
        read_bounded(GzDecoder::new(zipped.as_slice()), 0).ok()
    };
    values("binaryData").map(unzip).collect::<Option<_>>().ok_or_else(|| format!("{address} cannot be decoded"))
}

fn path(plan: &PlanName) -> String {
    Resource::of_kind(&usual_api_version("InstallPlan"), "InstallPlan").object(&plan.namespace, &plan.name)
}

/// The plan, unless it has been deleted or another has taken its name.
pub fn read(client: &Client, plan: &PlanName) -> Answer<Option<Value>> {
    Ok(client.find(&path(plan))?.filter(|now| now["metadata"]["uid"] == plan.uid.as_str()))
}

/// Has the plan run again. False if it is no longer failed.
pub fn rerun(client: &Client, plan: &PlanName) -> Answer<bool> {
    for _ in 0..CONFLICTS {
        let Some(now) = read(client, plan)?.filter(|now| now["status"]["phase"] == "Failed") else { return Ok(false) };
        let mut patch: Value = serde_json::from_str(RERUN).unwrap_or_default();
        patch["metadata"] = json!({"resourceVersion": now["metadata"]["resourceVersion"]});
        match client.patch(&format!("{}/status", path(plan)), &patch) {
            Err(failure) if failure.is(StatusCode::CONFLICT) => {}
            answer => return answer.map(|_| true),
        }
    }
    Err(RequestFailure::Status(StatusCode::CONFLICT, "something else keeps writing the InstallPlan".to_owned()))
}
