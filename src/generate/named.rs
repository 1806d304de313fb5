//! Applying the keys that change the manifests by name: `flags`, `env`, `configFiles` and `wildcardGroups`.

use serde_json::{Value, json};

use super::input::InputObject;
use super::request::Request;
use super::{edit, images, namespace};
use crate::config::adapt::{ConfigFile, ContainerSettings};
use crate::finding::Findings;
use crate::k8s::{Deployment, Object};
use crate::rules::generation::input::{ENTRY_UNUSED, PATCH_FAILED};
use crate::text::quoted_list;
use crate::yaml::{self, Document, Node};

/// Changes one name of a container: to a value, to a bare flag (`Some(None)`), or away (`None`). It returns
/// whether the name was there, or why it cannot be done.
type Setter = fn(&mut Value, &str, Option<Option<String>>) -> Result<bool, String>;

pub fn apply(input: &mut [InputObject], request: &Request<'_>, findings: &mut Findings) {
    let (config, settings) = (request.config, &request.config.settings);
    for (key, entries, change) in [("flags", &settings.flags, flag as Setter), ("env", &settings.env, variable)] {
        for (entry, place) in entries.iter().zip(config.entries(key)) {
            let edited = edit_object(input, "Deployment", &entry.deployment, |object, value| {
                edit_container(object, value, entry, change)
            });
            match edited {
                Ok(absent) if absent.is_empty() => {}
                Ok(absent) => {
                    let message = format!("Deployment `{}` has no {} to remove", entry.deployment, quoted_list(absent));
                    findings.add(&ENTRY_UNUSED, place.get("remove"), message);
                }
                Err(why) => fail(findings, key, place, &why),
            }
        }
    }
    for (entry, place) in settings.config_files.iter().zip(config.entries("configFiles")) {
        let edit = |object: Object<'_>, value: &mut Value| edit_file(object, value, entry);
        if let Err(why) = edit_object(input, "ConfigMap", &entry.config_map, edit) {
            fail(findings, "configFiles", place, &why);
        }
    }
    if let Some(wildcard) = &settings.wildcard_groups {
        replace_wildcard(input, &wildcard.groups, config.node().get("wildcardGroups"), findings);
    }
}

pub fn fail(findings: &mut Findings, key: &str, place: Node<'_>, why: &str) {
    let draft = findings.add(&PATCH_FAILED, place, format!("this entry of `{key}` does not apply: {why}"));
    draft.help("correct the entry, or remove it");
}

/// Edits each copy of an object.
fn edit_object<T>(
    input: &mut [InputObject],
    kind: &str,
    name: &str,
    edit: impl Fn(Object<'_>, &mut Value) -> Result<T, String>,
) -> Result<T, String> {
    let is_of_kind = |input: &InputObject| !input.is_deleted && input.object().kind() == kind;
    let names = input.iter().filter(|input| is_of_kind(input)).map(|input| input.object().name());
    let mut outcome = Err(missing(&format!("{kind} `{name}`"), names));
    for input in input.iter_mut().filter(|input| is_of_kind(input) && input.object().name() == name) {
        let mut value = input.object().to_json();
        outcome = Ok(edit(input.object(), &mut value)?);
        input.document = Document::edited(&value, input.object().node());
    }
    outcome
}

/// Says that `what` is not there, and what is.
pub fn missing<'a>(what: &str, known: impl Iterator<Item = &'a str>) -> String {
    match known.collect::<Vec<_>>().as_slice() {
        [] => format!("there is no {what}"),
        known => format!("there is no {what}, only {}", quoted_list(known)),
    }
}

/// Returns the names that were to be removed and are not there.
fn edit_container<'a>(
    object: Object<'_>,
    value: &mut Value,
    entry: &'a ContainerSettings,
    change: Setter,
) -> Result<Vec<&'a str>, String> {
    let deployment = Deployment(object.node());
    let main = images::main_container(deployment.pod()).map(|container| container.get("name").str());
    let name = entry.container.as_deref().or(main).unwrap_or_default();
    let names = deployment.containers().map(|container| container.get("name").str());
    let mut outcome = Err(missing(&format!("container `{name}`"), names));
    let edit = |container: &mut Value| {
        let mut absent = Vec::new();
        for name in &entry.remove {
            if !change(container, name, None)? {
                absent.push(name.as_str());
            }
        }
        for (name, value) in &entry.set {
            let value = value.as_ref().map(|value| value.0.clone());
            let follows = value.as_ref().is_some_and(|value| value.contains(&format!("$({})", namespace::VARIABLE)));
            change(container, name, Some(value))?;
            if follows {
                namespace::define_before_use(container, namespace::VARIABLE);
            }
        }
        Ok(absent)
    };
    if let Some(pod) = value.pointer_mut("/spec/template/spec") {
        edit::each_container(pod, |container| {
            if edit::text(&container["name"]) == name {
                outcome = edit(container);
            }
        });
    }
    outcome
}

