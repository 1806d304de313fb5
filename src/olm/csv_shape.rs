//! The fields of a CSV, as OLM decodes them and as the CSV's own CRD demands them.
//!
//! Source: operator-framework/api v0.45, `pkg/operators/v1alpha1/clusterserviceversion_types.go`.

use std::sync::LazyLock;

use crate::k8s::shape::Presence::{self, Filled, Optional, Required};
use crate::k8s::shape::Shape::{self, Any, Base64, Bool, Int32, IntOrString};
use crate::k8s::shape::StructField;

pub static CSV: LazyLock<Shape> = LazyLock::new(csv);

type FieldShape = (&'static str, Shape, Presence);

fn fields<const N: usize>(declared: [FieldShape; N]) -> Shape {
    Shape::Struct(declared.map(|(name, shape, presence)| StructField { name, shape, presence }).into())
}

fn list(item: Shape) -> Shape {
    Shape::List(item.into())
}

fn texts() -> Shape {
    list(Shape::String)
}

fn text_map() -> Shape {
    Shape::Map(Shape::String.into())
}

fn text(name: &'static str) -> FieldShape {
    (name, Shape::String, Optional)
}

fn filled(name: &'static str) -> FieldShape {
    (name, Shape::String, Filled)
}

/// Decoded apart, with a shape of Kubernetes', or not at all.
fn any(name: &'static str) -> FieldShape {
    (name, Any, Optional)
}

fn csv() -> Shape {
    fields([
        text("apiVersion"),
        text("kind"),
        ("metadata", metadata(), Required),
        ("spec", spec(), Required),
        any("status"),
    ])
}

fn metadata() -> Shape {
    fields([
        text("name"),
        text("generateName"),
        text("namespace"),
        ("labels", text_map(), Optional),
        ("annotations", text_map(), Optional),
        ("finalizers", texts(), Optional),
        ("generation", Int32, Optional),
        text("creationTimestamp"),
        text("deletionTimestamp"),
        text("resourceVersion"),
        text("selfLink"),
        text("uid"),
        any("deletionGracePeriodSeconds"),
        any("managedFields"),
        any("ownerReferences"),
    ])
}

fn spec() -> Shape {
    fields([
        ("annotations", text_map(), Optional),
        (
            "apiservicedefinitions",
            fields([("owned", api_services(), Optional), ("required", api_services(), Optional)]),
            Optional,
        ),
        ("cleanup", fields([("enabled", Bool, Filled)]), Optional),
        ("customresourcedefinitions", fields([("owned", crds(), Optional), ("required", crds(), Optional)]), Optional),
        text("description"),
        text("displayName"),
        ("icon", list(fields([filled("base64data"), filled("mediatype")])), Optional),
        ("install", fields([("strategy", Shape::String, Required), ("spec", strategy(), Required)]), Required),
        ("installModes", list(fields([filled("type"), ("supported", Bool, Filled)])), Optional),
        ("keywords", texts(), Optional),
        ("labels", text_map(), Optional),
        ("links", list(link()), Optional),
        ("maintainers", list(fields([text("name"), text("email")])), Optional),
        text("maturity"),
        text("minKubeVersion"),
        (
            "nativeAPIs",
            list(fields([filled("group"), ("version", Shape::String, Required), ("kind", Shape::String, Required)])),
            Optional,
        ),
        ("provider", link(), Optional),
        ("relatedImages", list(fields([filled("name"), text("image")])), Optional),
        text("release"),
        text("replaces"),
        ("selector", selector(), Optional),
        ("skips", texts(), Optional),
        text("version"),
        ("webhookdefinitions", list(webhook()), Optional),
    ])
}

fn link() -> Shape {
    fields([text("name"), text("url")])
}

fn selector() -> Shape {
    fields([
        ("matchLabels", text_map(), Optional),
        (
            "matchExpressions",
            list(fields([filled("key"), filled("operator"), ("values", texts(), Optional)])),
            Optional,
        ),
    ])
}

fn strategy() -> Shape {
    fields([
        ("deployments", list(fields([("name", Shape::String, Required), any("label"), any("spec")])), Required),
        ("permissions", permissions(), Optional),
        ("clusterPermissions", permissions(), Optional),
    ])
}

fn permissions() -> Shape {
    list(fields([("serviceAccountName", Shape::String, Required), ("rules", Any, Required)]))
}

fn resources() -> FieldShape {
    ("resources", list(fields([filled("name"), filled("kind"), filled("version")])), Optional)
}

fn descriptors() -> Shape {
    list(fields([
        filled("path"),
        text("displayName"),
        text("description"),
        ("x-descriptors", texts(), Optional),
        // OLM keeps any JSON here, but the CRD types it as bytes.
        ("value", Base64, Optional),
    ]))
}

fn crds() -> Shape {
    list(fields([
        ("name", Shape::String, Required),
        ("version", Shape::String, Required),
        ("kind", Shape::String, Required),
        text("displayName"),
        text("description"),
        resources(),
        ("specDescriptors", descriptors(), Optional),
        ("statusDescriptors", descriptors(), Optional),
        ("actionDescriptors", descriptors(), Optional),
    ]))
}

fn api_services() -> Shape {
    list(fields([
        filled("name"),
        ("group", Shape::String, Required),
        ("version", Shape::String, Required),
        ("kind", Shape::String, Required),
        text("deploymentName"),
        ("containerPort", Int32, Optional),
        text("displayName"),
        text("description"),
        resources(),
        ("specDescriptors", descriptors(), Optional),
        ("statusDescriptors", descriptors(), Optional),
        ("actionDescriptors", descriptors(), Optional),
    ]))
}

fn webhook_rule() -> Shape {
    fields([
        ("apiGroups", texts(), Optional),
        ("apiVersions", texts(), Optional),
        ("operations", texts(), Optional),
        ("resources", texts(), Optional),
        text("scope"),
    ])
}

fn webhook() -> Shape {
    fields([
        filled("generateName"),
        ("type", Shape::String, Required),
        text("deploymentName"),
        ("containerPort", Int32, Optional),
        ("targetPort", IntOrString, Optional),
        ("rules", list(webhook_rule()), Optional),
        text("failurePolicy"),
        text("matchPolicy"),
        ("objectSelector", selector(), Optional),
        ("sideEffects", Shape::String, Required),
        ("timeoutSeconds", Int32, Optional),
        ("admissionReviewVersions", texts(), Required),
        text("reinvocationPolicy"),
        text("webhookPath"),
        ("conversionCRDs", texts(), Optional),
    ])
}
