//! What the community repositories demand of a pull request, beyond the bundle in it.

use super::group;
use crate::finding::Findings;
use crate::olm::bundle::key;
use crate::olm::graph::{Channel, Entry, Graph};
use crate::olm::openshift::{OpenShiftRelease, Versions};
use crate::olm::{Bundle, File};
use crate::rules::Group;
use crate::text::quoted_list;
use crate::yaml::Node;

rules! {
    VERSION_PUBLISHED: "submit-version-published", Catalog, Error,
        "The hub already has this version, with other content.",
        "The hubs refuse changes to a published bundle, and clusters that have it would never take them.",
        "release the change as a new version";
    CSV_FILE_NAME: "submit-csv-file-name", Operatorhub, Error,
        "The CSV's file name does not end in `.clusterserviceversion.yaml`.",
        "The hubs' pipelines find the CSV by that name. OperatorHub.io does not take `.yml`.",
        "rename the file";
    NO_CATALOG: "submit-no-catalog", Catalog, Error,
        "The bundle's OpenShift range selects none of the hub's catalogs.",
        "The pipeline has no catalog to publish it in.",
        "extend `com.redhat.openshift.versions` to a release that the hub still serves";
    SECOND_HEAD: "submit-second-head", Catalog, Error,
        "The release's entry would leave a channel of a catalog template with two heads.",
        "The pipeline copies edges from `release-config.yaml` alone, never from the CSV. The bundle would be \
         published, and the catalog update that follows would fail.",
        "name the channel's head under `replaces` or `skips` in the release's `release-config.yaml`";
}

pub const GROUP: Group = group(RULES);

/// The oldest catalog of the OpenShift community repository.
const OLDEST_CATALOG: OpenShiftRelease = OpenShiftRelease::four(12);

/// `endings` are those that the hub looks for.
pub fn check_csv_file(bundle: &Bundle, endings: &[&str], findings: &mut Findings) {
    let is_named =
        |file: &File| endings.iter().any(|it| file.name().ends_with(&format!(".clusterserviceversion.{it}")));
    if let Some((file, _)) = bundle.manifests().find(|(file, object)| object.as_csv().is_some() && !is_named(file)) {
        findings.add(&CSV_FILE_NAME, file, format!("the hub would not find the CSV in `{}`", file.name()));
    }
}

pub fn check_openshift_range(bundle: &Bundle, findings: &mut Findings) {
    let has_ended = Versions::of(bundle).and_then(|versions| versions.max).is_some_and(|max| max < OLDEST_CATALOG);
    if let Some(range) = bundle.annotation(key::OPENSHIFT_VERSIONS).filter(|_| has_ended) {
        findings.add(
            &NO_CATALOG,
            range,
            format!("`{}` ends before the oldest catalog, {OLDEST_CATALOG}", range.text()),
        );
    }
}

/// Adds the entries of a `release-config.yaml` to the basic templates, as the pipeline will.
pub fn check_release_config(config: Node<'_>, name: &str, graph: &Graph<'_>, findings: &mut Findings) {
    for item in config.get("catalog_templates").items().filter(|item| is_basic(item.get("template_name").str(), graph))
    {
        let template = item.get("template_name").str();
        let is_meant = |channel: &&Channel| {
            channel.template.as_deref() == Some(template) && item.get("channels").strings().any(|it| it == channel.name)
        };
        for channel in graph.channels.iter().filter(is_meant) {
            let named: Vec<&str> = item.get("skips").strings().chain([item.get("replaces").str(), name]).collect();
            let leads_on = channel.entries.iter().flat_map(Entry::named).any(|link| link.text == name);
            let heads = channel.shape().heads.into_iter().map(|head| channel.entries[head].name.as_str());
            let left: Vec<&str> = heads.filter(|head| !named.contains(head)).collect();
            if !left.is_empty() && !leads_on && !channel.positions().contains_key(name) {
                let message = format!(
                    "in the channel `{}` of `{template}`, `{name}` would be a head beside {}",
                    channel.name,
                    quoted_list(left)
                );
                findings.add(&SECOND_HEAD, item.get("replaces"), message).related(&channel.at, "the channel");
            }
        }
    }
}

fn is_basic(template: &str, graph: &Graph<'_>) -> bool {
    let mut mapping = graph.package.ci().into_iter().flat_map(|ci| ci.at("fbc.catalog_mapping").items());
    mapping.any(|item| item.get("template_name").str() == template && item.get("type").str() != "olm.semver")
}
