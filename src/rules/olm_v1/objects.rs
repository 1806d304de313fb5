//! What goes wrong with the objects that OLM v1 renders, when Helm applies them.
//!
//! Observed on operator-controller v1.10 with its standard feature gates, unless a source is named.

use foldhash::HashSet;

use super::hooks;
use crate::finding::Findings;
use crate::finding::fix::{Fix, Place};
use crate::finding::rule::Severity;
use crate::k8s::Deployment;
use crate::k8s::names::Grammar;
use crate::olm::bundle::key;
use crate::olm::platform::{Distribution, Olm, Platforms};
use crate::olm::render::{Created, Origin};
use crate::olm::{Bundle, Csv, serving};
use crate::rules::{BundleContext, Check, Group};
use crate::yaml::Node;

rules! {
    NAME_UNUSABLE: "v1-name-unusable", OlmV1, Error,
        "The package or a channel has a name that a ClusterExtension cannot hold.",
        "Both must be DNS names. A channel is only a warning, since an extension need not name one.",
        "use lower-case letters, digits, `-` and `.`";
    OBJECT_EXISTS: "v1-object-exists", OlmV1, Error,
        "The bundle ships an object that every namespace has, such as the ServiceAccount `default`.",
        "OLM v1 takes over nothing that it did not create, so the install fails.",
        "ship an object with a name of its own";
    NAME_GENERATED: "v1-object-name-generated", OlmV1, Error,
        "An object has a `generateName` and no name.",
        "OLM v1 looks each object up by its name, so the install fails.",
        "give it a name";
    NAMESPACE_KEPT: "v1-namespace-kept", OlmV1, Warning,
        "A VerticalPodAutoscaler names a namespace.",
        "OLM v1 takes the kind for cluster-scoped and keeps that namespace. The install fails unless it exists.",
        "remove `metadata.namespace`", Depends;
    WEBHOOK_PORT: "v1-webhook-port", OlmV1, Error,
        "A webhook has no `containerPort`.",
        "The default of 443 is part of OLM v0's schema for a CSV. OLM v1 writes port 0, which the API server refuses.",
        "set `containerPort: 443`";
    CERTIFICATE_NAME: "v1-certificate-name-too-long", OlmV1, Warning,
        "`DEPLOYMENT-service.NAMESPACE` is longer than 64 bytes, for a deployment with webhooks.",
        "OLM v1 makes it the common name of a Certificate, which cert-manager then refuses. OpenShift's own \
         certificate provider has no such limit. Where the namespace is not known, `PACKAGE-system` is assumed.",
        "shorten the deployment's name, or install in a namespace with a shorter one", Depends;
    RELEASE_SIZE: "v1-release-too-large", OlmV1, Warning,
        "The bundle is close to the most that OLM v1 can record of an install, or over it.",
        "Helm keeps the objects twice, compressed, in at most 11 Secrets of 1 MiB. The install fails beyond that.",
        "ship less data, for example by trimming the descriptions of CRDs", Depends;
    EXPERIMENTAL: "v1-experimental-applier", OlmV1, Note,
        "OLM v1 installs this with Helm, but not with its experimental applier.",
        "The feature gate `BoxcutterRuntime` refuses an object or an environment variable that comes twice and a \
         change of strategy to `Recreate`, and deletes a dropped CRD that Helm would keep.",
        "mend it before that applier becomes the default";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

/// cert-manager's limit, which is that of X.509.
const LONGEST_COMMON_NAME: usize = 64;

/// Of the manifests, compressed: half of the 11 MiB, less a margin.
const LARGEST_RELEASE: usize = 5 << 20;

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let (bundle, rendered) = (context.bundle, context.bundle.rendered(Olm::V1));
    check_names(bundle, findings);
    check_size(bundle, findings);
    for created in &rendered.objects {
        if let Some(shipped) = created.shipped() {
            check_manifest(shipped, context.install_namespace().as_deref(), findings);
            hooks::check(shipped, findings);
        }
        if let Some(first) = created.written_over.as_deref().filter(|_| created.origin != Origin::Deployment) {
            let message = format!("OLM v1 has {} twice, which only its experimental applier refuses", first.object());
            findings.add(&EXPERIMENTAL, first, message).related(created, "this is the other");
        }
        for name in created.as_deployment().into_iter().flat_map(Deployment::containers).flat_map(repeated_variables) {
            let message =
                format!("{created} sets `{}` twice, which only OLM v1's experimental applier refuses", name.str());
            findings.add(&EXPERIMENTAL, name, message);
        }
    }
    if let Some(csv) = rendered.csv() {
        check_webhooks(context, csv, findings);
    }
}

