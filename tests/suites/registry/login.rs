//! Credentials: where they come from, and that they never show.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::proxy::{self, Reply};
use crate::services::registry::{PASSWORD, Registry, USER, login};
use crate::support::{Run, Sandbox, kettle};

/// Pushes from a home that holds one more file, and asserts that no secret is printed.
fn push(host: &str, file: &str, content: &str, variables: &[(&str, &str)]) -> Run {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox.write(file, content);
    let answer = json!({"Username": USER, "Secret": PASSWORD});
    for (name, script) in [
        ("vault", format!("read -r host; [ \"$1 $host\" = 'get {host}' ] && echo '{answer}'")),
        ("empty", "echo credentials not found in native keychain; exit 1".to_owned()),
        ("leaky", format!("echo {PASSWORD}; echo {PASSWORD} >&2; exit 1")),
    ] {
        let path = format!("bin/docker-credential-{name}");
        sandbox.write(&path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut command = sandbox.command(&["image", "push", "kettle/1.0.0", &format!("{host}/kettle:1")]);
    let run = Run::of(command.env("PATH", sandbox.path("bin")).envs(variables.iter().copied()));
    let printed = format!("{}{}", run.stdout, run.stderr);
    assert!(!printed.contains("oolong") && !printed.contains(&BASE64_STANDARD.encode(USER)), "{printed}");
    run
}

const DOCKER: &str = ".docker/config.json";

#[test]
fn logins_of_docker_podman_and_helpers_are_used() {
    let registry = Registry::start_with_password();
    let (host, stored) = (registry.host.as_str(), login(&registry.host, PASSWORD));
    push(host, DOCKER, &stored, &[]).exits(0);
    push(host, DOCKER, &login(&format!("https://{host}/v1/"), PASSWORD), &[]).exits(0);
    push(host, ".config/containers/auth.json", &login(&format!("{host}/kettle"), PASSWORD), &[]).exits(0);
    push(host, "run/containers/auth.json", &stored, &[("XDG_RUNTIME_DIR", "run")]).exits(0);
    let user = Sandbox::new().path("").metadata().unwrap().uid();
    push(host, &format!("tmp/storage-run-{user}/containers/auth.json"), &stored, &[("TMPDIR", "tmp")]).exits(0);
    push(host, "elsewhere/config.json", &stored, &[("DOCKER_CONFIG", "elsewhere")]).exits(0);
    push(host, "auth.json", &stored, &[("REGISTRY_AUTH_FILE", "auth.json")]).exits(0);
    push(host, DOCKER, &json!({"credsStore": "vault", "auths": {host: {}}}).to_string(), &[]).exits(0);
    push(host, DOCKER, &json!({"credsStore": "leaky", "credHelpers": {host: "vault"}}).to_string(), &[]).exits(0);
}

#[test]
fn a_helper_runs_once_for_all_images_of_a_registry() {
    let (registry, sandbox) = (Registry::start_with_password(), Sandbox::new());
    sandbox.write(DOCKER, login(&registry.host, PASSWORD));
    let images = ["kettle:1", "kettle:2", "pot:3"].map(|name| registry.reference(name));
    for (bundle, image) in kettle::releases(&sandbox, &["", "", ""]).iter().zip(&images) {
        sandbox.olmkit(&["image", "push", bundle, image]).exits(0);
    }
    sandbox.write(DOCKER, json!({"credsStore": "counted"}).to_string());
    for (answer, code) in [(json!({"Username": USER, "Secret": PASSWORD}), 0), (json!({}), 2)] {
        sandbox.write("runs", "");
        sandbox.write("bin/docker-credential-counted", format!("#!/bin/sh\necho run >>runs; echo '{answer}'\n"));
        fs::set_permissions(sandbox.path("bin/docker-credential-counted"), fs::Permissions::from_mode(0o755)).unwrap();
        Run::of(sandbox.command(&["catalog", "render"]).args(&images).env("PATH", sandbox.path("bin"))).exits(code);
        assert_eq!(sandbox.read("runs"), "run\n");
    }
}

#[test]
fn a_failed_login_names_its_source_and_no_secret() {
    let registry = Registry::start_with_password();
    let host = registry.host.as_str();
    for (config, said) in [
        (login("example.com", PASSWORD), "no credentials for"),
        (login(host, "oolong-gone-cold"), "refuses the credentials from"),
        (format!("{{\"auths\": \"{PASSWORD}"), "not JSON at line 1"),
        (json!({"auths": {host: {"auth": PASSWORD}}}).to_string(), "not base64 of USER:PASSWORD"),
        (json!({"credsStore": "empty"}).to_string(), "no credentials for"),
        (json!({"credsStore": "leaky"}).to_string(), "`docker-credential-leaky` failed"),
        (json!({"credsStore": "absent"}).to_string(), "cannot be run"),
    ] {
        push(host, DOCKER, &config, &[]).exits(2).says(said);
    }
    push(&format!("{USER}:{PASSWORD}@{host}"), DOCKER, "", &[]).exits(2).says("not an image reference");
}

#[test]
fn a_secret_that_the_registry_repeats_is_hidden() {
    let registry = Registry::start_with_password();
    let host = proxy::start(&registry.host, |request, _| match request.head.split_once("authorization: ") {
        Some((_, sent)) => {
            let message = format!("bad header {}", sent.lines().next().unwrap());
            Reply::Answer("400 Bad Request", String::new(), json!({"errors": [{"message": message}]}).to_string())
        }
        None => Reply::Forward,
    });
    push(&host, DOCKER, &login(&host, PASSWORD), &[]).exits(2).says("bad header Basic [hidden]");
}

#[test]
fn a_token_service_is_given_the_password_or_the_identity_token() {
    let registry = Registry::start();
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{USER}:{PASSWORD}")));
    let host = proxy::start(&registry.host, move |request, own| {
        let sent = format!("{}{}", request.head, String::from_utf8_lossy(&request.body));
        let is_known = sent.contains(&basic) || sent.contains("refresh_token=oolong-refresh");
        if sent.contains("Bearer ticket") {
            Reply::Forward
        } else if is_known && sent.contains("scope=repository%3Akettle%3Apull%2Cpush&service=tea") {
            Reply::Answer("200 OK", String::new(), json!({"access_token": "ticket"}).to_string())
        } else {
            let challenge = format!("www-authenticate: Bearer realm=\"http://{own}/token\",service=\"tea\"\r\n");
            Reply::Answer("401 Unauthorized", challenge, String::new())
        }
    });
    push(&host, DOCKER, &login(&host, PASSWORD), &[]).exits(0);
    push(&host, DOCKER, &json!({"auths": {&host: {"identitytoken": "oolong-refresh"}}}).to_string(), &[]).exits(0);
    push(&host, DOCKER, &login(&host, "oolong-gone-cold"), &[]).exits(2).says("refuses the credentials");
}
