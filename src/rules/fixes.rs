//! The fixes of mechanical faults, for the rules of any family to attach.

use serde_json::{Value, json};

use crate::finding::fix::{Fix, Place};
use crate::k8s::{Crd, Object};
use crate::olm::{Bundle, Csv, File};
use crate::text::one_line;
use crate::yaml::{self, Location, Node};

/// Gives a field the one value that it can have.
pub fn write(place: impl Into<Place>, what: &str, value: &str) -> Fix {
    Fix::safe(format!("set {what} to `{value}`")).set(place, value)
}

/// Takes out what has no effect, or only a bad one.
pub fn remove(node: Node<'_>, what: &str) -> Fix {
    Fix::safe(format!("remove {what}")).remove(node)
}

/// A slip of case or of one letter leaves no doubt. A greater distance makes it a guess.
fn correction(written: &str, meant: &str) -> Fix {
    let title = format!("write `{meant}` for `{written}`");
    let distance = strsim::osa_distance(&written.to_lowercase(), &meant.to_lowercase());
    if distance <= usize::from(meant.len() > 5) { Fix::safe(title) } else { Fix::choice(title) }
}

pub fn respell_key(value: Node<'_>, written: &str, meant: &str) -> Fix {
    correction(written, meant).rename_key(value, meant)
}

pub fn respell_value(value: Node<'_>, meant: &str) -> Fix {
    correction(value.str(), meant).set(value, meant)
}

/// For a scalar of the wrong type: quotes where a string is wanted, and none around a number or a boolean.
/// `wanted` is the type as messages name it.
pub fn retype(node: Node<'_>, wanted: &str) -> Option<Fix> {
    let Some(text) = node.as_str() else {
        let is_bare = node.as_number().is_some() || node.as_bool().is_some();
        return (is_bare && wanted == "a string").then(|| Fix::safe("put the value in quotes").quote(node));
    };
    let value = match wanted {
        "a boolean" => text.to_lowercase().parse::<bool>().ok().map(Value::from),
        "an integer" | "a 32-bit integer" => {
            text.parse::<i32>().ok().filter(|it| it.to_string() == text).map(Value::from)
        }
        _ => None,
    };
    value.map(|value| Fix::safe(format!("write `{value}` without quotes")).set(node, value))
}

/// For a version that lacks a number, or has a leading `v`.
pub fn three_numbers(node: Node<'_>, what: &str) -> Option<Fix> {
    Some(write(node, what, &crate::olm::version::tolerant(node.as_str()?)?.to_string()))
}

/// For a bare key that YAML 1.1 reads as a boolean or a number.
pub fn quote_key(key: Location, written: &str) -> Fix {
    let place = Place { start: key, keys: Vec::new(), exact: true };
    Fix::safe(format!("put the key `{written}` in quotes")).rename_key(place, written)
}

/// For the later of two items, if nothing is lost with it.
pub fn remove_repeat(earlier: Node<'_>, later: Node<'_>, what: &str) -> Option<Fix> {
    (earlier == later).then(|| remove(later, &format!("the repeated {what}")))
}

/// For an object that is its file's only one. It is safe where `is_redundant`.
pub fn delete_manifest(bundle: &Bundle, object: Object<'_>, is_redundant: bool) -> Option<Fix> {
    let file = bundle.files.iter().find(|file| file.path == object.node().location().path)?;
    let title = format!("delete `{}`", file.relative);
    let fix = if is_redundant { Fix::safe(title) } else { Fix::choice(title) };
    (file.documents().count() == 1).then(|| fix.delete_file(&file.path))
}

/// For a file with nothing in it.
pub fn delete_blank(file: &File) -> Option<Fix> {
    let is_blank = file.bytes()?.iter().all(|byte| byte.is_ascii_whitespace() || *byte == b'-');
    (is_blank && !file.name().contains("clusterserviceversion"))
        .then(|| Fix::safe(format!("delete the empty `{}`", file.relative)).delete_file(&file.path))
}

/// For a shipped account that the CSV's permissions make anyway.
pub fn delete_account(bundle: &Bundle, csv: Csv<'_>, account: Object<'_>) -> Option<Fix> {
    csv.all_permissions().find(|entry| entry.get("serviceAccountName").str() == account.name())?;
    let only = |node: Node<'_>, keys: &[&str]| node.entries().all(|(key, it)| keys.contains(&key) || it.is_empty());
    let is_bare =
        |metadata| only(account.node(), &["apiVersion", "kind", "metadata"]) && only(account.get("metadata"), metadata);
    is_bare(&["name", "namespace", "labels"])
        .then(|| delete_manifest(bundle, account, is_bare(&["name", "namespace"])))?
}

