//! What a Deployment's manifest shows about the certificate that its program reads.

use std::collections::BTreeMap;
use std::path::Path;

use super::olm_volume::{API_DIR, USUAL_FILES, WEBHOOK_DIR};
use crate::config::adapt::CertificatePart;
use crate::generate::pods::{self, is_below};
use crate::k8s::Deployment;
use crate::k8s::pod;
use crate::olm::platform::Olm;
use crate::olm::serving::secret_name;
use crate::rules::needs::rotation;
use crate::rules::needs::settings::{Setting, has_word, settings};
use crate::yaml::Node;

pub fn is_olm_path(path: &str) -> bool {
    is_below(path, WEBHOOK_DIR) || is_below(path, API_DIR)
}

/// The volumes that are mounted at OLM's paths and nowhere else. OLM replaces such a mount and leaves its volume.
pub fn at_olm_paths(deployment: Deployment<'_>) -> Vec<&str> {
    let names = |inside: bool| {
        pods::mounts(deployment.pod())
            .filter(move |mount| is_olm_path(mount.get("mountPath").str()) == inside)
            .map(|mount| mount.get("name").str())
    };
    names(true).filter(|name| names(false).all(|other| other != *name)).collect()
}

/// A volume that holds a Secret.
#[derive(Clone, Copy)]
pub struct SecretVolume<'a> {
    pub deployment: Deployment<'a>,
    pub node: Node<'a>,
    pub name: &'a str,
    pub secret: Node<'a>,
    pub is_required: bool,
}

pub fn secret_volumes(deployment: Deployment<'_>) -> Vec<SecretVolume<'_>> {
    let secrets = pod::references(deployment.pod()).into_iter().filter(|reference| reference.kind == "Secret");
    let volumes = secrets.filter_map(|reference| {
        let (index, name) = reference.volume?;
        let node = deployment.pod().get("volumes").item(index);
        Some(SecretVolume { deployment, node, name, secret: reference.name, is_required: reference.is_needed() })
    });
    volumes.collect()
}

impl<'a> SecretVolume<'a> {
    pub fn mounts(self) -> impl Iterator<Item = Node<'a>> {
        pods::mounts(self.deployment.pod()).filter(move |mount| mount.get("name").str() == self.name)
    }

    /// Its name, its Secret's and the paths that it is mounted at.
    pub fn names(self) -> Vec<&'a str> {
        [self.name, self.secret.str()].into_iter().chain(self.mounts().map(|it| it.get("mountPath").str())).collect()
    }

    /// The flags and variables that point into it.
    pub fn readers(self) -> Vec<Setting<'a>> {
        let mut settings = settings(self.deployment.pod());
        settings.retain(|setting| self.mounts().any(|mount| is_below(setting.value, mount.get("mountPath").str())));
        settings
    }

    /// Where the manifest shows that the program checks clients with it, or is a client with it.
    pub fn mutual_tls(self) -> Option<Node<'a>> {
        const WORDS: &[&str] = &["client", "mtls", "mutual", "peer"];
        let reader = self.readers().into_iter().find(|setting| setting.says(WORDS)).map(|setting| setting.at);
        reader.or(self.names().iter().any(|name| has_word(name, WORDS)).then_some(self.secret))
    }

    /// Whether the program takes a keystore from it.
    pub fn holds_keystore(self) -> bool {
        self.other_files().into_keys().any(is_keystore)
    }

    /// The names, other than the usual ones, under which the program expects the files.
    pub fn other_files(self) -> BTreeMap<&'a str, CertificatePart> {
        let items = self.node.at("secret.items").items();
        let mut files: Vec<(&str, CertificatePart)> =
            items.map(|item| (item.get("path").str(), part(item.get("key").str()))).collect();
        let is_file = |mount: &Node<'_>| mount.get("subPath").is_set();
        files.extend(
            self.mounts().filter(is_file).map(|mount| mount.get("subPath").str()).map(|name| (name, part(name))),
        );
        for setting in self.readers() {
            let within =
                |mount: Node<'_>| Path::new(setting.value).strip_prefix(mount.get("mountPath").str()).ok()?.to_str();
            files.extend(self.mounts().find_map(within).map(|name| (name, part(&format!("{} {name}", setting.name)))));
        }
        files.extend(file_names(self.deployment).into_iter().map(|setting| (setting.value, part(setting.name))));
        files.retain(|file| !file.0.is_empty() && !USUAL_FILES.contains(file));
        // The first sign of a name is the surest.
        files.into_iter().rev().collect()
    }
}

pub fn names_a_file(setting: Setting<'_>) -> bool {
    !setting.says(&["dir", "directory", "folder"])
        && (setting.says(&["file"]) || Path::new(setting.value).extension().is_some())
}

