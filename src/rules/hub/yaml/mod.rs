//! The YAML tools of the hubs, which refuse files that Kubernetes reads: yamllint and PyYAML.

mod indentation;
mod lint;
pub mod mend;
mod safe_load;
mod tokens;
pub(super) mod types;
pub mod usual;

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use self::tokens::{Problem, Scanned};
use super::{ANNOTATIONS_FILE, csv_file, for_openshift, uses_fbc};
use crate::finding::fix::Fix;
use crate::finding::rule::Suite;
use crate::finding::{Draft, Findings};
use crate::olm::{Bundle, File};
use crate::rules::{Check, Group, PackageContext};
use crate::text::count;
use crate::yaml::{self, Span};

rules! {
    STYLE: "pipeline-yaml-style", Community, Error,
        "A YAML file of the bundle breaks a rule of yamllint.",
        "The pipeline runs yamllint on the bundle's folder, and fails the pull request on trailing spaces, uneven \
         indentation, stray spaces or blank lines, a repeated key, CRLF or a missing final line break.",
        "run `olmkit fix`, which mends the style and keeps the meaning";
    UNREADABLE: "hub-yaml-unreadable", Operatorhub, Error,
        "A file that Kubernetes reads is refused by PyYAML, with which the hubs read it.",
        "The hub's checks end in an exception. The OpenShift pipeline reads every manifest so, and the CSVs of earlier \
         releases too. OperatorHub.io reads the CSV's values, the annotations and `ci.yaml`.",
        "run `olmkit fix`, which mends the file and keeps the meaning";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

/// How many kinds of problem are shown beside a file's first.
const MORE_KINDS: usize = 3;

const ENCODING: &str = "encoding";

/// What a hub does with a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use {
    lints: bool,
    loads: Loads,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Loads {
    Nothing,
    /// After another tool has laid the file out anew.
    Values,
    File,
}

/// A file's first problem of each kind, and how many it has in all.
#[derive(Default)]
struct StyleSummary {
    firsts: Vec<(Span, &'static str, String)>,
    total: usize,
    needs_choice: bool,
}

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let files = used_files(context);
    // Releases share the content of files that are the same.
    let key = |file: &File, used: Use| (file.content().map(Arc::as_ptr).map(<*const _>::addr), used);
    let distinct: HashMap<_, _> = files.iter().map(|&(file, used, _)| (key(file, used), file)).collect();
    let judged: HashMap<_, _> = distinct.into_par_iter().map(|(key, file)| (key, judge(file, key.1))).collect();
    for (file, used, answering) in files {
        let [style, loading] = &judged[&key(file, used)];
        let name = file.name();
        if let Some((span, kind, what)) = style.firsts.first() {
            let message = format!("the hub's yamllint refuses `{name}` for {what} (`{kind}`)");
            style.complete(findings.add(&STYLE, file.location(*span), message), file, answering);
        }
        // A syntax error stops both tools, and is one fault.
        if let Some((span, _, what)) = loading.firsts.iter().find(|first| !style.firsts.contains(first)) {
            let message = format!("the hub cannot read `{name}`, which has {what}");
            loading.complete(findings.add(&UNREADABLE, file.location(*span), message), file, answering);
        }
    }
}

/// Each file that a chosen hub reads, with the release whose pull request it would fail.
fn used_files<'a>(context: &PackageContext<'a>) -> Vec<(&'a File, Use, &'a Bundle)> {
    let (package, options) = (context.package, context.options);
    let is_openshift = for_openshift(options);
    let reads_history = options.has(Suite::Community) && !uses_fbc(package);
    let loaded = Use { lints: false, loads: Loads::File };
    let mut files = Vec::from_iter(package.ci_file().zip(context.newest_asked()).map(|(ci, by)| (ci, loaded, by)));
    for (release, bundle) in package.bundles.iter().enumerate() {
        let Some(answering) = context.answering_for(release) else { continue };
        let csv = csv_file(bundle).map(|file| &file.relative);
        for file in bundle.files.iter().filter(|file| is_yaml(file)) {
            let (is_csv, is_annotations) = (Some(&file.relative) == csv, file.relative == ANNOTATIONS_FILE);
            let is_loaded = file.is_in("manifests") || file.relative == super::release_config::FILE;
            let loads = match context.asked[release] {
                true if is_annotations || (is_openshift && is_loaded) => Loads::File,
                true if is_csv => Loads::Values,
                false if reads_history && (is_csv || is_annotations) => Loads::File,
                _ => Loads::Nothing,
            };
            let lints = is_openshift && context.asked[release];
            files.extend((lints || loads != Loads::Nothing).then_some((file, Use { lints, loads }, answering)));
        }
    }
    files
}

