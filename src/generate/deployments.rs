//! Deployments as entries of the CSV's install strategy.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::rbac::Access;
use super::run::{Item, Run};
use super::serving::Serving;
use super::{edit, namespace, pods};
use crate::config::adapt::Adaptation;
use crate::finding::fate::Fate;
use crate::finding::rule::Severity;
use crate::rules::generation::content::{FIXED_IDS, REPEAT_REMOVED};
use crate::rules::generation::losses::FIELD_LOST;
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
        // A webhook on Deployments sees the labels of this one, not those of its pods.
        if let Some((key, value)) = serving.sparing_labels.get(&item.index) {
            edit::map_at(&mut entry, &["label"]).entry(*key).or_insert(json!(value));
        }
        if let Some(account) = access.inlined_accounts.get(item.as_deployment().account()) {
            take_over_from_account(&mut entry, *account);
        }
        if let Some(pod) = entry.pointer_mut("/spec/template/spec") {
            if run.settings.automatic.certificate_volumes {
                remove_volumes(pod, serving.replaced_volumes(item));
            }
            serving.volumes_of(item).for_each(|volume| volume.mount(pod));
            if run.settings.adapts(Adaptation::RemoveFixedIds) {
                remove_fixed_ids(pod);
            }
            namespace::follow_the_install(run, item, pod);
            remove_repeats(run, item, pod);
        }
        report_annotations(run, item, Severity::Note);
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

fn remove_fixed_ids(pod: &mut Value) {
    let remove = |holder: &mut Value| {
        // ID 0 is asked for on purpose, and needs a wider constraint in any case.
        edit::retain(holder, "securityContext", |key, id| {
            !matches!(key, "runAsUser" | "runAsGroup" | "fsGroup") || id == 0
        });
    };
    remove(pod);
    edit::each_container(pod, remove);
}

fn report_fixed_ids(run: &mut Run<'_>) {
    let (mut first, mut names, mut fields) = (None, BTreeSet::new(), BTreeSet::new());
    let removes = run.settings.adapts(Adaptation::RemoveFixedIds);
    for item in run.deployments() {
        for (key, id) in pods::fixed_ids(item.as_deployment()).filter(|(_, id)| !removes || id.as_int() == Some(0)) {
            first.get_or_insert(id);
            names.insert(item.name());
            fields.insert(key);
        }
    }
    if let Some(first) = first {
        let message = format!(
            "OpenShift's default constraints refuse the fixed {} of {}",
            quoted_list(fields),
            quoted_list(names)
        );
        let help = match removes {
            true => "grant the account `use` of a constraint that allows ID 0, or remove the ID with a patch",
            false => {
                "for OpenShift, add `targets: {openshift: {adapt: [removeFixedIds]}}` to olmkit.yaml and pass `--target openshift`"
            }
        };
        run.findings.add(&FIXED_IDS, first, message).help(help);
    }
}
