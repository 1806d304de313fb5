//! The manifests as they were saved, and the configuration's hold on them.

use crate::rules::{Check, Group};

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

rules! {
    UNPARSABLE: "input-unparsable", Generate, Error,
        "A file of the source is not YAML or JSON that Kubernetes reads.",
        "Skipping it would drop its objects without a word.",
        "correct the file", StopsInit;
    NOT_AN_OBJECT: "input-not-an-object", Generate, Error,
        "A document of the source is not a Kubernetes object with an `apiVersion`, a `kind` and a name.",
        "It may be a damaged object, or a template or kustomization that was never rendered.",
        "complete the object, or take the document out of the source", StopsInit;
    PREAMBLE: "input-preamble-skipped", Generate, Note,
        "The source starts with the `Pulled:` and `Digest:` lines that Helm prints for a chart from a registry.",
        "They are not an object, so they are skipped.",
        "nothing needs doing", StopsInit;
    SEPARATOR_MISSING: "input-separator-missing", Generate, Error,
        "Two objects follow each other without `---`.",
        "Kubernetes reads them as one object and loses the first.",
        "put a line with `---` between them", StopsInit;
    KEY_MISREAD: "input-key-misread", Generate, Warning,
        "A key is repeated, or is a bare word such as `on` that becomes another string.",
        "The bundle gets what Kubernetes would read, which is probably not what the author meant.",
        "remove the repeat, or quote the key", StopsInit;
    NOT_A_STRING: "input-value-not-string", Generate, Error,
        "A label, annotation, argument or environment value is a number or a boolean.",
        "Kubernetes refuses it, and turning it into text could change it: a bare `1.10` is the number 1.1.",
        "put the value in quotes, upstream or with a patch", StopsInit;
    CONFLICT: "input-object-conflict", Generate, Error,
        "Two different objects have the same kind and name.",
        "A bundle installs into one namespace, where only one of them can exist.",
        "remove one from the source, or rename it with a patch", StopsInit;
    NO_DEPLOYMENT: "input-no-deployment", Generate, Error,
        "The source has no Deployment.",
        "OLM runs an operator only as a Deployment, so the bundle would install nothing that runs.",
        "check that `source` or `--from` gives the operator's whole install manifests", StopsInit;
    PATCH_FAILED: "config-patch-failed", Generate, Error,
        "A patch is malformed, matches no object, or does not apply to one that it matches.",
        "Upstream has probably changed, and the bundle would lack what the patch was for.",
        "update the patch or its target";
    ENTRY_UNUSED: "config-entry-unused", Generate, Warning,
        "An entry of the configuration matches nothing in the source.",
        "It is misspelt or out of date.",
        "remove the entry, or correct it";
    IMAGE_UNMATCHED: "config-image-unmatched", Generate, Error,
        "An image is given, with `--image` or under `images`, and no container is found for it.",
        "The bundle would ship the image that the manifests happen to name.",
        "name a container, `DEPLOYMENT/CONTAINER`, a variable, or the repository as the manifests write it";
    VARIABLE_UNEXPANDED: "config-variable-unexpanded", Generate, Warning,
        "A `{{ name }}` in the configuration is not filled in.",
        "No variable has that name, or the key takes none. The braces go into the bundle as they are.",
        "correct the name, or define it under `variables`";
    SOURCE_STANDS_IN: "source-stands-in", Generate, Warning,
        "The manifests are those that `init` was given, and not this version's own.",
        "They were piped to `init` and copied, or the file for this version does not exist. The bundle runs whatever \
         they ran.",
        "pass this version's manifests with `--from`";
    IMAGES_UNCHANGED: "release-images-unchanged", Generate, Warning,
        "A release runs only images that the one before it ran.",
        "The source is probably still the old version's, and a release cannot be taken back. `init` makes this an \
         error, under `severity`.",
        "give the new version's manifests, or its image with `--image`";
    DRIFT: "generate-drift", Generate, Error,
        "With `--check`, a file of the bundle is not what the source and the configuration give.",
        "The bundle was edited by hand, or was not generated again after a change.",
        "run `olmkit generate` without `--check` and commit the result, or release a new version";
    VERSION_EXISTS: "release-version-differs", Generate, Error,
        "The version is already released, with other content.",
        "Clusters never apply new content under a name that they have installed, and the hubs refuse the edit.",
        "release a new version; if this one was never published, `olmkit generate` replaces it";
}
