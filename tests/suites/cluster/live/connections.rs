//! Whatever kubectl connects to, olmkit does, and nothing that kubectl distrusts.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::proxy::{Listener, Response};
use super::*;

struct Scene<'a> {
    cluster: &'a Cluster,
    sandbox: Sandbox,
}

pub fn all(cluster: &Cluster) {
    let scene = Scene { cluster, sandbox: Sandbox::new() };
    scene.sandbox.write("ca.pem", fs::read(cluster.certificate()).unwrap());
    scene.a_server_is_trusted_by_its_own_certificate();
    scene.a_trusted_certificate_is_still_checked();
    scene.credentials_are_read_as_kubectl_reads_them();
    scene.a_plugin_runs_once_and_is_named();
}

impl Scene<'_> {
    fn write_kubeconfig(&self, mut cluster: Value, user: &Value) {
        cluster.as_object_mut().unwrap().entry("server").or_insert(json!(self.cluster.url));
        let config = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": cluster}], "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        });
        self.sandbox.write("config", config.to_string());
    }

    /// Asks for a CRD that does not exist, which only an administrator learns.
    fn olmkit(&self) -> Run {
        self.sandbox.olmkit(&["migrate", "absent.example.com", "--kubeconfig", "./config"]).exits(2)
    }

    /// Asserts that olmkit says `words`, and gets through exactly when kubectl does.
    #[track_caller]
    fn gives(&self, cluster: Value, user: &Value, words: &str) {
        self.write_kubeconfig(cluster, user);
        let args = ["--kubeconfig", "./config", "get", "--raw", CRDS];
        let kubectl = Run::of(self.sandbox.program("kubectl").args(args));
        let run = self.olmkit().says(words);
        assert_eq!(run.stderr.contains("has no CRD"), kubectl.code == 0, "{}\n{}", run.stderr, kubectl.stderr);
    }

    fn openssl(&self, args: &str) -> Run {
        Run::of(self.sandbox.program("openssl").args(args.split_whitespace()))
    }

    /// `NAME.pem` and `NAME.key`, self-signed as `openssl req -x509` does it, so as an authority.
    fn self_signed(&self, name: &str, days: i32, more: &str) {
        self.sandbox
            .write("extensions", format!("basicConstraints=critical,CA:TRUE\nsubjectAltName=IP:127.0.0.1\n{more}"));
        self.request(name, "/CN=test");
        self.openssl(&format!(
            "x509 -req -in request -signkey {name}.key -days {days} -extfile extensions -out {name}.pem"
        ))
        .exits(0);
    }

    fn request(&self, name: &str, subject: &str) {
        let key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes";
        self.openssl(&format!("req -new {key} -subj {subject} -keyout {name}.key -out request")).exits(0);
    }

    fn a_server_is_trusted_by_its_own_certificate(&self) {
        let admin = &json!({"token": "admin"});
        self.gives(json!({"certificate-authority": "ca.pem"}), admin, "has no CRD");
        self.gives(
            json!({"certificate-authority-data": STANDARD.encode(self.sandbox.read("ca.pem"))}),
            admin,
            "has no CRD",
        );
        self.gives(json!({"certificate-authority": "ca.pem", "tls-server-name": "localhost"}), admin, "has no CRD");
        self.gives(
            json!({"certificate-authority": "ca.pem", "tls-server-name": "other.example.com"}),
            admin,
            "`tls-server-name`",
        );
        self.self_signed("other", 2, "");
        self.gives(json!({"certificate-authority": "other.pem"}), admin, "`certificate-authority`");
        self.gives(json!({}), admin, "`certificate-authority`");
    }

    fn a_trusted_certificate_is_still_checked(&self) {
        for (days, more, words) in [(0, "", "renewed"), (2, "extendedKeyUsage=clientAuth", "server authentication")] {
            self.self_signed("server", days, more);
            // One that is valid for no days expires within the second.
            thread::sleep(Duration::from_millis(1100));
            let tls = proxy::tls(&self.sandbox.path("server.pem"), &self.sandbox.path("server.key"));
            let server = Listener::start(Some(tls), |_| Some(Response::ok(json!({}))));
            let cluster =
                json!({"server": format!("https://{}", server.address), "certificate-authority": "server.pem"});
            self.gives(cluster, &json!({"token": "admin"}), words);
        }
    }

    fn trusted(&self) -> Value {
        json!({"certificate-authority": "ca.pem"})
    }

    fn credentials_are_read_as_kubectl_reads_them(&self) {
        for token in ["admin\n", "admin\r\n"] {
            self.sandbox.write("token", token);
            self.gives(self.trusted(), &json!({"tokenFile": "token"}), "has no CRD");
        }
        self.gives(self.trusted(), &json!({"token": "ad\nmin"}), "line break");

        self.request("client", "/CN=old/O=system:masters");
        let signed = format!(
            "-in request -CA ca.pem -CAkey {} -set_serial 2 -days 2 -out client.pem",
            self.cluster.key().display()
        );
        // OpenSSL makes a v1 certificate unasked before 3.2, and only with this flag since.
        if self.openssl(&format!("req -x509v1 -config /dev/null {signed}")).code != 0 {
            self.openssl(&format!("x509 -req {signed}")).exits(0);
        }
        self.openssl("x509 -in client.pem -noout -text").says("Version: 1");
        self.gives(
            self.trusted(),
            &json!({"client-certificate": "client.pem", "client-key": "client.key"}),
            "has no CRD",
        );
        self.gives(self.trusted(), &json!({"client-certificate": "client.pem"}), "only one of");
    }

    fn a_plugin_runs_once_and_is_named(&self) {
        let plugin = |command: &str, script: &str| {
            let exec = json!({
                "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never", "command": command,
                "args": ["-c", script], "installHint": "ask the tea room",
            });
            json!({"exec": exec})
        };
        let soon = records::time_in(50);
        let [certificate, key] = ["client.pem", "client.key"].map(|file| self.sandbox.read(file));
        for status in [
            json!({"token": "admin"}),
            json!({"token": "admin", "expirationTimestamp": soon}),
            json!({"clientCertificateData": certificate, "clientKeyData": key}),
        ] {
            let answer =
                json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status});
            self.sandbox.write("answer", answer.to_string());
            self.sandbox.write("runs", "");
            self.write_kubeconfig(self.trusted(), &plugin("sh", "echo run >> runs; cat answer"));
            self.olmkit().says("has no CRD");
            assert_eq!(self.sandbox.read("runs"), "run\n");
        }
        self.gives(self.trusted(), &plugin("tea-login", ""), "`tea-login` is not installed");
        self.olmkit().says("ask the tea room");
        self.gives(self.trusted(), &plugin("sh", "echo hush; echo expired >&2; exit 3"), "`sh` failed");
        assert!(!self.olmkit().says("expired").stderr.contains("hush"));
        self.gives(self.trusted(), &plugin("sh", "echo {}"), "neither a token");
    }
}
