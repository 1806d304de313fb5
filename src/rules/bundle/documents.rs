//! What the YAML of a file loses on its way to the cluster.

use std::path::Path;

use super::objects::UNSUPPORTED_KIND;
use crate::finding::rule::{Rule, Severity};
use crate::finding::{Draft, Findings};
use crate::k8s::Object;
use crate::olm::File;
use crate::rules::{BundleContext, Check, Group, fixes};
use crate::text::closest;
use crate::yaml::{KeyProblem, Leniency, Location, Span};

rules! {
    UNPARSABLE: "bundle-manifest-unparsable", Default, Error,
        "A file of the bundle is not YAML as opm reads it, or a manifest is not a Kubernetes object.",
        "opm skips the file, so what it holds is never installed. An empty file, or one that is not named as a \
         manifest, loses nothing, and only operator-sdk refuses it.",
        "make it one object with `apiVersion`, `kind` and `metadata`, or take it out of `manifests/`", V0;
    SEVERAL_DOCUMENTS: "bundle-multiple-documents", Default, Error,
        "A manifest file holds more than one YAML document.",
        "OLM v0 installs only the first, and reports success.",
        "give each object a file of its own", V0;
    KEY_REPEATED: "bundle-key-repeated", Default, Warning,
        "A map has the same key twice.",
        "The later value wins without a word. When two objects run together for want of a `---`, one is lost, \
         which is an error.",
        "remove one of the two, or merge their values";
    KEY_COERCED: "bundle-key-coerced", Default, Warning,
        "A bare key such as `on`, `y` or `010` is read as another string.",
        "Kubernetes reads YAML 1.1, in which such a key is a boolean or a number before it becomes text.",
        "quote the key";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

pub const NO_MARKER: &str = "remove this `---`, or whatever stands above it";

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let visible = |file: &&File| file.content().is_some() && !file.name().starts_with('.');
    for file in context.bundle.files_in("manifests").filter(visible) {
        match file.root().and_then(Object::new) {
            Some(object) => check_manifest(file, object, findings),
            None => report_unparsable(file, findings),
        }
    }
    for file in context.bundle.files_in("metadata").filter(visible) {
        check_encoding(file, findings);
        check_keys(file, findings);
    }
}

fn report_unparsable(file: &File, findings: &mut Findings) {
    let name = file.name();
    let draft = match (file.syntax_error(), file.root()) {
        (Some(error), _) => findings
            .add(&UNPARSABLE, file.location(error.span), format!("`{name}` does not parse: {}", error.message))
            .help(error.help),
        (None, None) => findings
            .add(&UNPARSABLE, file, format!("`{name}` holds no object"))
            .hub_only()
            .fix(fixes::delete_blank(file)),
        (None, Some(root)) if root.is_map() => {
            let draft = findings.add(&UNPARSABLE, root, format!("`{name}` has no `kind`"));
            match closest("kind", root.entries().map(|(key, _)| key)).filter(|&key| key != "kind") {
                Some(key) => {
                    draft.help(format!("write `kind` for `{key}`")).fix(fixes::respell_key(root.get(key), key, "kind"))
                }
                None => draft,
            }
        }
        (None, Some(root)) => {
            findings.add(&UNPARSABLE, root, format!("`{name}` holds {}, not an object", root.type_name()))
        }
    };
    if Path::new(name).extension().is_some_and(|ending| ["md", "txt", "adoc"].iter().any(|prose| ending == *prose)) {
        draft.hub_only();
    }
}

fn check_manifest(file: &File, object: Object<'_>, findings: &mut Findings) {
    // The layout rules report a CSV that is lost in this way.
    if let Some(separator) = empty_first_document(file).filter(|_| object.as_csv().is_none()) {
        let fix = fixes::remove_separator(file, &separator);
        report_lost(&UNSUPPORTED_KIND, separator, object, findings).fix(fix);
    }
    let mut split = file.documents().nth(1).and_then(|_| fixes::split_documents(file));
    for later in file.documents().skip(1) {
        let what = Object::new(later).map_or_else(|| "this".to_owned(), |lost| lost.to_string());
        let message = format!("{what} is not the first document of `{}`, so OLM never installs it", file.name());
        findings
            .add(&SEVERAL_DOCUMENTS, later, message)
            .related(object, "only this one is installed")
            .fix(split.take());
    }
    check_encoding(file, findings);
    check_keys(file, findings);
}

/// A `---` above the file's object that is not on the first line. Kubernetes' reader splits there before it
/// parses, so whatever stands above it, even a comment, is the first document.
pub fn empty_first_document(file: &File) -> Option<Location> {
    let start = file.root()?.location().line()?;
    let (_, span) = leniencies(file).find(|&(kind, span)| kind == Leniency::EmptyDocument && span.line < start)?;
    Some(file.location(span))
}

fn leniencies(file: &File) -> impl Iterator<Item = (Leniency, Span)> {
    file.tree().into_iter().flat_map(|tree| tree.leniencies()).copied()
}

/// What keeps opm from reading the first document, though kubectl or olmkit can.
fn check_encoding(file: &File, findings: &mut Findings) {
    let second = file.documents().nth(1).and_then(|root| root.location().line()).unwrap_or(u32::MAX);
    let spoils = |&(kind, span): &(Leniency, Span)| {
        kind == Leniency::Utf16 || (kind == Leniency::MarkBeforeSeparator && span.line < second)
    };
    if let Some((kind, span)) = leniencies(file).find(spoils) {
        let (cause, help) = kind.explain();
        findings.add(&UNPARSABLE, file.location(span), format!("`{}` is lost: {cause}", file.name())).help(help);
    }
}

pub fn report_lost<'f>(
    rule: &'static Rule,
    separator: Location,
    object: Object<'_>,
    findings: &'f mut Findings,
) -> Draft<'f> {
    findings
        .add(rule, separator, format!("the first document ends here and has no kind, so {object} is never read"))
        .help(NO_MARKER)
}

fn check_keys(file: &File, findings: &mut Findings) {
    for problem in file.tree().map_or(&[][..], |tree| tree.key_problems()) {
        match problem {
            KeyProblem::DuplicateKey { key, first, second, top_level } => {
                let message = format!("the key `{key}` is repeated, and its earlier value is lost");
                let draft = findings
                    .add(&KEY_REPEATED, file.location(*second), message)
                    .related(file.location(*first), "this one is lost");
                if *top_level && key == "kind" && repeats_at_top(file, "metadata") {
                    draft.severity(Severity::Error).help("two objects run together here; give each a file of its own");
                }
            }
            KeyProblem::CoercedKey { written, read, span } => {
                findings
                    .add(&KEY_COERCED, file.location(*span), format!("the key `{written}` is read as `{read}`"))
                    .fix(fixes::quote_key(file.location(*span), written));
            }
        }
    }
}

fn repeats_at_top(file: &File, wanted: &str) -> bool {
    let mut key_problems = file.tree().into_iter().flat_map(|tree| tree.key_problems());
    key_problems
        .any(|problem| matches!(problem, KeyProblem::DuplicateKey { key, top_level: true, .. } if key == wanted))
}
