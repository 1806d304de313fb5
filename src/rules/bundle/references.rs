//! Names that lead outside the bundle. The cluster may have them, so `preflight` has the last word.

use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::pod::{self, PodReference};
use crate::k8s::{Deployment, Object};
use crate::olm::bundle::key;
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Lifetime, Origin, Rendered};
use crate::olm::{Bundle, Csv};
use crate::rules::kube::each_olm::on_rendered;
use crate::rules::needs::rotation;
use crate::rules::{BundleContext, Check, Group};
use crate::text::closest;
use crate::yaml::Node;

rules! {
    #![Depends]
    ROLE_MISSING: "reference-role-missing", Default, Warning,
        "A binding refers to a role that is neither in the bundle nor built into Kubernetes.",
        "OLM reports success, and unless the cluster has the role the binding grants nothing. A Role must be in the \
         install namespace, where OLM puts every RoleBinding.",
        "ship the role, or move its rules to the CSV's `permissions` or `clusterPermissions`";
    ACCOUNT_MISSING: "reference-account-missing", Default, Warning,
        "A binding names an account in the install namespace that the bundle does not create.",
        "OLM reports success, and unless something else creates the account the binding reaches nobody.",
        "correct the name, or add the account to the CSV's `permissions`";
    PRIORITY_CLASS_MISSING: "reference-priority-class-missing", Default, Warning,
        "A pod names a priority class that is neither in the bundle nor built into Kubernetes.",
        "Unless the cluster has it, every pod is refused and the install times out.",
        "ship the PriorityClass, or remove `priorityClassName`";
    RUNTIME_CLASS_MISSING: "reference-runtime-class-missing", Default, Warning,
        "A pod names a runtime class, which no bundle can ship.",
        "Unless the cluster has it, every pod is refused and the install times out.",
        "remove `runtimeClassName`, or tell users to create the class first";
    SERVICE_MISSING: "reference-service-missing", Default, Warning,
        "A CRD's conversion or a console plugin calls a Service that the bundle does not create there.",
        "OLM rewrites a CRD's conversion only if the CSV declares a `ConversionWebhook` for it. Otherwise the calls \
         go to the Service as written, and fail unless the cluster has it.",
        "declare a `ConversionWebhook` in the CSV, or ship the Service and install in that namespace";
    SECRET_MISSING: "reference-secret-missing", Default, Warning,
        "A pod needs a Secret that the bundle does not create.",
        "Unless it is in the install namespace beforehand, the pod never starts and the install times out.",
        "ship it; mark the reference `optional` only if the program runs without it";
    CONFIG_MAP_MISSING: "reference-config-map-missing", Default, Warning,
        "A pod needs a ConfigMap that the bundle does not create.",
        "Unless it is in the install namespace beforehand, the pod never starts and the install times out.",
        "ship it; mark the reference `optional` only if the program runs without it";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

/// An object that the bundle needs.
#[derive(Debug)]
pub struct Reference<'a> {
    /// What reports it, at `node`.
    pub rule: &'static Rule,
    pub kind: &'static str,
    pub name: &'a str,
    /// `None` for a cluster-scoped kind, and for the install namespace.
    pub namespace: Option<&'a str>,
    pub node: Node<'a>,
    /// As messages name it.
    pub referrer: String,
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let install_namespace = context.install_namespace();
    on_rendered(context, findings, |rendered, findings| {
        for Reference { rule, kind, name, namespace, node, referrer } in
            unshipped(rendered.olm(), context.bundle, install_namespace.as_deref())
        {
            let place = namespace.map(|namespace| format!(" in the namespace `{namespace}`")).unwrap_or_default();
            let message = format!("{referrer} refers to {kind} `{name}`{place}, which the bundle does not create");
            let draft = findings.add(rule, node, message);
            let known = rendered.of_kind(kind).filter(|it| !it.has_generated_name).map(Created::name);
            if let Some(near) = closest(name, known).filter(|&near| near != name) {
                draft.help(format!("did you mean `{near}`?"));
            }
        }
    });
}

/// Everything that the bundle refers to, and that neither it, OLM nor Kubernetes creates.
pub fn unshipped<'a>(olm: Olm, bundle: &'a Bundle, install_namespace: Option<&str>) -> Vec<Reference<'a>> {
    let rendered = bundle.rendered(olm);
    let Some(csv) = rendered.csv() else { return Vec::new() };
    let mut search = ReferenceCheck { bundle, rendered, install_namespace, found: Vec::new() };
    for created in &rendered.objects {
        let object = created.object();
        match (created.origin, object.kind()) {
            (Origin::Manifest, "RoleBinding" | "ClusterRoleBinding") => search.binding(object),
            (Origin::Manifest, "ConsolePlugin") => {
                search.service(object, object.at("spec.backend.service"));
                search.service(object, object.at("spec.service"));
            }
            (Origin::Manifest, "CustomResourceDefinition") => search.conversion(object, csv),
            (Origin::Deployment, _) => search.pod(Deployment(*object)),
            _ => {}
        }
    }
    search.found
}

struct ReferenceCheck<'a, 'n> {
    bundle: &'a Bundle,
    rendered: &'a Rendered,
    install_namespace: Option<&'n str>,
    found: Vec<Reference<'a>>,
}