/// For an account that nothing creates. Whether it needs rights, or is a slip for `near`, is the maintainer's to say.
pub fn add_account(csv: Csv<'_>, account: Node<'_>, near: Option<&str>) -> Fix {
    let name = account.str();
    match near {
        Some(near) => Fix::choice(format!("run as the account `{near}`")).set(account, near),
        None => Fix::choice(format!("have OLM create the account `{name}`, with no rights")).append(
            Place::of(csv.node()).at("spec.install.spec.permissions"),
            json!({"serviceAccountName": name, "rules": []}),
        ),
    }
}

/// For a CRD of which the CSV's owned ones say nothing.
pub fn own(csv: Csv<'_>, crd: Crd<'_>) -> Option<Fix> {
    let entries = csv.owned_crds().items().chain(csv.required_crds().items());
    let is_unlisted = entries.into_iter().all(|entry| entry.get("name").str() != crd.name());
    let list = || Place::of(csv.node()).at("spec.customresourcedefinitions.owned");
    let fix =
        crd.versions().filter(|version| version.served).fold(Fix::safe(format!("own {}", *crd)), |fix, version| {
            fix.append(list(), json!({"name": crd.name(), "kind": crd.api_kind(), "version": version.name.str()}))
        });
    (is_unlisted && !fix.edits.is_empty()).then_some(fix)
}

/// Gives each document after the first a file of its own, with its comments.
pub fn split_documents(file: &File) -> Option<Fix> {
    let text = yaml::decode(file.bytes()?).ok()?;
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut cuts = Vec::new();
    for later in file.documents().skip(1) {
        let above = lines.get(..later.location().line()? as usize - 1)?;
        cuts.push((above.iter().rposition(|line| line.trim_end() == "---")?, Object::new(later)?));
    }
    let title = format!("give each object of `{}` a file of its own", file.name());
    let mut fix = Fix::safe(title).replace_text(&file.path, lines[..cuts.first()?.0].concat());
    for (index, (cut, object)) in cuts.iter().enumerate() {
        let end = cuts.get(index + 1).map_or(lines.len(), |(next, _)| *next);
        let stem = format!("{}_{}", object.name(), object.kind()).to_lowercase();
        let name = stem.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "-") + ".yaml";
        fix =
            fix.create_file(&file.path.with_file_name(name.trim_start_matches('.')), lines.get(cut + 1..end)?.concat());
    }
    Some(fix)
}

/// For a `---` that ends a first document of nothing but comments.
pub fn remove_separator(file: &File, separator: &Location) -> Option<Fix> {
    edit_lines(file, "remove the `---` below the opening comments".to_owned(), |lines| {
        let index = separator.line()? as usize - 1;
        (lines.get(index)?.trim_end() == "---").then(|| drop(lines.remove(index)))
    })
}

/// Gives a Dockerfile the label `key`: in the place of the one that is alone on `line`, or after the last.
pub fn label(dockerfile: &File, line: Option<u32>, key: &str, value: &str) -> Option<Fix> {
    let is_bare = value.chars().all(|c| c.is_ascii_alphanumeric() || "+,-./_".contains(c));
    let value = Some(value).filter(|value| !value.is_empty() && !value.contains(['$', '"', '\\', '\n']))?;
    edit_lines(dockerfile, format!("set the label `{key}` to `{}`", one_line(value)), |lines| {
        let ending = if lines.first()?.ends_with("\r\n") { "\r\n" } else { "\n" };
        let new = format!("LABEL {key}={quote}{value}{quote}{ending}", quote = if is_bare { "" } else { "\"" });
        let is_whole_label = |text: &String| text.starts_with("LABEL ") && !text.trim_end().ends_with('\\');
        if let Some(line) = line {
            let old = lines.get_mut(line as usize - 1).filter(|old| is_whole_label(old))?;
            let rest = old.strip_prefix(&format!("LABEL {key}="))?;
            return (!rest.contains('=') || !rest.trim().contains(' ')).then_some(()).map(|()| *old = new);
        }
        let last = lines.iter().rposition(is_whole_label).unwrap_or(lines.len() - 1);
        if !lines[last].ends_with('\n') {
            lines[last].push_str(ending);
        }
        lines.insert(last + 1, new);
        Some(())
    })
}

fn edit_lines(file: &File, title: String, edit: impl FnOnce(&mut Vec<String>) -> Option<()>) -> Option<Fix> {
    let mut lines = yaml::decode(file.bytes()?).ok()?.split_inclusive('\n').map(str::to_owned).collect();
    edit(&mut lines)?;
    Some(Fix::safe(title).replace_text(&file.path, lines.concat()))
}
