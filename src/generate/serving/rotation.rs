//! Programs that make their own certificates, and the ways in which that goes wrong beside OLM's.

use super::certificates::volume_entry;
use super::endpoints::Serving;
use super::olm_volume::{USUAL_FILES, key_of};
use super::signs::{self, SecretVolume};
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::generate::workloads::{self, edits_webhooks};
use crate::k8s::pod;
use crate::k8s::rbac::{self, Permission, Protected};
use crate::rules::generation::certificates::{
    CONTROLLER, KEY_MISSING, MISUSED, OVERWRITTEN, ROTATOR_SECRET_LOST, UNFILLED,
};
use crate::rules::needs::rotation;
use crate::rules::needs::settings::settings;
use crate::yaml::Node;

pub fn check<'a>(run: &mut Run<'a>, serving: &Serving<'a>) {
    for deployment in run.deployments() {
        for volume in signs::secret_volumes(deployment.as_deployment()) {
            check_olms_secret(run, deployment, volume, serving);
            check_own_secret(run, deployment, volume, serving);
        }
        check_told_olms_secret(run, deployment, serving);
        check_controller(run, deployment, serving);
        check_overwrites(run, deployment, serving);
    }
}

fn check_olms_secret<'a>(run: &mut Run<'a>, deployment: Item<'a>, volume: SecretVolume<'a>, serving: &Serving<'a>) {
    let issuer = serving.issuer_of(volume.secret.str());
    let is_given = serving.volumes_of(deployment).any(|it| it.entry.volume.as_deref() == Some(volume.name));
    let mut keys = volume.node.at("secret.items").items().map(|item| item.get("key"));
    let missing = keys.find(|key| USUAL_FILES.iter().all(|(_, part)| key_of(*part) != key.str()));
    if let Some((issuer, key)) =
        issuer.zip(missing).filter(|_| volume.is_required && !serving.replaces(deployment, volume.name))
    {
        let message = format!(
            "{} needs the key `{}`, which OLM's Secret `{}` lacks",
            deployment.object,
            key.str(),
            volume.secret.str()
        );
        let entry = volume_entry(volume, issuer).because("OLM's Secret has its CA under another key.");
        run.stop(&KEY_MISSING, key, message, vec![entry.proven()]);
    }
    if let Some(at) = volume.mutual_tls().filter(|_| issuer.is_some() || is_given) {
        let message = format!(
            "{} seems to use the volume `{}` for mutual TLS, and OLM's certificate is only for servers",
            deployment.object, volume.name
        );
        let remedy = Remedy::accept(&MISUSED, deployment.object, "it has no other certificate")
            .loses(&format!("mutual TLS of {} fails", deployment.object));
        run.stop_if_strict(&MISUSED, deployment, at, message, vec![remedy]);
    }
}

/// The texts of the ConfigMaps that it mounts.
fn config_files<'a>(run: &Run<'a>, deployment: Item<'a>) -> Vec<Node<'a>> {
    let references = pod::references(deployment.as_deployment().pod());
    let is_used = |map: &Item<'_>| references.iter().any(|it| it.kind == "ConfigMap" && it.name.str() == map.name());
    let maps = run.kept("", "ConfigMap").into_iter().filter(is_used);
    maps.flat_map(|map| map.get("data").entries()).map(|(_, text)| text).collect()
}

/// Whether a flag or a configuration file turns its rotation on or off.
pub fn switch<'a>(run: &Run<'a>, deployment: Item<'a>) -> Option<bool> {
    rotation::switch(deployment.as_deployment().pod(), config_files(run, deployment)).map(|(_, is_on)| is_on)
}

/// An empty Secret in the source is there for a program to fill.
fn empty_secret<'a>(run: &Run<'a>, volume: SecretVolume<'_>) -> Option<Item<'a>> {
    let secret = run.items.iter().find(|item| item.is("", "Secret") && item.name() == volume.secret.str())?;
    (secret.get("data").is_empty() && secret.get("stringData").is_empty()).then_some(*secret)
}

