//! A version with a suffix, such as `1.0.0-hotfix1`, that is meant to come after the version without it.

use semver::Version;

use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::graph::Graph;
use crate::rules::{Check, Group, PackageContext};

rules! {
    #![Upgrade]
    SORTS_BELOW: "graph-suffix-sorts-below", Default, Warning,
        "A release adds a suffix to the version of a release that it is meant to follow.",
        "A suffix marks a pre-release, so `1.0.0-hotfix1` comes before 1.0.0. No cluster on 1.0.0 gets it, and one \
         that installs it may be moved back. It is an error for a new release whose suffix says that it is a fix.",
        "raise the patch number instead";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// Suffixes that say "after". A bare number may say that too.
const LATER_WORDS: [&str; 8] = ["fix", "hf", "hotfix", "p", "patch", "post", "rebuild", "rev"];

pub(super) fn check(graph: &Graph<'_>, context: &PackageContext<'_>, findings: &mut Findings) {
    let bundles = &graph.package.bundles;
    for (release, bundle) in bundles.iter().enumerate().filter(|(release, _)| context.asked[*release]) {
        let Some((version, csv)) = bundle.version().filter(|it| !it.pre.is_empty()).zip(bundle.csv()) else { continue };
        let plain = Version::new(version.major, version.minor, version.patch);
        let Some(base) = bundles.iter().position(|other| other.version() == Some(&plain)) else { continue };
        let names = |from: usize, to: usize| graph.declared[from].named().any(|it| graph.find(&it.text) == Some(to));
        // A file-based catalog follows an edge to a lower version, which `graph-downgrade` reports.
        if names(base, release) || (graph.mode.is_file_based() && graph.edges.predecessors(release).contains(base)) {
            continue;
        }
        let word = version.pre.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default().to_lowercase();
        let (says_later, is_late) = (LATER_WORDS.contains(&&*word), context.options.are_new && !context.asked[base]);
        if !says_later && !is_late {
            continue;
        }
        let of_minor =
            bundles.iter().filter_map(|it| it.version()).rfind(|it| (it.major, it.minor) == (plain.major, plain.minor));
        let next = Version { patch: of_minor.unwrap_or(&plain).patch.saturating_add(1), ..plain.clone() };
        findings
            .add(
                &SORTS_BELOW,
                csv.spec().get("version"),
                format!("{version} sorts below {plain}, so no cluster on {plain} gets it"),
            )
            .severity(if says_later && is_late { Severity::Error } else { Severity::Warning })
            .note("in a semantic version a suffix after `-` marks a pre-release, which comes before the plain version")
            .help(format!("release it as {next}"));
    }
}
