//! `--offline` and `OLMKIT_OFFLINE`. Other hosts are under `.invalid`, and behind a proxy of the test's own.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpListener;

use serde_json::json;

use crate::support::project::{MANIFESTS, project};
use crate::support::{Run, Sandbox, web};

/// Runs offline by the flag and by the variable, and asserts that nothing tried to leave the machine.
fn offline(sandbox: &Sandbox, args: &[&str]) -> [Run; 2] {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    proxy.set_nonblocking(true).unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let command = || {
        let mut command = sandbox.command(args);
        command.envs(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map(|name| (name, &address)));
        command
    };
    let runs = [Run::of(command().arg("--offline")), Run::of(command().env("OLMKIT_OFFLINE", "1"))];
    assert_eq!(proxy.accept().map(drop).map_err(|error| error.kind()), Err(ErrorKind::WouldBlock));
    runs
}

#[test]
fn each_kind_of_connection_is_refused_by_name() {
    let sandbox = project("");
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0);
    let kubeconfig = json!({
        "current-context": "far", "contexts": [{"name": "far", "context": {"cluster": "far"}}],
        "clusters": [{"name": "far", "cluster": {"server": "https://far.invalid"}}],
    });
    sandbox.write("far.json", kubeconfig.to_string());
    for (args, wanted_by) in [
        (&["generate", "pkg", "1.1.0", "--from", "https://far.invalid/in.yaml"][..], "downloading"),
        (&["validate", "far.invalid/kettle:1"], "cannot pull far.invalid/kettle:1"),
        (&["image", "push", "pkg/1.0.0", "far.invalid/kettle:1"], "cannot push"),
        (&["catalog", "render", "pkg", "--from", "far.invalid/catalog:1"], "cannot pull"),
        (&["preflight", "pkg/1.0.0", "--kubeconfig", "far.json"], "the cluster"),
    ] {
        for run in offline(&sandbox, args) {
            run.exits(2).says(wanted_by).says("far.invalid").says("offline");
        }
    }
}

#[test]
fn loopback_is_allowed_but_may_not_redirect_elsewhere() {
    let sandbox = project("");
    let near = format!("{}/in.yaml", web::serve("/in.yaml", MANIFESTS.to_owned()));
    for run in offline(&sandbox, &["generate", "pkg", "1.0.0", "--from", &near]) {
        run.exits(0);
    }
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let moved = format!("http://{}/in.yaml", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in server.incoming().map(Result::unwrap) {
            assert_ne!(stream.read(&mut [0; 4096]).unwrap(), 0);
            stream
                .write_all(b"HTTP/1.1 302 Found\r\nLocation: http://far.invalid/\r\nContent-Length: 0\r\n\r\n")
                .unwrap();
        }
    });
    for run in offline(&sandbox, &["generate", "pkg", "1.0.0", "--from", &moved]) {
        run.exits(2).says("a redirect needs a connection to far.invalid");
    }
}
