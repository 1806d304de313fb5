//! The ClusterServiceVersion.
//!
//! Metadata comes from the base CSV, then the configuration, and passes through the template. What is derived
//! from the manifests is set afterwards, so that no template can lose it.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::rbac::Access;
use super::run::{Item, Run};
use super::serving::Serving;
use super::{edit, history, images, markers, templates};
use crate::config::csv::Text;
use crate::config::variables;
use crate::error::{Error, Result};
use crate::finding::fate::Fate;
use crate::k8s::Object;
use crate::olm::csv::{EXAMPLES, INSTALL_MODES, NAMESPACE_TEMPLATE, SKIP_RANGE, SUGGESTED_NAMESPACE};
use crate::olm::{Bundle, File};
use crate::rules::generation::input::{CONFLICT, ENTRY_UNUSED, VARIABLE_UNEXPANDED};
use crate::text::closest;
use crate::yaml::{self, Location, Span};

const ANNOTATIONS: &[&str] = &["metadata", "annotations"];

/// What the other steps derived.
pub struct Parts<'a> {
    pub modes: Vec<&'static str>,
    pub serving: Serving<'a>,
    pub access: Access<'a>,
    pub deployments: Vec<(Item<'a>, Value)>,
    pub owned: Vec<Value>,
    pub examples: String,
    pub namespace: Option<Value>,
    pub labels: BTreeMap<String, String>,
}

/// The base CSV, or null.
pub fn base(run: &mut Run<'_>) -> Result<Value> {
    let found = run.open("operators.coreos.com", "ClusterServiceVersion");
    if let [first, second, ..] = found[..] {
        run.findings
            .add(&CONFLICT, second.object, "the source has two CSVs, and only one can be the base")
            .related(first.object, "the other");
    }
    let configured = run.settings.csv.base.as_ref().and_then(|path| run.request.assets.files.get(path));
    for &item in &found {
        match configured {
            Some(_) => run.settle(item, Fate::Dropped, "`csv.base` is the base instead"),
            None => {
                run.settle(item, Fate::Inlined, "the base of the CSV; its install strategy and version are made anew")
            }
        }
    }
    let object = match configured {
        Some(file) => Some(object_of(file, "ClusterServiceVersion")?),
        None => found.first().map(|item| item.object),
    };
    let mut base = object.map_or(Value::Null, metadata_of);
    if !run.request.assets.go.is_empty() {
        let mut owned = edit::items(&base["spec"]["customresourcedefinitions"]["owned"]).to_vec();
        markers::apply(&run.request.assets.go, &mut owned, &marked_apis(run))?;
        edit::set_list(&mut base, &["spec", "customresourcedefinitions"], "owned", owned);
    }
    Ok(base)
}

/// The served versions of the bundle's CRDs. Like operator-sdk, it takes only those that a `PROJECT` lists.
fn marked_apis(run: &Run<'_>) -> Vec<markers::MarkedVersion> {
    let listed = run.request.assets.project.as_ref().and_then(File::root).map(|project| project.get("resources"));
    let mut apis = Vec::new();
    for crd in run.kept("apiextensions.k8s.io", "CustomResourceDefinition").iter().filter_map(|item| item.as_crd()) {
        apis.extend(crd.versions().filter(|version| version.served).map(|version| markers::MarkedVersion {
            name: crd.name().to_owned(),
            group: crd.api_group().to_owned(),
            version: version.name.str().to_owned(),
            kind: crd.api_kind().to_owned(),
        }));
    }
    apis.retain(|api| {
        listed.is_none_or(|all| {
            all.items().any(|it| it.get("kind").str() == api.kind && it.get("version").str() == api.version)
        })
    });
    apis
}

/// The first object of a file that the configuration names.
pub fn object_of<'a>(file: &'a File, kind: &str) -> Result<Object<'a>> {
    if let Some(error) = file.syntax_error() {
        return Err(error.in_file(&file.path));
    }
    let object = file.root().and_then(Object::new).filter(|object| object.kind() == kind);
    object.ok_or_else(|| Error::new(format!("this file does not start with a {kind}")).at(file))
}

