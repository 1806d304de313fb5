//! What an owned APIService claims to serve.

use super::Operator;
use crate::finding::Findings;
use crate::finding::rule::{Rule, Severity};

rules! {
    #![V0]
    KIND_UNCONFIRMED: "needs-api-service-kind-unconfirmed", Default, Note,
        "The `kind` of an owned APIService cannot be checked, as only the running server knows its kinds.",
        "Unless the server's discovery lists that kind, the CSV stays at \"apiServices not installed\". It is a warning \
         where the kind is that of one of the bundle's CRDs, which is the usual wrong guess.",
        "compare it with `kubectl get --raw /apis/GROUP/VERSION` on a cluster that runs the operator", Depends;
    OUTRANKS_CRD: "needs-api-service-outranks-crd", Default, Warning,
        "An owned APIService serves a resource with the plural of one of the bundle's CRDs.",
        "OLM gives every APIService a higher priority than CRDs have, whatever upstream's was. `kubectl get PLURAL` \
         then reaches the APIService, and not the CRD.",
        "tell users to write `PLURAL.GROUP`, and `allow` this rule; the priority cannot be set";
}

pub const ALL: &[&Rule] = RULES;

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    let mut seen = std::collections::BTreeSet::new();
    for api in operator.csv.owned_api_services().items() {
        let [group, kind, name] = ["group", "kind", "name"].map(|key| api.get(key).str());
        if kind.is_empty() || !seen.insert((group, kind)) {
            continue;
        }
        let mut crds = operator.bundle.crds().filter(|crd| crd.api_group() != group);
        let unconfirmed = format!("it is not confirmed that the APIService of `{group}` serves the kind `{kind}`");
        match crds.clone().find(|crd| crd.api_kind() == kind) {
            Some(crd) => findings
                .add(&KIND_UNCONFIRMED, api.get("kind"), format!("{unconfirmed}, which is that of {}", *crd))
                .severity(Severity::Warning),
            None => findings.add(&KIND_UNCONFIRMED, api.get("kind"), unconfirmed),
        };
        if let Some(crd) = crds.find(|crd| crd.plural() == name) {
            let message = format!("`kubectl get {name}` will reach the APIService of `{group}`, and not {}", *crd);
            findings.add(&OUTRANKS_CRD, api.get("name"), message);
        }
    }
}
