//! Two sets of objects, matched by identity.

use std::collections::BTreeSet;

use super::change::{Change, Class};
use super::classify::{self, ObjectStates};
use super::grants::{Direction, Surplus};
use super::lists::{Pairing, fingerprint};
use super::trail::{Difference, ITEM, Trail};
use super::{SortedChanges, grants, walk, wording};
use crate::k8s::change::schema;
use crate::k8s::crd::CrdVersion;
use crate::k8s::{Crd, Object};
use crate::olm::Csv;
use crate::olm::install::{InstallMode, Placement};
use crate::olm::platform::Olm;
use crate::olm::render::{Rendered, render};
use crate::olm::rights::{self, GrantScope, Grants, Holder};
use crate::yaml::{Location, Node, Part};

/// `home` is where a change is located when the new side has no object for it.
pub fn compare<'a>(old: &[Object<'a>], new: &[Object<'a>], home: &Location, ledger: &mut SortedChanges<'_>) {
    let nodes = |objects: &[Object<'a>]| objects.iter().map(|object| object.node()).collect::<Vec<_>>();
    let (before, after) = (nodes(old), nodes(new));
    let mut seen = BTreeSet::new();
    let repeated: BTreeSet<_> = before.iter().map(|&node| identity(node)).filter(|&it| !seen.insert(it)).collect();
    let pairs = Pairing::new(&before, &after)
        .by(|node| repeated.contains(&identity(node)).then(|| fingerprint(node)))
        .by(|node| Some(identity(node)))
        .finish();
    let [before, after] = [old, new].map(|objects| rendered_rights(objects, ledger.namespace.as_deref(), None));
    let [mut held, holds] = [&before, &after].map(|side| rights::grants(side, &side.placement.namespace));
    let grants = (&held, &holds);
    for (from, to) in pairs {
        match (from.map(|at| old[at]), to.map(|at| new[at])) {
            (Some(old), Some(new)) if old != new => compare_pair(&ObjectStates { old, new, grants }, ledger),
            (Some(old), None) => add_whole(old, Difference::Removed, home.clone(), ledger),
            (None, Some(new)) => add_whole(new, Difference::Added, new.into(), ledger),
            _ => {}
        }
    }
    let counterpart = |gone: Object<'_>| new.iter().find(|object| identity(object.node()) == identity(*gone)).copied();
    follow_renamed_accounts(old, new, &mut held, &holds);
    compare_grants((&held, &holds), &counterpart, home, ledger);
    if [&before, &after].iter().any(|side| side.placement.mode == InstallMode::AllNamespaces) {
        compare_narrow_installs(old, new, ledger);
    }
}

/// A rule that moves to `clusterPermissions` gives nothing new in the mode AllNamespaces, but does in any other.
fn compare_narrow_installs(old: &[Object<'_>], new: &[Object<'_>], ledger: &mut SortedChanges<'_>) {
    let supports = |objects: &[Object<'_>], mode: InstallMode| {
        objects.iter().find_map(|object| object.as_csv()).is_some_and(|csv| csv.supports(mode.name()))
    };
    let mut narrow = InstallMode::ALL.into_iter().filter(|&mode| mode != InstallMode::AllNamespaces);
    let Some(mode) = narrow.find(|&mode| supports(old, mode) && supports(new, mode)) else { return };
    let [before, after] = [old, new].map(|objects| rendered_rights(objects, ledger.namespace.as_deref(), Some(mode)));
    let [mut held, holds] = [&before, &after].map(|side| rights::grants(side, &side.placement.namespace));
    follow_renamed_accounts(old, new, &mut held, &holds);
    let known = ledger.changes.iter().chain(ledger.ignored.iter().map(|(change, _)| change));
    let told: BTreeSet<_> = known.filter(|it| it.class == Class::Privilege).map(|it| it.location.clone()).collect();
    for gain in grants::surplus(&holds, &held, Direction::Gained) {
        if gain.grant.scope == GrantScope::Cluster && !told.contains(&gain.source.node.location()) {
            add_gain(gain, ledger);
        }
    }
}

/// What OLM v0 makes of the objects that bear on rights, in `mode` or else the widest that the CSV supports. Without a chosen
/// `namespace`, it is installed where it suggests.
fn rendered_rights(objects: &[Object<'_>], namespace: Option<&str>, mode: Option<InstallMode>) -> Rendered {
    let csv = objects.iter().find_map(|object| object.as_csv());
    let namespace = namespace.map(str::to_owned).or_else(|| csv?.suggested_namespace()).unwrap_or_default();
    let bearing = objects
        .iter()
        .filter(|it| it.as_csv().is_some() || it.kind().ends_with("Role") || it.kind().ends_with("RoleBinding"));
    let documents = bearing.map(|object| Part::from(**object).finish(**object)).collect();
    render(documents, Placement::new(Olm::V0, &namespace, mode.unwrap_or_else(|| InstallMode::usual(csv))))
}

/// When a deployment's account only takes another name, what it could do before is still what it is compared with.
fn follow_renamed_accounts<'a>(old: &[Object<'a>], new: &[Object<'a>], held: &mut Grants<'a>, holds: &Grants<'a>) {
    let deployments = |objects: &[Object<'a>]| -> Vec<_> {
        objects.iter().filter_map(|object| object.as_csv()).flat_map(Csv::deployments).collect()
    };
    let before = deployments(old);
    for after in deployments(new) {
        let Some(before) = before.iter().find(|before| before.name() == after.name()) else { continue };
        let (from, to) = (Holder::Account(before.account()), Holder::Account(after.account()));
        if !holds.contains_key(&from) && !held.contains_key(&to) && holds.contains_key(&to) {
            let grants = held.remove(&from).unwrap_or_default();
            held.insert(to, grants);
        }
    }
}

/// Kind and name, as OLM matches. The CSV's name changes with each release, and a bundle has just one.
fn identity(node: Node<'_>) -> (&str, &str) {
    let object = Object::of(node);
    (object.kind(), if object.as_csv().is_some() { "" } else { object.name() })
}

fn change(class: Class, object: Object<'_>, path: String, message: String, location: Location) -> Change {
    Change::new(class, (object.kind(), &object.name_node().text()), path, message, location)
}

fn add_whole(object: Object<'_>, edit: Difference, location: Location, ledger: &mut SortedChanges<'_>) {
    let nothing = walk::absent_in(*object);
    let (old, new) = if edit == Difference::Added { (nothing, *object) } else { (*object, nothing) };
    let (old, new) = wording::values(object, Trail { steps: &[], old, new, edit });
    let message = format!("{object} {}", wording::verb(edit));
    let whole = change(classify::of_whole(object, edit), object, String::new(), message, location);
    ledger.add_at_path(object, Change { old, new, ..whole });
}

/// Fields that are compared as grants or as schemas.
fn is_compared_apart(kind: &str, shape: &[&str]) -> bool {
    matches!(
        (kind, shape),
        ("ClusterServiceVersion", ["spec", "install", "spec", "permissions" | "clusterPermissions"])
            | ("Role" | "ClusterRole", ["rules"])
            | ("CustomResourceDefinition", ["spec", "validation", "openAPIV3Schema"])
            | ("CustomResourceDefinition", ["spec", "versions", ITEM, "schema", "openAPIV3Schema"])
    )
}

fn compare_pair(pair: &ObjectStates<'_, '_>, ledger: &mut SortedChanges<'_>) {
    let object = pair.new;
    walk::differences(*pair.old, *object, &|shape| is_compared_apart(object.kind(), shape), &mut |trail| {
        let (old, new) = wording::values(object, trail);
        let message = wording::in_object(object, trail);
        let found = change(pair.class(trail), object, trail.pointer(), message, trail.new.location());
        ledger.add(object, wording::deployment_of(trail), &trail.tokens(), Change { old, new, ..found });
    });
    if let Some((old, new)) = pair.old.as_crd().zip(object.as_crd()) {
        compare_schemas(old, new, ledger);
    }
    if let Some((old, new)) = pair.old.as_csv().zip(object.as_csv()) {
        add_bare_accounts(new, pair.grants.0, Difference::Added, new, ledger);
        add_bare_accounts(old, pair.grants.1, Difference::Removed, new, ledger);
    }
}

/// A permissions entry without rules grants nothing, but makes OLM create the account.
fn add_bare_accounts<'a>(
    csv: Csv<'a>,
    other: &Grants<'a>,
    edit: Difference,
    new: Csv<'_>,
    ledger: &mut SortedChanges<'_>,
) {
    for (entry, _) in rights::permission_entries(csv).filter(|(entry, _)| entry.node.get("rules").is_empty()) {
        let account = entry.node.get("serviceAccountName").str();
        if !other.contains_key(&Holder::Account(account)) {
            let message = format!("CSV: the account `{account}` {}", wording::verb(edit));
            let mut told = change(Class::Notable, *new, entry.pointer, message, new.install().location());
            *(if edit == Difference::Added { &mut told.new } else { &mut told.old }) = entry.node.to_json();
            ledger.add_at_path(*new, told);
        }
    }
}

