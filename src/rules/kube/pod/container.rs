//! One container: its ports, probes and hooks.

use super::{environment, resources, security};
use crate::k8s::names::Grammar;
use crate::rules::kube::field::{Field, PORTS, PROTOCOLS, unique};

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

pub fn check(container: Field<'_>, pod: Field<'_>, is_init: bool) {
    container.get("name").required().named(Grammar::Label);
    container.get("image").required();
    container.get("imagePullPolicy").one_of(&["Always", "IfNotPresent", "Never"]);
    container.get("terminationMessagePolicy").one_of(&["File", "FallbackToLogsOnError"]);
    let restart = container.get("restartPolicy").not_blank().one_of(&["Always", "OnFailure", "Never"]);
    ports(container.get("ports"));
    environment::check(container);
    resources::check(container, pod);
    security::container(container.get("securityContext"));
    for key in PROBES.into_iter().chain(["lifecycle"]) {
        let runs_once = is_init && restart.str() != "Always";
        container.get(key).forbidden_if(runs_once, "in an init container without `restartPolicy: Always`");
    }
    for (key, given) in PROBES.into_iter().filter_map(|key| Some((key, container.get(key).given()?))) {
        probe(given, key == "readinessProbe");
    }
    let grace = pod.get("terminationGracePeriodSeconds").as_int().unwrap_or(30);
    for hook in ["lifecycle.postStart", "lifecycle.preStop"].into_iter().filter_map(|path| container.at(path).given()) {
        handler(hook.exactly_one(&["exec", "httpGet", "tcpSocket", "sleep"]));
        hook.at("sleep.seconds").within(0..=grace);
    }
}

pub fn probed_ports(container: Field<'_>) {
    let is_declared = |name: &str| container.get("ports").items().any(|port| port.get("name").str() == name);
    // The kubelet passes over a liveness probe that it cannot run.
    for probe in ["readinessProbe", "startupProbe"].map(|key| container.get(key)) {
        for port in [probe.at("httpGet.port"), probe.at("tcpSocket.port")] {
            port.satisfies(is_declared, "a number, or the name of one of the container's ports");
        }
    }
}

fn ports(ports: Field<'_>) {
    for port in ports.items() {
        if !port.get("name").str().is_empty() {
            port.get("name").port();
        }
        port.get("containerPort").required().within(PORTS);
        port.get("hostPort").zero_or_within(PORTS);
        port.get("protocol").one_of(PROTOCOLS);
    }
    unique(ports.items().map(|port| port.get("name")));
}

fn probe(probe: Field<'_>, is_readiness: bool) {
    handler(probe.exactly_one(&["exec", "httpGet", "tcpSocket", "grpc"]));
    if let Some(grpc) = probe.get("grpc").given() {
        grpc.get("port").required().within(PORTS);
    }
    for key in ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"] {
        probe.get(key).at_least(0);
    }
    let successes = probe.get("successThreshold");
    successes.fault_if(!is_readiness && successes.int() > 1, "must be 1, except in a readiness probe");
    probe.get("terminationGracePeriodSeconds").at_least(1).forbidden_if(is_readiness, "in a readiness probe");
}

fn handler(handler: Field<'_>) {
    if let Some(exec) = handler.get("exec").given() {
        exec.get("command").required();
    }
    if let Some(socket) = handler.get("tcpSocket").given() {
        socket.get("port").port();
    }
    if let Some(http) = handler.get("httpGet").given() {
        http.get("port").port();
        http.get("scheme").one_of(&["HTTP", "HTTPS"]);
        let is_header = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        for header in http.get("httpHeaders").items() {
            header.get("name").required().satisfies(is_header, "letters, digits and `-`");
        }
    }
}
