//! What stops OLM v1. The cluster does not hold a refused release's manifests, so OLM's message is all there is.
//!
//! The conditions are those of operator-controller v1.10, `api/v1/common_types.go`.

use super::cause::{Diagnosis, SafeSteps, quote};
use super::state::{State, condition, place};
use super::stored::{self, Dropped};
use super::{CATALOG_UNAVAILABLE, STUCK, WAITING, symptoms, way_out};
use crate::finding::rule::Severity;
use crate::finding::{Draft, Findings};
use crate::k8s::Object;
use crate::olm::platform::Olm;
use crate::rules::upgrade::schema;
use crate::rules::upgrade::stored::STORED_VERSION_REMOVED;

const SAFETY_OFF: &str = "to take the change unchecked, set `spec.install.preflight.crdUpgradeSafety.enforcement: None` \
                          in the ClusterExtension\ncost: nothing then checks the existing objects against the new CRDs";

/// The message of an object that OLM has given up on, or keeps retrying.
pub fn failure<'a>(object: Object<'a>) -> Option<&'a str> {
    let progress = ["True", "False"].into_iter().find_map(|status| condition(object, "Progressing", status))?;
    let is_well = matches!(progress.get("reason").str(), "Succeeded" | "RollingOut");
    (!is_well).then(|| progress.get("message").str())
}

pub fn check_catalogs(state: &State, findings: &mut Findings) {
    for catalog in state.cluster_catalogs.iter() {
        let Some(message) = failure(catalog) else { continue };
        // An extension that it holds up has an error of its own.
        findings
            .add(&CATALOG_UNAVAILABLE, place(catalog), format!("OLM v1 cannot read {catalog}"))
            .severity(Severity::Warning)
            .note(quote(message));
    }
}

pub fn diagnose(extension: Object<'_>, state: &State) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    let is_installed = extension.at("status.install.bundle.name").is_set();
    let title = format!("the {} of {extension}", if is_installed { "upgrade" } else { "install" });
    // A write that lost a race is tried again at once.
    let Some(message) = failure(extension).filter(|message| !message.contains("the object has been modified")) else {
        if !is_installed {
            diagnosis.findings.add(&WAITING, place(extension), format!("{title} is under way"));
        }
        return diagnosis.finish(extension);
    };
    let (lead, namespace) = (format!("{title} is stuck"), extension.at("spec.namespace").str());
    let causes = symptoms::causes(Olm::V1, message.lines());
    let dropped = stored::named_in(Olm::V1, message, state);
    for &(rule, line) in &causes {
        if *rule == STORED_VERSION_REMOVED && state.crds.is_known() {
            continue;
        }
        let draft = diagnosis.add_symptom(rule, extension, &lead, line);
        let draft = way_out::deletion(rule, line, namespace).into_iter().fold(draft, Draft::note);
        match way_out::on_the_cluster(rule) {
            _ if schema::GROUP.rules.contains(&rule) => draft
                .note(SAFETY_OFF)
                .help("OLM v1 judges the schemas alone, so only the publisher can mend this safely"),
            Some(step) => draft.help(format!("{step}; OLM then goes on by itself")),
            None => draft.help(format!("{}; tell them: {}", way_out::PUBLISHER, rule.help)),
        };
    }
    let can_repair = diagnosis.findings.list.is_empty() && dropped.iter().all(Dropped::can_migrate);
    for it in &dropped {
        let help = match (it.can_migrate(), can_repair) {
            (true, true) => format!("run {}, which migrates the objects", way_out::repair_command(namespace)),
            (true, false) => format!("see to the rest of this report, and run `olmkit migrate {}`", it.crd.name()),
            (false, _) => format!("{} that still lists the version and stores another", way_out::PUBLISHER),
        };
        diagnosis.add(&STORED_VERSION_REMOVED, extension, format!("{lead}: {}", it.describe())).help(help);
        diagnosis.crds.push(it.crd.name().to_owned());
    }
    if causes.is_empty() {
        diagnosis.add(&STUCK, extension, lead).note(quote(message)).help("change what the message names");
    } else if diagnosis.findings.list.is_empty() {
        let message = format!("{title} waits for OLM's next attempt, as the stored version that stopped it is gone");
        diagnosis.findings.add(&WAITING, place(extension), message);
    }
    if can_repair && !dropped.is_empty() {
        diagnosis.remedy = Some(SafeSteps { title, crds: diagnosis.crds.clone(), plan: None });
    }
    diagnosis.finish(extension)
}