/// Whether OpenShift makes it: its CA bundle, or a certificate for a Service that asks for one.
pub fn is_from_service_ca(bundle: &Bundle, kind: &str, name: &str) -> bool {
    let mut annotations = bundle.of_kind("Service").flat_map(|service| service.annotations().entries());
    match kind {
        "Secret" => annotations.any(|(key, value)| key.ends_with("/serving-cert-secret-name") && value.str() == name),
        "ConfigMap" => name == "openshift-service-ca.crt",
        _ => false,
    }
}

impl<'a> ReferenceCheck<'a, '_> {
    /// Whether it is there once the bundle is installed.
    fn exists(&self, kind: &str, name: &str) -> bool {
        let is_built_in = matches!(
            (kind, name),
            ("ServiceAccount", "default")
                | ("ConfigMap", "kube-root-ca.crt")
                | ("ClusterRole", "cluster-admin" | "admin" | "edit" | "view")
                | ("PriorityClass", "system-cluster-critical" | "system-node-critical")
        );
        let for_openshift = || self.bundle.annotation(key::OPENSHIFT_VERSIONS).is_some_and(Node::is_set);
        let is_issued = || {
            kind == "Secret"
                && (self.rendered.find("Certificate", name).is_some() || rotation::makes_secret(self.rendered, name))
        };
        is_built_in
            || self.rendered.find(kind, name).is_some_and(|created| created.lifetime != Lifetime::Never)
            || is_issued()
            || (for_openshift() && is_from_service_ca(self.bundle, kind, name))
    }

    /// Records `node` unless the bundle creates what it names, or it is recorded already.
    fn need(
        &mut self,
        (rule, kind): (&'static Rule, &'static str),
        node: Node<'a>,
        namespace: Option<&'a str>,
        referrer: impl FnOnce() -> String,
    ) {
        let name = node.str();
        let is_here = namespace.is_none() || kind != "Service" || namespace == self.install_namespace;
        if name.is_empty() || (is_here && self.exists(kind, name)) {
            return;
        }
        let referrer = referrer();
        let mut same_referrer = self.found.iter().rev().take_while(|known| known.referrer == referrer);
        if !same_referrer.any(|known| (known.kind, known.name) == (kind, name)) {
            self.found.push(Reference { rule, kind, name, namespace, node, referrer });
        }
    }

    fn binding(&mut self, binding: Object<'a>) {
        let role = binding.at("roleRef.name");
        match binding.at("roleRef.kind").str() {
            "Role" => self.need((&ROLE_MISSING, "Role"), role, None, || binding.to_string()),
            "ClusterRole" if !role.str().starts_with("system:") => {
                self.need((&ROLE_MISSING, "ClusterRole"), role, None, || binding.to_string());
            }
            _ => {}
        }
        for subject in binding.get("subjects").items().filter(|subject| subject.get("kind").str() == "ServiceAccount") {
            let namespace = subject.get("namespace").as_str().filter(|name| !name.is_empty());
            if namespace.is_none_or(|name| self.may_install_in(name)) {
                self.need((&ACCOUNT_MISSING, "ServiceAccount"), subject.get("name"), namespace, || binding.to_string());
            }
        }
    }

    /// An account anywhere else, such as the cluster's monitoring, is not the bundle's to create.
    fn may_install_in(&self, namespace: &str) -> bool {
        let foreign = || {
            namespace.starts_with("kube-") || ["monitoring", "prometheus"].iter().any(|word| namespace.contains(word))
        };
        self.install_namespace.map_or_else(|| !foreign(), |install| install == namespace)
    }

    fn service(&mut self, caller: Object<'a>, service: Node<'a>) {
        let namespace = service.get("namespace").as_str();
        self.need((&SERVICE_MISSING, "Service"), service.get("name"), namespace, || caller.to_string());
    }

    fn conversion(&mut self, crd: Object<'a>, csv: Csv<'a>) {
        let conversion = crd.at("spec.conversion");
        if conversion.get("strategy").str() == "Webhook" && csv.conversion_of(crd.name()).is_none() {
            self.service(crd, conversion.at("webhook.clientConfig.service"));
            self.service(crd, conversion.at("webhookClientConfig.service"));
        }
    }

    fn pod(&mut self, deployment: Deployment<'a>) {
        let referrer = || format!("Deployment `{}`", deployment.name());
        let pod = deployment.pod();
        self.need((&PRIORITY_CLASS_MISSING, "PriorityClass"), pod.get("priorityClassName"), None, referrer);
        self.need((&RUNTIME_CLASS_MISSING, "RuntimeClass"), pod.get("runtimeClassName"), None, referrer);
        for source in sources(deployment) {
            let rule = if source.kind == "Secret" { &SECRET_MISSING } else { &CONFIG_MAP_MISSING };
            self.need((rule, source.kind), source.name, None, referrer);
        }
    }
}

/// The Secrets and ConfigMaps without which a rendered Deployment's pods do not start.
pub fn sources(deployment: Deployment<'_>) -> impl Iterator<Item = PodReference<'_>> {
    pod::references(deployment.pod()).into_iter().filter(|it| it.is_needed() && it.kind != "PersistentVolumeClaim")
}
