//! The fields of a CSV, as OLM decodes them and as the CSV's own CRD demands them.

use Need::{Filled, Optional, Required};
use Shape::{Any, Base64, Bool, Int, IntOrString, List, Strings, Struct, Text};

pub enum Shape {
    /// Left to other rules.
    Any,
    /// OLM keeps any JSON here, but the CRD types it as bytes.
    Base64,
    Bool,
    Int,
    IntOrString,
    Text,
    /// A map of strings.
    Strings,
    List(&'static Shape),
    Struct(&'static [Field]),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Optional,
    /// The CSV's CRD requires it, but OLM's decoding fills in an empty value that does no harm.
    Filled,
    /// Without it the install fails.
    Required,
}

pub type Field = (&'static str, Shape, Need);

const TEXTS: Shape = List(&Text);

const fn text(name: &'static str) -> Field {
    (name, Text, Optional)
}

const fn filled(name: &'static str) -> Field {
    (name, Text, Filled)
}

const fn any(name: &'static str) -> Field {
    (name, Any, Optional)
}

pub const CSV: Shape = Struct(&[
    text("apiVersion"),
    text("kind"),
    ("metadata", METADATA, Required),
    ("spec", SPEC, Required),
    any("status"),
]);

const METADATA: Shape = Struct(&[
    text("name"),
    text("generateName"),
    text("namespace"),
    ("labels", Strings, Optional),
    ("annotations", Strings, Optional),
    ("finalizers", TEXTS, Optional),
    ("generation", Int, Optional),
    text("creationTimestamp"),
    text("deletionTimestamp"),
    text("resourceVersion"),
    text("selfLink"),
    text("uid"),
    any("deletionGracePeriodSeconds"),
    any("managedFields"),
    any("ownerReferences"),
]);

const SPEC: Shape = Struct(&[
    ("annotations", Strings, Optional),
    (
        "apiservicedefinitions",
        Struct(&[("owned", API_SERVICES, Optional), ("required", API_SERVICES, Optional)]),
        Optional,
    ),
    ("cleanup", Struct(&[("enabled", Bool, Filled)]), Optional),
    ("customresourcedefinitions", Struct(&[("owned", CRDS, Optional), ("required", CRDS, Optional)]), Optional),
    text("description"),
    text("displayName"),
    ("icon", List(&Struct(&[filled("base64data"), filled("mediatype")])), Optional),
    ("install", Struct(&[("strategy", Text, Required), ("spec", STRATEGY, Required)]), Required),
    ("installModes", List(&Struct(&[filled("type"), ("supported", Bool, Filled)])), Optional),
    ("keywords", TEXTS, Optional),
    ("labels", Strings, Optional),
    ("links", List(&LINK), Optional),
    ("maintainers", List(&Struct(&[text("name"), text("email")])), Optional),
    text("maturity"),
    text("minKubeVersion"),
    ("nativeAPIs", List(&Struct(&[filled("group"), ("version", Text, Required), ("kind", Text, Required)])), Optional),
    ("provider", LINK, Optional),
    ("relatedImages", List(&Struct(&[filled("name"), text("image")])), Optional),
    text("release"),
    text("replaces"),
    ("selector", SELECTOR, Optional),
    ("skips", TEXTS, Optional),
    text("version"),
    ("webhookdefinitions", List(&WEBHOOK), Optional),
]);

const LINK: Shape = Struct(&[text("name"), text("url")]);

const SELECTOR: Shape = Struct(&[
    ("matchLabels", Strings, Optional),
    ("matchExpressions", List(&Struct(&[filled("key"), filled("operator"), ("values", TEXTS, Optional)])), Optional),
]);

const STRATEGY: Shape = Struct(&[
    ("deployments", List(&Struct(&[("name", Text, Required), any("label"), any("spec")])), Required),
    ("permissions", PERMISSIONS, Optional),
    ("clusterPermissions", PERMISSIONS, Optional),
]);

const PERMISSIONS: Shape = List(&Struct(&[("serviceAccountName", Text, Required), ("rules", Any, Required)]));

const RESOURCES: Field = ("resources", List(&Struct(&[filled("name"), filled("kind"), filled("version")])), Optional);

const DESCRIPTORS: Shape = List(&Struct(&[
    filled("path"),
    text("displayName"),
    text("description"),
    ("x-descriptors", TEXTS, Optional),
    ("value", Base64, Optional),
]));

const CRDS: Shape = List(&Struct(&[
    ("name", Text, Required),
    ("version", Text, Required),
    ("kind", Text, Required),
    text("displayName"),
    text("description"),
    RESOURCES,
    ("specDescriptors", DESCRIPTORS, Optional),
    ("statusDescriptors", DESCRIPTORS, Optional),
    ("actionDescriptors", DESCRIPTORS, Optional),
]));

const API_SERVICES: Shape = List(&Struct(&[
    filled("name"),
    ("group", Text, Required),
    ("version", Text, Required),
    ("kind", Text, Required),
    text("deploymentName"),
    ("containerPort", Int, Optional),
    text("displayName"),
    text("description"),
    RESOURCES,
    ("specDescriptors", DESCRIPTORS, Optional),
    ("statusDescriptors", DESCRIPTORS, Optional),
    ("actionDescriptors", DESCRIPTORS, Optional),
]));

const WEBHOOK_RULE: Shape = Struct(&[
    ("apiGroups", TEXTS, Optional),
    ("apiVersions", TEXTS, Optional),
    ("operations", TEXTS, Optional),
    ("resources", TEXTS, Optional),
    text("scope"),
]);

const WEBHOOK: Shape = Struct(&[
    filled("generateName"),
    ("type", Text, Required),
    text("deploymentName"),
    ("containerPort", Int, Optional),
    ("targetPort", IntOrString, Optional),
    ("rules", List(&WEBHOOK_RULE), Optional),
    text("failurePolicy"),
    text("matchPolicy"),
    ("objectSelector", SELECTOR, Optional),
    ("sideEffects", Text, Required),
    ("timeoutSeconds", Int, Optional),
    ("admissionReviewVersions", TEXTS, Required),
    text("reinvocationPolicy"),
    text("webhookPath"),
    ("conversionCRDs", TEXTS, Optional),
]);
