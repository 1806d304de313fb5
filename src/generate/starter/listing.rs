//! What the hubs show about an operator: taken from a chart where it has it, and otherwise asked for.

use serde_json::{Value, json};

use super::text::ConfigDraft;
use crate::olm::version;
use crate::rules::hub::{CATEGORIES, first_release_for};
use crate::text::{list, quoted_list};
use crate::yaml::Node;

const SAMPLE_KUBERNETES: &str = "1.27.0";

/// What the hubs ask of a CSV, by its place in the configuration, each with a sample.
const WANTED: [(&str, &str); 13] = [
    ("csv.displayName", "NAME"),
    ("csv.description", "{file: description.md} # at least 20 characters"),
    ("csv.icon", "{file: icon.svg}"),
    ("csv.provider", "{name: NAME}"),
    ("csv.maintainers", "[{name: NAME, email: ADDRESS}]"),
    ("csv.links", "[{name: Source, url: ADDRESS}]"),
    ("csv.keywords", "[WORD]"),
    ("csv.minKubeVersion", SAMPLE_KUBERNETES),
    ("csv.annotations.categories", "CATEGORY"),
    ("csv.annotations.capabilities", "Basic Install"),
    ("csv.annotations.description", "ONE SENTENCE"),
    ("csv.annotations.repository", "ADDRESS"),
    ("csv.annotations.support", "NAME"),
];

/// Takes over what a `Chart.yaml` says.
pub fn from_chart(chart: Node<'_>, outline: &mut ConfigDraft) {
    let text = |key: &str| Some(chart.get(key).str().trim()).filter(|text| !text.is_empty());
    let has_address = |person: &Node<'_>| !person.get("name").is_empty() && person.get("email").str().contains('@');
    let person = |person: Node<'_>| json!({"name": person.get("name").text(), "email": person.get("email").str()});
    let source = chart.get("sources").strings().next();
    let links = [("Home", text("home")), ("Source", source.filter(|url| Some(*url) != text("home")))];
    let links = links.into_iter().filter_map(|(name, url)| Some(json!({"name": name, "url": url?})));
    // Only a plain lower bound, such as `>= 1.25.0-0`, says which release is the oldest.
    let oldest = text("kubeVersion").and_then(|range| range.strip_prefix(">=")?.split_whitespace().next());
    let oldest = oldest.and_then(|bound| version::tolerant(bound.split(['-', ',']).next()?));
    for (key, value) in [
        ("displayName", json!(text("name"))),
        ("description", json!(text("description"))),
        ("keywords", chart.get("keywords").strings().collect()),
        ("maintainers", chart.get("maintainers").items().filter(has_address).map(person).collect()),
        ("links", links.collect()),
        ("minKubeVersion", json!(oldest.map(|version| version.to_string()))),
    ] {
        outline.set_inner(&["csv"], key, value);
    }
    outline.set_inner(&["csv", "annotations"], "description", text("description"));
    outline.set_inner(&["csv", "annotations"], "repository", source);
}

/// Those of [`WANTED`] that neither the base CSV nor the outline gives.
fn open(base: &Value, outline: &ConfigDraft) -> Vec<(&'static str, &'static str)> {
    // What operator-sdk's scaffolding fills in.
    let is_filler = |value: &Value| {
        ["your@email.com", "Provider Name", "TODO", ".domain\""].iter().any(|filler| value.to_string().contains(filler))
    };
    let is_open = |(path, _): &(&str, &str)| {
        let pointer = path.trim_start_matches("csv").replace('.', "/");
        let inherited = base[if pointer.starts_with("/annotations") { "metadata" } else { "spec" }].pointer(&pointer);
        outline.get("csv").pointer(&pointer).is_none() && inherited.is_none_or(|it| is_blank(it) || is_filler(it))
    };
    WANTED.into_iter().filter(is_open).collect()
}

/// Whether it holds no text, as the scaffolded icon `[{base64data: "", mediatype: ""}]`.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(entries) => entries.values().all(is_blank),
        scalar => scalar.is_null() || scalar == "",
    }
}

/// The `openshiftVersions` that goes with `minKubeVersion`, or with its sample, and why. `None` if there is one already.
fn openshift_range(base: &Value, outline: &ConfigDraft) -> Option<(String, String)> {
    let written = outline.get("csv")["minKubeVersion"].as_str().or(base["spec"]["minKubeVersion"].as_str());
    let oldest = written.and_then(version::tolerant).or_else(|| version::tolerant(SAMPLE_KUBERNETES))?;
    let first = first_release_for(&oldest);
    let why = format!("the OpenShift hub needs it beside minKubeVersion; OpenShift {first} is the first for {oldest}");
    outline.get("openshiftVersions").is_null().then(|| (format!("v{first}"), why))
}

/// Asks for what the hubs want in a base CSV that the maintainer edits.
pub fn ask_in_base(base: &Value, outline: &ConfigDraft, questions: &mut Vec<String>) {
    let open = open(base, outline);
    if !open.is_empty() {
        let keys = open.iter().map(|(path, _)| path.trim_start_matches("csv."));
        questions.push(format!("in the base CSV, the hubs want {}", quoted_list(keys)));
    }
    questions
        .extend(openshift_range(base, outline).map(|(range, why)| format!("`openshiftVersions: {range}`, as {why}")));
}

/// Asks for what the hubs want, with a hint in the configuration for each.
pub fn ask(base: &Value, deployments: &[&str], outline: &mut ConfigDraft, questions: &mut Vec<String>) {
    let open = open(base, outline);
    if deployments.len() > 1
        && outline.get("csv")["mainDeployment"].is_null()
        && base.pointer("/metadata/annotations/containerImage").is_none()
    {
        outline.hint("csv.mainDeployment", "NAME");
        questions.push(format!(
            "`csv.mainDeployment` picks the image that the hubs show, from {}",
            quoted_list(deployments)
        ));
    }
    if !open.is_empty() {
        let keys = open.iter().map(|(path, _)| path.trim_start_matches("csv."));
        questions.push(format!("under `csv`, the hubs want {}", quoted_list(keys)));
    }
    for (path, sample) in open {
        match path {
            "csv.annotations.categories" => outline.hint(path, format!("{sample} # from {}", list(CATEGORIES))),
            _ => outline.hint(path, sample),
        }
    }
    if let Some((range, why)) = openshift_range(base, outline) {
        outline.hint("openshiftVersions", format!("{range} # {why}"));
    }
    outline.hint("publish.reviewers", "[GITHUB_LOGIN]");
}
