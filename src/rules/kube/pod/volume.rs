//! Volumes, and where containers mount them.

use super::environment::{field_reference, resource_reference};
use super::{climbs, descending};
use crate::k8s::names::Grammar;
use crate::k8s::quantity;
use crate::rules::kube::field::{Field, unique};
use crate::rules::kube::metadata;
use crate::text::quoted_list;

/// Each kind of volume, with the fields that it requires.
const SOURCES: &[(&str, &[&str])] = &[
    ("awsElasticBlockStore", &["volumeID"]),
    ("azureDisk", &["diskName", "diskURI"]),
    ("azureFile", &["secretName", "shareName"]),
    ("cephfs", &["monitors"]),
    ("cinder", &["volumeID"]),
    ("configMap", &["name"]),
    ("csi", &["driver"]),
    ("downwardAPI", &[]),
    ("emptyDir", &[]),
    ("ephemeral", &["volumeClaimTemplate"]),
    ("fc", &[]),
    ("flexVolume", &["driver"]),
    ("flocker", &[]),
    ("gcePersistentDisk", &["pdName"]),
    ("gitRepo", &["repository"]),
    ("glusterfs", &["endpoints", "path"]),
    ("hostPath", &["path"]),
    ("image", &[]),
    ("iscsi", &["targetPortal", "iqn"]),
    ("nfs", &["server", "path"]),
    ("persistentVolumeClaim", &["claimName"]),
    ("photonPersistentDisk", &["pdID"]),
    ("portworxVolume", &["volumeID"]),
    ("projected", &[]),
    ("quobyte", &["registry", "volume"]),
    ("rbd", &["monitors", "image"]),
    ("scaleIO", &["gateway", "system", "volumeName"]),
    ("secret", &["secretName"]),
    ("storageos", &["volumeName"]),
    ("vsphereVolume", &["volumePath"]),
];

const HOST_PATH_TYPES: &[&str] =
    &["DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"];

