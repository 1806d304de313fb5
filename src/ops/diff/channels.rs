//! `diff --base` for what becomes of a package in catalogs: its channels, templates and `release-config.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::DiffOptions;
use super::known::quoted;
use crate::catalog::{CHANNEL, field, template};
use crate::config::Config;
use crate::diff::catalog::{self, Loss, PackageOffer};
use crate::diff::{Change, Class, Comparison};
use crate::error::Result;
use crate::finding::rule::{Severity, Suite};
use crate::finding::{Finding, Findings};
use crate::olm::graph::{Channel, DeclaredEdge, Entry, Graph, Mode, used_templates};
use crate::olm::{Bundle, File, Package};
use crate::report::Report;
use crate::rules::catalog::submission;
use crate::rules::diff::{self, templates};
use crate::rules::graph;
use crate::yaml::{Location, Node};

pub const RELEASE_CONFIG: &str = "release-config.yaml";

/// The faults of the templates, and of the `release-config.yaml` of the bundles in `announced`.
pub fn check_sources(
    package: &Package,
    announced: &BTreeSet<&Path>,
    options: &DiffOptions,
    config: &Config,
) -> Result<Report> {
    let (mut findings, graph) = (Findings::default(), Graph::new(package));
    templates::check_mapping(package, &mut findings);
    // The graph's rules report one that does not parse.
    for file in used_templates(package).filter(|file| file.tree().is_some()) {
        templates::check(file, &package.bundles, &mut findings);
    }
    // They also report a channel's shape in their own words.
    let mut shapes = Findings::default();
    graph::check(&graph, &mut shapes);
    let errors: Vec<&Finding> = shapes.list.iter().filter(|finding| finding.severity == Severity::Error).collect();
    let subject = |it: &Finding| (Arc::clone(&it.location.path), quoted(&it.message).next().map(str::to_owned));
    findings.list.retain(|finding| errors.iter().all(|error| subject(error) != subject(finding)));

    let is_announced = |bundle: &Bundle| announced.contains(&*bundle.dir);
    for (bundle, file) in release_configs(package, announced) {
        submission::check_release_config(file, bundle.name(), &graph, &mut findings);
    }
    let mut report = options.apply(findings, &package.bundles, config)?;
    if !announced.is_empty() && !options.suites.contains(&Suite::Community) {
        // Only that hub reads the file, so to have one is to ask for its rules on it.
        let mut found =
            DiffOptions { suites: vec![Suite::Community], ..options.clone() }.check(package, is_announced, config)?;
        found.findings.retain(|finding| {
            finding.location.path().ends_with(RELEASE_CONFIG) && finding.rule.suite == Suite::Community
        });
        report.findings.extend(found.findings);
    }
    Ok(report)
}

fn release_configs<'a>(package: &'a Package, announced: &BTreeSet<&Path>) -> Vec<(&'a Bundle, Node<'a>)> {
    let bundles = package.bundles.iter().filter(|bundle| announced.contains(&*bundle.dir));
    bundles.filter_map(|bundle| Some((bundle, bundle.file(RELEASE_CONFIG)?.root()?))).collect()
}

/// Adds to `report` what changes in the catalogs that are built from the package. `against` names it at the base.
pub fn compare(
    (before, after): (&Package, &Package),
    against: &Path,
    announced: &BTreeSet<&Path>,
    options: &DiffOptions,
    config: &Config,
    report: &mut Report,
) -> Result<()> {
    let (old, mut new) = (Graph::new(before), Graph::new(after));
    if old.channels.is_empty() || new.unreadable.iter().chain(&old.unreadable).any(|part| part.is_fault) {
        return Ok(());
    }
    announce(&mut new, &release_configs(after, announced));
    let is_gone = |old: &&Bundle| after.bundles.iter().all(|new| new.name() != old.name());
    // A template may list a release whose folder is gone, and must then go on serving it.
    let retired =
        before.bundles.iter().filter(is_gone).filter(|_| old.mode != Mode::Templates).map(Bundle::name).collect();
    let name = after.newest().map_or("", Bundle::package);
    for (from, to) in pairs(&old, &new) {
        let mut changes = catalog::compare(name, &offer(&old, from, to), &offer(&new, to, from), &retired);
        // Where the bundles make the channels, their own changes say the rest.
        changes.retain(|(_, loss)| loss.is_some() || (from.is_some() && to.is_some()));
        let bundle = to.or(from).map_or(&after.dir, |template| &template.path);
        let against = from.map_or_else(|| against.to_owned(), |template| against.join(&template.relative));
        add(changes, (bundle, &against), &after.bundles, options, config, report)?;
    }
    Ok(())
}

