//! Whether OpenShift's security context constraints admit a deployment's pods.

use std::collections::BTreeSet;

use crate::finding::Findings;
use crate::finding::rule::{Rule, Suite};
use crate::k8s::Deployment;
use crate::k8s::rbac::{self, Permission, Protected};
use crate::olm::install::{InstallMode, Placement};
use crate::olm::openshift::constraints::{self, BUILT_IN, Constraint, Demand, FIRST_WITH_V2, ROLE_PREFIX};
use crate::olm::openshift::{KNOWN, OpenShiftRelease};
use crate::olm::platform::{Olm, Platforms};
use crate::olm::rights::{self, Rights};
use crate::rules::{BundleContext, Check, Group};
use crate::yaml::Node;

rules! {
    #![Depends]
    FIXED_ID: "openshift-fixed-id", Default, Warning,
        "A pod fixes a user or a group, and no security context constraint that its account may use allows that.",
        "OpenShift's default constraint assigns IDs from the namespace's range and refuses a pod with others, unless \
         an administrator grants another. It is checked on OpenShift platforms and in the `community` suite.",
        "remove the ID, or grant the account `use` of a constraint such as `nonroot-v2`";
    SECCOMP: "openshift-seccomp", Default, Warning,
        "A pod sets a seccomp profile that the constraints open to it refuse.",
        "The constraints of OpenShift 4.10 and earlier, and their namesakes without `-v2` since, allow no profile; \
         the `-v2` ones allow only `RuntimeDefault`. It is checked on OpenShift platforms and in the `community` suite.",
        "use `RuntimeDefault` with a `-v2` constraint, or remove the profile";
    PRIVILEGE: "openshift-pod-privilege", Default, Warning,
        "A pod asks for privileges or for access to its node, and no constraint that its account may use allows that.",
        "OpenShift creates no pod, and the install times out, unless an administrator grants a constraint. It is \
         checked on OpenShift platforms and in the `community` suite.",
        "remove the setting, or grant the account `use` of a constraint that allows it";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const API_GROUP: &str = "security.openshift.io";
const RESOURCE: &str = "securitycontextconstraints";

type Demands<'a> = Vec<(Demand<'a>, Node<'a>)>;

/// What the constraint that comes closest to admitting a pod refuses of it.
struct PodRefusal<'a> {
    constraint: &'static Constraint,
    refused: Demands<'a>,
    /// The first of the releases on which it is so.
    release: OpenShiftRelease,
    platforms: Platforms,
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let (chosen, options) = (context.options.chosen(), context.options);
    let mut targets: Vec<(OpenShiftRelease, Platforms)> =
        chosen.iter().filter_map(|platform| Some((platform.openshift()?, platform.into()))).collect();
    // The hub's catalogs are for OpenShift, whatever the platform is called.
    if targets.is_empty() && (options.has(Suite::Community) || options.has(Suite::Certified)) {
        targets.extend(KNOWN.last().map(|&newest| (newest, chosen)));
    }
    let Some(csv) = context.bundle.csv().filter(|_| !targets.is_empty()) else { return };
    for deployment in csv.deployments() {
        let demands = constraints::demands(deployment);
        if targets.iter().all(|&(release, _)| refusal(deployment, &demands, &BTreeSet::new(), release).is_none()) {
            continue;
        }
        let Some(granted) = granted(context, deployment.account()) else { continue };
        let mut refusals: Vec<PodRefusal<'_>> = Vec::new();
        for &(release, platforms) in &targets {
            let Some((constraint, refused)) = refusal(deployment, &demands, &granted, release) else { continue };
            match refusals.iter_mut().find(|known| known.constraint.name == constraint.name && known.refused == refused)
            {
                Some(known) => known.platforms = known.platforms | platforms,
                None => refusals.push(PodRefusal { constraint, refused, release, platforms }),
            }
        }
        refusals.iter().for_each(|refusal| report(deployment, &demands, refusal, findings));
    }
}

