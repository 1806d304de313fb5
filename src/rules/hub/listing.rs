//! What every hub needs in order to list an operator: the checks of operator-sdk, which they all run.

use super::{CAPABILITIES, CATEGORIES, ICON_TYPES, OPERATORHUB_CATEGORY, for_openshift, syntax};
use crate::finding::Findings;
use crate::olm::Csv;
use crate::rules::csv::on_csv;
use crate::rules::{Group, Options, fixes};
use crate::text::{closest, quoted_list};
use crate::yaml::Node;

rules! {
    PROVIDER_MISSING: "hub-provider-missing", Operatorhub, Error,
        "The CSV names no provider.",
        "The hub shows it on the operator's tile, and refuses a bundle without one.",
        "set `spec.provider.name`";
    MAINTAINER_INCOMPLETE: "hub-maintainer-incomplete", Operatorhub, Error,
        "A maintainer lacks a name or an email address.",
        "The hub refuses the bundle.",
        "give each maintainer a `name` and an `email`";
    MAINTAINER_EMAIL: "hub-maintainer-email", Operatorhub, Error,
        "A maintainer's email is not one address.",
        "The hub refuses the bundle.",
        "write one address, such as `team@example.com`";
    LINK_INCOMPLETE: "hub-link-incomplete", Operatorhub, Error,
        "A link lacks a name or a URL.",
        "The hub refuses the bundle.",
        "give each link a `name` and a `url`";
    LINK_URL: "hub-link-url", Operatorhub, Error,
        "A link's URL is malformed or has no scheme.",
        "The hub refuses the bundle.",
        "write a whole URL, starting with `https://`";
    VERSION_MISSING: "hub-version-missing", Operatorhub, Error,
        "The CSV has no version, or the version 0.0.0.",
        "The hub takes 0.0.0 for no version, and refuses the bundle.",
        "set `spec.version`";
    ICON_MISSING: "hub-icon-missing", Operatorhub, Warning,
        "The CSV has no icon.",
        "The hub shows a placeholder on the operator's tile.",
        "add `spec.icon`, with `base64data` and `mediatype`";
    ICON_COUNT: "hub-icon-count", Operatorhub, Error,
        "`spec.icon` does not have exactly one entry.",
        "The hub refuses several, and its validator crashes on an empty list.",
        "keep one icon";
    ICON_INCOMPLETE: "hub-icon-incomplete", Operatorhub, Error,
        "The icon lacks its data or its media type.",
        "The hub refuses the bundle.",
        "set `base64data` and `mediatype`";
    ICON_MEDIA_TYPE: "hub-icon-media-type", Operatorhub, Error,
        "The icon is of a type that the hub does not show.",
        "The hub refuses the bundle.",
        "use `image/svg+xml`, `image/png`, `image/jpeg` or `image/gif`";
    CAPABILITY: "hub-capabilities", Operatorhub, Error,
        "The annotation `capabilities` is not one of the five levels.",
        "The hub refuses the bundle.",
        "use `Basic Install`, `Seamless Upgrades`, `Full Lifecycle`, `Deep Insights` or `Auto Pilot`";
    CATEGORY: "hub-category", Operatorhub, Error,
        "The annotation `categories` has an item that is not on the hub's list.",
        "The hub refuses the bundle.",
        "use the hub's categories, joined by commas";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

fn check(csv: Csv<'_>, options: &Options, findings: &mut Findings) {
    let spec = csv.spec();
    let provider = spec.at("provider.name");
    if provider.text().trim().is_empty() {
        findings.add(&PROVIDER_MISSING, provider, "the CSV names no provider");
    }
    let version = spec.get("version");
    if version.is_empty() || csv.semver().is_some_and(|it| it.cmp_precedence(&semver::Version::new(0, 0, 0)).is_eq()) {
        findings.add(&VERSION_MISSING, version, "the CSV has no version other than 0.0.0");
    }
    check_contacts(spec, findings);
    check_icon(spec.get("icon"), findings);
    check_annotations(csv.annotations(), options, findings);
}

fn first_empty(entry: Node<'_>, keys: [&'static str; 2]) -> Option<&'static str> {
    keys.into_iter().find(|key| entry.get(key).is_empty())
}

fn check_contacts(spec: Node<'_>, findings: &mut Findings) {
    for maintainer in spec.get("maintainers").items() {
        if let Some(key) = first_empty(maintainer, ["name", "email"]) {
            findings.add(&MAINTAINER_INCOMPLETE, maintainer, format!("this maintainer has no `{key}`"));
        }
        let email = maintainer.get("email");
        if !email.is_empty() && !syntax::is_email(email.str()) {
            findings.add(&MAINTAINER_EMAIL, email, format!("`{}` is not one email address", email.text()));
        }
    }
    for link in spec.get("links").items() {
        if let Some(key) = first_empty(link, ["name", "url"]) {
            findings.add(&LINK_INCOMPLETE, link, format!("this link has no `{key}`"));
        }
        let url = link.get("url");
        if !url.is_empty() && !syntax::is_url(url.str()) {
            findings.add(&LINK_URL, url, format!("`{}` is not a whole URL", url.text()));
        }
    }
}

fn check_icon(icons: Node<'_>, findings: &mut Findings) {
    if !icons.is_set() {
        findings.add(&ICON_MISSING, icons, "the CSV has no icon");
    } else if icons.is_seq() && icons.len() != 1 {
        findings.add(&ICON_COUNT, icons, format!("the CSV has {} icons, not one", icons.len()));
    }
    let Some(icon) = icons.items().next() else { return };
    if let Some(key) = first_empty(icon, ["base64data", "mediatype"]) {
        findings.add(&ICON_INCOMPLETE, icon, format!("the icon has no `{key}`"));
    }
    let media_type = icon.get("mediatype");
    if !media_type.is_empty() && !ICON_TYPES.contains(&media_type.str()) {
        findings.add(
            &ICON_MEDIA_TYPE,
            media_type,
            format!("the hub shows no icon of the type `{}`", media_type.text()),
        );
    }
}

fn check_annotations(annotations: Node<'_>, options: &Options, findings: &mut Findings) {
    let level = annotations.get("capabilities");
    if level.exists() && !CAPABILITIES.contains(&level.str()) {
        findings
            .add(&CAPABILITY, level, format!("`{}` is not a capability level", level.text()))
            .fix(closest(level.str(), CAPABILITIES).map(|near| fixes::respell_value(level, near)));
    }
    let categories = annotations.get("categories");
    let known = || CATEGORIES.into_iter().filter(|&name| name != OPERATORHUB_CATEGORY || !for_openshift(options));
    let is_unknown = |name: &&str| categories.exists() && known().all(|known| known != *name);
    for name in categories.text().split(',').map(str::trim).filter(is_unknown) {
        let help = match closest(name, known()) {
            _ if name == OPERATORHUB_CATEGORY => "only OperatorHub.io has this category; choose another".to_owned(),
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the categories are {}", quoted_list(known())),
        };
        findings.add(&CATEGORY, categories, format!("`{name}` is not one of the hub's categories")).help(help);
    }
}
