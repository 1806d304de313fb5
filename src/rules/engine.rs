//! Running the registry over one package.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use rayon::prelude::*;

use super::kube::each_olm;
use super::{BundleContext, Check, Group, Options, PackageContext, groups};
use crate::finding::Findings;
use crate::k8s::Object;
use crate::k8s::object::flattened;
use crate::olm::File;
use crate::olm::platform::Olm;

/// What the object checks found in a file's content, and the path that they found it under.
type ObjectFindings = OnceLock<(Arc<Path>, Findings)>;

/// The findings of the chosen suites in the bundles that were asked for, before their severity is derived.
/// `done` is called after each bundle.
pub fn check(context: &PackageContext<'_>, done: &(dyn Fn() + Sync)) -> Findings {
    let options = context.options;
    let active: Vec<&Group> = groups().filter(|group| group.rules.iter().any(|rule| options.runs(rule))).collect();
    let (mut findings, of_package) =
        rayon::join(|| check_bundles(context, &active, done), || check_package(context, &active));
    findings.append(of_package);
    findings.list.retain(|finding| options.runs(finding.rule));
    findings
}

fn check_bundles(context: &PackageContext<'_>, active: &[&Group], done: &(dyn Fn() + Sync)) -> Findings {
    let options = context.options;
    let asked: Vec<_> = context
        .package
        .bundles
        .iter()
        .zip(context.asked)
        .filter_map(|(bundle, &asked)| asked.then_some(bundle))
        .collect();
    let content_of = |file: &File| file.content().map_or(0, |content| Arc::as_ptr(content).addr());
    let checked: HashMap<usize, ObjectFindings> = asked
        .iter()
        .flat_map(|bundle| bundle.manifests())
        .map(|(file, _)| (content_of(file), ObjectFindings::new()))
        .collect();
    let check_one = |&bundle: &&crate::olm::Bundle| {
        let mut findings = Findings::default();
        for (file, object) in bundle.manifests() {
            let (first_path, found) = checked[&content_of(file)].get_or_init(|| {
                let mut found = Findings::default();
                check_object(object, active, options, &mut found);
                let start = found.list.len();
                for further in only_on_v1(file, object).filter(|_| options.uses(Olm::V1)) {
                    check_object(further, active, options, &mut found);
                }
                each_olm::only_on(Olm::V1, &mut found, start);
                (Arc::clone(&file.path), found)
            });
            findings.append(moved(found.clone(), first_path, &file.path));
        }
        for group in active {
            if let Check::Bundle(check) = group.check {
                check(&BundleContext { bundle, options }, &mut findings);
            }
        }
        findings.list.iter_mut().for_each(|finding| finding.bundle = Some(Arc::clone(&bundle.dir)));
        done();
        findings
    };
    asked.par_iter().map(check_one).reduce(Findings::default, |mut all, more| {
        all.append(more);
        all
    })
}

fn check_object(object: Object<'_>, active: &[&Group], options: &Options, findings: &mut Findings) {
    for group in active {
        if let Check::Object(check) = group.check {
            check(object, options, findings);
        }
    }
}

/// The objects of a file that only OLM v1 installs: the items of a `List`, and the documents after the first.
fn only_on_v1<'a>(file: &'a File, first: Object<'a>) -> impl Iterator<Item = Object<'a>> {
    let all = file.documents().flat_map(flattened).filter_map(Object::new);
    all.filter(move |object| object.location() != first.location())
}

fn moved(mut findings: Findings, from: &Arc<Path>, to: &Arc<Path>) -> Findings {
    for finding in &mut findings.list {
        let related = finding.related.iter_mut().map(|(location, _)| location);
        for location in related.chain([&mut finding.location]).filter(|location| Arc::ptr_eq(&location.path, from)) {
            location.path = Arc::clone(to);
        }
    }
    findings
}

fn check_package(context: &PackageContext<'_>, active: &[&Group]) -> Findings {
    let mut findings = Findings::default();
    for group in active.iter().filter(|_| !context.options.without_history) {
        if let Check::Package(check) = group.check {
            check(context, &mut findings);
        }
    }
    let bundles = &context.package.bundles;
    let by_dir: HashMap<&Path, usize> =
        bundles.iter().enumerate().map(|(index, bundle)| (&*bundle.dir, index)).collect();
    findings.list.retain_mut(|finding| {
        let place = finding.bundle.as_ref().unwrap_or(&finding.location.path);
        let Some(&index) = place.ancestors().find_map(|dir| by_dir.get(dir)) else { return true };
        finding.bundle = Some(Arc::clone(&bundles[index].dir));
        context.asked[index]
    });
    findings
}
