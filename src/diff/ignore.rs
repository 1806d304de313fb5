//! Which changes are left out.

use semver::Version;
use serde_json::json;

use super::change::Excuse;
use super::trail::Token;
use crate::config::diff::Ignore;
use crate::k8s::Object;
use crate::yaml::{Document, Node};

/// Fields that a tool or a server sets. Each is spelt out, since a schema may well have a `caBundle` of its own.
const DEFAULTS: &[&[&str]] = &[
    &["metadata", "annotations", "createdAt"],
    &["metadata", "annotations", "deployment.kubernetes.io/revision"],
    &["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"],
    &["metadata", "creationTimestamp"],
    &["metadata", "generation"],
    &["metadata", "managedFields"],
    &["metadata", "resourceVersion"],
    &["metadata", "selfLink"],
    &["metadata", "uid"],
    &["spec", "caBundle"],
    &["spec", "conversion", "webhook", "clientConfig", "caBundle"],
    &["spec", "conversion", "webhookClientConfig", "caBundle"],
    &["status"],
    &["webhooks", "*", "clientConfig", "caBundle"],
];

/// The number of steps from a CSV to one of its deployments.
pub const DEPLOYMENT_DEPTH: usize = 5;

/// The rules that hold for one release.
pub struct Filter<'a>(Vec<&'a Ignore>);

impl<'a> Filter<'a> {
    pub fn new(rules: &'a [Ignore], release: Option<&Version>) -> Self {
        let holds = |rule: &&Ignore| {
            rule.version.as_ref().is_none_or(|range| release.is_some_and(|release| range.0.contains(release)))
        };
        Self(rules.iter().filter(holds).collect())
    }

    /// Why a change at `path` in `object` is left out. `deployment` is the CSV's entry that it lies in, if any.
    pub fn excuse(&self, object: Object<'_>, deployment: Option<Node<'_>>, path: &[Token<'_>]) -> Option<Excuse> {
        if DEFAULTS.iter().any(|pattern| leads_to(pattern, path)) {
            return Some(Excuse::Default);
        }
        let inlined = deployment.filter(|_| !self.0.is_empty()).map(|entry| {
            let metadata = json!({"name": entry.get("name").str(), "labels": entry.get("label").to_json()});
            Document::from_json(&json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata}), "")
        });
        let covers = |rule: &Ignore, object, path| {
            rule.target.as_ref().is_none_or(|target| target.matches(object))
                && rule.paths.iter().any(|pattern| leads_to(pattern.steps(), path))
        };
        let rule = self.0.iter().find(|rule| {
            covers(rule, object, path)
                || inlined.as_ref().is_some_and(|own| covers(rule, Object::of(own.root()), &path[DEPLOYMENT_DEPTH..]))
        })?;
        Some(Excuse::Rule(rule.reason.as_ref().map(|reason| reason.0.clone())))
    }
}

/// Whether `pattern` matches `path` or one of its ancestors.
fn leads_to(pattern: &[impl AsRef<str>], path: &[Token<'_>]) -> bool {
    // The numbers of steps of the path that the pattern so far can have used up.
    let mut reached = vec![0];
    for wanted in pattern.iter().map(AsRef::as_ref) {
        let fits = |(token, name): &Token<'_>| glob(wanted, token) || name.is_some_and(|name| glob(wanted, name));
        reached = match reached.first() {
            None => return false,
            Some(&fewest) if wanted == "**" => (fewest..=path.len()).collect(),
            Some(_) => reached.iter().filter(|&&used| path.get(used).is_some_and(fits)).map(|used| used + 1).collect(),
        };
    }
    !reached.is_empty()
}

fn glob(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
