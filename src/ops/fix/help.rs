//! Help and fixes for a generated bundle. The rules know only its files, which the next run would overwrite, so what
//! they say is put in terms of `olmkit.yaml`.

use serde_json::{Value, json};

use crate::config::Config;
use crate::config::adapt::Adaptation;
use crate::finding::Finding;
use crate::finding::fix::{Edit, Fix, NewValue, Place};
use crate::finding::rule::Rule;
use crate::k8s::Object;
use crate::olm::bundle::key;
use crate::olm::csv::{EXAMPLES, SKIP_RANGE, SUGGESTED_NAMESPACE};
use crate::olm::{Bundle, File};
use crate::publish::bundle::is_generated;
use crate::rules::needs::images::{PLACEHOLDER, REGISTRY_CLOSED};
use crate::rules::needs::webhooks::BLOCKS_OWN_POD;
use crate::rules::practice::images::{NOT_PINNED, UNLISTED};
use crate::yaml::edit::{Segment, path_to};
use crate::yaml::{Location, Node};

/// The fields of the CSV's `spec` that have a key of the same name under `csv`.
const LISTING: [&str; 10] = [
    "displayName",
    "description",
    "icon",
    "keywords",
    "maintainers",
    "provider",
    "links",
    "maturity",
    "minKubeVersion",
    "nativeAPIs",
];

/// Other fields and files, and the key that each comes from. The first match counts.
const SOURCES: &[(&str, &str)] = &[
    (key::PACKAGE, "package"),
    (key::CHANNELS, "channels"),
    (key::DEFAULT_CHANNEL, "defaultChannel"),
    (key::OPENSHIFT_VERSIONS, "openshiftVersions"),
    (EXAMPLES, "examples"),
    (SUGGESTED_NAMESPACE, "namespace"),
    (SKIP_RANGE, "upgrade"),
    ("olm.maxOpenShiftVersion", "properties"),
    ("metadata/dependencies.yaml", "dependencies"),
    ("metadata/properties.yaml", "properties"),
    ("metadata.name", "csv.name"),
    ("spec.replaces", "upgrade"),
    ("spec.skips", "upgrade"),
    ("spec.installModes", "installModes"),
    ("spec.relatedImages", "images"),
    ("spec.customresourcedefinitions.owned", "csv.owned"),
    ("spec.customresourcedefinitions.required", "csv.required"),
    ("spec.apiservicedefinitions.owned", "apiServices"),
];

/// Rules whose faults have a key of their own, wherever they are reported.
const BY_RULE: [(&Rule, &str); 5] = [
    (&BLOCKS_OWN_POD, "adapt"),
    (&PLACEHOLDER, "images.operator"),
    (&REGISTRY_CLOSED, "images.set"),
    (&NOT_PINNED, "images.pin"),
    (&UNLISTED, "images.related"),
];

/// Rewrites the help and the fixes of each finding that lies in what `config` generates.
pub fn point_at_config(findings: &mut [Finding], bundles: &[Bundle], config: &Config) {
    for finding in findings.iter_mut().filter(|_| config.generates()) {
        let Some(bundle) = bundles.iter().find(|bundle| finding.location.path().starts_with(&bundle.dir)) else {
            continue;
        };
        let file = bundle.files.iter().find(|file| *file.path == *finding.location.path());
        if file.is_none_or(is_generated) {
            finding.help = help(finding, file);
            finding.fixes = finding.fixes.iter().filter_map(|fix| in_config(fix, bundle, config)).collect();
            finding.fixes.extend(by_key(finding, config));
            if let Some(fix) = finding.fixes.first() {
                finding.help += &format!(":\n{}", fix.snippet());
            }
        }
    }
}

/// For a fault that a key of the configuration mends anew in each version.
fn by_key(finding: &Finding, config: &Config) -> Option<Fix> {
    let list = Place::file(&config.path()).key("adapt");
    let fix = Fix::choice("spare the operator's pods from its webhooks").append(list, json!(Adaptation::SpareOwnPods));
    (*finding.rule == BLOCKS_OWN_POD).then_some(fix)
}