/// Whether a file is one of Java's containers for a key and its certificate. OLM's files are PEM, and cannot stand in.
pub fn is_keystore(file: &str) -> bool {
    [".p12", ".pfx", ".pkcs12", ".jks", "keystore"].iter().any(|end| file.ends_with(end))
}

/// What a file, or the flag for one, holds by its name.
pub fn part(name: &str) -> CertificatePart {
    if has_word(name, &["key", "keyfile", "privatekey"]) {
        CertificatePart::Key
    } else if has_word(name, &["ca", "cacert", "cafile", "olm"]) {
        CertificatePart::Ca
    } else {
        CertificatePart::Certificate
    }
}

/// The flags that give the bare name of a certificate's file, such as `--webhook-cert-name=cert.pem`.
pub fn file_names(deployment: Deployment<'_>) -> Vec<Setting<'_>> {
    let mut settings = settings(deployment.pod());
    settings.retain(|setting| {
        let is_file = [".crt", ".key", ".pem", ".cert"].iter().any(|end| setting.value.ends_with(end));
        is_file && !setting.value.contains('/') && is_about_serving(&[setting.name])
    });
    settings
}

pub fn is_about_serving(names: &[&str]) -> bool {
    let text = names.join(" ").to_lowercase();
    let is_for_something_else =
        ["metrics-", "metrics_", "client", "ca-bundle", "trust", "ssl_cert"].iter().any(|word| text.contains(word));
    ["cert", "tls", "webhook"].iter().any(|word| text.contains(word)) && !is_for_something_else
}

/// Where a Deployment reads its serving certificate, as far as its manifest shows.
pub enum Reads<'a> {
    FromOlm,
    /// With the path of the mount.
    Volume(SecretVolume<'a>, Node<'a>),
    /// A path that no Secret is mounted at.
    Flag(Setting<'a>),
    /// It makes one, by this flag.
    ItsOwn(Setting<'a>),
    Unknown,
}

/// `issued` are the Secrets that are known to hold a certificate for its Service.
pub fn reads<'a>(deployment: Deployment<'a>, issued: &[&str]) -> Reads<'a> {
    let (settings, volumes) = (settings(deployment.pod()), secret_volumes(deployment));
    if pods::mounts(deployment.pod()).any(|mount| is_olm_path(mount.get("mountPath").str()))
        || settings.iter().any(|setting| setting.value.contains(WEBHOOK_DIR) || setting.value.contains(API_DIR))
        || volumes.iter().any(|volume| volume.secret.str() == secret_name(Olm::V0, deployment.name()))
    {
        return Reads::FromOlm;
    }
    let mounted = volumes.iter().filter_map(|volume| Some((*volume, volume.mounts().next()?.get("mountPath"))));
    let mounted =
        mounted.filter(|(volume, _)| issued.contains(&volume.secret.str()) || is_about_serving(&volume.names()));
    let is_a_path = |setting: &&Setting<'_>| {
        setting.value.starts_with('/')
            && setting.name.to_lowercase().contains("cert")
            && is_about_serving(&[setting.name])
    };
    let makes_one = |setting: &&Setting<'_>| {
        let names_an_authority =
            setting.says(&["ca"]) && setting.says(&["secret"]) && !setting.says(&["client", "metrics"]);
        names_an_authority || (setting.says(&["selfsigned", "signed"]) && setting.value == "true")
    };
    if let Some((volume, path)) = mounted.min_by_key(|(volume, _)| !issued.contains(&volume.secret.str())) {
        Reads::Volume(volume, path)
    } else if let Some(flag) = settings.iter().find(is_a_path) {
        Reads::Flag(*flag)
    } else {
        settings.iter().find(makes_one).map_or(Reads::Unknown, |flag| Reads::ItsOwn(*flag))
    }
}

/// Whether generation would stop at the path of this Deployment's certificate.
pub fn reads_elsewhere(deployment: Deployment<'_>) -> bool {
    matches!(reads(deployment, &[]), Reads::Volume(..) | Reads::Flag(_))
}

/// The mount of a scratch volume that the program seems to write its own certificate to.
pub fn scratch_folder(deployment: Deployment<'_>) -> Option<Node<'_>> {
    let pod = deployment.pod();
    let is_scratch =
        |name| pod.get("volumes").items().any(|it| it.get("name").str() == name && it.get("emptyDir").exists());
    let is_sent_to_olms = settings(pod).iter().any(|setting| is_olm_path(setting.value));
    let mut mounts = pods::mounts(pod).filter(|mount| is_scratch(mount.get("name").str()));
    let mount = mounts.find(|mount| {
        let path = mount.get("mountPath").str();
        is_about_serving(&[mount.get("name").str(), path]) && (is_olm_path(path) || !is_sent_to_olms)
    });
    mount.filter(|_| rotation::switch(pod, []).is_none_or(|(_, is_on)| is_on)).map(|mount| mount.get("mountPath"))
}