fn check_own_secret<'a>(run: &mut Run<'a>, deployment: Item<'a>, volume: SecretVolume<'a>, serving: &Serving<'a>) {
    let Some(secret) = empty_secret(run, volume) else { return };
    if serving.replaces(deployment, volume.name) {
        let may_create = || workloads::allow(&workloads::rules(run, deployment), "create", "", "secrets");
        if run.is_dropped(secret)
            && switch(run, deployment).unwrap_or_else(|| edits_webhooks(run, deployment) && !may_create())
        {
            let message = format!(
                "{} is left out, but {} seems to keep its own certificate there, and exits without it",
                secret.object, deployment.object
            );
            let remedy = Remedy::accept(&ROTATOR_SECRET_LOST, deployment.object, "the Secret is left out")
                .loses(&format!("{} exits without {}", deployment.object, secret.object));
            run.stop_if_strict(&ROTATOR_SECRET_LOST, deployment, secret.object, message, vec![remedy]);
        }
        return;
    }
    let mut users = run.deployments();
    users.retain(|user| signs::secret_volumes(user.as_deployment()).iter().any(|it| it.secret.str() == secret.name()));
    let issuer = users.iter().find(|user| serving.serves(**user));
    let is_filled_elsewhere = run.deployments().iter().any(|other| workloads::is_told_of(*other, secret.name()));
    if let Some(&issuer) =
        issuer.filter(|_| !is_filled_elsewhere && users.iter().all(|user| switch(run, *user) == Some(false)))
    {
        let message = format!(
            "{} mounts {}, which stays empty now that certificate rotation is off",
            deployment.object, secret.object
        );
        run.stop_if_strict(&UNFILLED, deployment, volume.secret, message, vec![volume_entry(volume, issuer).proven()]);
    }
}

fn check_told_olms_secret<'a>(run: &mut Run<'a>, deployment: Item<'a>, serving: &Serving<'a>) {
    let is_olms = |text: &str| serving.issuer_of(text).is_some();
    let in_flag = settings(deployment.as_deployment().pod()).into_iter().find(|it| is_olms(it.value)).map(|it| it.at);
    let names_it = |text: &Node<'_>| text.str().split(|c: char| !c.is_ascii_alphanumeric() && c != '-').any(is_olms);
    let Some(at) = in_flag.or_else(|| config_files(run, deployment).into_iter().find(names_it)) else { return };
    if switch(run, deployment).unwrap_or_else(|| edits_webhooks(run, deployment)) {
        let message = format!(
            "{} seems to rotate its own certificate and is told the name of OLM's Secret, which it would overwrite",
            deployment.object
        );
        let remedy = Remedy::accept(&MISUSED, deployment.object, "it has no other Secret")
            .loses(&format!("{} overwrites OLM's certificate, and calls fail", deployment.object));
        run.stop_if_strict(&MISUSED, deployment, at, message, vec![remedy]);
    }
}

fn check_controller<'a>(run: &mut Run<'a>, deployment: Item<'a>, serving: &Serving<'a>) {
    if serving.serves(deployment) || !serving.replaces_work_of(deployment) || !edits_webhooks(run, deployment) {
        return;
    }
    let rules = workloads::rules(run, deployment);
    let mut crds = run.items.iter().filter_map(|item| item.as_crd());
    if !crds.any(|crd| workloads::allow(&rules, "list", crd.api_group(), crd.plural())) {
        let message = format!(
            "{} only makes the certificate that OLM's replaces, and looks for webhook configurations by upstream's names",
            deployment.object
        );
        let remedies = workloads::maker_exclusions(run, deployment);
        run.stop_if_strict(&CONTROLLER, deployment, deployment.object, message, remedies);
    }
}

/// Without `strict`, the validator's warning about the finished bundle says the same.
fn check_overwrites<'a>(run: &mut Run<'a>, deployment: Item<'a>, serving: &Serving<'a>) {
    let keeps_its_own = || {
        let mut volumes = signs::secret_volumes(deployment.as_deployment()).into_iter();
        volumes.any(|volume| empty_secret(run, volume).is_some() && signs::is_about_serving(&volume.names()))
    };
    if !run.settings.strict || !switch(run, deployment).unwrap_or_else(keeps_its_own) {
        return;
    }
    let rules = workloads::rules(run, deployment);
    let spares_api_services = settings(deployment.as_deployment().pod())
        .iter()
        .any(|setting| setting.says(&["apiservice", "apiservices"]) && setting.value == "false");
    let may_edit = |item: &Item<'_>| {
        let resource = match item.kind() {
            "CustomResourceDefinition" => "customresourcedefinitions",
            "APIService" if !spares_api_services => "apiservices",
            _ => return false,
        };
        let target = Protected::Resource { group: item.group(), resource, name: Some(item.name()) };
        rules
            .iter()
            .any(|&rule| ["update", "patch"].iter().any(|&verb| rbac::allows(rule, Permission { verb, target })))
    };
    let Some(edited) = serving.endpoints.iter().map(|endpoint| endpoint.item).find(may_edit) else { return };
    let message = format!(
        "{} seems to rotate its own certificate and may edit {}, where it would overwrite OLM's authority",
        deployment.object, edited.object
    );
    let remedy = Remedy::accept(&OVERWRITTEN, deployment.object, "its certificate rotation is on").loses(&format!(
        "the install never finishes while {} puts its own authority into {}",
        deployment.object, edited.object
    ));
    run.stop_unless_accepted(&OVERWRITTEN, deployment, deployment.object, message, vec![remedy]);
}