const POD_FIELDS: &[&str] =
    &["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];

pub fn check(volumes: Field<'_>) {
    unique(volumes.items().map(|volume| volume.get("name")));
    for volume in volumes.items() {
        volume.get("name").required().named(Grammar::Label);
        let given = SOURCES.iter().filter(|(kind, _)| volume.get(kind).is_set());
        if given.clone().count() > 1 {
            volume.fault(format_args!(
                "has {}, but may have one source",
                quoted_list(given.clone().map(|(kind, _)| kind))
            ));
        }
        for &(kind, required) in given {
            for key in required {
                volume.get(kind).get(key).required();
            }
            source(kind, volume.get(kind));
        }
    }
}

fn source(kind: &str, source: Field<'_>) {
    match kind {
        "configMap" | "secret" | "downwardAPI" | "projected" => {
            source.get("defaultMode").within(0..=0o777);
            files(kind, source);
        }
        "emptyDir" => {
            let limit = source.get("sizeLimit");
            limit.fault_if(quantity::millis(*limit).is_some_and(|millis| millis < 0.0), "may not be negative");
        }
        "hostPath" => {
            source.get("path").satisfies(|path| !climbs(path), "a path without `..`");
            source.get("type").one_of(HOST_PATH_TYPES);
        }
        "nfs" => {
            source.get("path").satisfies(|path| path.starts_with('/'), "an absolute path");
        }
        "csi" => {
            let is_driver = |name: &str| name.len() <= 63 && Grammar::Subdomain.accepts(&name.to_lowercase());
            source.get("driver").satisfies(is_driver, "a DNS name of at most 63 characters");
        }
        "ephemeral" => source.get("volumeClaimTemplate").given().into_iter().for_each(claim_template),
        _ => {}
    }
}

fn claim_template(template: Field<'_>) {
    metadata::labels(template.at("metadata.labels"));
    metadata::annotations(template.at("metadata.annotations"));
    let spec = template.get("spec");
    for mode in spec.get("accessModes").required().items() {
        mode.required().one_of(&["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"]);
    }
    let storage = spec.at("resources.requests.storage").required();
    storage.fault_if(quantity::millis(*storage).is_some_and(|millis| millis <= 0.0), "must be above 0");
    spec.get("storageClassName").named(Grammar::Subdomain);
    spec.get("volumeMode").not_blank().one_of(&["Filesystem", "Block"]);
    metadata::selector(spec.get("selector"));
}

fn files(kind: &str, source: Field<'_>) {
    if kind == "projected" {
        return projections(source.get("sources"));
    }
    for item in source.get("items").items() {
        file_path(item.get("path"));
        item.get("mode").within(0..=0o777);
        if kind == "downwardAPI" {
            item.exactly_one(&["fieldRef", "resourceFieldRef"]);
            field_reference(item.get("fieldRef"), POD_FIELDS);
            if let Some(reference) = item.get("resourceFieldRef").given() {
                reference.get("containerName").required();
                resource_reference(reference);
            }
        } else {
            item.get("key").required();
        }
    }
}

fn file_path(path: Field<'_>) {
    let text = descending(path.required()).str();
    path.fault_if(text.starts_with("..") && !climbs(text), "may not start with `..`");
}

fn projections(sources: Field<'_>) {
    const WITH_FILES: [&str; 3] = ["configMap", "secret", "downwardAPI"];
    for source in sources.items() {
        let given = WITH_FILES.into_iter().filter(|kind| source.get(kind).is_set());
        let token = source.get("serviceAccountToken").given();
        source.fault_if(given.clone().count() + token.iter().count() > 1, "may have only one source");
        for kind in given {
            if kind != "downwardAPI" {
                source.get(kind).get("name").required();
            }
            files(kind, source.get(kind));
        }
        if let Some(token) = token {
            file_path(token.get("path"));
            token.get("expirationSeconds").within(600..=1 << 32);
        }
    }
    let items = sources.items().flat_map(|source| WITH_FILES.map(|kind| source.get(kind).get("items")));
    unique(items.flat_map(Field::items).map(|item| item.get("path")));
}

pub fn mounts(container: Field<'_>, pod: Field<'_>) {
    let volume = |name: &str| pod.get("volumes").items().find(|volume| volume.get("name").str() == name);
    let mounts = container.get("volumeMounts").items();
    for mount in mounts.clone() {
        mount.get("name").required().satisfies(|name| volume(name).is_some(), "the name of one of the pod's volumes");
        mount.get("mountPath").required();
        let has_sub_path = !descending(mount.get("subPath")).is_empty();
        descending(mount.get("subPathExpr")).forbidden_if(has_sub_path, "beside `subPath`");
        let propagation =
            mount.get("mountPropagation").not_blank().one_of(&["None", "HostToContainer", "Bidirectional"]);
        let lacks_privilege =
            propagation.str() == "Bidirectional" && !container.at("securityContext.privileged").is_true();
        propagation.fault_if(lacks_privilege, "may be `Bidirectional` only in a privileged container");
        let recursive = mount.get("recursiveReadOnly").not_blank().one_of(&["Disabled", "IfPossible", "Enabled"]);
        let is_sealed = mount.get("readOnly").is_true() && propagation.or("None") == "None";
        recursive.forbidden_if(recursive.str() != "Disabled" && !is_sealed, "without `readOnly`, or with propagation");
    }
    let is_claim = |name: &str| {
        volume(name)
            .is_some_and(|volume| volume.get("persistentVolumeClaim").is_set() || volume.get("ephemeral").is_set())
    };
    let devices = container.get("volumeDevices").items();
    for device in devices.clone() {
        device.get("name").required().satisfies(is_claim, "the name of one of the pod's volume claims");
        device.get("devicePath").required().satisfies(|path| !climbs(path), "a path without `..`");
    }
    unique(mounts.map(|mount| mount.get("mountPath")).chain(devices.map(|device| device.get("devicePath"))));
}