/// A CSV without what belongs to one release, and without the blanks that scaffolding leaves.
pub fn metadata_of(csv: Object<'_>) -> Value {
    let mut base = edit::portable(csv);
    edit::retain(&mut base, "spec", |key, value| !matches!(key, "install" | "version") && !value.is_null());
    if let Some(spec) = base.get_mut("spec") {
        edit::retain(spec, "icon", |_, icon| !edit::text(&icon["base64data"]).is_empty());
    }
    // The peers read a bare `certified: false` as text, and OLM v1 refuses it.
    for section in ["annotations", "labels"] {
        for (key, value) in csv.get("metadata").get(section).entries().filter(|(_, value)| value.as_str().is_none()) {
            edit::set(&mut base, &["metadata", section], key, value.text());
        }
    }
    base
}

pub fn install_modes(run: &Run<'_>, base: &Value) -> Vec<&'static str> {
    let configured =
        run.settings.install_modes.as_ref().map(|modes| modes.iter().map(|mode| json!(mode)).collect::<Vec<_>>());
    let inherited = edit::items(&base["spec"]["installModes"]).iter().filter(|mode| mode["supported"] == true);
    let chosen = configured.unwrap_or_else(|| inherited.map(|mode| mode["type"].clone()).collect());
    INSTALL_MODES
        .into_iter()
        .filter(|mode| chosen.iter().any(|chosen| chosen == mode) || (chosen.is_empty() && *mode == "AllNamespaces"))
        .collect()
}

pub fn assemble(run: &mut Run<'_>, base: &Value, parts: Parts<'_>) -> Result<Value> {
    let request = run.request;
    let mut metadata =
        json!({"metadata": {"annotations": {}, "labels": parts.labels}, "spec": {"displayName": request.package}});
    if !base.is_null() {
        json_patch::merge(&mut metadata, base);
    }
    // The base is one of the manifests, whose braces are left alone until the maintainer defines a variable.
    if let Some(text) = base["spec"]["description"].as_str().filter(|_| !run.settings.variables.is_empty()) {
        edit::set(&mut metadata, &["spec"], "description", request.config.expand(text, request.version));
    }
    json_patch::merge(&mut metadata, &configured(run)?);
    for (value, name) in request.config.unexpanded() {
        report_unexpanded(run, value.location(), name);
    }
    let pattern = run.settings.csv.name.as_deref().unwrap_or("{{ package }}.v{{ version }}");
    let name = request.config.expand(pattern, request.version).replace('+', "-").to_lowercase();
    let context = json!({
        "name": name, "package": request.package, "version": request.version.to_string(), "namespace": run.namespace,
        "annotations": metadata["metadata"]["annotations"], "labels": metadata["metadata"]["labels"], "spec": metadata["spec"],
    });
    let mut csv = templates::CSV.render_yaml(request.assets, &context)?;
    if let Some(metadata) = csv.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.retain(|_, value| *value != json!({}));
    }
    annotate(run, &mut csv, &parts);
    set_edges(run, &mut csv);

    let modes = INSTALL_MODES.map(|mode| json!({"type": mode, "supported": parts.modes.contains(&mode)}));
    edit::set(&mut csv, &["spec"], "installModes", modes.to_vec());
    let deployments: Vec<Value> = parts.deployments.into_iter().map(|(_, entry)| entry).collect();
    edit::set(&mut csv, &["spec"], "install", json!({"strategy": "deployment", "spec": {"deployments": deployments}}));
    edit::set_list(&mut csv, &["spec", "install", "spec"], "permissions", parts.access.entries(false));
    edit::set_list(&mut csv, &["spec", "install", "spec"], "clusterPermissions", parts.access.entries(true));
    edit::set_list(&mut csv, &["spec", "customresourcedefinitions"], "owned", parts.owned);
    edit::set_list(&mut csv, &["spec", "apiservicedefinitions"], "owned", parts.serving.api_services);
    // Definitions written by hand in a base CSV stand only while the manifests have none of their own.
    if !parts.serving.webhooks.is_empty() || run.items.iter().any(|item| item.kind().ends_with("WebhookConfiguration"))
    {
        edit::set_list(&mut csv, &["spec"], "webhookdefinitions", parts.serving.webhooks);
    }
    Ok(csv)
}

