//! Security contexts, and the host's namespaces.

use super::descending;
use crate::k8s::names::Grammar;
use crate::rules::kube::field::{Field, unique};

const MOST_ID: i64 = i32::MAX as i64;

pub fn pod(pod: Field<'_>) {
    let context = pod.get("securityContext");
    shared(context);
    for id in context.get("supplementalGroups").items().chain([context.get("fsGroup")]) {
        id.within(0..=MOST_ID);
    }
    context.get("fsGroupChangePolicy").not_blank().one_of(&["OnRootMismatch", "Always"]);
    context.get("supplementalGroupsPolicy").not_blank().one_of(&["Merge", "Strict"]);
    context.get("seLinuxChangePolicy").not_blank().one_of(&["Recursive", "MountOption"]);
    let sysctls = context.get("sysctls").items().map(|sysctl| sysctl.get("name"));
    let is_sysctl = |name: &str| Grammar::Subdomain.accepts(&name.replace('/', ".").replace('_', "-"));
    for name in sysctls.clone() {
        name.required().satisfies(is_sysctl, "the name of a kernel parameter");
    }
    unique(sysctls);

    let (host_pid, host_ipc) = (pod.get("hostPID"), pod.get("hostIPC"));
    host_pid
        .forbidden_if(host_pid.is_true() && pod.get("shareProcessNamespace").is_true(), "with `shareProcessNamespace`");
    for shared in [host_pid, host_ipc, pod.get("hostNetwork")] {
        shared
            .forbidden_if(shared.is_true() && pod.get("hostUsers").as_bool() == Some(false), "with `hostUsers: false`");
    }
    for context in super::containers(pod).map(|container| container.get("securityContext")).chain([context]) {
        for_system(context, pod.at("os.name").str());
        let is_exposed = context.get("procMount").str() == "Unmasked" && pod.get("hostUsers").as_bool() != Some(false);
        context.get("procMount").fault_if(is_exposed, "may be `Unmasked` only with `hostUsers: false`");
    }
}

fn for_system(context: Field<'_>, system: &str) {
    for (key, value) in context.entries() {
        const LINUX_ONLY: &str = "allowPrivilegeEscalation appArmorProfile capabilities fsGroup fsGroupChangePolicy \
            privileged procMount readOnlyRootFilesystem runAsGroup runAsUser seLinuxOptions seccompProfile \
            supplementalGroups sysctls";
        let is_foreign = match system {
            "linux" => key == "windowsOptions",
            "windows" => LINUX_ONLY.split(' ').any(|known| known == key),
            _ => false,
        };
        value.forbidden_if(is_foreign, "with this `os`");
    }
}

pub fn container(context: Field<'_>) {
    shared(context);
    context.get("procMount").not_blank().one_of(&["Default", "Unmasked"]);
    let escalation = context.get("allowPrivilegeEscalation");
    let is_admin = context.at("capabilities.add").strings().any(|capability| capability == "CAP_SYS_ADMIN");
    let is_contradicted = escalation.as_bool() == Some(false) && (context.get("privileged").is_true() || is_admin);
    escalation.fault_if(is_contradicted, "may not be false beside `privileged` or `CAP_SYS_ADMIN`");
}

/// What a pod's context and a container's have in common.
fn shared(context: Field<'_>) {
    context.get("runAsUser").within(0..=MOST_ID);
    context.get("runAsGroup").within(0..=MOST_ID);
    for profile in ["seccompProfile", "appArmorProfile"].into_iter().filter_map(|key| context.get(key).given()) {
        let kind = profile.get("type").required().one_of(&["RuntimeDefault", "Localhost", "Unconfined"]);
        let file = profile.get("localhostProfile");
        file.fault_if(file.is_set() != (kind.str() == "Localhost"), "goes with the type `Localhost`, and only with it");
    }
    descending(context.at("seccompProfile.localhostProfile"));
}

/// A container's settings outrank the pod's.
pub fn root_user(own: Field<'_>, inherited: Field<'_>) {
    let [user, non_root] = ["runAsUser", "runAsNonRoot"].map(|key| own.get(key).given().unwrap_or(inherited.get(key)));
    user.fault_if(user.as_int() == Some(0) && non_root.is_true(), "is 0, but `runAsNonRoot` is true");
}

/// The annotations that chose AppArmor and seccomp profiles before there were fields for them.
pub fn profile_annotations(annotations: Field<'_>, pod: Field<'_>) {
    let is_profile = |name: &str| matches!(name, "runtime/default" | "unconfined") || name.starts_with("localhost/");
    const PROFILES: &str = "`runtime/default`, `unconfined`, or `localhost/` and a name";
    for (key, value) in annotations.entries() {
        match key.split_once('/').unwrap_or_default() {
            ("container.apparmor.security.beta.kubernetes.io", name) => {
                if !super::containers(pod).any(|container| container.get("name").str() == name) {
                    value.key_fault("which names no container");
                }
                value.satisfies(is_profile, PROFILES);
            }
            ("seccomp.security.alpha.kubernetes.io", "pod") | ("container.seccomp.security.alpha.kubernetes.io", _) => {
                value.required().satisfies(|name| is_profile(name) || name == "docker/default", PROFILES);
            }
            _ => {}
        }
    }
}
