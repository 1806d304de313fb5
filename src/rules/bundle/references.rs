//! Names that lead outside the bundle. The cluster may have them, so `preflight` has the last word.

use foldhash::{HashMap, HashSet};

use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::{Deployment, Object};
use crate::olm::bundle::key;
use crate::olm::{Bundle, Csv};
use crate::rules::csv::webhooks::is_conversion;
use crate::rules::{BundleContext, Check, Group};
use crate::text::closest;
use crate::yaml::Node;

rules! {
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
        "ship it, or mark the reference `optional`";
    CONFIG_MAP_MISSING: "reference-config-map-missing", Default, Warning,
        "A pod needs a ConfigMap that the bundle does not create.",
        "Unless it is in the install namespace beforehand, the pod never starts and the install times out.",
        "ship it, or mark the reference `optional`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

/// Where OLM mounts its certificates, in place of whatever is mounted there.
const CERTIFICATE_PATHS: [&str; 2] = ["/tmp/k8s-webhook-server/serving-certs", "/apiserver.local.config/certificates"];
const CERTIFICATE_VOLUMES: [&str; 2] = ["webhook-cert", "apiservice-cert"];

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
    let bundle = context.bundle;
    for Reference { rule, kind, name, namespace, node, referrer } in
        outside(bundle, context.install_namespace().as_deref())
    {
        let place = namespace.map(|namespace| format!(" in the namespace `{namespace}`")).unwrap_or_default();
        let message = format!("{referrer} refers to {kind} `{name}`{place}, which the bundle does not create");
        let draft = findings.add(rule, node, message);
        let accounts = if kind == "ServiceAccount" { bundle.created_accounts() } else { Default::default() };
        if let Some(near) =
            closest(name, bundle.of_kind(kind).map(Object::name).chain(accounts)).filter(|&near| near != name)
        {
            draft.help(format!("did you mean `{near}`?"));
        }
    }
}

/// Everything that the bundle refers to, and that neither it, OLM nor Kubernetes creates.
pub fn outside<'a>(bundle: &'a Bundle, install_namespace: Option<&str>) -> Vec<Reference<'a>> {
    let Some(csv) = bundle.csv() else { return Vec::new() };
    let mut search = Search { created: created(bundle, csv), install_namespace, found: Vec::new() };
    for object in bundle.objects() {
        match object.kind() {
            "RoleBinding" | "ClusterRoleBinding" => search.binding(object),
            "ConsolePlugin" => {
                search.service(object, object.at("spec.backend.service"));
                search.service(object, object.at("spec.service"));
            }
            "CustomResourceDefinition" => search.conversion(object, csv),
            _ => {}
        }
    }
    for deployment in csv.deployments() {
        search.pod(deployment, serves_certificates(csv).any(|name| name == deployment.name()));
    }
    search.found
}

/// The deployments for which OLM makes a Service and a certificate.
fn serves_certificates(csv: Csv<'_>) -> impl Iterator<Item = &str> {
    let served = csv.webhooks().items().chain(csv.spec().at("apiservicedefinitions.owned").items());
    served.map(|entry| entry.get("deploymentName").str())
}

/// The names that exist once the bundle is installed, by kind.
fn created<'a>(bundle: &'a Bundle, csv: Csv<'a>) -> HashMap<&'a str, HashSet<String>> {
    let mut created: HashMap<&str, HashSet<String>> = HashMap::default();
    let mut add = |kind, name: &str| created.entry(kind).or_default().extend([name.to_owned()]);
    let for_openshift = bundle.annotation(key::OPENSHIFT_VERSIONS).is_some_and(Node::is_set);
    for object in bundle.objects().filter(|object| object.as_crd().is_none()) {
        add(object.kind(), object.name());
        // OpenShift makes a certificate for a Service that asks for one.
        for (_, secret) in object.annotations().entries().filter(|(key, _)| key.ends_with("/serving-cert-secret-name"))
        {
            if for_openshift {
                add("Secret", secret.str());
            }
        }
    }
    bundle.created_accounts().into_iter().chain(["default"]).for_each(|account| add("ServiceAccount", account));
    for deployment in serves_certificates(csv) {
        add("Service", &format!("{deployment}-service"));
        add("Secret", &format!("{deployment}-service-cert"));
    }
    add("ConfigMap", "kube-root-ca.crt");
    if for_openshift {
        add("ConfigMap", "openshift-service-ca.crt");
    }
    ["cluster-admin", "admin", "edit", "view"].into_iter().for_each(|role| add("ClusterRole", role));
    ["system-cluster-critical", "system-node-critical"].into_iter().for_each(|class| add("PriorityClass", class));
    created
}

