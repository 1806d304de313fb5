//! A volume that holds OLM's serving certificate where a program expects its own.

use serde_json::{Value, json};

use crate::config::adapt::{Certificate, CertificatePart};
use crate::generate::edit;
use crate::generate::run::Item;
use crate::olm::platform::Olm;
use crate::olm::serving::{API_SERVICE_MOUNT, MOUNTS, TLS_KEYS, WEBHOOK_MOUNT, ca_key, secret_name};

pub const WEBHOOK_DIR: &str = WEBHOOK_MOUNT.folder;
pub const API_DIR: &str = API_SERVICE_MOUNT.folder;

/// The files that each such volume has.
pub const USUAL_FILES: [(&str, CertificatePart); 3] =
    [("tls.crt", CertificatePart::Certificate), ("tls.key", CertificatePart::Key), ("ca.crt", CertificatePart::Ca)];

/// The key of OLM's Secret that holds it.
pub fn key_of(part: CertificatePart) -> &'static str {
    match part {
        CertificatePart::Certificate => TLS_KEYS[0],
        CertificatePart::Key => TLS_KEYS[1],
        CertificatePart::Ca => ca_key(Olm::V0),
    }
}

/// An entry of `certificates`.
pub struct OlmVolume<'a> {
    pub deployment: Item<'a>,
    pub entry: &'a Certificate,
}

impl OlmVolume<'_> {
    /// Puts it into the Deployment's pod spec.
    pub fn mount(&self, pod: &mut Value) {
        let entry = self.entry;
        let usual = USUAL_FILES.into_iter().filter(|(name, _)| !entry.files.contains_key(*name));
        let files = usual.chain(entry.files.iter().map(|(name, part)| (name.as_str(), *part)));
        let items: Vec<Value> = files.map(|(path, part)| json!({"key": key_of(part), "path": path})).collect();
        let mut secret = json!({"secretName": secret_name(Olm::V0, entry.from.as_ref().unwrap_or(&entry.deployment)), "items": items});

        let mut volumes = edit::items(&pod["volumes"]).to_vec();
        let old = entry.volume.as_deref();
        let place = old.and_then(|old| volumes.iter().position(|volume| volume["name"] == old));
        // OLM would put its own volume, which has no CA, in the place of one with these names.
        let name = old
            .filter(|old| MOUNTS.iter().all(|olms| olms.volume != *old))
            .map_or_else(|| free_name(&volumes), str::to_owned);
        if let Some(mode) = place.and_then(|place| volumes[place].pointer("/secret/defaultMode")) {
            edit::set(&mut secret, &[], "defaultMode", mode.clone());
        }
        let volume = json!({"name": name, "secret": secret});
        match place {
            Some(place) => volumes[place] = volume,
            // It was at OLM's own path, and is gone.
            None if old.is_some() => return,
            None => volumes.push(volume),
        }
        edit::set(pod, &[], "volumes", volumes);
        edit::each_container(pod, |container| {
            let mut mounts = edit::items(&container["volumeMounts"]).to_vec();
            for mount in mounts.iter_mut().filter(|mount| mount["name"].as_str() == old) {
                edit::set(mount, &[], "name", name.as_str());
            }
            if let Some(path) = &entry.path {
                mounts.retain(|mount| {
                    edit::text(&mount["mountPath"]).trim_end_matches('/') != path.trim_end_matches('/')
                });
                mounts.push(json!({"name": name, "mountPath": path, "readOnly": true}));
            }
            edit::set_list(container, &[], "volumeMounts", mounts);
        });
    }
}

fn free_name(volumes: &[Value]) -> String {
    let mut names = (1..).map(|number| format!("olm-certificate-{number}"));
    names.find(|name| volumes.iter().all(|volume| volume["name"] != *name)).unwrap_or_default()
}
