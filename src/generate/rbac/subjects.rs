//! Telling a binding's subjects apart.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::generate::edit;
use crate::generate::run::{Item, Run};
use crate::rules::generation::access::{BINDING_KEPT, GRANT_OMITTED, SUBJECT_BROAD};
use crate::text::quoted_list;

#[derive(Default)]
pub struct Subjects<'a> {
    /// The names of the operator's own accounts.
    pub own: Vec<&'a str>,
    /// Groups, users and the accounts of other namespaces, as a file would list them.
    pub foreign: Vec<Value>,
}

impl<'a> Subjects<'a> {
    /// An account is own by name and namespace. One in the operator's namespace that is not in `own` is removed.
    pub fn sort(run: &mut Run<'a>, binding: Item<'a>, own: &BTreeSet<&str>) -> Self {
        let mut sorted = Self::default();
        let mut removed = Vec::new();
        for subject in binding.get("subjects").items() {
            let (kind, name) = (subject.get("kind").str(), subject.get("name"));
            let account = match kind {
                "ServiceAccount" => Some((subject.get("namespace").str(), name.str())),
                "User" => name.str().strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':')),
                _ => None,
            };
            match account.filter(|(namespace, _)| run.homes.contains(namespace)) {
                Some((_, name)) if sorted.own.contains(&name) => {}
                // Every namespace has a `default` account.
                Some((_, name)) if own.contains(name) || name == "default" => sorted.own.push(name),
                Some((_, name)) => removed.push(name),
                None => {
                    let mut value = subject.to_json();
                    let home = name
                        .str()
                        .strip_prefix("system:serviceaccounts:")
                        .filter(|namespace| run.homes.contains(namespace));
                    if let Some(home) = home.filter(|_| kind == "Group") {
                        let group = format!("system:serviceaccounts:{}", run.namespace.unwrap_or(home));
                        let message =
                            format!("{} stays a file for the group `{group}`, which names a namespace", binding.object);
                        run.findings.add(&BINDING_KEPT, name, message);
                        edit::set(&mut value, &[], "name", group);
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
        if !removed.is_empty() {
            let message = format!(
                "{} no longer lists {}, which the source neither defines nor uses",
                binding.object,
                quoted_list(removed)
            );
            run.findings.add(&GRANT_OMITTED, binding.get("subjects"), message);
        }
        sorted
    }
}