fn compare_schemas(old: Crd<'_>, new: Crd<'_>, ledger: &mut SortedChanges<'_>) {
    let root = |index: usize, version: CrdVersion<'_>| {
        if version.schema.is_set() && !version.node.get("schema").is_set() {
            "/spec/validation/openAPIV3Schema".to_owned()
        } else {
            format!("/spec/versions/{index}/schema/openAPIV3Schema")
        }
    };
    // All versions of a v1beta1 CRD may share one schema.
    let mut compared = BTreeSet::new();
    for (to, after) in new.versions().enumerate() {
        let Some((from, before)) = old.versions().enumerate().find(|(_, before)| before.name == after.name) else {
            continue;
        };
        let roots = (root(from, before), root(to, after));
        if before.schema == after.schema || !compared.insert(roots.clone()) {
            continue;
        }
        for found in schema::compare(before.schema, after.schema) {
            let class = match found.kind {
                _ if found.tightens => Class::Breaking,
                schema::Kind::DescriptionChanged => Class::Cosmetic,
                _ => Class::Notable,
            };
            let path = format!("{}{}", if found.new.exists() { &roots.1 } else { &roots.0 }, found.pointer());
            let message = format!("{} {}: {found}", *new, after.name.text());
            let told = change(class, *new, path, message, found.new.location());
            ledger.add_at_path(*new, Change { old: found.old.to_json(), new: found.new.to_json(), ..told });
        }
    }
}

fn compare_grants<'a>(
    (old, new): (&Grants<'a>, &Grants<'a>),
    counterpart: &dyn Fn(Object<'_>) -> Option<Object<'a>>,
    home: &Location,
    ledger: &mut SortedChanges<'_>,
) {
    grants::surplus(new, old, Direction::Gained).into_iter().for_each(|gain| add_gain(gain, ledger));
    for loss in grants::surplus(old, new, Direction::Lost) {
        let (source, message) = (loss.source, loss.message("loses"));
        let kept = counterpart(source.object);
        let (object, location) = (kept.unwrap_or(source.object), kept.map_or_else(|| home.clone(), Location::from));
        let told = change(Class::Notable, object, source.pointer.clone(), message, location);
        ledger.add_at_path(object, Change { old: loss.value, ..told });
    }
}

fn add_gain(gain: Surplus<'_, '_>, ledger: &mut SortedChanges<'_>) {
    let (source, message) = (gain.source, gain.message("gains"));
    let told = change(Class::Privilege, source.object, source.pointer.clone(), message, source.node.location());
    ledger.add_at_path(source.object, Change { new: gain.value, ..told });
}