/// The key from which a field is generated. The field is a path in the CSV, an annotation or a file.
fn key_of(field: &str) -> Option<String> {
    let is_within = |outer: &str, field: &str| {
        field.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let annotation = field.strip_prefix("metadata.annotations.");
    if let Some((_, key)) = SOURCES.iter().find(|(source, _)| is_within(source, annotation.unwrap_or(field))) {
        return Some((*key).to_owned());
    }
    let listed = field.strip_prefix("spec.").filter(|rest| LISTING.iter().any(|name| is_within(name, rest)));
    let of_metadata =
        field.strip_prefix("metadata.").filter(|rest| is_within("annotations", rest) || is_within("labels", rest));
    listed.or(of_metadata).map(|rest| format!("csv.{rest}"))
}

/// The first field in backticks that has a key.
fn key_named_in(text: &str) -> Option<String> {
    text.split('`').skip(1).step_by(2).find_map(|quoted| key_of(quoted.split(": ").next()?))
}

/// The key that the finding's place comes from. A field that is absent is reported at its parent, and named in the text.
fn key_for(finding: &Finding, file: Option<&File>) -> Option<String> {
    let named = || key_named_in(&finding.message).or_else(|| key_named_in(&finding.help));
    if let Some((_, key)) = BY_RULE.iter().find(|(rule, _)| *rule == finding.rule) {
        return Some((*key).to_owned());
    }
    let Some(file) = file else { return named() };
    let keys = keys_to(file, &finding.location);
    let is_csv = file.root().and_then(Object::new).and_then(Object::as_csv).is_some();
    match file.relative.as_str() {
        _ if is_csv && keys.len() <= 2 && !keys.iter().any(|key| key == "install") => {
            let own = key_of(&keys.join("."));
            own.clone().filter(|key| key != "csv.annotations").or_else(named).or(own)
        }
        _ if is_csv => key_of(&keys.join(".")),
        "metadata/annotations.yaml" | "bundle.Dockerfile" => {
            keys.last().and_then(|last| key_of(last)).or_else(named).or(Some("annotations".to_owned()))
        }
        relative if relative.starts_with("tests/") => Some("scorecard".to_owned()),
        relative => key_of(relative),
    }
}

fn help(finding: &Finding, file: Option<&File>) -> String {
    let is_other_object = file.and_then(File::root).and_then(Object::new).is_some_and(|it| it.as_csv().is_none());
    let reword = |(index, part): (usize, &str)| {
        let (field, value) = part.split_at(part.find(": ").unwrap_or(part.len()));
        match part {
            _ if index % 2 == 0 => part.to_owned(),
            "metadata/annotations.yaml" => "olmkit.yaml".to_owned(),
            "manifests/" => "the bundle".to_owned(),
            _ => format!("`{}{value}`", key_of(field).filter(|_| !is_other_object).as_deref().unwrap_or(field)),
        }
    };
    // Some rules give one help for each kind of bundle.
    let by_hand = finding.help.split("; in olmkit.yaml").next().filter(|first| first.contains("`metadata/"));
    let advice: String = by_hand.unwrap_or(&finding.help).split('`').enumerate().map(reword).collect();
    let asks_no_edit = ["nothing", "tell users"].iter().any(|start| advice.starts_with(start));
    let stop = if advice.ends_with('?') { "" } else { "." };
    let told = key_named_in(&finding.help).filter(|key| advice.contains(&format!("`{key}`")));
    match (told, key_for(finding, file)) {
        (_, Some(key)) if key == "csv.icon" => {
            "set `csv.icon` in olmkit.yaml to `{file: PATH}`, an SVG, PNG, JPEG or GIF file".to_owned()
        }
        _ if asks_no_edit || advice.contains("olmkit.yaml") => advice,
        (Some(told), _) => advice.replacen(&format!("`{told}`"), &format!("`{told}` in olmkit.yaml"), 1),
        (None, Some(key)) => format!("{advice}{stop} In olmkit.yaml, this is `{key}`"),
        (None, None) if file.is_none() => advice,
        (None, None) => {
            format!("{advice}{stop} The bundle is generated, so change its source, or `patches` in olmkit.yaml")
        }
    }
}

/// The keys that lead to a place, up to the first list.
fn keys_to(file: &File, at: &Location) -> Vec<String> {
    let path = at.line().and_then(|_| path_to(file.documents(), at.span)).unwrap_or_default();
    path.into_iter()
        .skip(1)
        .map_while(|segment| if let Segment::Key(key) = segment { Some(key) } else { None })
        .collect()
}

/// The same fix as edits to the configuration, if each of its edits has a counterpart there.
fn in_config(fix: &Fix, bundle: &Bundle, config: &Config) -> Option<Fix> {
    let top = || Place::file(&config.path());
    let mut translated = Fix { edits: Vec::new(), ..fix.clone() };
    for edit in &fix.edits {
        let place = edit.place().filter(|place| place.exact)?;
        if *place.start.path() == *config.path() {
            translated.edits.push(edit.clone());
            continue;
        }
        let file = bundle.files.iter().find(|file| *file.path == *place.start.path())?;
        let mut path = path_to(file.documents(), place.start.span)?.split_off(1);
        path.extend(place.keys.iter().cloned().map(Segment::Key));
        let (object, is_key) = (file.root().and_then(Object::new)?, |at: usize, name: &str| {
            path.get(at) == Some(&Segment::Key(name.to_owned()))
        });
        let (kind, root, below) = match (&path[..], edit) {
            _ if object.as_csv().is_none() => (object.kind(), object.node(), &path[..]),
            ([_, _, Segment::Key(name)], Edit::Set(_, value)) if is_key(1, "annotations") && key_of(name).is_none() => {
                translated = translated.set(top().at("csv.annotations").key(name), value.clone());
                continue;
            }
            ([_, Segment::Key(name)], Edit::Set(_, value))
                if LISTING.contains(&name.as_str()) && value.value.is_string() =>
            {
                translated = translated.set(top().key("csv").key(name), value.clone());
                continue;
            }
            ([_, _, _, _, Segment::Index(index), below @ ..], _) if is_key(3, "deployments") && is_key(5, "spec") => {
                ("Deployment", object.at("spec.install.spec.deployments").item(*index), below)
            }
            _ => return None,
        };
        let name = if object.as_csv().is_some() { root.get("name").str() } else { object.name() };
        let entry = [("target", json!({"kind": kind, "name": name})), ("patch", merge_patch(root, below, edit)?)];
        translated = translated.append(top().key("patches"), NewValue::fields(entry).comment(&fix.title));
    }
    Some(translated)
}

/// A strategic merge patch, which names what it changes and so outlasts upstream's next version.
fn merge_patch(node: Node<'_>, path: &[Segment], edit: &Edit) -> Option<Value> {
    match (path, edit) {
        ([], Edit::Set(_, content)) if !content.value.is_object() || node.is_empty() => Some(content.value.clone()),
        ([], Edit::Remove(_)) => Some(Value::Null),
        ([Segment::Key(list), Segment::Index(index), rest @ ..], _) => {
            let item = node.get(list).item(*index);
            let is_merged = matches!(list.as_str(), "containers" | "initContainers" | "env" | "volumes");
            let mut patch = merge_patch(item, rest, edit).filter(|patch| is_merged && patch.is_object())?;
            patch["name"] = item.get("name").as_str()?.into();
            Some(json!({list: [patch]}))
        }
        ([Segment::Key(key), rest @ ..], _) => Some(json!({key: merge_patch(node.get(key), rest, edit)?})),
        _ => None,
    }
}