/// The name of each environment variable that an earlier one has too.
pub(super) fn repeated_variables(container: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut seen = HashSet::default();
    container.get("env").items().map(|variable| variable.get("name")).filter(move |name| !seen.insert(name.str()))
}

fn check_names(bundle: &Bundle, findings: &mut Findings) {
    let is_unusable = |name: &str| !name.is_empty() && !Grammar::Subdomain.accepts(name);
    if let Some(package) = bundle.annotation(key::PACKAGE).filter(|package| is_unusable(package.str())) {
        findings.add(
            &NAME_UNUSABLE,
            package,
            format!("a ClusterExtension cannot name the package `{}`", package.str()),
        );
    }
    for (name, at) in bundle.channels().iter().filter(|name| is_unusable(name)).zip(bundle.annotation(key::CHANNELS)) {
        let message = format!("a ClusterExtension cannot name the channel `{name}`");
        findings.add(&NAME_UNUSABLE, at, message).severity(Severity::Warning);
    }
}

fn check_size(bundle: &Bundle, findings: &mut Findings) {
    let contents = || bundle.files_in("manifests").filter_map(|file| file.content());
    // What OLM v0's size rule has measured is kept with each file. It measures any bundle that could be this large.
    let packed: usize = contents().filter_map(|content| content.packed.exact.get()).sum();
    if packed > LARGEST_RELEASE {
        let message = format!("the manifests take {} KiB compressed, and OLM v1 keeps them twice", packed >> 10);
        findings.add(&RELEASE_SIZE, bundle, message);
    }
}

fn check_manifest(shipped: &Created, namespace: Option<&str>, findings: &mut Findings) {
    let object = shipped.source();
    if matches!((object.kind(), object.name()), ("ServiceAccount", "default") | ("ConfigMap", "kube-root-ca.crt")) {
        findings.add(&OBJECT_EXISTS, object.name_node(), format!("{object} exists in every namespace already"));
    }
    if shipped.has_generated_name {
        let at = object.at("metadata.generateName");
        findings.add(&NAME_GENERATED, at, format!("this {} has no name, only `generateName`", object.kind()));
    }
    if let Some(written) = shipped.elsewhere.as_deref().filter(|&written| Some(written) != namespace) {
        let at = object.at("metadata.namespace");
        findings.add(
            &NAMESPACE_KEPT,
            at,
            format!("OLM v1 puts {object} in the namespace `{written}`, wherever the operator goes"),
        );
    }
}

fn check_webhooks(context: &BundleContext<'_>, csv: Csv<'_>, findings: &mut Findings) {
    for hook in csv.webhooks().items().filter(|hook| hook.get("containerPort").as_int().is_none_or(|port| port == 0)) {
        let message =
            format!("webhook `{}` has no `containerPort`, so OLM v1 calls port 0", hook.get("generateName").str());
        let fix = Fix::safe("name the port that OLM v0 assumes")
            .set(Place::of(hook).key("containerPort"), serving::DEFAULT_PORT);
        findings.add(&WEBHOOK_PORT, hook, message).fix(fix);
    }
    let known = context.install_namespace();
    let namespace = known.clone().unwrap_or_else(|| format!("{}-system", context.bundle.package()));
    for deployment in csv.deployments().filter(|it| csv.served_by(Olm::V1, it.name()).next().is_some()) {
        let service = serving::service_name(Olm::V1, deployment.name());
        let room = LONGEST_COMMON_NAME.saturating_sub(service.len() + 1);
        if namespace.len() <= room {
            continue;
        }
        let message =
            format!("the certificate's name `{service}.{namespace}` is over {LONGEST_COMMON_NAME} bytes long");
        let with_cert_manager = Platforms::V1 - Platforms::OPENSHIFT;
        let certain = with_cert_manager.filter(|it| room == 0 || (known.is_some() && it.on != Distribution::Any));
        findings
            .add(&CERTIFICATE_NAME, deployment.0.get("name"), message)
            .only_on(with_cert_manager)
            .blocks(certain)
            .note(format!("with cert-manager, OLM v1 installs it only in a namespace of at most {room} characters"));
    }
}
