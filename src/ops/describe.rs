//! `explain`, and the reference pages of `rules`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::finding::rule::Rule;
use crate::finding::scope::Stage;
use crate::olm::platform::Platforms;
use crate::rules;

/// Rules that are documented together.
struct Family {
    /// As `--family` and the name of its page spell it.
    name: &'static str,
    title: &'static str,
    /// The modules of `rules` that declare them, each with where their facts come from. The first match counts.
    modules: &'static [(&'static str, &'static str)],
}

const OWN: &str = "olmkit's own";
const API_SERVER: &str = "kube-apiserver 1.34, which the tests compare with";
const OLM_INSTALL: &str = "operator-lifecycle-manager v0.46, `pkg/controller/install`";
const OLM_PLAN: &str = "operator-lifecycle-manager v0.46, `pkg/controller/operators/catalog`";
const OLM_RESOLVER: &str = "operator-lifecycle-manager v0.46, `pkg/controller/registry/resolver`";
const OLM_STATUS: &str = "operator-lifecycle-manager v0.46, `pkg/controller/operators`";
const VALIDATORS: &str = "operator-framework/api v0.45, `pkg/validation`";
const OPM_BUNDLE: &str = "operator-registry v1.73, `pkg/registry`";
const OPM_CATALOG: &str = "operator-registry v1.73, `alpha/declcfg` and `alpha/model`";
const OLM_V1: &str = "operator-controller v1.10, `internal/operator-controller/rukpak`";
const HUBS: &str = "the hubs' pipelines, which [Submitting](../submitting.md) names";

const FAMILIES: &[Family] = &[
    Family {
        name: "bundle",
        title: "A bundle's files and metadata",
        modules: &[
            ("bundle::collisions", OLM_INSTALL),
            ("bundle::objects", OLM_PLAN),
            ("bundle::pods", OLM_INSTALL),
            ("bundle::references", OLM_PLAN),
            ("bundle::removed", "Kubernetes' guide to deprecated APIs"),
            ("bundle::requirements", OLM_RESOLVER),
            ("bundle::near_miss", OWN),
            ("bundle", OPM_BUNDLE),
            ("subjects", OLM_PLAN),
            ("policy", OWN),
        ],
    },
    Family {
        name: "csv",
        title: "The ClusterServiceVersion",
        modules: &[("csv::webhooks", OLM_INSTALL), ("csv::admission", API_SERVER), ("csv", VALIDATORS)],
    },
    Family {
        name: "kubernetes",
        title: "What the API server demands",
        modules: &[("crd", API_SERVER), ("kube", API_SERVER)],
    },
    Family {
        name: "needs",
        title: "What the operator needs to run",
        modules: &[
            ("needs", "operators that were run on OLM v0.46"),
            ("practice", VALIDATORS),
            ("multiarch", VALIDATORS),
        ],
    },
    Family {
        name: "upgrades",
        title: "Upgrades and their graph",
        modules: &[("upgrade", OLM_PLAN), ("graph", OPM_CATALOG)],
    },
    Family {
        name: "platforms",
        title: "OLM v1, OpenShift and dependencies",
        modules: &[
            ("olm_v1", OLM_V1),
            ("dependencies", OLM_RESOLVER),
            ("constraints", "OpenShift's default constraints, which [Platforms](../platforms.md) names"),
        ],
    },
    Family { name: "hubs", title: "What the hubs demand", modules: &[("hub", HUBS), ("catalog::submission", HUBS)] },
    Family { name: "generation", title: "Generating a bundle", modules: &[("generation", OLM_PLAN)] },
    Family { name: "catalogs", title: "Catalogs and the CI gate", modules: &[("catalog", OPM_CATALOG), ("diff", OWN)] },
    Family { name: "clusters", title: "Live clusters", modules: &[("preflight", OLM_STATUS), ("doctor", OLM_STATUS)] },
];

/// A case that fires and its near miss. A test writes them from the rule's cases.
#[derive(Deserialize)]
struct RuleExample {
    failing: String,
    passing: String,
    /// Why the second one passes.
    because: String,
    /// `safe` or `unsafe`, if any of the rule's cases has a fix.
    fix: Option<String>,
}

static EXAMPLES: LazyLock<BTreeMap<String, RuleExample>> =
    LazyLock::new(|| serde_json::from_str(include_str!("../rules/examples.json")).unwrap_or_default());

/// The rule's family and its source.
fn family_of(rule: &Rule) -> Option<(&'static Family, &'static str)> {
    let module = rule.scope.module.split_once("::rules::")?.1;
    let is_within =
        |parent: &str| module.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
    FAMILIES.iter().find_map(|family| Some((family, family.modules.iter().find(|(parent, _)| is_within(parent))?.1)))
}

/// The rules of one family, or all of them.
pub fn rules_of(family: Option<&str>) -> Result<Vec<&'static Rule>> {
    let names = || FAMILIES.iter().map(|family| family.name);
    match family {
        Some(name) if names().all(|known| known != name) => Err(Error::new(format!("there is no family `{name}`"))
            .with_help(format!("the families are {}", crate::text::quoted_list(names())))),
        Some(name) => {
            Ok(rules::all().into_iter().filter(|rule| family_of(rule).is_some_and(|(it, _)| it.name == name)).collect())
        }
        None => Ok(rules::all()),
    }
}

/// One rule in full, as Markdown that also reads well as plain text.
pub fn explain(rule: &Rule) -> String {
    let example = EXAMPLES.get(rule.id);
    let mut text = format!("{} {}\n\nFix: {}.\n\n", rule.summary, rule.why, rule.help);
    let platforms = match rule.scope.platforms {
        Platforms::V0 => "OLM v0",
        Platforms::V1 => "OLM v1",
        _ => "OLM v0 and v1",
    };
    let _ = match rule.scope.stage {
        Some(Stage::Install) => writeln!(text, "- Platforms: {platforms}, at the install"),
        Some(Stage::Upgrade) => writeln!(text, "- Platforms: {platforms}, at an upgrade"),
        None => writeln!(text, "- Platforms: it decides no platform's verdict"),
    };
    let _ = match example.and_then(|example| example.fix.as_deref()) {
        Some("safe") => writeln!(text, "- Automatic fix: `olmkit fix`"),
        Some(_) => writeln!(text, "- Automatic fix: `olmkit fix --unsafe`"),
        None => writeln!(text, "- Automatic fix: none"),
    };
    if let Some((_, source)) = family_of(rule) {
        let _ = writeln!(text, "- Source: {source}");
    }
    if let Some(RuleExample { failing, passing, because, .. }) = example {
        let _ = write!(
            text,
            "\nThis fails:\n\n```yaml\n{failing}```\n\nThis passes ({because}):\n\n```yaml\n{passing}```\n"
        );
    }
    text
}

/// The reference page of `rules`, which are those of `family` if there is one.
pub fn reference(rules: &[&Rule], family: Option<&str>) -> String {
    let title = FAMILIES.iter().find(|known| Some(known.name) == family).map_or("Rules", |family| family.title);
    let mut page = format!(
        "# {title}\n\n<!-- Written by `make docs` from src/rules and the rules' test cases. -->\n\n\
         An example shows only what differs from a healthy bundle: `kettle`, with one deployment and one CRD at `v1`.\n"
    );
    for rule in rules {
        let _ = write!(
            page,
            "\n## {}\n\n**{}**, in the suite `{}`. {}",
            rule.id,
            rule.severity,
            rule.suite.name(),
            explain(rule)
        );
    }
    page
}