/// `None` if a constraint admits the pod. Of two that come equally close, one that the bundle asked for counts.
fn refusal<'a>(
    deployment: Deployment<'a>,
    demands: &Demands<'a>,
    granted: &BTreeSet<&str>,
    release: OpenShiftRelease,
) -> Option<(&'static Constraint, Demands<'a>)> {
    let is_usable = |it: &&Constraint| {
        it.applies(release, deployment.pod()) && (it.is_default(release) || granted.contains(it.name))
    };
    let judge = |constraint: &'static Constraint| {
        let refused = demands.iter().copied().filter(|&(demand, _)| !constraint.allows(demand, release));
        (constraint, refused.collect::<Demands<'a>>())
    };
    let closest = BUILT_IN
        .iter()
        .filter(is_usable)
        .map(judge)
        .min_by_key(|(it, refused)| (refused.len(), it.is_default(release)));
    closest.filter(|(_, refused)| !refused.is_empty())
}

/// The built-in constraints that the account may use. `None` if it may use another, whose content is unknown.
fn granted(context: &BundleContext<'_>, account: &str) -> Option<BTreeSet<&'static str>> {
    let namespace = context.install_namespace().unwrap_or_default();
    let mode = InstallMode::usual(context.bundle.csv());
    let rendered = context.bundle.render(Placement::new(Olm::V0, &namespace, mode));
    let grants = rights::grants(&rendered, &namespace);
    let may_use = |rule: Node<'_>, name: &str| {
        let target = Protected::Resource { group: API_GROUP, resource: RESOURCE, name: Some(name) };
        rbac::allows(rule, Permission { target, verb: "use" })
    };
    let mut names: Vec<&str> = Vec::new();
    for grant in grants.of_account(account).filter(|grant| grant.by.elsewhere.is_none()) {
        match grant.rights {
            Rights::Rule(rule) => {
                let listed = rule.get("resourceNames").strings().chain(["privileged"]);
                names.extend(listed.filter(|name| may_use(rule, name)));
            }
            Rights::Role(role) if role.get("name").str() == "cluster-admin" => names.push("privileged"),
            Rights::Role(role) => names.extend(role.get("name").str().strip_prefix(ROLE_PREFIX)),
        }
    }
    names.into_iter().map(|name| Some(BUILT_IN.iter().find(|known| known.name == name)?.name)).collect()
}

fn rule_for(demand: Demand<'_>) -> &'static Rule {
    match demand {
        Demand::User(_) | Demand::FsGroup(_) | Demand::Group(_) => &FIXED_ID,
        Demand::Seccomp(_) => &SECCOMP,
        _ => &PRIVILEGE,
    }
}

/// One finding for each rule, with the first thing that is refused as its place.
fn report(deployment: Deployment<'_>, demands: &Demands<'_>, refusal: &PodRefusal<'_>, findings: &mut Findings) {
    let &PodRefusal { constraint, release, platforms, .. } = refusal;
    let by = match constraint.is_default(release) {
        true if release < FIRST_WITH_V2 => format!("the default constraint of OpenShift {release}"),
        true => "OpenShift's default constraint".to_owned(),
        false => format!("the constraint `{}`", constraint.name),
    };
    let admits = |it: &&Constraint| {
        it.applies(release, deployment.pod()) && demands.iter().all(|&(demand, _)| it.allows(demand, release))
    };
    let needed = BUILT_IN.iter().find(admits).map_or("privileged", |constraint| constraint.name);
    for &rule in RULES {
        let mut refused: Demands<'_> = refusal.refused.iter().copied().filter(|it| rule_for(it.0) == rule).collect();
        refused.dedup_by_key(|(_, at)| at.location());
        let Some((&(demand, at), others)) = refused.split_first() else { continue };
        let message = format!("Deployment `{}` {demand}, which {by} refuses", deployment.name());
        let account = deployment.account();
        let help = format!("remove that, or grant the account `{account}` the verb `use` on the constraint `{needed}`");
        let draft = findings.add(rule, at, message).help(help).only_on(platforms).depends_on(Platforms::OPENSHIFT);
        others.iter().fold(draft, |draft, &(demand, at)| draft.related(at, format!("it also {demand}")));
    }
}
