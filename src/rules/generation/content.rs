//! Namespaces, labels, examples and images.

use crate::rules::{Check, Group};

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

rules! {
    NAMESPACE_REWRITTEN: "generate-namespace-rewritten", Generate, Note,
        "A container's use of a namespace now follows the install.",
        "A hard-coded namespace becomes the pod's own, and the watch-namespace variable becomes OLM's target namespaces.",
        "nothing needs doing";
    NAMESPACE_FIXED: "generate-namespace-fixed", Generate, Warning,
        "The source's namespace appears where olmkit cannot, or cannot safely, replace it.",
        "Installed in another namespace, the operator would still refer to this one.",
        "change or remove the value with a patch, or `allow` this rule if it is not a namespace there";
    POD_SECURITY: "generate-pod-security", Generate, Warning,
        "The source's Namespace has pod security labels.",
        "A bundle cannot label its namespace. They are in the namespace template, which the OpenShift console reads \
         and OLM does not.",
        "install with the Namespace that `olmkit subscription` prints";
    MODES_UNREAD: "generate-install-modes-unread", Generate, Warning,
        "An install mode narrower than AllNamespaces is supported, and no container reads OLM's target namespaces.",
        "A mode does not change what the program watches.",
        "name the operator's variable under `watchNamespaceVariables`, or support only AllNamespaces";
    LABEL_SELECTED: "generate-label-selected", Generate, Error,
        "An injected label would change what a selector matches.",
        "A Deployment's selector cannot change, and a Service would gain or lose pods. Replacing such a label stops \
         the run; one that would only be added is left out there, with a note.",
        "take the key out of `overrideLabels`";
    FIXED_IDS: "generate-fixed-ids", Generate, Warning,
        "A pod sets a fixed user or group ID.",
        "OpenShift assigns these itself, and refuses the pod unless its account may use a wider security context constraint.",
        "for OpenShift, remove them with a patch in a target";
    EXAMPLE_UNSERVED: "generate-example-unserved", Generate, Error,
        "An example is of an API version that its CRD does not serve.",
        "The console would offer a resource that cannot be created.",
        "move the example to a served version";
    EXAMPLE_NOT_CREATED: "generate-example-not-created", Generate, Warning,
        "A custom resource among the manifests becomes an example.",
        "The console displays it, and OLM never creates it.",
        "if the operator needs it, tell users to create it";
    IMAGE_HIDDEN: "generate-image-hidden", Generate, Warning,
        "An argument or a variable names an image that is not among the related images.",
        "Mirrors for disconnected clusters copy only the related images.",
        "list it under `images.related`";
    REPEAT_REMOVED: "generate-repeat-removed", Generate, Note,
        "A pod repeats an environment variable or a pull secret, and only the entry that counts is kept.",
        "A Deployment may repeat them, but OLM's schema for the CSV does not allow it.",
        "nothing is needed, as the pod gets the same values";
    IMAGE_FLOATING: "generate-image-floating", Generate, Warning,
        "An image has the tag `latest`, or none.",
        "The same release would run different code from day to day.",
        "patch in a fixed tag, or set `images.pin`";
}