/// One or two dashes are the same flag, as they are to Go's `flag`. The first use is changed and later ones go.
fn flag(container: &mut Value, name: &str, new: Option<Option<String>>) -> Result<bool, String> {
    let bare = name.trim_start_matches('-');
    if bare == name || bare.is_empty() || bare.contains(|c: char| c == '=' || c.is_whitespace()) {
        return Err(format!("`{name}` is not the name of a flag, such as `--cert-dir`"));
    }
    let words: Vec<&str> =
        ["command", "args"].iter().flat_map(|key| edit::items(&container[key])).map(edit::text).collect();
    if matches!(words[..], [shell, option, ..] if shell.ends_with("sh") && option.starts_with('-') && option.ends_with('c'))
    {
        return Err("the container runs a shell script, whose flags only a patch can change".to_owned());
    }
    let spelt = |name: &str, value: &Option<String>| {
        json!(value.as_ref().map_or(name.to_owned(), |value| format!("{name}={value}")))
    };
    let is_switch = ["enable", "disable", "no-"].iter().any(|start| bare.starts_with(start))
        || new.as_ref().is_some_and(|value| value.as_deref().is_none_or(|value| value == "true" || value == "false"));
    let is_value = |next: &Value| match edit::text(next) {
        "true" | "false" => true,
        next => !is_switch && !next.starts_with('-'),
    };
    let mut was_there = false;
    for key in ["command", "args"] {
        let Some(list) = container.get_mut(key).and_then(Value::as_array_mut) else { continue };
        let mut old = std::mem::take(list).into_iter().peekable();
        while let Some(arg) = old.next_if(|arg| arg != "--") {
            let text = edit::text(&arg);
            let written = text.split_once('=').map_or(text, |(written, _)| written);
            if !written.starts_with('-') || written.trim_start_matches('-') != bare {
                list.push(arg);
                continue;
            }
            old.next_if(|next| written == text && is_value(next));
            list.extend(new.as_ref().filter(|_| !was_there).map(|value| spelt(written, value)));
            was_there = true;
        }
        list.extend(old);
    }
    if let Some(value) = new.filter(|_| !was_there) {
        let mut args = edit::items(&container["args"]).to_vec();
        args.insert(args.iter().position(|arg| arg == "--").unwrap_or(args.len()), spelt(name, &value));
        edit::set(container, &[], "args", args);
    }
    Ok(was_there)
}

fn variable(container: &mut Value, name: &str, new: Option<Option<String>>) -> Result<bool, String> {
    let mut variables = edit::items(&container["env"]).to_vec();
    let place = variables.iter().position(|variable| variable["name"] == name);
    variables.retain(|variable| variable["name"] != name);
    if let Some(value) = new {
        variables.insert(place.unwrap_or(variables.len()), json!({"name": name, "value": value.unwrap_or_default()}));
    }
    edit::set_list(container, &[], "env", variables);
    Ok(place.is_some())
}

fn edit_file(object: Object<'_>, value: &mut Value, entry: &ConfigFile) -> Result<(), String> {
    let keys = || object.get("data").entries().map(|(key, _)| key);
    let file = match (&entry.file, keys().collect::<Vec<_>>().as_slice()) {
        (Some(file), keys) if keys.contains(&file.as_str()) => file.as_str(),
        (Some(file), _) => return Err(missing(&format!("file `{file}`"), keys())),
        (None, [only]) => only,
        (None, _) => return Err(format!("{object} does not hold exactly one file; name one under `file`")),
    };
    let text = object.get("data").get(file).str();
    let (tree, path) = (yaml::parse(text.as_bytes()).ok(), object.location().path);
    let documents: Vec<Value> = tree.iter().flat_map(|tree| tree.documents(&path)).map(Node::to_json).collect();
    let Ok([mut content @ Value::Object(_)]) = <[Value; 1]>::try_from(documents) else {
        return Err(format!("`{file}` is not one YAML or JSON map"));
    };
    for (path, new) in &entry.set {
        json_patch::merge(&mut content, &path.rsplit('.').fold(new.clone(), |inner, key| json!({key: inner})));
    }
    let is_json = text.trim_start().starts_with('{');
    edit::set(value, &["data"], file, if is_json { format!("{content:#}\n") } else { yaml::to_string(&content) });
    Ok(())
}

fn replace_wildcard(input: &mut [InputObject], groups: &[String], place: Node<'_>, findings: &mut Findings) {
    if groups.is_empty() {
        return fail(findings, "wildcardGroups", place, "it lists no group");
    }
    let mut is_used = false;
    for input in input.iter_mut().filter(|input| input.object().kind().ends_with("WebhookConfiguration")) {
        let mut value = input.object().to_json();
        let rules = edit::items_mut(&mut value, "webhooks").iter_mut().flat_map(|it| edit::items_mut(it, "rules"));
        for rule in rules.filter(|rule| edit::items(&rule["apiGroups"]).iter().any(|group| group == "*")) {
            edit::set(rule, &[], "apiGroups", groups);
            is_used = true;
        }
        input.document = Document::edited(&value, input.object().node());
    }
    if !is_used {
        findings.add(&ENTRY_UNUSED, place, "no webhook covers the group `*`");
    }
}