/// The configuration's `csv` section, in the shape of a CSV.
fn configured(run: &mut Run<'_>) -> Result<Value> {
    let (csv, files) = (&run.settings.csv, &run.request.assets.files);
    let description = match &csv.description {
        Some(Text::Inline(text)) => Some(text.clone()),
        Some(Text::File(name)) => match files.get(&name.file) {
            Some(file) => Some(expanded_file(run, file)?),
            None => None,
        },
        None => None,
    };
    let icon = csv.icon.as_ref().and_then(|name| files.get(&name.file)).map(icon_of).transpose()?;
    let mut spec = json!({
        "displayName": csv.display_name, "description": description, "icon": icon, "keywords": csv.keywords,
        "maintainers": csv.maintainers, "provider": csv.provider, "links": csv.links, "maturity": csv.maturity,
        "minKubeVersion": csv.min_kube_version, "nativeAPIs": csv.native_apis,
        "customresourcedefinitions": csv.required.as_ref().map(|required| json!({"required": required})),
    });
    edit::map_at(&mut spec, &[]).retain(|_, value| !value.is_null());
    Ok(json!({"metadata": {"annotations": csv.annotations, "labels": csv.labels}, "spec": spec}))
}

fn expanded_file(run: &mut Run<'_>, file: &File) -> Result<String> {
    let (config, version, text) = (run.request.config, run.request.version, text_of(file)?);
    for (line, text) in (1..).zip(text.lines()) {
        for name in variables::names(&config.expand(text, version)) {
            report_unexpanded(run, file.location(Span { line, column: 1, length: 0 }), name);
        }
    }
    Ok(config.expand(&text, version))
}

fn report_unexpanded(run: &mut Run<'_>, at: Location, name: &str) {
    let mut known = variables::BUILT_IN.into_iter().chain(run.settings.variables.keys().map(String::as_str));
    let help = match closest(name, known.clone()) {
        _ if known.any(|known| known == name) => "this key takes no variables; write the value out".to_owned(),
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("define it under `variables`, or pass `--set {name}=VALUE`"),
    };
    run.findings.add(&VARIABLE_UNEXPANDED, at, format!("`{{{{ {name} }}}}` stays as it is written")).help(help);
}

