//! Serving certificates: upstream's, and the one that OLM puts in their place.

use crate::rules::{Check, Group};

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

rules! {
    CERTIFICATE_UNSURE: "generate-certificate-unsure", Generate, Warning,
        "A serving Deployment shows no sign of where it reads its certificate.",
        "OLM mounts it where controller-runtime looks by default. A program that looks elsewhere fails every call.",
        "if it reads another folder, add `certificates: [{deployment: NAME, path: FOLDER}]` to olmkit.yaml";
    SELF_MADE: "generate-certificate-self-made", Generate, Error,
        "A serving Deployment is set to make its own certificate. Without `strict`, this is a warning.",
        "The API server trusts only the certificate that OLM makes, so every call would fail.",
        "under `flags`, remove the flags that make it, and point the program at `tls.crt` and `tls.key` in \
         /tmp/k8s-webhook-server/serving-certs";
    HOST_NAME: "generate-certificate-host-name", Generate, Error,
        "A serving Deployment is told a host name that OLM's certificate lacks. Without `strict`, this is a warning.",
        "OLM makes a Service of its own, and the certificate names only that. A program that checks its certificate \
         against the name of upstream's Service never becomes ready.",
        "give it the name of OLM's Service under `flags` or `env`";
    KEY_MISSING: "generate-certificate-key-missing", Generate, Error,
        "A volume asks OLM's Secret for a key that it does not have.",
        "It holds only `tls.crt`, `tls.key` and `olmCAKey`, so the pod never starts.",
        "list the volume under `certificates`, which gives it `olmCAKey` as `ca.crt`";
    MISUSED: "generate-certificate-misused", Generate, Error,
        "OLM's Secret is used for mutual TLS, or is given to a program that writes to it. Without `strict`, this is a \
         warning.",
        "OLM's certificate cannot identify a client. A program that overwrites it makes every call fail on the host name.",
        "leave the program its own Secret for that, and give it OLM's only to serve with";
    OVERWRITTEN: "generate-certificate-overwritten", Generate, Error,
        "A program rotates its own certificate, and may edit a CRD with conversion or an APIService. It is checked \
         under `strict`.",
        "Those keep their names under OLM, so the program puts its own authority in the place of OLM's. Calls fail, and \
         the install never finishes.",
        "turn off the rotation, or only its editing of APIServices, under `flags` or `configFiles`; if it is off, list \
         under `certificates` each other folder that the program reads a certificate from";
    UNFILLED: "generate-certificate-unfilled", Generate, Error,
        "A pod mounts an empty Secret, and the program that filled it is turned off. Without `strict`, this is a warning.",
        "The folder has no files, and a program that reads them exits.",
        "give the volume OLM's certificate under `certificates`, or turn the rotation on again";
    ROTATOR_SECRET_LOST: "generate-certificate-secret-lost", Generate, Error,
        "The empty Secret that a program keeps its own certificate in is left out. Without `strict`, this is a warning.",
        "While its rotation is on, the program exits if that Secret does not exist, although it serves with OLM's.",
        "remove the `exclude` entry, or turn the rotation off under `flags` or `configFiles`";
    CONTROLLER: "generate-certificate-controller", Generate, Error,
        "A Deployment exists only to make the certificate that OLM's replaces. Without `strict`, this is a warning.",
        "It waits for webhook configurations under upstream's names, which OLM does not use. If it is not ready until \
         then, the install never finishes.",
        "`exclude` it, or render the chart without it";
}
