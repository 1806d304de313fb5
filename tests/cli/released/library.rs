//! A program written against the library of 0.1.0. It names each public item with its type, and never changes.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use olmkit::{
    Accounted, Change, Class, Comparison, Error, Fate, Finding, Format, GenerateOptions, Location, NotChecked,
    Progress, ReleaseOptions, Report, Rule, Severity, Suite, ValidateOptions,
};
use serde::Serialize;
use serde_json::Value;

use super::released;

#[test]
fn its_types_keep_their_traits() {
    fn data<T: Clone + Debug + PartialEq + Send + Sync>() {}
    fn choice<T: Copy + Debug + Ord + Serialize + Send + Sync>() {}
    fn shown<T: Display + Hash + Ord>() {}
    fn options<T: Clone + Debug + Default + Send + Sync>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}
    let _: [fn(); _] = [
        data::<(Finding, NotChecked, Accounted, Change, Comparison, Location, Format)>,
        choice::<(Severity, Suite, Class, Fate)>,
        shown::<Severity>,
        shown::<Class>,
        shown::<Location>,
        options::<(GenerateOptions, ReleaseOptions, ValidateOptions, Progress)>,
        error::<Error>,
    ];
    // These two enums are exhaustive, so a new variant would break a program's `match`.
    let rank = |severity| match severity {
        Severity::Note => 0,
        Severity::Warning => 1,
        Severity::Error => 2,
    };
    assert!(rank(Severity::Note.max(Severity::Warning)) < rank(Severity::Error));
    let all: [Class; 4] = Class::ALL;
    assert!(matches!(all, [Class::Breaking, Class::Privilege, Class::Notable, Class::Cosmetic]));
    assert_eq!(
        [Fate::File, Fate::Inlined, Fate::Replaced, Fate::Dropped].map(Fate::name).join(" "),
        "file inlined replaced dropped"
    );
    let offline = [
        Suite::Default,
        Suite::Operatorhub,
        Suite::Community,
        Suite::GoodPractices,
        Suite::DeprecatedApis,
        Suite::OlmV1,
    ];
    assert!(offline.iter().all(|suite| Suite::OFFLINE.contains(suite)));
    let others = [Suite::Multiarch, Suite::Generate, Suite::Diff, Suite::Catalog, Suite::Preflight];
    assert_eq!(others.map(Suite::name), ["multiarch", "generate", "diff", "catalog", "preflight"]);
}

#[test]
fn it_validates_and_reads_the_report() {
    let (sandbox, done) = (released(), Arc::new(AtomicUsize::new(0)));
    let mut options = ValidateOptions::default();
    options.paths = vec![sandbox.path("teapot")];
    options.suites = vec![Suite::Operatorhub];
    options.namespace = Some(String::from("teapot-system"));
    options.previous = Vec::<PathBuf>::new();
    (options.kubernetes, options.openshift) = (Some(String::from("1.31")), Some(String::from("4.18")));
    let counter = Arc::clone(&done);
    options.progress = Progress::new(move |done: usize, _total: usize| _ = counter.fetch_max(done, Ordering::Relaxed));
    let report: Report = olmkit::validate(&options).unwrap();
    assert_eq!((report.bundles, done.load(Ordering::Relaxed)), (2, 2));
    assert!(
        report.fails(Severity::Warning) && report.count(Severity::Warning) > 0 && !report.has_change(Class::Cosmetic)
    );
    let _: Vec<(&String, &String)> =
        report.not_checked.iter().map(|NotChecked { what, why, .. }| (what, why)).collect();

    let Finding { rule, severity, message, help, location, bundle, related, notes, .. } = report.findings[0].clone();
    let _: (Severity, String, String, Vec<(Location, String)>, Vec<String>) = (severity, message, help, related, notes);
    let (bundle, _): (Option<Arc<Path>>, [Option<u32>; 2]) = (bundle, [location.line(), location.column()]);
    assert!(bundle.is_none_or(|bundle| location.path().starts_with(bundle)));
    let Rule { id, suite, severity, summary, why, help, .. }: &'static Rule = rule;
    let _: (Suite, Severity, [&'static str; 3]) = (*suite, *severity, [summary, why, help]);
    let all: Vec<&'static Rule> = olmkit::rules();
    assert!(all.contains(&olmkit::rule(id).unwrap()));

    for format in [Format::Terminal, Format::Verbose, Format::Json, Format::Sarif, Format::Github, Format::Markdown] {
        let mut out = Vec::new();
        report.write(format, &mut out).unwrap();
        assert!(!out.is_empty(), "{format:?}");
    }
    let failed: olmkit::Result<&Rule> = olmkit::rule("no-such-rule");
    let error: Error = failed.unwrap_err();
    let _: (Option<&str>, Option<&Location>) = (error.help(), error.location());
    assert!(error.message().contains("no-such-rule"));
}

#[test]
fn it_generates_and_releases() {
    let sandbox = released();
    std::fs::remove_dir_all(sandbox.path("teapot/1.1.0")).unwrap();
    let mut options = GenerateOptions::default();
    (options.dir, options.version) = (sandbox.path("teapot"), Some(String::from("1.1.0")));
    (options.from, options.targets) =
        (vec![sandbox.path("teapot/upstream/1.1.0.yaml")], vec![String::from("openshift")]);
    (options.namespace, options.out) = (Some(String::from("tea")), Some(sandbox.path("out")));
    (options.check, options.allow_command) = (false, false);
    let objects: Vec<Accounted> = olmkit::generate(&options).unwrap().objects.unwrap();
    let Accounted { name, fate, reason, location, .. } =
        objects.into_iter().find(|it| it.kind == "Deployment").unwrap();
    let _: (String, Location) = (reason, location);
    assert_eq!((name.as_str(), fate), ("teapot", Fate::Inlined));

    let mut options = ReleaseOptions::default();
    (options.dir, options.version) = (sandbox.path("teapot"), String::from("1.1.0"));
    (options.from, options.targets) = (Vec::<PathBuf>::new(), Vec::<String>::new());
    (options.namespace, options.suites, options.fail_on) = (None::<String>, Vec::<Suite>::new(), Some(Severity::Error));
    let Comparison { bundle, against, changes, .. } = olmkit::release(&options).unwrap().changes.unwrap().remove(0);
    let (bundle, against): (Arc<Path>, Option<Arc<Path>>) = (bundle, against);
    assert!(bundle.ends_with("1.1.0") && against.unwrap().ends_with("1.0.0"));
    let Change { class, kind, name, path, old, new, message, location, .. } = changes[0].clone();
    let _: ([String; 3], [Value; 2], Location) = ([kind, name, path], [old, new], location);
    assert!(class == Class::Privilege && message.contains("update on teapots"), "{message}");
}
