//! Admission and conversion webhooks as `webhookdefinitions`.

use serde_json::{Value, json};

use super::backend::Backend;
use super::endpoints::{Endpoint, Serving};
use crate::finding::fate::Fate;
use crate::generate::edit;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::rules::generation::losses::ACCEPTED;
use crate::rules::generation::serving::{CONVERSION_MODES, RENAMED, SCOPE_LOST, UNSERVABLE};
use crate::text::count;
use crate::yaml::Node;

const ADMISSION: &str = "admissionregistration.k8s.io";

const COPIED: [&str; 8] = [
    "rules",
    "failurePolicy",
    "matchPolicy",
    "objectSelector",
    "sideEffects",
    "timeoutSeconds",
    "admissionReviewVersions",
    "reinvocationPolicy",
];

pub fn admission<'a>(run: &mut Run<'a>, serving: &mut Serving<'a>) {
    for family in ["Validating", "Mutating"] {
        for item in run.open(ADMISSION, &format!("{family}WebhookConfiguration")) {
            let before = serving.webhooks.len();
            for webhook in item.get("webhooks").items() {
                let name = webhook.get("name").str();
                let config = webhook.get("clientConfig");
                let Some(backend) = carried(run, item, name, config, refusal(webhook)) else { continue };
                if !passes_scope(run, item, webhook) {
                    continue;
                }
                let mut definition = definition(&format!("{family}AdmissionWebhook"), &backend, config);
                for key in COPIED.into_iter().filter(|key| webhook.get(key).is_set()) {
                    edit::set(&mut definition, &[], key, webhook.get(key).to_json());
                }
                let unique = unique_name(name, &serving.webhooks);
                if unique != name {
                    run.findings.add(
                        &RENAMED,
                        webhook.get("name"),
                        format!("the webhook `{name}` of {} becomes `{unique}`", item.object),
                    );
                }
                edit::set(&mut definition, &[], "generateName", unique);
                serving.webhooks.push(definition);
                serving.endpoints.push(Endpoint { item, webhook: Some(name), backend });
            }
            match (serving.webhooks.len() - before, item.get("webhooks").len()) {
                (0, _) => run.settle(item, Fate::Dropped, "none of its webhooks is carried"),
                (kept, all) if kept == all => {
                    run.settle(item, Fate::Inlined, format!("{} in `webhookdefinitions`", count(all, "webhook")))
                }
                (kept, all) => {
                    run.settle(item, Fate::Inlined, format!("{kept} of its {all} webhooks in `webhookdefinitions`"))
                }
            }
        }
    }
}

pub fn conversion<'a>(run: &mut Run<'a>, serving: &mut Serving<'a>, modes: &[&str]) {
    for item in run.open("apiextensions.k8s.io", "CustomResourceDefinition") {
        let Some(crd) = item.as_crd().filter(|crd| crd.has_conversion_webhook()) else { continue };
        let conversion = item.at("spec.conversion");
        let (config, versions) = match crd.is_v1beta1() {
            true => (conversion.get("webhookClientConfig"), conversion.get("conversionReviewVersions")),
            false => (conversion.at("webhook.clientConfig"), conversion.at("webhook.conversionReviewVersions")),
        };
        let refusal =
            item.at("spec.preserveUnknownFields").is_true().then(|| "`preserveUnknownFields` is true".to_owned());
        let Some(backend) = carried(run, item, "conversion", config, refusal) else {
            serving.dropped_conversions.insert(item.index);
            continue;
        };
        if modes != ["AllNamespaces"] {
            let message =
                format!("{} has a conversion webhook, so AllNamespaces must be the only install mode", item.object);
            run.findings.add(&CONVERSION_MODES, conversion, message);
        }
        let mut new = definition("ConversionWebhook", &backend, config);
        let is_same = |known: &Value| {
            ["type", "deploymentName", "containerPort", "webhookPath"].iter().all(|key| known[key] == new[key])
        };
        let place = serving.webhooks.iter().position(is_same).unwrap_or(serving.webhooks.len());
        if place == serving.webhooks.len() {
            edit::set(
                &mut new,
                &[],
                "generateName",
                unique_name(&format!("conversion.{}", crd.api_group()), &serving.webhooks),
            );
            edit::set(&mut new, &[], "sideEffects", "None");
            serving.webhooks.push(new);
        }
        append(&mut serving.webhooks[place], "conversionCRDs", [item.name()]);
        append(
            &mut serving.webhooks[place],
            "admissionReviewVersions",
            versions.strings().chain(versions.is_empty().then_some("v1beta1")),
        );
        serving.endpoints.push(Endpoint { item, webhook: Some("conversion"), backend });
    }
}

