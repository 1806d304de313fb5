//! `preflight` and `migrate` before they have a cluster. The `cluster` suite has the rest.

use std::net::TcpListener;

use serde_json::json;

use crate::support::{Run, Sandbox, kettle};

/// A loopback address that nothing listens on.
fn closed_port() -> String {
    format!("https://{}", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

fn kubeconfig(sandbox: &Sandbox, file: &str, context: &str, server: &str) {
    let config = json!({
        "current-context": context,
        "clusters": [{"name": context, "cluster": {"server": server, "insecure-skip-tls-verify": true}}],
        "users": [{"name": context, "user": {"token": "hush"}}],
        "contexts": [{"name": context, "context": {"cluster": context, "user": context}}],
    });
    sandbox.write(file, config.to_string());
}

fn with_package() -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox
}

#[test]
fn an_unreachable_cluster_is_one_line() {
    let (sandbox, server) = (with_package(), closed_port());
    kubeconfig(&sandbox, "config", "test", &server);
    for command in [["preflight", "kettle"], ["migrate", "kettles.kettle.example.com"]] {
        let run = Run::of(sandbox.command(&command).args(["--kubeconfig", "config"])).exits(2);
        assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("", 1), "{}", run.stderr);
        run.says(&format!("cannot reach the cluster at {server}"));
    }
}

#[test]
fn the_cluster_is_chosen_as_kubectl_chooses_it() {
    let sandbox = with_package();
    let server = closed_port();
    for (file, context) in [("first", "a"), ("second", "b"), (".kube/config", "home")] {
        kubeconfig(&sandbox, file, context, &format!("{server}/{context}"));
    }
    let list = std::env::join_paths(["absent", "first", "second"]).unwrap();
    let run =
        |more: &[&str]| Run::of(sandbox.command(&["preflight", "kettle"]).args(more).env("KUBECONFIG", &list)).exits(2);
    run(&[]).says(&format!("{server}/a:"));
    run(&["--context", "b"]).says(&format!("{server}/b:"));
    run(&["--kubeconfig", "second"]).says(&format!("{server}/b:"));
    run(&["--context", "c"]).says("no context `c`").says("`a` and `b`");
    run(&["--kubeconfig", "absent"]).says("cannot read the kubeconfig absent");
    Run::of(sandbox.command(&["preflight", "kettle"]).env("KUBECONFIG", "")).says(&format!("{server}/home:"));
}

#[test]
fn a_missing_or_broken_kubeconfig_is_explained_without_quoting_it() {
    let sandbox = with_package();
    sandbox.olmkit(&["preflight", "kettle"]).exits(2).says("there is no kubeconfig");
    sandbox.write("config", "users:\n- name: me\n  user: {token: [hush\n");
    let run =
        sandbox.olmkit(&["preflight", "kettle", "--kubeconfig", "config"]).exits(2).says("not a valid kubeconfig");
    assert!(!run.stderr.contains("hush"));
}

#[test]
fn bad_arguments_are_refused_before_any_request() {
    let sandbox = with_package();
    kubeconfig(&sandbox, "config", "test", &closed_port());
    let run = |args: &[&str]| Run::of(sandbox.command(args).args(["--kubeconfig", "config"])).exits(2);
    run(&["preflight", "kettle", "--namespace", "a/b"]).says("cannot be a namespace");
    run(&["migrate", "kettles.kettle.example.com", "--rate", "0"]).says("--rate");
    run(&["migrate", "kettles.kettle.example.com", "--backup", "kettle"]).says("names a folder");
    sandbox.copy(sandbox.path("kettle"), "pot");
    run(&["preflight", "."]).says("holds 2 packages");
}
