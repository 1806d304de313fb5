//! Telling a binding's subjects apart.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::config::adapt::Adaptation;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::generate::{edit, own_namespaces};
use crate::k8s::rbac::Subject;
use crate::rules::generation::access::{BINDING_KEPT, SUBJECT_BROAD};

#[derive(Default)]
pub struct Subjects<'a> {
    /// The names of the operator's own accounts.
    pub own: Vec<&'a str>,
    /// Accounts in the operator's namespace that the source neither defines nor uses.
    pub undefined: Vec<&'a str>,
    /// Groups, users and the accounts of other namespaces, as a file would list them.
    pub foreign: Vec<Value>,
}

impl<'a> Subjects<'a> {
    /// An account is own by name and namespace. `defined` has those that `accept` moves from another namespace too.
    pub fn classify(run: &mut Run<'a>, binding: Item<'a>, own: &BTreeSet<&str>, defined: &[Item<'a>]) -> Self {
        let mut sorted = Self::default();
        for subject in binding.get("subjects").items() {
            let (kind, name) = (subject.get("kind").str(), subject.get("name"));
            let account = match Subject::of(subject) {
                Subject::Account { name, namespace } => Some((namespace.unwrap_or_default(), name)),
                Subject::User(_) | Subject::Group(_) => None,
            };
            // The cluster has accounts of its own in its namespaces, even when the operator lives there too.
            let is_the_clusters =
                |namespace: &str, name: &str| own_namespaces::is_system(namespace) && !own.contains(name);
            let is_moved =
                |namespace: &str, name: &str| defined.iter().any(|it| (it.namespace(), it.name()) == (namespace, name));
            match account.filter(|(namespace, name)| {
                (run.own_namespaces.contains(namespace) && !is_the_clusters(namespace, name))
                    || is_moved(namespace, name)
            }) {
                Some((_, name)) if sorted.own.contains(&name) => {}
                // Every namespace has a `default` account.
                Some((_, name)) if own.contains(name) || name == "default" => sorted.own.push(name),
                Some((_, name)) => sorted.undefined.push(name),
                None => {
                    let mut value = subject.to_json();
                    let own_namespace = name
                        .str()
                        .strip_prefix("system:serviceaccounts:")
                        .filter(|namespace| run.own_namespaces.contains(namespace));
                    if let Some(own_namespace) = own_namespace.filter(|_| kind == "Group") {
                        let group = format!("system:serviceaccounts:{}", run.namespace.unwrap_or(own_namespace));
                        let message =
                            format!("{} stays a file for the group `{group}`, which names a namespace", binding.object);
                        run.findings.add(&BINDING_KEPT, name, message);
                        edit::set(&mut value, &[], "name", group);
                    } else if let Some((namespace, name)) =
                        account.filter(|(namespace, name)| own_namespaces::is_scaffold(namespace) && own.contains(name))
                    {
                        let message = format!(
                            "{} names `{name}` in the scaffold's namespace `{namespace}`, so that account gets nothing",
                            binding.object
                        );
                        run.stop(
                            &BINDING_KEPT,
                            subject,
                            message,
                            vec![Remedy::adapt(Adaptation::PlaceholderNamespaces)],
                        );
                    } else if matches!(
                        name.str(),
                        "system:authenticated" | "system:unauthenticated" | "system:anonymous"
                    ) {
                        let message = format!(
                            "{} grants `{}` to `{}`",
                            binding.object,
                            binding.at("roleRef.name").str(),
                            name.str()
                        );
                        run.findings.add(&SUBJECT_BROAD, name, message);
                    }
                    sorted.foreign.push(value);
                }
            }
        }
        sorted
    }
}
