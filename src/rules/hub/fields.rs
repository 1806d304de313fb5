//! The fields of the CSV that the OpenShift community pipeline asks for (redhat-openshift-ecosystem/operator-pipelines
//! 422dfd6, operatorcert/static_tests/community/bundle.py and validations.py).

use semver::Version;

use super::yaml::types;
use super::{CAPABILITIES, CATEGORIES, ICON_TYPES, syntax};
use crate::finding::Findings;
use crate::finding::rule::{Rule, Suite};
use crate::olm::Csv;
use crate::rules::csv::on_csv;
use crate::rules::{Group, Options};
use crate::yaml::Node;

rules! {
    CAPABILITY: "pipeline-capabilities", Community, Warning,
        "The annotation `capabilities` is absent, or is not one of the five capability levels.",
        "The console shows it, and the pipeline warns.",
        "use `Basic Install`, `Seamless Upgrades`, `Full Lifecycle`, `Deep Insights` or `Auto Pilot`";
    CATEGORY: "pipeline-categories", Community, Warning,
        "The annotation `categories` is absent, or is not a list of the pipeline's categories.",
        "The console shows it, and the pipeline warns.",
        "use the categories of OperatorHub.io other than `Observability`";
    CONTAINER_IMAGE: "pipeline-container-image", Community, Warning,
        "The annotation `containerImage` is absent, or is not an image with a repository and a tag or digest.",
        "The console shows it, and the pipeline warns.",
        "name the operator's image, as in `example.com/operator:1.0.0`";
    CREATED_AT: "pipeline-created-at", Community, Warning,
        "The annotation `createdAt` is absent, or is not an ISO 8601 date.",
        "The console shows it, and the pipeline warns.",
        "write it as `2026-02-03T04:05:06Z`";
    REPOSITORY: "pipeline-repository", Community, Warning,
        "The annotation `repository` is absent, or is not an `http` or `https` URL.",
        "The console shows it, and the pipeline warns.",
        "give the address of the operator's source";
    SUPPORT: "pipeline-support", Community, Warning,
        "The annotation `support` is absent, or is not at least 3 characters.",
        "The console shows it, and the pipeline warns.",
        "name who supports the operator";
    SHORT_DESCRIPTION: "pipeline-short-description", Community, Warning,
        "The annotation `description` is absent, or is not at least 10 characters.",
        "The console shows it, and the pipeline warns.",
        "say in a sentence what the operator does";
    DISPLAY_NAME: "pipeline-display-name", Community, Error,
        "`spec.displayName` is absent, or is not at least 3 characters.",
        "The pipeline fails the pull request.",
        "give the operator's name as people write it";
    DESCRIPTION: "pipeline-description", Community, Error,
        "`spec.description` is absent, or is not at least 20 characters.",
        "The pipeline fails the pull request.",
        "describe the operator in Markdown";
    ICON: "pipeline-icon", Community, Error,
        "`spec.icon` is absent, or is not a list of images in padded base64.",
        "The pipeline fails the pull request.",
        "give `base64data`, and a `mediatype` of `image/svg+xml`, `image/png`, `image/jpeg` or `image/gif`";
    VERSION: "pipeline-version", Community, Error,
        "`spec.version` is absent, or is not a semantic version.",
        "The pipeline fails the pull request.",
        "write three numbers, without a `v`";
    MAINTAINERS: "pipeline-maintainers", Community, Error,
        "`spec.maintainers` is absent, or is not a list of names with email addresses.",
        "The pipeline fails the pull request.",
        "list at least one maintainer, with `name` and `email`";
    PROVIDER: "pipeline-provider", Community, Error,
        "`spec.provider.name` is absent, or is not at least 3 characters.",
        "The pipeline fails the pull request.",
        "name who publishes the operator";
    LINKS: "pipeline-links", Community, Error,
        "`spec.links` is absent, or is not a list of names with URLs.",
        "The pipeline fails the pull request.",
        "list at least one link, with `name` and `url`";
    KEYWORDS: "pipeline-keywords", Community, Warning,
        "`spec.keywords` is absent, or is not a list of strings.",
        "The console shows it, and the pipeline warns.",
        "list words that people would search for";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

/// The rule, the field's path, what it must be, and the test for that.
type FieldDemand = (&'static Rule, &'static str, &'static str, fn(Node<'_>) -> bool);

