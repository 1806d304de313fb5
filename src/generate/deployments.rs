//! Deployments as entries of the CSV's install strategy.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::rbac::Access;
use super::run::{Item, Run};
use super::serving::Serving;
use super::{edit, namespace};
use crate::finding::fate::Fate;
use crate::finding::rule::Severity;
use crate::rules::generation::content::{FIXED_IDS, REPEAT_REMOVED};
use crate::rules::generation::losses::FIELD_LOST;
use crate::rules::generation::serving::CERTIFICATE_UNSURE;
use crate::text::quoted_list;

const POD: &[&str] = &["spec", "template", "spec"];

/// Each Deployment with its entry.
pub fn build<'a>(
    run: &mut Run<'a>,
    serving: &Serving<'a>,
    access: &Access<'a>,
    modes: &[&str],
) -> Vec<(Item<'a>, Value)> {
    let mut entries = Vec::new();
    for item in run.open("apps", "Deployment") {
        let mut entry = json!({"name": item.name(), "spec": item.get("spec").to_json()});
        if !item.labels().is_empty() {
            edit::set(&mut entry, &[], "label", item.labels().to_json());
        }
        if let Some(account) = access.inlined_accounts.get(item.as_deployment().account()) {
            take_over_from_account(&mut entry, *account);
        }
        if let Some(pod) = entry.pointer_mut("/spec/template/spec") {
            if run.settings.automatic.certificate_volumes {
                remove_volumes(pod, serving.replaced_volumes(item));
            }
            namespace::follow_the_install(run, item, pod);
            remove_repeats(run, item, pod);
        }
        report_annotations(run, item, Severity::Note);
        report_own_rotation(run, item, serving, access);
        run.settle(item, Fate::Inlined, "in the CSV's `deployments`");
        entries.push((item, entry));
    }
    access.inlined_accounts.values().for_each(|account| report_annotations(run, *account, Severity::Warning));
    report_fixed_ids(run);
    namespace::check_modes_are_read(run, &entries, modes);
    entries
}

/// The account that OLM creates has neither of these, and a pod's own setting comes first anyway.
fn take_over_from_account(entry: &mut Value, account: Item<'_>) {
    for key in ["imagePullSecrets", "automountServiceAccountToken"] {
        // Mounting the token is the default.
        if !account.get(key).is_empty() && !account.get(key).is_true() {
            let own = edit::map_at(entry, POD).entry(key).or_insert(Value::Null);
            if own.is_null() || *own == json!([]) {
                *own = account.get(key).to_json();
            }
        }
    }
}

fn remove_volumes(pod: &mut Value, names: &[&str]) {
    let stays = |_: &str, item: &Value| !names.contains(&edit::text(&item["name"]));
    edit::retain(pod, "volumes", stays);
    edit::each_container(pod, |container| edit::retain(container, "volumeMounts", stays));
}

/// Keeps the last entry of each name, which is the one that counts. An earlier one that `$(NAME)` reads must stay.
fn remove_repeats(run: &mut Run<'_>, item: Item<'_>, pod: &mut Value) {
    let mut removed = BTreeSet::new();
    let mut thin = |holder: &mut Value, key: &str| {
        let Some(entries) = holder.get_mut(key).and_then(Value::as_array_mut) else { return };
        let mut next_use: HashMap<String, usize> = HashMap::new();
        for index in (0..entries.len()).rev() {
            let name = edit::text(&entries[index]["name"]).to_owned();
            let Some(next) = next_use.insert(name.clone(), index) else { continue };
            let reference = format!("$({name})");
            if !entries[index + 1..=next].iter().any(|entry| edit::text(&entry["value"]).contains(&reference)) {
                entries[index] = Value::Null;
                removed.insert(name);
            }
        }
        entries.retain(|entry| !entry.is_null());
    };
    thin(pod, "imagePullSecrets");
    edit::each_container(pod, |container| thin(container, "env"));
    if !removed.is_empty() {
        let message = format!("{} repeats {}; the last entry is kept", item.object, quoted_list(&removed));
        run.findings.add(&REPEAT_REMOVED, item.object, message);
    }
}

fn report_annotations(run: &mut Run<'_>, item: Item<'_>, severity: Severity) {
    let is_bookkeeping = |key: &str| {
        ["kubectl.kubernetes.io/", "deployment.kubernetes.io/", "meta.helm.sh/"]
            .iter()
            .any(|prefix| key.starts_with(prefix))
    };
    let keys: Vec<&str> = item.annotations().entries().map(|(key, _)| key).filter(|key| !is_bookkeeping(key)).collect();
    if !keys.is_empty() {
        let message = format!("the CSV has no field for the annotations of {}: {}", item.object, quoted_list(keys));
        run.findings.add(&FIELD_LOST, item.annotations(), message).severity(severity);
    }
}

fn report_own_rotation(run: &mut Run<'_>, item: Item<'_>, serving: &Serving<'_>, access: &Access<'_>) {
    let account = item.as_deployment().account();
    let edits = |resource| ["patch", "update"].iter().any(|verb| access.names_resource(account, resource, verb));
    if serving.serves(item)
        && ["validatingwebhookconfigurations", "mutatingwebhookconfigurations"].into_iter().any(edits)
    {
        let message =
            format!("{} may edit webhook configurations, so it may be set to manage its own certificate", item.object);
        run.findings.add(&CERTIFICATE_UNSURE, item.object, message);
    }
}

fn report_fixed_ids(run: &mut Run<'_>) {
    let (mut first, mut names, mut fields) = (None, BTreeSet::new(), BTreeSet::new());
    for item in run.deployments() {
        let deployment = item.as_deployment();
        for context in
            std::iter::once(deployment.pod()).chain(deployment.containers()).map(|holder| holder.get("securityContext"))
        {
            for key in ["runAsUser", "fsGroup"].into_iter().filter(|key| context.get(key).is_set()) {
                first.get_or_insert(context.get(key));
                names.insert(item.name());
                fields.insert(key);
            }
        }
    }
    if let Some(first) = first {
        let message = format!(
            "OpenShift's default constraints refuse the fixed {} of {}",
            quoted_list(fields),
            quoted_list(names)
        );
        run.findings.add(&FIXED_IDS, first, message);
    }
}
