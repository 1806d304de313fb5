//! A kube-apiserver with etcd and RBAC, and no controllers.

use std::path::PathBuf;
use std::time::Duration;

use reqwest::Method;
use reqwest::blocking::Client;
use serde_json::{Value, json};

use super::{Server, free_port};
use crate::support::{Run, Sandbox, items, text};

/// Besides `admin`, these users exist and have no rights until a test binds some. A user's token is its name.
pub const USERS: [&str; 3] = ["reader", "migrator", "nobody"];

pub struct Cluster {
    /// Such as `https://127.0.0.1:6443`. Its certificate is self-signed.
    pub url: String,
    pub etcd_url: String,
    client: Client,
    _servers: [Server; 2],
    home: Sandbox,
}

impl Cluster {
    pub fn start() -> Self {
        #[expect(deprecated, reason = "the same provider as the binary's")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let home = Sandbox::new();
        let (etcd_url, peer_url) =
            (format!("http://127.0.0.1:{}", free_port()), format!("http://127.0.0.1:{}", free_port()));
        let mut etcd = home.program("etcd");
        etcd.args(["--data-dir=etcd", "--unsafe-no-fsync", "--log-level=error", "--listen-peer-urls", &peer_url]);
        etcd.args(["--listen-client-urls", &etcd_url, "--advertise-client-urls", &etcd_url]);
        let etcd = Server::start(&mut etcd, home.path("etcd.log"));

        let key = ["ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", "accounts.key"];
        Run::of(home.program("openssl").args(key)).exits(0);
        let certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=cluster \
            -addext subjectAltName=IP:127.0.0.1,DNS:localhost -keyout server.key -out server.pem";
        Run::of(home.program("openssl").args(certificate.split(' '))).exits(0);
        let users: String = USERS.iter().map(|user| format!("{user},{user},{user}\n")).collect();
        home.write("tokens.csv", format!("admin,admin,admin,system:masters\n{users}"));
        let port = free_port();
        let mut api = home.program("kube-apiserver");
        api.args([format!("--etcd-servers={etcd_url}"), format!("--secure-port={port}")]).args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--tls-cert-file=server.pem",
            "--tls-private-key-file=server.key",
            "--client-ca-file=server.pem",
            "--token-auth-file=tokens.csv",
            "--authorization-mode=RBAC",
            "--allow-privileged=true",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://127.0.0.1",
            "--service-account-key-file=accounts.key",
            "--service-account-signing-key-file=accounts.key",
            // Tests store webhook configurations, and the server must never try to call one.
            "--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook",
        ]);
        let mut api = Server::start(&mut api, home.path("apiserver.log"));
        let url = format!("https://127.0.0.1:{port}");
        let client = Client::builder()
            .tls_danger_accept_invalid_certs(true)
            .no_proxy()
            .timeout(Duration::from_secs(120))
            .build()
            .unwrap();
        let answers = |path: &str| {
            client.get(format!("{url}{path}")).bearer_auth("admin").send().is_ok_and(|r| r.status().is_success())
        };
        api.wait_until(|| answers("/readyz") && answers("/api/v1/namespaces/default"));
        Self { url, etcd_url, client, _servers: [api, etcd], home }
    }

    /// The server's certificate, which is also the authority for client certificates.
    pub fn certificate(&self) -> PathBuf {
        self.home.path("server.pem")
    }

    pub fn key(&self) -> PathBuf {
        self.home.path("server.key")
    }

    /// The path of a kubeconfig for `admin` or one of [`USERS`].
    pub fn kubeconfig(&self, user: &str) -> String {
        self.kubeconfig_for(user, &self.url)
    }

    /// The same for another address, such as a proxy in front of this server.
    pub fn kubeconfig_for(&self, user: &str, server: &str) -> String {
        let name = format!("{user}-{}.kubeconfig", server.rsplit(':').next().unwrap());
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": server, "insecure-skip-tls-verify": true}}],
            "users": [{"name": user, "user": {"token": user}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": user}}],
        });
        self.home.write(&name, config.to_string());
        self.home.path(name).to_string_lossy().into_owned()
    }

    /// One request as `admin`: the status and the body. A PATCH is a merge patch.
    pub fn request(&self, method: Method, path: &str, body: &Value) -> (u16, Value) {
        let media = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request = self
            .client
            .request(method, format!("{}{path}", self.url))
            .bearer_auth("admin")
            .header("Content-Type", media);
        let response = if body.is_null() { request } else { request.body(body.to_string()) }.send().unwrap();
        (response.status().as_u16(), serde_json::from_slice(&response.bytes().unwrap()).unwrap_or_default())
    }

    pub fn get(&self, path: &str) -> Value {
        self.request(Method::GET, path, &Value::Null).1
    }

    /// The collection that `object` belongs to. Waits briefly, as a new CRD takes a moment to be served.
    pub fn collection(&self, object: &Value, namespace: &str) -> Result<String, String> {
        let api_version = text(&object["apiVersion"]);
        let base = format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" });
        for _ in 0..50 {
            let served = self.get(&base);
            let found = items(&served["resources"])
                .iter()
                .find(|r| r["kind"] == object["kind"] && !text(&r["name"]).contains('/'));
            match found {
                Some(found) if found["namespaced"] == true => {
                    return Ok(format!("{base}/namespaces/{namespace}/{}", text(&found["name"])));
                }
                Some(found) => return Ok(format!("{base}/{}", text(&found["name"]))),
                None => std::thread::sleep(Duration::from_millis(100)),
            }
        }
        Err(format!("{api_version} {} is not served", object["kind"]))
    }

    /// Creates `object` in `namespace`, or replaces it, as OLM does. The error is the server's message.
    pub fn apply(&self, object: &Value, namespace: &str) -> Result<Value, String> {
        let collection = self.collection(object, namespace)?;
        let mut object = object.clone();
        object["metadata"].as_object_mut().unwrap().remove("namespace");
        let (mut status, mut body) = self.request(Method::POST, &collection, &object);
        let path = format!("{collection}/{}", text(&object["metadata"]["name"]));
        // The server's own controllers write a CRD's status, so a replace can lose the race.
        for _ in 0..20 {
            if status != 409 {
                break;
            }
            object["metadata"]["resourceVersion"] = self.get(&path)["metadata"]["resourceVersion"].take();
            (status, body) = self.request(Method::PUT, &path, &object);
        }
        if status < 300 { Ok(body) } else { Err(text(&body["message"]).to_owned()) }
    }

    pub fn create_namespace(&self, name: &str) {
        self.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}), "").unwrap();
    }
}
