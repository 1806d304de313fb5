//! The CSV's owned CRDs against the CRDs in the bundle.

use foldhash::{HashMap, HashSet};

use crate::finding::Findings;
use crate::k8s::Crd;
use crate::olm::Csv;
use crate::rules::{BundleContext, Check, Group, fixes};
use crate::yaml::Node;

rules! {
    CRD_DUPLICATE: "bundle-crd-duplicate", Default, Error,
        "Two CRDs have one name, or define the same group, version and kind.",
        "One overwrites the other, or never becomes Established. If the two are alike, only operator-sdk objects.",
        "keep one of them", V0;
    NAMES_CLASH: "bundle-crd-names-clash", Default, Error,
        "Two CRDs of one group share a plural, singular, short name or kind.",
        "The API server does not accept the second one's names, so it never becomes Established and the CSV stays \
         Pending.",
        "give each CRD names of its own";
    OWNED_MISSING: "bundle-owned-crd-missing", Default, Error,
        "The CSV owns a group, version and kind that no CRD in the bundle has.",
        "opm refuses the bundle. An entry that is merely repeated is harmless, and only operator-sdk objects.",
        "add the CRD, or correct the entry";
    OWNED_PLURAL: "opm-owned-crd-missing", Default, Error,
        "An owned entry's name has a plural other than its CRD's.",
        "opm refuses the bundle, and OLM would wait for a CRD of that name.",
        "use the CRD's `metadata.name`";
    NOT_OWNED: "bundle-crd-not-owned", Default, Warning,
        "The bundle has a CRD that the CSV does not own.",
        "OLM creates it, but neither waits for it nor guards it against another owner. operator-sdk refuses the bundle.",
        "list it in `spec.customresourcedefinitions.owned`";
    NOT_SERVED: "upgrade-owned-version-not-served", Default, Error,
        "The last owned entry for a CRD names a version that is not served.",
        "OLM checks one entry for each CRD, the last, and the CSV stays Pending until that version is served.",
        "own only versions that are served", V0;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

/// Group, version and kind.
type Gvk<'a> = (&'a str, &'a str, &'a str);

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let crds: Vec<Crd<'_>> = context.bundle.crds().collect();
    let offered = offered(&crds, findings);
    check_names(&crds, findings);
    let Some(csv) = context.bundle.csv() else { return };
    let matched = check_owned(csv, &crds, &offered, findings);
    let owned_kinds: HashSet<_> = matched.iter().map(|&(group, _, kind)| (group, kind)).collect();
    for crd in crds.iter().filter(|crd| !owned_kinds.contains(&(crd.api_group(), crd.api_kind()))) {
        findings
            .add(&NOT_OWNED, **crd, format!("{} is not among the CSV's owned CRDs", **crd))
            .hub_only()
            .fix(fixes::own(csv, *crd));
    }
    let last: HashMap<&str, Node<'_>> =
        csv.owned_crds().items().map(|entry| (entry.get("name").str(), entry)).collect();
    for crd in &crds {
        let Some(owned) = last.get(crd.name()).map(|entry| entry.get("version")) else { continue };
        if let Some(version) = crd.find_version(owned.str()).filter(|version| !version.served) {
            findings
                .add(
                    &NOT_SERVED,
                    owned,
                    format!("the CSV owns version `{}` of {}, which is not served", owned.str(), **crd),
                )
                .related(version.node.get("served"), "not served");
        }
    }
}

/// The CRD behind each API. Those that repeat another are reported.
fn offered<'a>(crds: &[Crd<'a>], findings: &mut Findings) -> HashMap<Gvk<'a>, Crd<'a>> {
    let (mut offered, mut named) = (HashMap::default(), HashMap::default());
    for &crd in crds {
        let mut earlier = named.insert(crd.name(), crd).filter(|_| !crd.name().is_empty());
        for version in crd.versions() {
            earlier = earlier.or(offered.insert((crd.api_group(), version.name.str(), crd.api_kind()), crd));
        }
        let Some(earlier) = earlier else { continue };
        let draft = findings
            .add(&CRD_DUPLICATE, *crd, format!("{} defines `{}` a second time", *crd, crd.api_kind()))
            .related(*earlier, "this is the first");
        if earlier.get("spec") == crd.get("spec") && earlier.name_node().location() != crd.name_node().location() {
            draft.hub_only();
        }
    }
    offered
}

fn check_names(crds: &[Crd<'_>], findings: &mut Findings) {
    let mut taken: HashMap<(&str, bool, &str), Crd<'_>> = HashMap::default();
    for &crd in crds {
        let names = crd.at("spec.names");
        let resources =
            ["plural", "singular"].map(|key| names.get(key)).into_iter().chain(names.get("shortNames").items());
        let kinds = ["kind", "listKind"].map(|key| (true, names.get(key)));
        let claims = resources.map(|name| (false, name)).chain(kinds).filter(|(_, name)| !name.str().is_empty());
        let clashes: Vec<_> = claims
            .map(|(is_kind, name)| (name, *taken.entry((crd.api_group(), is_kind, name.str())).or_insert(crd)))
            .filter(|(_, holder)| holder.name() != crd.name())
            .collect();
        if let Some(&(name, holder)) = clashes.first() {
            findings
                .add(&NAMES_CLASH, name, format!("{} and {} both claim the name `{}`", *crd, *holder, name.str()))
                .related(*holder, "the other CRD");
        }
    }
}

/// Returns the APIs that an entry matched.
fn check_owned<'a>(
    csv: Csv<'a>,
    crds: &[Crd<'a>],
    offered: &HashMap<Gvk<'a>, Crd<'a>>,
    findings: &mut Findings,
) -> HashSet<Gvk<'a>> {
    let mut matched = HashSet::default();
    for entry in csv.owned_crds().items() {
        let [name, version, kind] = ["name", "version", "kind"].map(|key| entry.get(key).str());
        let (plural, group) = name.split_once('.').unwrap_or(("", name));
        let described = || format!("`{kind}` at version `{version}` of `{name}`");
        match offered.get(&(group, version, kind)) {
            None => {
                let message = format!("the CSV owns {}, which no CRD in the bundle defines", described());
                let draft = findings.add(&OWNED_MISSING, entry.get("name"), message);
                if let Some(crd) = crds.iter().find(|crd| crd.name() == name) {
                    draft.related(
                        crd.at("spec.versions"),
                        format!("the CRD has these versions of `{}`", crd.api_kind()),
                    );
                }
            }
            Some(_) if !matched.insert((group, version, kind)) => {
                findings
                    .add(&OWNED_MISSING, entry.get("name"), format!("the CSV owns {} twice", described()))
                    .help("remove this entry")
                    .fix(
                        csv.owned_crds()
                            .items()
                            .find(|it| it.get("name") == entry.get("name") && it.get("version") == entry.get("version"))
                            .and_then(|first| fixes::remove_repeat(first, entry, "owned entry")),
                    )
                    .hub_only();
            }
            Some(crd) if crd.plural() != plural => {
                let message = format!("the CSV owns `{name}`, but the plural of `{kind}` is `{}`", crd.plural());
                findings.add(&OWNED_PLURAL, entry.get("name"), message).fix(fixes::write(
                    entry.get("name"),
                    "the name of the owned CRD",
                    crd.name(),
                ));
            }
            Some(_) => {}
        }
    }
    matched
}
