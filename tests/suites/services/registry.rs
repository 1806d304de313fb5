//! Debian's docker-registry, and crane as an independent client.

use std::net::TcpStream;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{Server, free_port};
use crate::support::{Run, Sandbox};

pub const USER: &str = "brewer";
pub const PASSWORD: &str = "oolong-at-90";

/// The bcrypt hash of [`PASSWORD`].
const HASH: &str = "$2y$04$KE4q6JFvE30yqTpr8Os9Lem/HzRoGCmJzROL6hQyMGyvdT46XbW.i";

pub struct Registry {
    /// Such as `127.0.0.1:5000`.
    pub host: String,
    _server: Server,
    home: Sandbox,
}

impl Registry {
    /// Open to anyone.
    pub fn start() -> Self {
        Self::with(json!({}))
    }

    /// Open to [`USER`] with [`PASSWORD`].
    pub fn start_with_password() -> Self {
        Self::with(json!({"auth": {"htpasswd": {"realm": "test", "path": "htpasswd"}}}))
    }

    /// Open to anyone who trusts this certificate.
    pub fn start_with_tls(certificate: &Path, key: &Path) -> Self {
        Self::with(json!({"http": {"tls": {"certificate": certificate, "key": key}}}))
    }

    fn with(mut config: Value) -> Self {
        let home = Sandbox::new();
        let host = format!("127.0.0.1:{}", free_port());
        config["version"] = json!(0.1);
        config["http"]["addr"] = json!(host);
        config["storage"] = json!({"filesystem": {"rootdirectory": home.path("storage")}});
        home.write("config.yml", config.to_string());
        home.write("htpasswd", format!("{USER}:{HASH}\n"));
        home.write(".docker/config.json", login(&host, PASSWORD));
        let mut server = Server::start(home.program("docker-registry").args(["serve", "config.yml"]), home.path("log"));
        server.wait_until(|| TcpStream::connect(&host).is_ok());
        Self { host, _server: server, home }
    }

    /// `name` is `REPOSITORY:TAG`.
    pub fn reference(&self, name: &str) -> String {
        format!("{}/{name}", self.host)
    }

    /// Runs crane, logged in, and returns what it prints. Paths in `args` must be absolute.
    #[track_caller]
    pub fn crane(&self, args: &[&str]) -> String {
        Run::of(self.home.program("crane").args(args)).exits(0).stdout.trim().to_owned()
    }

    /// Pushes a small image as `name` for one platform, such as `linux/arm64`, and returns its reference.
    pub fn push_image(&self, name: &str, platform: &str) -> String {
        let reference = self.reference(name);
        self.home.write("layer.tar", archive(&[("name", name.as_bytes())]));
        self.crane(&["append", "--new_layer", "layer.tar", "--new_tag", &reference]);
        self.crane(&["mutate", "--set-platform", platform, &reference]);
        reference
    }

    /// Pushes an index of one such image for each platform, and returns its reference.
    pub fn push_index(&self, name: &str, platforms: &[&str]) -> String {
        let reference = self.reference(name);
        let images = platforms.iter().map(|it| self.push_image(&format!("{name}-{}", it.replace('/', "-")), it));
        let images: Vec<String> = images.map(|image| format!("--manifest={image}")).collect();
        let args = ["index", "append", "--tag", &reference].into_iter().chain(images.iter().map(String::as_str));
        self.crane(&args.collect::<Vec<_>>());
        reference
    }
}

/// The text of a Docker `config.json` that logs [`USER`] in to `host`.
pub fn login(host: &str, password: &str) -> String {
    json!({"auths": {host: {"auth": BASE64_STANDARD.encode(format!("{USER}:{password}"))}}}).to_string()
}

/// A tar archive of files.
pub fn archive(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for &(path, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        builder.append_data(&mut header, path, bytes).unwrap();
    }
    builder.into_inner().unwrap()
}
