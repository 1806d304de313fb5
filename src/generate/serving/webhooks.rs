//! Admission and conversion webhooks as `webhookdefinitions`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::backend::Backend;
use super::endpoints::{Endpoint, Serving};
use super::scope::{self, Widening};
use crate::finding::fate::Fate;
use crate::finding::fix::{Fix, Place};
use crate::generate::edit;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::olm::serving::forbidden_on_v0;
use crate::rules::generation::losses::ACCEPTED;
use crate::rules::generation::serving::{CONVERSION_MODES, CONVERSION_SERVICE, RENAMED, UNSERVABLE};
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
            let mut widened: BTreeMap<Widening, Vec<Node<'_>>> = BTreeMap::new();
            for webhook in item.get("webhooks").items() {
                let name = webhook.get("name").str();
                let config = webhook.get("clientConfig");
                let refusal = refusal(run, webhook);
                let Some(backend) = carried(run, item, name, config, refusal) else { continue };
                if let Some(widening) = Widening::of(run, webhook) {
                    widened.entry(widening).or_default().push(webhook);
                    if !widening.is_carried(run, item) {
                        continue;
                    }
                }
                let mut definition = definition(&format!("{family}AdmissionWebhook"), &backend, config);
                for key in COPIED.into_iter().filter(|key| webhook.get(key).is_set()) {
                    edit::set(&mut definition, &[], key, webhook.get(key).to_json());
                }
                let label = scope::spare_server(run, webhook, backend.deployment, &mut definition);
                serving.sparing_labels.extend(label.map(|label| (backend.deployment.index, label)));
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
            scope::report(run, item, widened);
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
        let refusal = item
            .at("spec.preserveUnknownFields")
            .is_true()
            .then(|| WebhookRefusal { why: "`preserveUnknownFields` is true".to_owned(), remedy: None });
        let Some(backend) = carried(run, item, "conversion", config, refusal) else {
            serving.dropped_conversions.insert(item.index);
            continue;
        };
        if modes != ["AllNamespaces"] {
            let message =
                format!("{} has a conversion webhook, so AllNamespaces must be the only install mode", item.object);
            let modes = Place::file(&run.request.config.path()).key("installModes");
            let fix = Fix::choice("support only AllNamespaces").set(modes, json!(["AllNamespaces"]));
            run.findings.add(&CONVERSION_MODES, conversion, message).fix(fix);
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
    let mut converted = serving.endpoints.iter().filter(|endpoint| endpoint.item.as_crd().is_some());
    if let Some(Endpoint { item, backend, .. }) = converted.next() {
        let more = Some(converted.count())
            .filter(|more| *more > 0)
            .map(|more| format!(" and {more} more"))
            .unwrap_or_default();
        let message = format!(
            "the conversion of {}{more} names {} until OLM mends it, so it fails briefly in an upgrade",
            item.object, backend.service.object
        );
        run.findings.add(&CONVERSION_SERVICE, item.at("spec.conversion"), message);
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
    refusal: Option<WebhookRefusal>,
) -> Option<Backend<'a>> {
    if let Some(reason) = run.exclusion(item, Some(name)) {
        run.findings.add(&ACCEPTED, config, format!("the webhook `{name}` of {} is left out: {reason}", item.object));
        return None;
    }
    let found = || Backend::find(run, config.get("service")).map_err(|why| WebhookRefusal { why, remedy: None });
    let outcome = refusal.map_or_else(found, Err);
    let stop = |WebhookRefusal { why, remedy }| {
        let remedy = remedy.unwrap_or_else(|| Remedy::exclude_webhook(item.object, name, &why.replace('`', "")));
        run.stop(
            &UNSERVABLE,
            config,
            format!("OLM cannot serve the webhook `{name}` of {}: {why}", item.object),
            vec![remedy],
        );
    };
    outcome.map_err(stop).ok()
}

/// Why OLM does not serve a webhook, and what mends that short of leaving it out.
struct WebhookRefusal {
    why: String,
    remedy: Option<Remedy>,
}

fn refusal(run: &Run<'_>, webhook: Node<'_>) -> Option<WebhookRefusal> {
    let (group, what) = webhook.get("rules").items().find_map(forbidden_on_v0)?;
    let can_be_listed = group.str() == "*" && run.settings.wildcard_groups.is_none();
    Some(WebhookRefusal {
        why: format!("OLM refuses a rule on {what}"),
        remedy: can_be_listed.then(|| listed_groups(run)),
    })
}

/// The groups of Kubernetes' everyday kinds, and the bundle's own.
fn listed_groups(run: &Run<'_>) -> Remedy {
    let built_in = [
        "",
        "apps",
        "autoscaling",
        "batch",
        "networking.k8s.io",
        "policy",
        "rbac.authorization.k8s.io",
        "storage.k8s.io",
    ];
    let groups: Vec<&str> = built_in.into_iter().chain(scope::own_groups(run)).collect();
    Remedy::whole("wildcardGroups", vec![("groups", groups.into())])
        .because("OLM refuses webhooks on the group *, so they cover these.")
        .marked("objects of any other API group pass the webhooks unchecked")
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