fn append<'a>(definition: &mut Value, key: &str, more: impl IntoIterator<Item = &'a str>) {
    let mut items = edit::items(&definition[key]).to_vec();
    for item in more.into_iter().map(Value::from) {
        if !items.contains(&item) {
            items.push(item);
        }
    }
    edit::set(definition, &[], key, items);
}

/// The backend of a webhook that goes into the CSV. One that does not is reported.
fn carried<'a>(
    run: &mut Run<'a>,
    item: Item<'a>,
    name: &str,
    config: Node<'_>,
    refusal: Option<String>,
) -> Option<Backend<'a>> {
    if let Some(reason) = run.exclusion(item, Some(name)) {
        run.findings.add(&ACCEPTED, config, format!("the webhook `{name}` of {} is left out: {reason}", item.object));
        return None;
    }
    let outcome = refusal.map_or_else(|| Backend::find(run, config.get("service")), Err);
    let stop = |why: &String| {
        let remedy = Remedy::exclude_webhook(item.object, name, &why.replace('`', ""));
        run.stop(
            &UNSERVABLE,
            config,
            format!("OLM cannot serve the webhook `{name}` of {}: {why}", item.object),
            vec![remedy],
        );
    };
    outcome.inspect_err(stop).ok()
}

/// `containerPort` is the port of OLM's Service, despite its name.
fn definition(kind: &str, backend: &Backend<'_>, config: Node<'_>) -> Value {
    let mut definition = json!({
        "type": kind,
        "deploymentName": backend.deployment.name(),
        "containerPort": backend.ports.service,
        "targetPort": backend.ports.target,
    });
    if let Some(path) = config.at("service.path").as_str() {
        edit::set(&mut definition, &[], "webhookPath", path);
    }
    definition
}

/// Why OLM refuses the webhook's rules, if it does.
fn refusal(webhook: Node<'_>) -> Option<String> {
    webhook.get("rules").items().find_map(|rule| {
        let is_a_configuration =
            |resource: &str| resource == "*" || resource.to_lowercase().contains("webhookconfiguration");
        rule.get("apiGroups").strings().find_map(|group| match group {
            "*" | "operators.coreos.com" => Some(format!("OLM refuses a rule on the group `{group}`")),
            ADMISSION if rule.get("resources").strings().any(is_a_configuration) => {
                Some("OLM refuses a rule on webhook configurations".to_owned())
            }
            _ => None,
        })
    })
}

fn passes_scope(run: &mut Run<'_>, item: Item<'_>, webhook: Node<'_>) -> bool {
    let selector = webhook.get("namespaceSelector");
    let (field, at) = if selector.entries().any(|(_, part)| !part.is_empty()) {
        ("namespaceSelector", selector)
    } else if !webhook.get("matchConditions").is_empty() {
        ("matchConditions", webhook.get("matchConditions"))
    } else {
        return true;
    };
    let name = webhook.get("name").str();
    let message = format!("the webhook `{name}` of {} would lose its `{field}`", item.object);
    let remedy = Remedy::exclude_webhook(item.object, name, &format!("the CSV has no field for its {field}"));
    run.stop_unless_accepted(&SCOPE_LOST, item, at, message, vec![remedy])
}

/// OLM makes the name a label value, and wants it unique across all types.
fn unique_name(name: &str, known: &[Value]) -> String {
    let is_free = |name: &str| name.len() <= 63 && known.iter().all(|definition| definition["generateName"] != name);
    if is_free(name) {
        return name.to_owned();
    }
    // The start of the name tells webhooks apart, and its last two parts keep it qualified.
    let tail_start = name.rmatch_indices('.').nth(1).map_or(name.len(), |(at, _)| at);
    let (head, tail) = name.split_at(tail_start);
    let head: String = head.chars().take(59usize.saturating_sub(tail.len()).max(1)).collect();
    let numbered = |number: usize| format!("{}-{number}{tail}", head.trim_end_matches(['.', '-']));
    (2..known.len() + 3).map(numbered).find(|name| is_free(name)).unwrap_or_else(|| name.to_owned())
}
