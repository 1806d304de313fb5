//! The upgrade rules against a cluster that is walked along every path of random small graphs.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::{Sandbox, items, kettle, text};

const API_VERSIONS: [&str; 3] = ["v1", "v2", "v3"];
const STORED: &str = "upgrade-stored-version-removed";
const SELECTOR: &str = "upgrade-deployment-selector-changed";
const ROLE_REF: &str = "upgrade-role-ref-changed";

/// An earlier release is named by how many lie between, modulo the number that there are.
#[derive(Clone, Debug)]
struct Release {
    /// The storage version, and which others are listed.
    crd: Option<(usize, [bool; 3])>,
    /// It migrates every version that it lists and does not store.
    migrates: bool,
    /// The Deployment's name and selector.
    deployment: (bool, bool),
    role: Option<bool>,
    replaces: Option<usize>,
    skips: Option<usize>,
    range: Option<(usize, usize)>,
}

fn release() -> impl Strategy<Value = Release> {
    use prop::bool::weighted;
    use prop::option;
    let content = (
        option::weighted(0.8, (0..3usize, prop::array::uniform3(weighted(0.6)))),
        weighted(0.25),
        (weighted(0.2), weighted(0.2)),
        option::of(weighted(0.3)),
    );
    let edges = (
        option::weighted(0.85, prop_oneof![3 => Just(0), 1 => 0..8usize]),
        option::weighted(0.2, 0..8usize),
        option::weighted(0.3, (0..8usize, 0..8usize)),
    );
    (content, edges).prop_map(|((crd, migrates, deployment, role), (replaces, skips, range))| Release {
        crd,
        migrates,
        deployment,
        role,
        replaces,
        skips,
        range,
    })
}

fn version(index: usize) -> String {
    format!("1.{index}.0")
}

impl Release {
    fn listed(&self) -> Option<BTreeSet<usize>> {
        self.crd.map(|(storage, listed)| (0..3).filter(|&api| api == storage || listed[api]).collect())
    }

    fn migrated(&self) -> Vec<usize> {
        let listed = self.listed().filter(|_| self.migrates).into_iter().flatten();
        listed.filter(|&api| self.crd.is_some_and(|(storage, _)| storage != api)).collect()
    }

    /// What it replaces, what it skips, and the ends of its range.
    fn edges(&self, index: usize) -> (Option<usize>, Option<usize>, Option<(usize, usize)>) {
        let back = |steps: usize| steps.checked_rem(index).map(|steps| index - 1 - steps);
        (self.replaces.and_then(back), self.skips.and_then(back), self.range.and_then(|(a, b)| back(a).zip(back(b))))
    }

    fn follows(&self, index: usize, other: usize) -> bool {
        let (replaces, skips, range) = self.edges(index);
        [replaces, skips].contains(&Some(other)) || range.is_some_and(|(low, high)| (low..=high).contains(&other))
    }

    fn write(&self, index: usize, sandbox: &Sandbox) {
        let (replaces, skips, range) = self.edges(index);
        let mut edit = json!({"deployment": {
            "/name": format!("kettle-{}", self.deployment.0),
            "/spec/selector/matchLabels/app": format!("kettle-{}", self.deployment.1),
        }});
        if let Some(skipped) = skips {
            edit["csv"]["/spec/skips"] = json!([format!("kettle.v{}", version(skipped))]);
        }
        if let Some((low, high)) = range {
            edit["csv"]["/metadata/annotations/olm.skipRange"] =
                json!(format!(">={} <={}", version(low), version(high)));
        }
        match self.listed().zip(self.crd) {
            Some((listed, (storage, _))) => {
                let entry = |api: usize| json!({"name": API_VERSIONS[api], "served": true, "storage": api == storage});
                edit["crd"]["/spec/versions"] = listed.into_iter().map(entry).collect();
            }
            None => edit["files"][kettle::CRD] = Value::Null,
        }
        if let Some(role) = self.role {
            edit["files"]["manifests/binding.yaml"] = json!({
                "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "tea"},
                "roleRef": {"kind": "Role", "name": format!("role-{role}")},
            });
        }
        let own = version(index);
        kettle::bundle(sandbox, &format!("kettle/{own}"), &own, replaces.map(version).as_deref(), &edit);
    }
}