const DEMANDS: &[FieldDemand] = &[
    (&CAPABILITY, "metadata.annotations.capabilities", "one of the five capability levels", |node| {
        CAPABILITIES.contains(&node.str())
    }),
    (&CATEGORY, "metadata.annotations.categories", "a list of the pipeline's categories", are_categories),
    (
        &CONTAINER_IMAGE,
        "metadata.annotations.containerImage",
        "an image with a repository and a tag or digest",
        is_image,
    ),
    (&CREATED_AT, "metadata.annotations.createdAt", "an ISO 8601 date", |node| syntax::is_date(node.str())),
    (&REPOSITORY, "metadata.annotations.repository", "an `http` or `https` URL", is_web_address),
    (&SUPPORT, "metadata.annotations.support", "at least 3 characters", |node| has_length(node.str(), 3)),
    (&SHORT_DESCRIPTION, "metadata.annotations.description", "at least 10 characters", |node| {
        has_length(node.str(), 10)
    }),
    (&DISPLAY_NAME, "spec.displayName", "at least 3 characters", is_title),
    (&DESCRIPTION, "spec.description", "at least 20 characters", |node| has_length(node.str(), 20)),
    (&ICON, "spec.icon", "a list of images in padded base64", |node| is_list_of(node, is_icon)),
    (&VERSION, "spec.version", "a semantic version", |node| Version::parse(node.str()).is_ok()),
    (&MAINTAINERS, "spec.maintainers", "a list of names with email addresses", |node| {
        is_list_of(node, |item| has_strings(item, ["name", "email"]))
    }),
    (&PROVIDER, "spec.provider.name", "at least 3 characters", is_title),
    (&LINKS, "spec.links", "a list of names with URLs", |node| {
        is_list_of(node, |item| has_strings(item, ["name", "url"]))
    }),
    (&KEYWORDS, "spec.keywords", "a list of strings", |node| is_list_of(node, types::is_string)),
];

fn check(csv: Csv<'_>, options: &Options, findings: &mut Findings) {
    for &(rule, path, wanted, is_met) in DEMANDS.iter().filter(|_| options.has(Suite::Community)) {
        let field = csv.at(path);
        if !field.is_set() {
            findings.add(rule, field, format!("the CSV has no `{path}`"));
        } else if !is_met(field) {
            findings.add(rule, field.key_location(), format!("the CSV's `{path}` must be {wanted}"));
        }
    }
}

fn are_categories(node: Node<'_>) -> bool {
    let is_listed = |name| name != "Observability" && CATEGORIES.contains(&name);
    node.str().split(',').map(str::trim).all(is_listed)
}

fn is_image(node: Node<'_>) -> bool {
    let name_and_tag =
        node.str().rsplit_once('/').filter(|(path, _)| !path.is_empty()).and_then(|(_, last)| last.split_once(':'));
    name_and_tag.is_some_and(|(name, tag)| !name.is_empty() && !tag.is_empty())
}

fn is_web_address(node: Node<'_>) -> bool {
    node.str().split_once("://").is_some_and(|(scheme, rest)| matches!(scheme, "http" | "https") && !rest.is_empty())
}

fn has_length(text: &str, least: usize) -> bool {
    text.chars().take(least).count() == least
}

fn is_title(node: Node<'_>) -> bool {
    node.str().lines().next().is_some_and(|line| has_length(line, 3))
}

fn is_list_of(node: Node<'_>, is_item: fn(Node<'_>) -> bool) -> bool {
    node.is_seq() && !node.is_empty() && node.items().all(is_item)
}

fn has_strings(item: Node<'_>, keys: [&str; 2]) -> bool {
    keys.iter().all(|key| types::is_string(item.get(key)))
}

fn is_icon(icon: Node<'_>) -> bool {
    ICON_TYPES.contains(&icon.get("mediatype").str()) && syntax::is_base64(icon.get("base64data").str())
}
