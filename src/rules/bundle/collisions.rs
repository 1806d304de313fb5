//! Where the objects of one release get in each other's way, OLM's own among them.

use foldhash::HashMap;

use crate::finding::Findings;
use crate::finding::fix::Fix;
use crate::finding::rule::Severity;
use crate::k8s::claims::{self, Exclusive};
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Lifetime, Origin, Rendered};
use crate::olm::upgrade;
use crate::rules::kube::each_olm::on_rendered;
use crate::rules::{BundleContext, Check, Group};
use crate::text::quoted_list;
use crate::yaml::Node;

rules! {
    CONFLICT: "olm-object-conflict", Default, Error,
        "The bundle ships an object with the name of one that OLM makes, and the API server does not let OLM change it.",
        "OLM makes the Secret `DEPLOYMENT-service-cert` with a Role and a binding of that name. A Secret's type and \
         a binding's `roleRef` are immutable, so the install fails. For the binding with the CSV's name it is a warning.",
        "remove the manifest, or give it another name";
    OVERWRITTEN: "olm-object-overwrites", Default, Warning,
        "OLM writes an object of its own over one that the bundle ships.",
        "The install succeeds, and what the manifest said is gone: the pull secrets of an account that the CSV's \
         permissions also name, the rules of a Role, or the content of a Secret.",
        "give the manifest another name; pull secrets can go in the pod's `imagePullSecrets`";
    EXCLUSIVE: "object-claim-conflict", Default, Error,
        "Two objects ask for something that only one can have.",
        "A node port, a cluster IP and `globalDefault` each go to one object of a cluster, and an API service cannot \
         take a group and version that a CRD serves. The install fails at the second object.",
        "change one of the two";
    FOREIGN_OWNER: "object-owner-foreign", Default, Warning,
        "A manifest has an owner reference, as one that was exported from a cluster may.",
        "A uid belongs to one cluster. On any other the owner is absent, so the garbage collector deletes the object \
         after OLM has reported success. An owner that is another CSV fails the install, which is an error.",
        "remove `metadata.ownerReferences`", V0, Depends;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    on_rendered(context, findings, |rendered, findings| {
        for created in &rendered.objects {
            match created.shipped() {
                Some(shipped) if created.origin != Origin::Manifest => {
                    check_overwrite(rendered.olm(), shipped, created, findings);
                }
                Some(shipped) if rendered.olm() == Olm::V0 => check_owners(rendered, shipped, findings),
                _ => {}
            }
        }
        check_claims(rendered, findings);
    });
}

fn check_overwrite(olm: Olm, shipped: &Created, own: &Created, findings: &mut Findings) {
    let (before, after) = (shipped.object(), own.object());
    if let Some(refusal) = upgrade::refusals(olm, before, own).into_iter().find(|refusal| refusal.refused) {
        let draft = findings
            .add(&CONFLICT, shipped, format!("OLM makes a {before} of its own, which {refusal}"))
            .related(own, "OLM makes it for this");
        if own.origin == Origin::Condition {
            draft
                .severity(Severity::Warning)
                .note("the install succeeds, but the operator may not set its OperatorCondition");
        }
        return;
    }
    // OLM's port is merged into a Service, and the rules for webhooks judge the result.
    let is_lost = |&(key, value): &(&str, Node<'_>)| {
        !matches!(key, "apiVersion" | "kind" | "metadata" | "spec" | "status")
            && !value.is_empty()
            && after.get(key) != value
    };
    let lost: Vec<_> = before.entries().filter(is_lost).collect();
    if let Some((_, first)) = lost.first() {
        let keys = quoted_list(lost.iter().map(|(key, _)| key));
        findings
            .add(&OVERWRITTEN, first.key_location(), format!("OLM makes a {before} of its own, and {keys} is lost"))
            .related(own, "OLM makes it for this");
    }
}

/// OLM looks up the uid of an owner that is a CSV. An object that it gives the CSV as a further owner is safe.
///
/// Source: operator-lifecycle-manager v0.46, `getUpdatedOwnerReferences` in `pkg/controller/operators/catalog/operator.go`.
fn check_owners(rendered: &Rendered, shipped: &Created, findings: &mut Findings) {
    let owners = shipped.object().at("metadata.ownerReferences");
    let is_csv = |owner: &Node<'_>| shipped.is_namespaced() && owner.get("kind").str() == "ClusterServiceVersion";
    let own = rendered.csv().map_or("", |csv| csv.name());
    let fix = || Fix::safe("remove `metadata.ownerReferences`").remove(owners);
    if let Some(name) = owners.items().filter(is_csv).map(|owner| owner.get("name")).find(|name| name.str() != own) {
        let message =
            format!("{shipped} has the owner CSV `{}`, and the install fails where OLM cannot find that", name.str());
        findings.add(&FOREIGN_OWNER, name, message).severity(Severity::Error).fix(fix());
    } else if shipped.lifetime == Lifetime::Lasting && owners.has_children() && !owners.items().any(|it| is_csv(&it)) {
        let [kind, name] = ["kind", "name"].map(|key| owners.item(0).get(key).str());
        let message = format!("{shipped} has the owner {kind} `{name}`, and is deleted on a cluster without that uid");
        findings.add(&FOREIGN_OWNER, owners, message).fix(fix());
    }
}

fn check_claims(rendered: &Rendered, findings: &mut Findings) {
    // The names of CRDs have a rule of their own, so CRDs matter here only beside an API service.
    let has_api_service = rendered.of_kind("APIService").next().is_some();
    let mut holders: HashMap<Exclusive<'_>, (&Created, Node<'_>)> = HashMap::default();
    for created in rendered.objects.iter().filter(|it| has_api_service || it.object().as_crd().is_none()) {
        for (claim, at) in claims::of(created.object()).into_iter().filter(|(claim, _)| !claim.is_name_of_crd()) {
            let &mut (holder, held_at) = holders.entry(claim.clone()).or_insert((created, at));
            if !std::ptr::eq(holder, created) && claim.stops(created.kind()) {
                findings
                    .add(&EXCLUSIVE, at, format!("{created} takes {claim}, which {holder} has"))
                    .related(held_at, "this takes it first");
            }
        }
    }
}