/// With LF line ends, so that a checkout on Windows gives the same bundle.
pub fn text_of(file: &File) -> Result<String> {
    let text = yaml::decode(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?;
    Ok(text.replace("\r\n", "\n"))
}

fn icon_of(file: &File) -> Result<Value> {
    let bytes = file.bytes().unwrap_or_default();
    let (media_type, bytes) = match bytes {
        [0x89, b'P', b'N', b'G', ..] => ("image/png", bytes.to_vec()),
        [0xFF, 0xD8, 0xFF, ..] => ("image/jpeg", bytes.to_vec()),
        [b'G', b'I', b'F', b'8', ..] => ("image/gif", bytes.to_vec()),
        _ => match text_of(file).ok().filter(|text| text.contains("<svg")) {
            Some(text) => ("image/svg+xml", text.into_bytes()),
            None => return Err(Error::new("the icon is not an SVG, PNG, JPEG or GIF image").at(file)),
        },
    };
    Ok(json!([{"mediatype": media_type, "base64data": BASE64_STANDARD.encode(bytes)}]))
}

fn annotate(run: &mut Run<'_>, csv: &mut Value, parts: &Parts<'_>) {
    let image = main_image(run);
    let annotations = edit::map_at(csv, ANNOTATIONS);
    annotations.insert(EXAMPLES.to_owned(), parts.examples.as_str().into());
    if let Some(image) = image.filter(|_| !run.settings.csv.annotations.contains_key("containerImage")) {
        annotations.insert("containerImage".to_owned(), image.into());
    }
    if let Some(time) = run.request.created_at.filter(|_| !run.settings.csv.annotations.contains_key("createdAt")) {
        annotations.insert("createdAt".to_owned(), time.into());
    }
    if let Some(namespace) = &parts.namespace {
        annotations.insert(SUGGESTED_NAMESPACE.to_owned(), namespace["metadata"]["name"].clone());
        let says_more = namespace["metadata"].as_object().is_some_and(|metadata| metadata.len() > 1);
        if says_more || annotations.contains_key(NAMESPACE_TEMPLATE) {
            annotations.insert(NAMESPACE_TEMPLATE.to_owned(), format!("{namespace:#}").into());
        }
    }
}

fn main_image<'a>(run: &mut Run<'a>) -> Option<&'a str> {
    let (deployments, images) = (run.deployments(), &run.settings.images);
    let main = match (&run.settings.csv.main_deployment, deployments.as_slice()) {
        (None, [only]) => Some(only),
        (None, _) if images.operator.is_some() => return images.operator.as_deref(),
        (None, all) if !images.set.is_empty() => {
            let main = images::main_deployment(&all.iter().map(|item| item.object).collect::<Vec<_>>());
            all.iter().find(|item| Some(item.name()) == main.map(Object::name))
        }
        (None, _) => None,
        (Some(name), all) => all.iter().find(|item| item.name() == name).or_else(|| {
            let place = run.request.config.node().at("csv.mainDeployment");
            run.findings.add(&ENTRY_UNUSED, place, format!("there is no Deployment `{name}`"));
            None
        }),
    };
    images::main_container(main?.as_deployment().pod())?.get("image").as_str()
}

fn set_edges(run: &mut Run<'_>, csv: &mut Value) {
    let (request, upgrade) = (run.request, &run.settings.upgrade);
    let channels = run.settings.release_channels();
    let mut edges = history::edges(request.history, request.config, request.version, &channels, &mut run.findings);
    let explicit = upgrade.edges.iter().rfind(|explicit| explicit.release.0 == *request.version);
    let mut has_none = explicit.is_some_and(|it| it.replaces.as_deref() == Some(""));
    // A version that is made again keeps its edges, whatever history is at hand. The base CSV still has its say.
    if let Some(current) = request.assets.current.as_ref().and_then(Bundle::csv) {
        let left_open = |key: &str| Some(current.spec().get(key)).filter(|_| csv["spec"][key].is_null());
        if explicit.is_none_or(|it| it.replaces.is_none() && it.skips.is_none()) {
            edges.replaces = request.assets.follows.clone().or(left_open("replaces").map(|it| it.str().to_owned()));
            edges.skips = left_open("skips").into_iter().flat_map(|it| it.strings().map(str::to_owned)).collect();
            has_none = request.assets.follows.as_deref() == Some("");
        }
        if upgrade.skip_range && explicit.is_none_or(|it| it.skip_range.is_none()) {
            edges.skip_range = current.annotations().get(SKIP_RANGE).as_str().map(str::to_owned).or(edges.skip_range);
        }
    }
    if let Some(replaces) = edges.replaces.filter(|name| !name.is_empty()) {
        edit::set(csv, &["spec"], "replaces", replaces);
    }
    if !edges.skips.is_empty() {
        edit::set(csv, &["spec"], "skips", edges.skips);
    }
    if let Some(range) = edges.skip_range {
        edit::set(csv, ANNOTATIONS, SKIP_RANGE, range);
    }
    // The OpenShift hub's pipeline fails on an empty `replaces`.
    edit::retain(csv, "spec", |key, value| key != "replaces" || !(has_none || value == ""));
}
