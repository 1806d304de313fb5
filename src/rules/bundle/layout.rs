//! The folders and files of a bundle.

use super::documents;
use crate::finding::Findings;
use crate::k8s::Object;
use crate::olm::file::FolderEntry;
use crate::olm::{Bundle, File};
use crate::rules::{BundleContext, Check, Group, fixes};

rules! {
    MANIFESTS_DIR_MISSING: "bundle-manifests-dir-missing", Default, Error,
        "The bundle has no `manifests` folder.",
        "OLM unpacks that folder by name. A symbolic link does not count.",
        "put the CSV and the other objects in `manifests/`";
    METADATA_DIR_MISSING: "bundle-metadata-dir-missing", Default, Error,
        "The bundle has no `metadata` folder.",
        "OLM unpacks that folder by name. A symbolic link does not count.",
        "add `metadata/annotations.yaml`";
    MANIFESTS_EMPTY: "bundle-manifests-empty", Default, Error,
        "The bundle's `manifests` folder holds no file.",
        "There is nothing to install, and opm refuses the bundle.",
        "put the CSV and the other objects in `manifests/`";
    FILE_UNREADABLE: "bundle-file-unreadable", Default, Error,
        "A file or folder of the bundle cannot be read.",
        "What it holds is not checked, and it may not reach the bundle image.",
        "make it a regular, readable file inside the bundle";
    SUBDIRECTORY: "bundle-manifests-subdirectory", Default, Error,
        "`manifests/` or `metadata/` holds a folder, or a CSV lies beside those folders.",
        "OLM's unpack job reads every entry of both as a file, and fails on a folder. It ignores a CSV in the \
         bundle's root, but validators take the folder with a CSV for the manifests, and refuse the folders in it.",
        "move its files up a level, or take it out of the bundle", V0;
    HIDDEN_FILE: "bundle-hidden-file", Default, Warning,
        "A file in `manifests/` has a name that starts with a dot.",
        "opm leaves it out of the catalog, and operator-sdk refuses the bundle.",
        "remove or rename the file";
    CSV_MISSING: "bundle-csv-missing", Default, Error,
        "No manifest starts with a ClusterServiceVersion.",
        "The CSV describes the operator; without one opm refuses the bundle.",
        "add the CSV to `manifests/`, as the first document of its own file";
    CSV_MULTIPLE: "bundle-csv-multiple", Default, Error,
        "Several manifests are ClusterServiceVersions.",
        "opm takes the first and OLM may take another, so the catalog and the cluster can disagree.",
        "keep one CSV in each bundle";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let entry = |folder| bundle.file(folder).map(|file| &file.entry);
    for (folder, rule) in [("manifests", &MANIFESTS_DIR_MISSING), ("metadata", &METADATA_DIR_MISSING)] {
        if !matches!(entry(folder), Some(FolderEntry::Folder)) {
            findings.add(rule, bundle, format!("the bundle has no folder `{folder}`"));
        }
    }
    for file in &bundle.files {
        check_entry(file, findings);
    }
    if bundle.files_in("manifests").any(|file| !matches!(file.entry, FolderEntry::Folder)) {
        check_csvs(bundle, findings);
    } else if matches!(entry("manifests"), Some(FolderEntry::Folder)) {
        findings.add(&MANIFESTS_EMPTY, bundle, "the bundle has no manifest file");
    }
}

fn check_entry(file: &File, findings: &mut Findings) {
    let unpacked = file.is_in("manifests") || file.is_in("metadata");
    let name = &file.relative;
    match &file.entry {
        FolderEntry::Unreadable(why) if unpacked || matches!(name.as_str(), "" | "manifests" | "metadata") => {
            findings.add(&FILE_UNREADABLE, file, format!("`{}` cannot be read: {why}", file.path.display()));
        }
        FolderEntry::Folder if unpacked => {
            findings.add(&SUBDIRECTORY, file, format!("`{name}` is a folder, which OLM cannot unpack"));
        }
        FolderEntry::File(_) if file.is_in("manifests") && file.name().starts_with('.') => {
            findings
                .add(&HIDDEN_FILE, file, format!("`{name}` is a hidden file"))
                .hub_only()
                .fix(fixes::delete_blank(file));
        }
        FolderEntry::File(_) if is_stray_csv(file) => {
            findings
                .add(
                    &SUBDIRECTORY,
                    file,
                    format!("the CSV `{name}` is outside `manifests/`, beside the bundle's folders"),
                )
                .help("keep the bundle's objects in `manifests/` alone")
                .hub_only();
        }
        _ => {}
    }
}

fn mentions_csv(file: &File) -> bool {
    file.bytes().is_some_and(|bytes| memchr::memmem::find(bytes, b"ClusterServiceVersion").is_some())
}

/// Whether it is meant to be the CSV, and has an error of its own for being unreadable.
fn is_broken_csv(file: &File) -> bool {
    let is_broken = matches!(file.entry, FolderEntry::Unreadable(_)) || file.syntax_error().is_some();
    is_broken && !file.name().starts_with('.') && (file.name().contains("clusterserviceversion") || mentions_csv(file))
}

fn is_stray_csv(file: &File) -> bool {
    !file.relative.contains('/')
        && mentions_csv(file)
        && file.root().and_then(Object::new).and_then(Object::as_csv).is_some()
}

fn check_csvs(bundle: &Bundle, findings: &mut Findings) {
    let mut csvs = bundle.manifests().filter(|(_, object)| object.as_csv().is_some());
    let Some((file, first)) = csvs.next() else {
        if !bundle.files_in("manifests").any(is_broken_csv) {
            findings.add(&CSV_MISSING, bundle, "no manifest is a ClusterServiceVersion that can be read");
        }
        return;
    };
    if let Some(separator) = documents::empty_first_document(file) {
        let fix = fixes::remove_separator(file, &separator);
        documents::report_lost(&CSV_MISSING, separator, first, findings).fix(fix);
    }
    for (_, other) in csvs {
        findings.add(&CSV_MULTIPLE, other, format!("{other} is a second CSV")).related(first, "this is the first");
    }
}
