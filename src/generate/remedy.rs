//! The entry of `olmkit.yaml` that gets past a stop.

use std::path::Path;

use serde_json::{Value, json};

use super::edit;
use super::input::Item;
use crate::config::adapt::Adaptation;
use crate::finding::fix::{Fix, NewValue, Place};
use crate::finding::rule::Rule;
use crate::k8s::Object;
use crate::rules::needs::settings::Setting;

/// What an entry costs, the cheapest first. That decides which command writes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// It is proven to keep the operator working. `init` writes it.
    Recipe,
    /// It decides something for the maintainer. `fix --unsafe` writes it.
    Choice,
    /// It takes away something that the operator needs. Only `--accept-losses` writes it.
    Loss,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum EntryForm {
    /// A map, as an item of a list.
    Item,
    /// A map, as the key's whole value.
    Whole,
    Word(Adaptation),
}

/// One entry under one of the configuration's top-level keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Remedy {
    section: &'static str,
    pub cost: Cost,
    form: EntryForm,
    /// In the order that they are written.
    fields: Vec<(&'static str, Value)>,
    /// Why, for an entry that has no `reason` key.
    comment: Option<String>,
}

impl Remedy {
    /// An item of a list. Fields that are null are not written.
    pub fn item(section: &'static str, mut fields: Vec<(&'static str, Value)>) -> Self {
        fields.retain(|(_, value)| !value.is_null());
        Self { section, cost: Cost::Choice, form: EntryForm::Item, fields, comment: None }
    }

    /// The whole value of a key.
    pub fn whole(section: &'static str, fields: Vec<(&'static str, Value)>) -> Self {
        Self { form: EntryForm::Whole, ..Self::item(section, fields) }
    }

    pub fn adapt(adaptation: Adaptation) -> Self {
        let why = match adaptation {
            Adaptation::OwnKindWebhooks => "Webhooks on the operator's own kinds are called in every namespace.",
            Adaptation::SpareOwnPods => {
                "Webhooks on pods are called in every namespace, but spare the operator's pods."
            }
            Adaptation::WiderWebhooks => "Other webhooks are called in the namespaces that upstream spares, too.",
            Adaptation::LeaderElection => "Leader election moves into the install namespace.",
            Adaptation::ForeignRoles => "Rights that upstream gives in another namespace hold in every namespace.",
            Adaptation::PlaceholderNamespaces => "The scaffold's namespace stands for the install namespace.",
            Adaptation::AccountNames => "The names of accounts in flags and variables follow the install namespace.",
            Adaptation::RemoveFixedIds => "OpenShift assigns user and group IDs.",
        };
        let cost = if adaptation == Adaptation::WiderWebhooks { Cost::Choice } else { Cost::Recipe };
        Self { form: EntryForm::Word(adaptation), cost, ..Self::item("adapt", Vec::new()) }.because(why)
    }

    pub fn exclude(object: Object<'_>, reason: &str) -> Self {
        Self::item("exclude", vec![("target", target(object)), ("reason", reason.into())])
    }

    pub fn exclude_webhook(object: Object<'_>, webhook: &str, reason: &str) -> Self {
        let breaks = match object.as_crd() {
            Some(_) => format!("objects of {} are not converted between versions", object.name()),
            None => format!("the webhook {webhook} is never called"),
        };
        let fields = vec![("target", target(object)), ("webhook", webhook.into()), ("reason", reason.into())];
        Self::item("exclude", fields).loses(&breaks)
    }

    pub fn accept(rule: &Rule, object: Object<'_>, reason: &str) -> Self {
        Self::item("accept", vec![("rule", rule.id.into()), ("target", target(object)), ("reason", reason.into())])
    }

    pub fn keep_binding(object: Object<'_>, reason: &str) -> Self {
        Self::item("keepBindings", vec![("target", target(object)), ("reason", reason.into())])
    }

    pub fn patch(object: Object<'_>, patch: Value) -> Self {
        Self::item("patches", vec![("target", target(object)), ("patch", patch)])
    }

    /// An entry of `flags` or `env` for the container that has `setting`. `change` is its `set` or its `remove`.
    pub fn setting(deployment: Item<'_>, setting: Setting<'_>, change: (&'static str, Value)) -> Self {
        let is_alone = deployment.as_deployment().containers().count() == 1;
        let container = (!is_alone).then(|| setting.container.get("name").str());
        let fields = vec![("deployment", deployment.name().into()), ("container", container.into()), change];
        Self::item(if setting.is_variable { "env" } else { "flags" }, fields)
    }

    pub fn because(self, why: &str) -> Self {
        Self { comment: Some(why.replace('`', "")), ..self }
    }

    pub fn costing(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    pub fn proven(self) -> Self {
        self.costing(Cost::Recipe)
    }

    /// Marks it with what may not work, which keeps the bundle from being released.
    pub fn marked(mut self, breaks: &str) -> Self {
        self.fields.push(("breaks", breaks.replace('`', "").into()));
        self
    }

    /// Marks it with what it takes away.
    pub fn loses(self, breaks: &str) -> Self {
        self.marked(breaks).costing(Cost::Loss)
    }

    /// Narrows the target to one namespace, where another holds an object of the same name.
    pub fn in_namespace(mut self, namespace: &str) -> Self {
        for (_, target) in self.fields.iter_mut().filter(|(key, _)| *key == "target") {
            edit::set(target, &[], "namespace", pattern(namespace));
        }
        self
    }

    /// The edit that writes it into the configuration at `path`.
    pub fn fix(&self, path: &Path) -> Fix {
        fix(std::slice::from_ref(self), path)
    }

    fn content(&self) -> NewValue {
        let content = match self.form {
            EntryForm::Word(word) => json!(word).into(),
            EntryForm::Item | EntryForm::Whole => NewValue::fields(self.fields.clone()),
        };
        self.comment.iter().fold(content, NewValue::comment)
    }
}

/// One fix that writes all of `remedies`. None is safe, as each changes the bundle.
pub fn fix(remedies: &[Remedy], path: &Path) -> Fix {
    let mut sections: Vec<&str> = remedies.iter().map(|remedy| remedy.section).collect();
    sections.dedup();
    let title = format!("add to {} in olmkit.yaml", crate::text::quoted_list(sections));
    remedies.iter().fold(Fix::choice(title), |fix, remedy| {
        let place = Place::file(path).key(remedy.section);
        if remedy.form == EntryForm::Whole {
            fix.set(place, remedy.content())
        } else {
            fix.append(place, remedy.content())
        }
    })
}

fn target(object: Object<'_>) -> Value {
    json!({"kind": pattern(object.kind()), "name": pattern(object.name())})
}

/// Selectors are regular expressions. A dot matches itself, so most names stay readable.
fn pattern(name: &str) -> String {
    if name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_:.".contains(&b)) {
        name.to_owned()
    } else {
        regex::escape(name)
    }
}