fn is_yaml(file: &File) -> bool {
    file.content().is_some() && [".yaml", ".yml"].iter().any(|end| file.relative.ends_with(end))
}

/// The problems of style, and those of loading.
fn judge(file: &File, used: Use) -> [StyleSummary; 2] {
    let bytes = file.bytes().unwrap_or_default();
    let text = match yaml::decode(bytes) {
        Ok(text) => text,
        Err(error) if used.lints => {
            return [StyleSummary::one(error.span, "bytes that are not text"), StyleSummary::default()];
        }
        Err(_) => return Default::default(),
    };
    let is_usual = file.tree().is_some_and(|tree| usual::is_usual(&text, tree));
    let source = if is_usual { Scanned::without_tokens(&text) } else { Scanned::scan(&text) };
    let (mut style, mut loading) = (Vec::new(), Vec::new());
    if used.lints {
        style = lint::problems(&source);
    }
    // What Kubernetes cannot read either is reported by other rules.
    if file.syntax_error().is_some() {
        style.extend((used.lints && !lint::is_exempt(&text)).then(|| source.grammar_problem()).flatten());
    } else if used.loads != Loads::Nothing {
        loading = safe_load::problems(&source);
        loading.extend(str::from_utf8(bytes).is_err().then(|| Problem::new(ENCODING, 0, "text that is not UTF-8")));
        loading.retain(|problem| used.loads == Loads::File || problem.kind == safe_load::VALUE);
    }
    [style, loading].map(|problems| StyleSummary::of(problems, &source))
}

impl StyleSummary {
    fn one(span: Span, what: &str) -> Self {
        Self { firsts: vec![(span, "syntax", what.to_owned())], total: 1, needs_choice: false }
    }

    fn of(problems: Vec<Problem>, source: &Scanned<'_>) -> Self {
        let mut summary =
            Self { firsts: Vec::new(), total: problems.len(), needs_choice: mend::needs_choice(source, &problems) };
        for problem in problems {
            if summary.firsts.iter().all(|(_, kind, _)| *kind != problem.kind) {
                summary.firsts.push((source.span(problem.at), problem.kind, problem.what));
            }
        }
        summary
    }

    fn complete(&self, draft: Draft<'_>, file: &File, answering: &Bundle) {
        let mut draft = draft.bundle(answering);
        for (span, _, what) in self.firsts.iter().skip(1).take(MORE_KINDS) {
            draft = draft.related(file.location(*span), what);
        }
        if self.total > 1 {
            draft = draft.note(format!("the file has {} in all", count(self.total, "such problem")));
        }
        let name = file.name();
        if file.relative.contains('/') && !file.path.starts_with(&answering.dir) {
            draft.help("the file belongs to an earlier release, so ask the hub's maintainers to mend it");
        } else if file.syntax_error().is_some() {
            draft.help("correct the file's syntax first");
        } else if self.needs_choice {
            draft
                .help("correct it by hand, or run `olmkit fix --unsafe --suite community`, which writes the file anew")
                .fix(Fix::choice(format!("write `{name}` anew, without comments")).rewrite(&file.path, mend::anew));
        } else {
            draft.fix(Fix::safe(format!("mend the style of `{name}`")).rewrite(&file.path, mend::in_place));
        }
    }
}
