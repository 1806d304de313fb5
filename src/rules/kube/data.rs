//! ConfigMaps and Secrets.

use super::field::Field;
use crate::k8s::schema::format;
use crate::yaml::Node;

const MOST_BYTES: usize = 1 << 20;

pub const KEY_RULE: &str = "at most 253 letters, digits, `-`, `_` and `.`, and neither `.` nor start with `..`";

pub fn is_key(key: &str) -> bool {
    (1..=253).contains(&key.len())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        && key != "."
        && !key.starts_with("..")
}

pub fn config_map(map: Field<'_>) {
    let (text, binary) = (map.get("data"), map.get("binaryData"));
    contents(text, binary);
    for (_, value) in binary.entries().filter(|(key, _)| text.get(key).exists()) {
        value.key_fault("which `data` has too");
    }
}

pub fn secret(secret: Field<'_>) {
    let (text, binary) = (secret.get("stringData"), secret.get("data"));
    contents(text, binary);
    let value = |key| {
        let encoded = binary.get(key).exists().then(|| decoded(*binary.get(key)));
        text.get(key).exists().then(|| text.get(key).str().into()).or(encoded)
    };
    let needs = |is_there: bool, what: &str| {
        if !is_there {
            secret.get("type").fault(format_args!("`{}` needs {what}", secret.get("type").str()));
        }
    };
    let is_json = |key| {
        let parsed = value(key).and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        parsed.is_some_and(|json| json.is_object() || json.is_null())
    };
    match secret.get("type").str().strip_prefix("kubernetes.io/").unwrap_or_default() {
        "service-account-token" => {
            let account = secret.at("metadata.annotations").get("kubernetes.io/service-account.name");
            needs(!account.is_empty(), "the annotation `kubernetes.io/service-account.name`");
        }
        "dockercfg" => needs(is_json(".dockercfg"), "a JSON object under the key `.dockercfg`"),
        "dockerconfigjson" => needs(is_json(".dockerconfigjson"), "a JSON object under the key `.dockerconfigjson`"),
        "basic-auth" => needs(value("username").or(value("password")).is_some(), "the key `username` or `password`"),
        "ssh-auth" => needs(value("ssh-privatekey").is_some_and(|key| !key.is_empty()), "the key `ssh-privatekey`"),
        "tls" => needs(value("tls.crt").and(value("tls.key")).is_some(), "the keys `tls.crt` and `tls.key`"),
        _ => {}
    }
}

fn decoded(value: Node<'_>) -> Vec<u8> {
    let listed = value.items().filter_map(|byte| u8::try_from(byte.as_int()?).ok());
    format::base64(value.str()).unwrap_or_default().into_iter().chain(listed).collect()
}

fn contents(text: Field<'_>, binary: Field<'_>) {
    for (_, value) in text.entries().chain(binary.entries()).filter(|(key, _)| !is_key(key)) {
        value.key_fault(format_args!("which must be {KEY_RULE}"));
    }
    let text_bytes: usize = text.entries().map(|(_, value)| value.str().len()).sum();
    let size = text_bytes + binary.entries().map(|(_, value)| decoded(*value).len()).sum::<usize>();
    if size > MOST_BYTES {
        let holder = if text.is_empty() { binary } else { text };
        holder.fault(format_args!("brings the values to {size} bytes, but they may have at most {MOST_BYTES}"));
    }
}