/// Adds the changes to one catalog to `report`, with a finding for each loss.
pub fn add(
    changes: Vec<(Change, Option<Loss>)>,
    (subject, against): (&Arc<Path>, &Path),
    bundles: &[Bundle],
    options: &DiffOptions,
    config: &Config,
    report: &mut Report,
) -> Result<()> {
    // What follows from an error in the same file is no finding of its own.
    let is_faulty = report.findings.iter().any(|it| it.severity == Severity::Error && it.location.path == *subject);
    let mut kept = Vec::new();
    for (mut change, loss) in changes {
        if let Some(loss) = loss {
            let mut findings = Findings::default();
            if !is_faulty {
                diff::report_loss(&change, &loss, bundles, &mut findings);
            }
            let judged = options.apply(findings, bundles, config)?;
            if judged.fails(Severity::Error) {
                let is_echo = |it: &Finding| {
                    [&graph::STRANDED, &graph::NO_UPGRADE_PATH, &graph::CHANNEL_REMOVED].contains(&it.rule)
                        && it.severity < Severity::Error
                        && quoted(&it.message).any(|name| name == change.name)
                };
                report.findings.retain(|finding| !is_echo(finding));
            } else if !is_faulty {
                // The entry that accepts the finding accepts the change.
                change.class = Class::Notable;
            }
            report.merge(judged);
        }
        kept.push(change);
    }
    if !kept.is_empty() {
        kept.sort_by_key(|change| std::cmp::Reverse(change.class));
        let comparison = Comparison {
            bundle: Arc::clone(subject),
            against: Some(against.into()),
            changes: kept,
            ignored: Vec::new(),
        };
        report.changes.get_or_insert_default().push(comparison);
    }
    Ok(())
}

/// What makes the same catalog at the base and now: two templates, or on either side `None` for the whole package.
fn pairs<'a>(old: &Graph<'a>, new: &Graph<'a>) -> Vec<(Option<&'a File>, Option<&'a File>)> {
    let templates = |graph: &Graph<'a>| used_templates(graph.package).map(|it| (template::name(it), it)).collect();
    let (before, after): (BTreeMap<_, _>, BTreeMap<_, _>) = (templates(old), templates(new));
    let catalogs = |graph: &Graph<'a>| -> BTreeMap<&str, &str> {
        let mapping = templates::mapping(graph.package);
        mapping.flat_map(|(name, catalogs)| catalogs.strings().map(move |catalog| (catalog, name.str()))).collect()
    };
    let (mapped_before, mapped) = (catalogs(old), catalogs(new));
    let mut names: BTreeSet<(&str, &str)> =
        mapped_before.iter().filter_map(|(it, &from)| Some((from, *mapped.get(it)?))).collect();
    names.extend(before.keys().map(|&name| (name, name)));
    let pairs = names.into_iter().filter_map(|(from, to)| Some((Some(*before.get(from)?), Some(*after.get(to)?))));
    let mut pairs: Vec<_> = pairs.collect();
    // With no mapping to say which template took another's place, all that the package offered must still be offered.
    if pairs.is_empty() || (mapped_before.is_empty() && pairs.len() < before.len()) {
        pairs.push((None, None));
    }
    pairs
}

/// What one template offers, or the whole package. Objects are compared only if `other` has some too.
fn offer<'a>(graph: &Graph<'a>, file: Option<&'a File>, other: Option<&File>) -> PackageOffer<'a> {
    let is_meant =
        |channel: &&Channel| file.is_none_or(|file| channel.template.as_deref() == Some(template::name(file)));
    let releases = graph.package.bundles.iter();
    let has_objects = other.is_some_and(|other| template::objects(other).next().is_some());
    let objects = file.into_iter().filter(|_| has_objects).flat_map(template::objects);
    PackageOffer {
        channels: graph.channels.iter().filter(is_meant).cloned().collect(),
        versions: releases.filter_map(|bundle| Some((bundle.name().to_owned(), bundle.version()?.clone()))).collect(),
        objects: objects.filter(|&object| field(object, "schema").str() != CHANNEL).collect(),
        at: file.or(graph.package.ci_file()).map_or_else(|| Location::from(&*graph.package.dir), Location::from),
    }
}

/// Adds to the channels of basic templates the entries that the hub will add once the releases are published.
fn announce(graph: &mut Graph<'_>, configs: &[(&Bundle, Node<'_>)]) {
    let link = |node: Node<'_>| {
        (!node.is_empty()).then(|| DeclaredEdge { text: node.text().into_owned(), at: node.location() })
    };
    for &(bundle, config) in configs {
        for item in config.get("catalog_templates").items() {
            let entry = Entry {
                name: bundle.name().to_owned(),
                at: item.location(),
                release: graph.find(bundle.name()),
                replaces: link(item.get("replaces")),
                skips: item.get("skips").items().filter_map(link).collect(),
                skip_range: link(item.get("skipRange")),
            };
            let is_meant = |channel: &&mut Channel| {
                channel.template.as_deref() == item.get("template_name").as_str()
                    && item.get("channels").strings().any(|name| name == channel.name)
                    && !channel.positions().contains_key(bundle.name())
            };
            graph.channels.iter_mut().filter(is_meant).for_each(|channel| channel.entries.push(entry.clone()));
        }
    }
}
