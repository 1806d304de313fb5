//! OpenShift's built-in security context constraints. A pod is admitted if one constraint that its account may use
//! allows all that it asks for.
//!
//! Read, not run. Sources: openshift/cluster-kube-apiserver-operator, branches `release-4.10` to `release-4.22`,
//! `bindata/bootkube/scc-manifests/`; openshift/apiserver-library-go a8019f39f,
//! `pkg/securitycontextconstraints/sccmatching/provider.go`.

use std::fmt;

use super::OpenShiftRelease;
use crate::k8s::Deployment;
use crate::yaml::Node;

/// The ClusterRole of this prefix and a constraint's name grants the use of that constraint.
pub const ROLE_PREFIX: &str = "system:openshift:scc:";

/// The release that brought the constraints ending in `-v2`, the first to allow a seccomp profile.
pub const FIRST_WITH_V2: OpenShiftRelease = OpenShiftRelease::four(11);

/// Something in a pod that not every constraint allows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Demand<'a> {
    Privileged,
    Escalation,
    /// `hostNetwork` or a `hostPort`, by its key.
    HostNetwork(&'a str),
    /// `hostPID` or `hostIPC`, by its key.
    HostProcesses(&'a str),
    Capability(&'a str),
    Volume(&'a str),
    Sysctl(&'a str),
    SeLinux,
    Seccomp(&'a str),
    User(i64),
    FsGroup(i64),
    Group(i64),
}

/// Which user or group IDs a constraint allows.
#[derive(Clone, Copy)]
enum Ids {
    /// The range that OpenShift gives to the namespace, which a bundle cannot know.
    Assigned,
    /// From this one to 65534.
    From(i64),
    NonRoot,
    Any,
}

#[derive(Clone, Copy, PartialEq)]
enum Profiles {
    None,
    RuntimeDefault,
    Any,
}

#[derive(Clone, Copy)]
pub struct Constraint {
    pub name: &'static str,
    since: OpenShiftRelease,
    /// It allows everything.
    privileged: bool,
    escalation: bool,
    host_network: bool,
    host_processes: bool,
    /// It admits only pods with `hostUsers: false`.
    needs_user_namespace: bool,
    any_selinux: bool,
    capabilities: &'static [&'static str],
    /// Beside [`PLAIN_VOLUMES`].
    volumes: &'static [&'static str],
    seccomp: Profiles,
    users: Ids,
    fs_groups: Ids,
    groups: Ids,
}

const RESTRICTED: Constraint = Constraint {
    name: "restricted",
    since: OpenShiftRelease::FIRST,
    privileged: false,
    escalation: true,
    host_network: false,
    host_processes: false,
    needs_user_namespace: false,
    any_selinux: false,
    capabilities: &[],
    volumes: &[],
    seccomp: Profiles::None,
    users: Ids::Assigned,
    fs_groups: Ids::Assigned,
    groups: Ids::Any,
};
const NONROOT: Constraint = Constraint { name: "nonroot", users: Ids::NonRoot, fs_groups: Ids::Any, ..RESTRICTED };
const ANYUID: Constraint = Constraint { name: "anyuid", users: Ids::Any, ..NONROOT };
const HOSTMOUNT: Constraint = Constraint { name: "hostmount-anyuid", volumes: &["hostPath", "nfs"], ..ANYUID };
const HOSTNETWORK: Constraint =
    Constraint { name: "hostnetwork", host_network: true, groups: Ids::Assigned, ..RESTRICTED };

const fn second(name: &'static str, first: Constraint) -> Constraint {
    let (capabilities, seccomp) = (&["NET_BIND_SERVICE"], Profiles::RuntimeDefault);
    Constraint { name, since: FIRST_WITH_V2, escalation: false, capabilities, seccomp, ..first }
}

const fn in_user_namespace(lowest_id: i64, base: Constraint) -> Constraint {
    let ids = Ids::From(lowest_id);
    Constraint {
        since: OpenShiftRelease::four(20),
        needs_user_namespace: true,
        users: ids,
        fs_groups: ids,
        groups: ids,
        ..base
    }
}

/// The narrower ones first, so that the first to admit a pod is the one to ask for.
pub const BUILT_IN: &[Constraint] = &[
    second("restricted-v2", RESTRICTED),
    in_user_namespace(1000, second("restricted-v3", RESTRICTED)),
    second("nonroot-v2", NONROOT),
    second("hostnetwork-v2", HOSTNETWORK),
    RESTRICTED,
    NONROOT,
    HOSTNETWORK,
    ANYUID,
    in_user_namespace(
        0,
        Constraint {
            name: "nested-container",
            capabilities: &["SETUID", "SETGID"],
            seccomp: Profiles::Any,
            ..RESTRICTED
        },
    ),
    HOSTMOUNT,
    Constraint { name: "hostmount-anyuid-v2", since: OpenShiftRelease::four(17), any_selinux: true, ..HOSTMOUNT },
    Constraint { name: "hostaccess", host_network: true, host_processes: true, volumes: &["hostPath"], ..RESTRICTED },
    Constraint { name: "privileged", privileged: true, ..RESTRICTED },
];

/// The volume types that every constraint allows, each from this release on.
const PLAIN_VOLUMES: [(&str, OpenShiftRelease); 9] = [
    ("configMap", OpenShiftRelease::FIRST),
    ("downwardAPI", OpenShiftRelease::FIRST),
    ("emptyDir", OpenShiftRelease::FIRST),
    ("ephemeral", OpenShiftRelease::FIRST),
    ("persistentVolumeClaim", OpenShiftRelease::FIRST),
    ("projected", OpenShiftRelease::FIRST),
    ("secret", OpenShiftRelease::FIRST),
    ("csi", OpenShiftRelease::four(13)),
    ("image", OpenShiftRelease::four(20)),
];

/// `pkg/securitycontextconstraints/sysctl/mustmatchpatterns.go`.
const SAFE_SYSCTLS: [&str; 12] = [
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
];

impl Constraint {
    /// Whether the release has it, and it can apply to this pod at all.
    pub fn applies(&self, release: OpenShiftRelease, pod: Node<'_>) -> bool {
        self.since <= release && (!self.needs_user_namespace || pod.get("hostUsers").as_bool() == Some(false))
    }

    /// Whether every account may use it.
    pub fn is_default(&self, release: OpenShiftRelease) -> bool {
        if release < FIRST_WITH_V2 { self.name == RESTRICTED.name } else { self.name.starts_with("restricted-") }
    }

    pub fn allows(&self, demand: Demand<'_>, release: OpenShiftRelease) -> bool {
        self.privileged
            || match demand {
                Demand::Privileged | Demand::Sysctl(_) => false,
                Demand::Escalation => self.escalation,
                Demand::HostNetwork(_) => self.host_network,
                Demand::HostProcesses(_) => self.host_processes,
                Demand::Capability(name) => self.capabilities.contains(&name),
                Demand::Volume(kind) => {
                    self.volumes.contains(&kind)
                        || PLAIN_VOLUMES.iter().any(|&(it, since)| it == kind && since <= release)
                }
                Demand::SeLinux => self.any_selinux,
                Demand::Seccomp(profile) => {
                    self.seccomp == Profiles::Any
                        || (self.seccomp == Profiles::RuntimeDefault && profile == "RuntimeDefault")
                }
                Demand::User(id) => self.users.allow(id),
                Demand::FsGroup(id) => self.fs_groups.allow(id),
                Demand::Group(id) => self.groups.allow(id),
            }
    }
}

impl Ids {
    fn allow(self, id: i64) -> bool {
        match self {
            Self::Assigned => false,
            Self::From(lowest) => (lowest..=65534).contains(&id),
            Self::NonRoot => id != 0,
            Self::Any => true,
        }
    }
}

/// What a deployment's pods ask for, each with the place that asks.
pub fn demands<'a>(deployment: Deployment<'a>) -> Vec<(Demand<'a>, Node<'a>)> {
    let (pod, mut found) = (deployment.pod(), Vec::new());
    let mut add = |at: Node<'a>, demand: Option<Demand<'a>>| found.extend(demand.map(|demand| (demand, at)));
    let shared = pod.get("securityContext");
    for container in deployment.containers() {
        let own = container.get("securityContext");
        let effective = |key| if own.get(key).is_set() { own.get(key) } else { shared.get(key) };
        for (key, demand) in [("privileged", Demand::Privileged), ("allowPrivilegeEscalation", Demand::Escalation)] {
            add(own.get(key), own.get(key).is_true().then_some(demand));
        }
        for name in own.at("capabilities.add").items() {
            add(name, Some(Demand::Capability(name.str())));
        }
        for port in container.get("ports").items().map(|port| port.get("hostPort")) {
            add(port, (port.as_int() > Some(0)).then_some(Demand::HostNetwork("hostPort")));
        }
        add(effective("runAsUser"), effective("runAsUser").as_int().map(Demand::User));
        add(effective("seLinuxOptions"), effective("seLinuxOptions").has_children().then_some(Demand::SeLinux));
        add(own.at("seccompProfile.type"), own.at("seccompProfile.type").as_str().map(Demand::Seccomp));
    }
    add(pod.get("hostNetwork"), pod.get("hostNetwork").is_true().then_some(Demand::HostNetwork("hostNetwork")));
    for key in ["hostPID", "hostIPC"] {
        add(pod.get(key), pod.get(key).is_true().then_some(Demand::HostProcesses(key)));
    }
    for volume in pod.get("volumes").items() {
        for (kind, source) in volume.entries().filter(|(key, source)| *key != "name" && source.is_map()) {
            add(source, Some(Demand::Volume(kind)));
        }
    }
    for name in shared.get("sysctls").items().map(|sysctl| sysctl.get("name")) {
        add(name, (!SAFE_SYSCTLS.contains(&name.str())).then_some(Demand::Sysctl(name.str())));
    }
    add(shared.get("fsGroup"), shared.get("fsGroup").as_int().map(Demand::FsGroup));
    for group in shared.get("supplementalGroups").items() {
        add(group, group.as_int().map(Demand::Group));
    }
    add(shared.at("seccompProfile.type"), shared.at("seccompProfile.type").as_str().map(Demand::Seccomp));
    found
}

/// Completes "The pod …".
impl fmt::Display for Demand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Privileged => f.write_str("has a privileged container"),
            Self::Escalation => f.write_str("sets `allowPrivilegeEscalation: true`"),
            Self::HostNetwork(key) | Self::HostProcesses(key) => write!(f, "sets `{key}`"),
            Self::Capability(name) => write!(f, "adds the capability `{name}`"),
            Self::Volume(kind) => write!(f, "has a `{kind}` volume"),
            Self::Sysctl(name) => write!(f, "sets the unsafe sysctl `{name}`"),
            Self::SeLinux => f.write_str("sets `seLinuxOptions`"),
            Self::Seccomp(profile) => write!(f, "has the seccomp profile `{profile}`"),
            Self::User(0) => f.write_str("runs as root, with `runAsUser: 0`"),
            Self::User(id) => write!(f, "sets `runAsUser: {id}`"),
            Self::FsGroup(id) => write!(f, "sets `fsGroup: {id}`"),
            Self::Group(id) => write!(f, "has the supplemental group {id}"),
        }
    }
}
