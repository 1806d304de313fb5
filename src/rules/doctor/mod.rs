//! What is stuck on a cluster, why, and the way out: pure functions of the [`State`] that was read from it.
//!
//! A cause is reported under the rule that would have found it in the bundle. The rules here are for what only a
//! cluster can have.

pub mod cause;
pub mod extensions;
pub mod outlook;
pub mod state;
pub mod stored;
pub mod stuck;
pub mod subscriptions;
mod symptoms;
mod way_out;

use super::{Check, Group};

pub use state::State;

rules! {
    PLAN_FAILED: "doctor-plan-failed", Preflight, Error,
        "An InstallPlan has failed, and OLM never tries it again.",
        "The install or upgrade stays stuck even after the cause is gone, and the Subscription takes no later \
         release. A new Subscription does not resolve while the two CSVs of an upgrade exist.",
        "remove the cause, and have the plan run again with `olmkit doctor --repair`";
    STUCK: "doctor-stuck", Preflight, Error,
        "OLM makes no progress, for a reason that no other rule names.",
        "The finding quotes what OLM says. Common reasons are outside the bundle: an image that cannot be pulled, a \
         pod that crashes or cannot be scheduled, a quota, an admission policy, or an OLM that is not running.",
        "look at the operator's pods and at the events of its namespace";
    WAITING: "doctor-waiting", Preflight, Note,
        "An install or upgrade is under way, or waits for approval.",
        "Nothing is known to be wrong with it.",
        "run `olmkit doctor` again in a few minutes";
    CATALOG_UNAVAILABLE: "doctor-catalog-unavailable", Preflight, Error,
        "A catalog is missing, or OLM cannot read it.",
        "Nothing from it is installed or upgraded. On OLM v0, one unreadable catalog stops resolution in every \
         namespace that sees it. Where the operator runs already, this is a warning.",
        "correct the catalog's image or address, or delete a catalog that is no longer wanted";
    NO_RELEASE: "doctor-no-release-matches", Preflight, Error,
        "No catalog has a release of the package, channel or version that is asked for.",
        "OLM installs nothing. On OLM v0 the other Subscriptions of the namespace stop as well.",
        "correct the package, channel or version in the Subscription or ClusterExtension";
    CSV_UNSUBSCRIBED: "doctor-csv-unsubscribed", Preflight, Error,
        "A Subscription conflicts with a CSV of its package that no Subscription refers to.",
        "Deleting a Subscription leaves its CSV. A new one then fails to resolve for as long as that CSV exists.",
        "delete the package's CSVs, which stops the operator until OLM has installed it again";
    UNPACK_FAILED: "doctor-bundle-unpack-failed", Preflight, Error,
        "OLM cannot pull or unpack the bundle's image.",
        "OLM v0 does not try again while the failed Job and its ConfigMap exist in the catalog's namespace.",
        "make the image pullable; on OLM v0, then delete the failed unpack Job and the ConfigMap of the same name";
    INSTALLER_FORBIDDEN: "doctor-installer-forbidden", Preflight, Error,
        "The account that OLM installs as is missing, or lacks a right.",
        "An OperatorGroup or a ClusterExtension can name such an account. It needs every right that it grants to the \
         operator. OLM tries again by itself.",
        "create the account, or grant it the right that OLM names";
    OLD_STORED_VERSION: "doctor-old-stored-version", Preflight, Warning,
        "A CRD lists a version other than its storage version in `status.storedVersions`.",
        "Nothing is wrong yet. The first release that drops the version will be stuck on this cluster.",
        "run `olmkit migrate CRD` for each, while the version is still served";
    V1_READY: "doctor-v1-ready", Preflight, Note,
        "Nothing in the CSV of an installed operator keeps it from OLM v1.",
        "Only the CSV and the Subscription are judged, since the cluster does not keep the bundle.",
        "check the whole bundle with `olmkit preflight BUNDLE --platform olm-v1`";
    V1_BLOCKED: "doctor-v1-blocked", Preflight, Note,
        "An installed operator cannot move to OLM v1 as it is.",
        "OLM v1 refuses the release, or cannot give it the namespaces or the settings that it has now.",
        "keep it on OLM v0, and ask its publisher for a release that OLM v1 takes";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };
