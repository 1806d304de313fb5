//! Making the bundle follow the namespace that it is installed in.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::own_namespaces::is_system;
use super::remedy::Remedy;
use super::run::{Item, Run};
use super::{edit, foreign};
use crate::config::adapt::Adaptation;
use crate::k8s::names::Grammar;
use crate::rules::generation::content::{MODES_UNREAD, NAMESPACE_FIXED, NAMESPACE_REWRITTEN};
use crate::rules::needs::namespaces::names_namespace;
use crate::rules::needs::settings::{Setting, settings};
use crate::text::{list, quoted_list};
use crate::yaml::Node;

/// The variable that olmkit defines for the pod's namespace.
pub const VARIABLE: &str = "POD_NAMESPACE";
const ACCOUNT: &str = "system:serviceaccount:";
const OWN_NAMESPACE: &str = "metadata.namespace";
pub const TARGET_NAMESPACES: &str = "metadata.annotations['olm.targetNamespaces']";

fn from_field(name: &str, path: &str) -> Value {
    json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}})
}

fn field_path(variable: &Value) -> &str {
    edit::text(&variable["valueFrom"]["fieldRef"]["fieldPath"])
}

/// Finds the source's namespace in text.
struct NamespaceSearch<'a> {
    namespaces: Vec<&'a str>,
    services: Vec<&'a str>,
    /// What rules name in `resourceNames`. These stay as they are, even if they look like an address.
    granted: BTreeSet<&'a str>,
    follows_addresses: bool,
    follows_accounts: bool,
    follows_election: bool,
}

impl<'a> NamespaceSearch<'a> {
    fn new(run: &Run<'a>) -> Self {
        Self {
            namespaces: run.own_namespaces.names().to_vec(),
            follows_addresses: run.settings.automatic.namespace,
            services: run.kept("", "Service").iter().map(|service| service.name()).collect(),
            granted: (run.items.iter().filter(|item| item.kind().ends_with("Role")))
                .flat_map(|role| role.get("rules").items())
                .flat_map(|rule| rule.get("resourceNames").strings())
                .collect(),
            follows_accounts: run.settings.adapts(Adaptation::AccountNames),
            follows_election: run.settings.adapts(Adaptation::LeaderElection),
        }
    }

    /// Where `text` has the namespace part of a service address, and whether that Service is in the bundle.
    fn addresses(&self, text: &str) -> Vec<(std::ops::Range<usize>, bool)> {
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let mut found = Vec::new();
        for namespace in &self.namespaces {
            for (at, _) in text.match_indices(&format!(".{namespace}")) {
                let (host, range) =
                    (text[..at].rsplit(|c| !in_name(c)).next().unwrap_or_default(), at + 1..at + 1 + namespace.len());
                let rest = &text[range.end..];
                let is_full = rest.strip_prefix(".svc").is_some_and(|rest| !rest.starts_with(in_name));
                let is_known = self.services.contains(&host);
                if is_full || (is_known && !rest.starts_with(|c| in_name(c) || c == '.')) {
                    found.push((range, is_known));
                }
            }
        }
        found.sort_by_key(|(range, _)| range.start);
        found
    }

    /// `text` with `$(variable)` in each address of one of the bundle's Services, if it has any.
    fn rewritten(&self, text: &str, variable: &str) -> Option<String> {
        if self.granted.contains(text) {
            return None;
        }
        let mut result = text.to_owned();
        for (range, _) in
            self.addresses(text).into_iter().rev().filter(|(_, is_known)| *is_known && self.follows_addresses)
        {
            result.replace_range(range, &format!("$({variable})"));
        }
        for prefix in self.account_prefixes().filter(|_| self.follows_accounts) {
            result = result.replace(&prefix, &format!("{ACCOUNT}$({variable}):"));
        }
        (result != text).then_some(result)
    }

    /// How the user names of the accounts in the source's namespace begin.
    fn account_prefixes(&self) -> impl Iterator<Item = String> {
        let own = self.namespaces.iter().filter(|namespace| !is_system(namespace));
        own.map(|namespace| format!("{ACCOUNT}{namespace}:"))
    }
}

fn says_namespace(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("namespace") || name.ends_with("_ns") || name.ends_with("-ns")
}

/// Rewrites the containers of one Deployment's `pod`.
pub fn follow_the_install(run: &mut Run<'_>, item: Item<'_>, pod: &mut Value) {
    let search = NamespaceSearch::new(run);
    let default = ["WATCH_NAMESPACE".to_owned()];
    let watched = run.settings.watch_namespace_variables.as_deref().unwrap_or(&default);
    let (mut watching, mut following, mut fixed) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    edit::each_container(pod, |container| {
        for variable in edit::items_mut(container, "env") {
            let name = edit::text(&variable["name"]).to_owned();
            if watched.contains(&name) && field_path(variable) != TARGET_NAMESPACES {
                *variable = from_field(&name, TARGET_NAMESPACES);
                watching.insert(name);
            }
        }
        if run.settings.automatic.namespace || search.follows_accounts || search.follows_election {
            rewrite_container(container, &search, &mut following, &mut fixed);
        }
    });
    let names_an_account = |setting: &Setting<'_>| search.account_prefixes().any(|it| setting.value.contains(&it));
    let account = settings(item.as_deployment().pod()).into_iter().find(names_an_account);
    if let Some(setting) = account.filter(|_| !search.follows_accounts && run.settings.automatic.namespace) {
        let message = format!("in {}, `{}` names an account in the source's namespace", item.object, setting.name);
        run.stop(&NAMESPACE_FIXED, setting.at, message, vec![Remedy::adapt(Adaptation::AccountNames)]);
    }
    let at = item.as_deployment().pod().get("containers");
    for (names, now) in [(watching, "OLM's target namespaces"), (following, "the pod's own namespace")] {
        if !names.is_empty() {
            let verb = if names.len() == 1 { "uses" } else { "use" };
            run.findings.add(
                &NAMESPACE_REWRITTEN,
                at,
                format!("in {}, {} now {verb} {now}", item.object, quoted_list(names)),
            );
        }
    }
    if !fixed.is_empty() {
        run.findings.add(
            &NAMESPACE_FIXED,
            at,
            format!("in {}, {} may name the source's namespace", item.object, quoted_list(fixed)),
        );
    }
}

/// Records the flags and variables that it changed in `following`, and the doubtful ones in `fixed`.
fn rewrite_container(
    container: &mut Value,
    search: &NamespaceSearch<'_>,
    following: &mut BTreeSet<String>,
    fixed: &mut BTreeSet<String>,
) {
    let variables = edit::items(&container["env"]);
    let existing = variables
        .iter()
        .find(|variable| field_path(variable) == OWN_NAMESPACE)
        .map(|variable| edit::text(&variable["name"]));
    let is_free = |name: &&str| variables.iter().all(|variable| variable["name"] != *name);
    let own = existing.or(Some(VARIABLE).filter(is_free)).unwrap_or("OLM_INSTALL_NAMESPACE").to_owned();

    let mut is_used = false;
    let mut rewrite = |name: &str, value: &str| {
        let is_whole = search.follows_addresses && search.namespaces.contains(&value);
        let is_election =
            search.follows_election && foreign::names_election_namespace(name) && Grammar::Label.accepts(value);
        let new = if (is_whole && says_namespace(name)) || is_election {
            Some(format!("$({own})"))
        } else {
            search.rewritten(value, &own)
        };
        let label = if name.is_empty() { value } else { name }.to_owned();
        // Too many things are called `default` for that word to be a sign.
        if (is_whole && new.is_none() && value != "default" && !name.is_empty())
            || search.addresses(value).iter().any(|(_, is_known)| !is_known)
        {
            fixed.insert(label.clone());
        }
        following.extend(new.is_some().then_some(label));
        is_used |= new.is_some();
        new
    };
    for key in ["command", "args"] {
        let mut flag = String::new();
        for arg in edit::items_mut(container, key) {
            let text = edit::text(arg).to_owned();
            let joined = text.split_once('=').filter(|(name, _)| name.starts_with('-') && !name.contains(' '));
            let new = match joined {
                Some((name, value)) => rewrite(name, value).map(|value| format!("{name}={value}")),
                None => rewrite(&flag, &text),
            };
            flag = if joined.is_none() && text.starts_with('-') { text } else { String::new() };
            *arg = new.map_or_else(|| arg.take(), Value::from);
        }
    }
    for variable in edit::items_mut(container, "env") {
        if let Some(new) = rewrite(edit::text(&variable["name"]), edit::text(&variable["value"])) {
            edit::set(variable, &[], "value", new);
        }
    }
    if is_used {
        define_before_use(container, &own);
    }
}

/// Kubernetes expands `$(NAME)` in a variable only from those before it.
pub fn define_before_use(container: &mut Value, name: &str) {
    let mut variables = edit::items(&container["env"]).to_vec();
    let defined = variables.iter().position(|variable| variable["name"] == name);
    let first_use =
        variables.iter().position(|variable| edit::text(&variable["value"]).contains(&format!("$({name})")));
    if defined.is_none_or(|defined| first_use.is_some_and(|used| used < defined)) {
        let definition = defined.map_or_else(|| from_field(name, OWN_NAMESPACE), |defined| variables.remove(defined));
        variables.insert(0, definition);
    }
    edit::set(container, &[], "env", variables);
}

pub fn check_modes_are_read(run: &mut Run<'_>, deployments: &[(Item<'_>, Value)], modes: &[&str]) {
    let is_read = deployments.iter().any(|(_, entry)| entry["spec"].to_string().contains("olm.targetNamespaces"));
    let narrower: Vec<_> = modes.iter().filter(|mode| **mode != "AllNamespaces").collect();
    // An operator that supports only its own namespace has no other to be told of.
    if !is_read && !narrower.is_empty() && modes != ["OwnNamespace"] {
        let message =
            format!("the bundle supports {}, but no container reads which namespaces to watch", list(narrower));
        run.findings.add(&MODES_UNREAD, run.request.config.node().get("installModes"), message);
    }
}

/// Warns where a file or a pod's scheduling names the source's namespace. Nothing can be substituted there.
pub fn report_fixed(run: &mut Run<'_>) {
    let search = NamespaceSearch::new(run);
    let files = run
        .files
        .keys()
        .map(|&index| run.items[index])
        .filter(|item| item.as_crd().is_none() && !item.kind().ends_with("Binding"));
    let mut places: Vec<(Item<'_>, String, Node<'_>)> = Vec::new();
    for item in files {
        for (key, node) in item.entries().filter(|(key, _)| *key != "metadata") {
            find_fixed(&search, node, key.to_owned(), &mut |path, node| places.push((item, path, node)));
        }
    }
    for item in run.deployments() {
        check_labels(run, &search, item);
        let affinity = item.as_deployment().pod().get("affinity");
        find_fixed(&search, affinity, "spec.template.spec.affinity".to_owned(), &mut |path, node| {
            places.push((item, path, node))
        });
    }
    for (item, path, node) in places {
        run.findings.add(&NAMESPACE_FIXED, node, format!("`{path}` of {} names the source's namespace", item.object));
    }
}

/// A label under a project's own key is there to be read, as by a chart that looks the operator up. Those of
/// `app.kubernetes.io`, and those that the Deployment selects its pods by, only describe it.
fn check_labels(run: &mut Run<'_>, search: &NamespaceSearch<'_>, item: Item<'_>) {
    let describes =
        |key: &str| key.starts_with("app.kubernetes.io/") || item.at("spec.selector.matchLabels").get(key).exists();
    for (key, value) in item.labels().entries() {
        let namespace = value.str();
        if names_namespace(key) && !describes(key) && search.namespaces.contains(&namespace) {
            let message =
                format!("the label `{key}` of {} will say `{namespace}`, wherever it is installed", item.object);
            let remedy = Remedy::accept(&NAMESPACE_FIXED, item.object, &format!("users install it in {namespace}"))
                .loses(&format!(
                    "what reads the label {key} finds the operator only if it is installed in {namespace}"
                ));
            run.stop_if_strict(&NAMESPACE_FIXED, item, value, message, vec![remedy]);
        }
    }
}

fn find_fixed<'a>(search: &NamespaceSearch<'_>, node: Node<'a>, path: String, found: &mut dyn FnMut(String, Node<'a>)) {
    node.entries().for_each(|(key, child)| find_fixed(search, child, format!("{path}.{key}"), found));
    node.items().enumerate().for_each(|(index, child)| find_fixed(search, child, format!("{path}[{index}]"), found));
    let Some(text) = node.as_str() else { return };
    let has_it = |line: &str| {
        line.split(|c: char| !c.is_ascii_alphanumeric() && !"-./".contains(c))
            .any(|word| search.namespaces.contains(&word))
    };
    let is_named = text.lines().any(|line| has_it(line) && (says_namespace(line) || says_namespace(&path)));
    if is_named || !search.addresses(text).is_empty() {
        found(path, node);
    }
}