#[derive(Clone, Default)]
struct Cluster {
    listed: BTreeSet<usize>,
    /// Each stored version, with the release that last stored it.
    stored: BTreeMap<usize, usize>,
    deployment: Option<(bool, bool)>,
    role: Option<bool>,
}

#[derive(Debug, Default, PartialEq)]
struct Outcome {
    /// From, to and rule.
    blocked: BTreeSet<(String, String, String)>,
    /// For each release and version that it drops, the latest release that stored it.
    dropped: BTreeMap<(String, String), String>,
}

/// Installs a release, and then each of its successors on a copy of the cluster.
fn walk(releases: &[Release], mut cluster: Cluster, from: usize, to: usize, outcome: &mut Outcome) {
    let release = &releases[to];
    let mut block = |rule: &str| outcome.blocked.insert((version(from), version(to), rule.to_owned()));
    if let Some((listed, (storage, _))) = release.listed().zip(release.crd) {
        for (api, &source) in
            cluster.stored.iter().filter(|(api, _)| cluster.listed.contains(api) && !listed.contains(api))
        {
            block(STORED);
            let latest = outcome.dropped.entry((version(to), API_VERSIONS[*api].to_owned())).or_default();
            *latest = version(source).max(latest.clone());
        }
        cluster.listed = listed;
        cluster.stored.insert(storage, to);
        cluster.stored.retain(|api, _| !release.migrated().contains(api));
    }
    let (name, selector) = release.deployment;
    if cluster.deployment.replace(release.deployment) == Some((name, !selector)) {
        block(SELECTOR);
    }
    if release.role.is_some_and(|role| cluster.role.replace(role) == Some(!role)) {
        block(ROLE_REF);
    }
    for next in (to + 1..releases.len()).filter(|&next| releases[next].follows(next, to)) {
        walk(releases, cluster.clone(), to, next, outcome);
    }
}

fn reported(releases: &[Release]) -> Outcome {
    let sandbox = Sandbox::new();
    let mut migrations = Vec::new();
    for (index, release) in releases.iter().enumerate() {
        release.write(index, &sandbox);
        let versions: Vec<_> = release.migrated().into_iter().map(|api| API_VERSIONS[api]).collect();
        migrations.push(json!({"release": version(index), "crd": "kettles.kettle.example.com", "versions": versions}));
    }
    migrations.retain(|migration| !items(&migration["versions"]).is_empty());
    sandbox.write("kettle/olmkit.yaml", json!({"upgrade": {"migrations": migrations}}).to_string());
    sandbox.write("kettle/ci.yaml", "updateGraph: replaces-mode");
    let mut outcome = Outcome::default();
    for edge in items(&sandbox.json(&["graph", "kettle"]).exits(0).json()["edges"]) {
        for reason in items(&edge["reasons"]) {
            outcome.blocked.insert([&edge["from"], &edge["to"], &reason["rule"]].map(|it| text(it).to_owned()).into());
        }
    }
    for finding in sandbox.json(&["validate", "kettle"]).findings_of(STORED) {
        let release = |path: &Value| text(path).split('/').nth(1).unwrap().to_owned();
        let api = text(&finding["message"]).split('`').nth(3).unwrap().to_owned();
        let earlier =
            outcome.dropped.insert((release(&finding["bundle"]), api), release(&finding["related"][0]["file"]));
        assert_eq!(earlier, None, "reported twice: {finding}");
    }
    outcome
}

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_rules_agree_with_a_walk_of_every_path(releases in prop::collection::vec(release(), 2..9)) {
        let mut walked = Outcome::default();
        (0..releases.len()).for_each(|first| walk(&releases, Cluster::default(), first, first, &mut walked));
        prop_assert_eq!(reported(&releases), walked);
    }
}