struct Search<'a, 'n> {
    created: HashMap<&'a str, HashSet<String>>,
    install_namespace: Option<&'n str>,
    found: Vec<Reference<'a>>,
}

impl<'a> Search<'a, '_> {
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
        if name.is_empty() || (is_here && self.created.get(kind).is_some_and(|names| names.contains(name))) {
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
        let declared = || {
            let hooks = csv.webhooks().items().filter(|hook| is_conversion(*hook));
            hooks.flat_map(|hook| hook.get("conversionCRDs").strings()).any(|name| name == crd.name())
        };
        if conversion.get("strategy").str() == "Webhook" && !declared() {
            self.service(crd, conversion.at("webhook.clientConfig.service"));
            self.service(crd, conversion.at("webhookClientConfig.service"));
        }
    }

    fn pod(&mut self, deployment: Deployment<'a>, gets_certificates: bool) {
        let referrer = || format!("Deployment `{}`", deployment.name());
        let pod = deployment.pod();
        self.need((&PRIORITY_CLASS_MISSING, "PriorityClass"), pod.get("priorityClassName"), None, referrer);
        self.need((&RUNTIME_CLASS_MISSING, "RuntimeClass"), pod.get("runtimeClassName"), None, referrer);
        for source in sources(deployment, gets_certificates) {
            let rule = if source.kind == "Secret" { &SECRET_MISSING } else { &CONFIG_MAP_MISSING };
            self.need((rule, source.kind), source.name, None, referrer);
        }
    }
}

/// A Secret or ConfigMap without which a pod does not start.
pub struct Source<'a> {
    pub kind: &'static str,
    pub name: Node<'a>,
    /// What holds the name, and any `key` or `items`.
    pub selector: Node<'a>,
}

/// The kubelet skips a volume that no container mounts, and OLM replaces those in the place of its certificates.
pub fn sources(deployment: Deployment<'_>, gets_certificates: bool) -> impl Iterator<Item = Source<'_>> {
    let replaced = move |mount: &Node<'_>| {
        let (path, name) = (mount.get("mountPath").str(), mount.get("name").str());
        gets_certificates && (CERTIFICATE_PATHS.contains(&path) || CERTIFICATE_VOLUMES.contains(&name))
    };
    let mounts = deployment.containers().flat_map(|container| container.get("volumeMounts").items());
    let mounted: HashSet<&str> = mounts.filter(|mount| !replaced(mount)).map(|mount| mount.get("name").str()).collect();
    let volumes =
        deployment.pod().get("volumes").items().filter(move |volume| mounted.contains(volume.get("name").str()));
    let in_volumes = volumes.flat_map(|volume| std::iter::once(volume).chain(volume.at("projected.sources").items()));
    let in_containers = deployment.containers().flat_map(|container| {
        container.get("env").items().map(|variable| variable.get("valueFrom")).chain(container.get("envFrom").items())
    });
    in_volumes.chain(in_containers).flat_map(Node::entries).filter_map(|(key, selector)| {
        let kind = match key {
            "secret" | "secretRef" | "secretKeyRef" => "Secret",
            "configMap" | "configMapRef" | "configMapKeyRef" => "ConfigMap",
            _ => return None,
        };
        let name = Some(selector.get("secretName")).filter(|name| name.is_set()).unwrap_or(selector.get("name"));
        (!selector.get("optional").is_true()).then_some(Source { kind, name, selector })
    })
}
