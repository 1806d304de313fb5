//! `alm-examples`: from custom resources among the manifests, sample files and the base CSV.

use serde_json::Value;

use super::remedy::Remedy;
use super::run::{Item, Run};
use super::{edit, input};
use crate::finding::fate::Fate;
use crate::k8s::object::split_api_version;
use crate::k8s::{Crd, Object};
use crate::olm::csv::EXAMPLES;
use crate::rules::generation::content::{EXAMPLE_NOT_CREATED, EXAMPLE_UNSERVED};
use crate::rules::needs::settings::{Setting, settings};
use crate::text::quoted_list;

/// The annotation's value.
pub fn gather(run: &mut Run<'_>, base: &Value) -> String {
    let crds: Vec<Crd<'_>> =
        run.kept("apiextensions.k8s.io", "CustomResourceDefinition").iter().filter_map(|item| item.as_crd()).collect();
    let crd_of = |object: Object<'_>| crds.iter().copied().find(|crd| crd.defines(object));
    let mut examples = Vec::new();
    for item in run.unsettled() {
        let Some(crd) = crd_of(item.object) else { continue };
        if let Some(why) = unserved(crd, item.version()) {
            let remedy = Remedy::exclude(item.object, "its CRD does not serve its version");
            run.stop(&EXAMPLE_UNSERVED, item.get("apiVersion"), format!("{} is {why}", item.object), vec![remedy]);
        }
        // Beside a base CSV they are samples, which are there for nothing else.
        if base.is_null() {
            report_not_created(run, item);
        }
        run.settle(
            item,
            Fate::Inlined,
            format!("an example in `alm-examples`, of a {} kind", crd.scope().to_lowercase()),
        );
        examples.push(example(run, item.object, Some(crd)));
    }
    for sample in input::objects(&run.request.assets.examples, &mut run.findings) {
        let sample = Object::of(sample.root());
        if let Some(why) = crd_of(sample).and_then(|crd| unserved(crd, sample.version())) {
            run.findings.add(&EXAMPLE_UNSERVED, sample.get("apiVersion"), format!("the example {sample} is {why}"));
        }
        add(&mut examples, example(run, sample, crd_of(sample)));
    }

    let inherited = edit::text(&base["metadata"]["annotations"][EXAMPLES]);
    let is_unchanged = examples.is_empty() && !inherited.is_empty();
    for example in serde_json::from_str::<Vec<Value>>(inherited).unwrap_or_default() {
        let (group, version) = split_api_version(edit::text(&example["apiVersion"]));
        let crd = crds.iter().find(|crd| crd.api_group() == group && example["kind"] == crd.api_kind());
        if let Some((crd, why)) = crd.and_then(|crd| Some((crd, unserved(*crd, version)?))) {
            run.findings.add(
                &EXAMPLE_UNSERVED,
                crd.at("spec.versions"),
                format!("the base CSV's example of {} is {why}", crd.api_kind()),
            );
        }
        add(&mut examples, example);
    }
    if is_unchanged { inherited.to_owned() } else { format!("{:#}", Value::from(examples)) }
}

fn unserved(crd: Crd<'_>, version: &str) -> Option<String> {
    let served = || crd.versions().filter(|version| version.served).map(|version| version.name.str());
    served()
        .all(|name| name != version)
        .then(|| format!("at `{version}`, but {} serves only {}", *crd, quoted_list(served())))
}

/// Only a namespaced resource that is meant for some other namespace keeps one.
fn example(run: &Run<'_>, object: Object<'_>, crd: Option<Crd<'_>>) -> Value {
    if run.settings.csv.verbatim_examples {
        return object.to_json();
    }
    let mut value = edit::portable(object);
    if crd.is_none_or(|crd| crd.scope() == "Namespaced") && !run.own_namespaces.contains(object.namespace()) {
        edit::set(&mut value, &["metadata"], "namespace", object.namespace());
    }
    value
}

fn add(examples: &mut Vec<Value>, new: Value) {
    let is_same = |known: &Value| {
        ["/apiVersion", "/kind", "/metadata/name"].iter().all(|pointer| known.pointer(pointer) == new.pointer(pointer))
    };
    if !examples.iter().any(is_same) {
        examples.push(new);
    }
}

/// An operator that is told the name of such an object, as its configuration, seldom starts without it.
fn report_not_created<'a>(run: &mut Run<'a>, item: Item<'a>) {
    // A chart gives many objects one name.
    let has_namesake =
        ["ConfigMap", "Secret"].iter().flat_map(|kind| run.kept("", kind)).any(|it| it.name() == item.name());
    let names_it = |setting: &Setting<'_>| {
        setting.value == item.name()
            && setting.says(&["config", "configuration", "settings"])
            && !setting.says(&["namespace", "webhook"])
    };
    let reader = |deployment: Item<'a>| {
        Some((deployment, settings(deployment.as_deployment().pod()).into_iter().find(names_it)?))
    };
    let message = format!("{} becomes an example, which OLM never creates", item.object);
    let Some((deployment, setting)) = run.deployments().into_iter().find_map(reader).filter(|_| !has_namesake) else {
        run.findings.add(&EXAMPLE_NOT_CREATED, item.object, message);
        return;
    };
    let remedy = Remedy::accept(&EXAMPLE_NOT_CREATED, item.object, "users or the operator create it")
        .loses(&format!("{} has no configuration until someone creates {}", deployment.object, item.object));
    let message = format!("{message}, but `{}` of {} names it", setting.name, deployment.object);
    run.stop_if_strict(&EXAMPLE_NOT_CREATED, item, item.object, message, vec![remedy]);
}
