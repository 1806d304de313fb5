//! A CRD's `spec.conversion`. OLM creates the CRD as written, before it points the webhook at its own Service.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::definition::preserves_unknown_fields;
use crate::finding::Findings;
use crate::finding::fix::Fix;
use crate::k8s::Crd;
use crate::k8s::names::Grammar;
use crate::olm::platform::Olm;
use crate::olm::render::Rendered;
use crate::rules::kube::each_olm::on_rendered;
use crate::rules::kube::field::{Field, Judge, PORTS, unique};
use crate::rules::{Check, Group};

rules! {
    CONVERSION: "crd-conversion", Default, Error,
        "A CRD's conversion strategy, webhook address or review versions are missing or malformed.",
        "The API server refuses the CRD. This holds even if the CSV declares the conversion webhook, because OLM \
         creates the CRD as written and changes the address afterwards.",
        "with `strategy: Webhook`, give a `clientConfig.service` with a name and a namespace, and `conversionReviewVersions: [v1]`";
    CA_BUNDLE: "crd-conversion-ca-invalid", Default, Error,
        "The `caBundle` of a CRD's conversion webhook holds no certificate, as with the scaffold's `Cg==`.",
        "From Kubernetes 1.31 on, a new CRD is then never established and the CSV stays `Pending`, and an update to \
         it is refused. OLM v0 writes its own CA only after that.",
        "remove `caBundle`";
}

pub const GROUP: Group =
    Group { rules: RULES, check: Check::Bundle(|context, findings| on_rendered(context, findings, check_authorities)) };

/// OLM v1 replaces a conversion that the CSV declares before it creates the CRD.
fn check_authorities(rendered: &Rendered, findings: &mut Findings) {
    let is_replaced = |crd: Crd<'_>| {
        rendered.olm() == Olm::V1 && rendered.csv().and_then(|csv| csv.conversion_of(crd.name())).is_some()
    };
    let crds = rendered.objects.iter().filter_map(|created| created.object().as_crd());
    for crd in crds.filter(|&crd| crd.has_conversion_webhook() && !is_replaced(crd)) {
        let authority = crd.at("spec.conversion.webhook.clientConfig.caBundle");
        let Ok(text) = BASE64_STANDARD.decode(authority.str().replace(['\n', '\r'], "")) else { continue };
        if !text.is_empty() && memchr::memmem::find(&text, b"-----BEGIN CERTIFICATE-----").is_none() {
            let message = format!("the `caBundle` of {} holds no certificate", *crd);
            findings.add(&CA_BUNDLE, authority, message).fix(Fix::safe("remove `caBundle`").remove(authority));
        }
    }
}

pub fn check(crd: Crd<'_>, judge: &mut Judge<'_>) {
    judge.run(&CONVERSION, crd.get("spec"), |spec| {
        let Some(conversion) = spec.get("conversion").given() else { return };
        let (client, reviews) = if crd.is_v1beta1() {
            (conversion.get("webhookClientConfig"), conversion.get("conversionReviewVersions"))
        } else {
            (conversion.at("webhook.clientConfig"), conversion.at("webhook.conversionReviewVersions"))
        };
        let strategy = conversion.get("strategy").required().one_of(&["None", "Webhook"]);
        if !crd.has_conversion_webhook() {
            for field in [client, reviews] {
                field.forbidden_if(true, "unless the strategy is `Webhook`");
            }
            return;
        }
        strategy.fault_if(preserves_unknown_fields(crd), "must be `None` while unknown fields are preserved");
        client.present().given().into_iter().for_each(client_config);
        if !(crd.is_v1beta1() && reviews.is_empty()) {
            review_versions(reviews);
        }
    });
}

fn client_config(client: Field<'_>) {
    client.exactly_one(&["url", "service"]);
    let is_plain_https = |url: &str| {
        let has_more = url.trim_end_matches(['?', '#']).contains(['?', '#']);
        split_url(url).is_some_and(|(scheme, host)| {
            scheme.eq_ignore_ascii_case("https") && !host.is_empty() && !host.contains(['@', ' ']) && !has_more
        })
    };
    client.get("url").not_blank().satisfies(is_plain_https, "an https URL with a host, and no user, query or fragment");
    let Some(service) = client.get("service").given() else { return };
    service.get("name").required();
    service.get("namespace").required();
    service.get("port").within(PORTS);
    let is_path = |path: &str| {
        let Some(inner) = path.strip_prefix('/') else { return false };
        inner.is_empty()
            || inner.strip_suffix('/').unwrap_or(inner).split('/').all(|part| Grammar::Subdomain.accepts(part))
    };
    service.get("path").satisfies(is_path, "a path that starts with `/`, with a DNS name as each segment");
}

fn review_versions(reviews: Field<'_>) {
    reviews.fault_if(
        !reviews.strings().any(|version| matches!(version, "v1" | "v1beta1")),
        "must include `v1` or `v1beta1`",
    );
    for version in reviews.items() {
        version.required().named(Grammar::Label1035);
    }
    unique(reviews.items());
}

/// The scheme, and the host with any user and port.
pub fn split_url(url: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = url.split_once("://").filter(|(scheme, _)| !scheme.is_empty() && !scheme.contains(' '))?;
    Some((scheme, rest.split(['/', '?', '#']).next()?))
}
