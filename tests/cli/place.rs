//! Where a case's finding must be. Cases are written out as JSON with one value a line, so a pointer names one line.
//!
//! | `at` | The finding is at |
//! |---|---|
//! | `container/image` | That pointer, from a root of `support::kettle` |
//! | `manifests/s.yaml#/spec`, `in.yaml#Service/spec` | A pointer in that file; in a stream, from the object of that kind, or in a catalog of that name |
//! | `ci.yaml:3` | A line of a file that the case gives as text |
//! | `manifests`, `.` | A whole file or folder, or the bundle |
//!
//! A place in an earlier release starts with its version, as in `1.0.0 csv/spec`.

use serde_json::Value;

use crate::support::{Sandbox, items, kettle, text};

/// What is wrong with the `at` and `fix` of a case, given the findings that it expects.
pub fn fault(sandbox: &Sandbox, case: &Value, findings: &[Value]) -> Option<String> {
    let describe = |finding: &Value| {
        let fix = items(&finding["fixes"]).first().map(|fix| if fix["safe"] == true { "safe" } else { "unsafe" });
        (of(sandbox, finding), fix)
    };
    let found: Vec<_> = findings.iter().map(describe).collect();
    let (at, fix) = found.first().filter(|_| case["fires"].is_string())?;
    let wanted = (text(&case["at"]).to_owned(), case["fix"].as_str());
    (!found.contains(&wanted)).then(|| format!("it is at {at:?}, with the fix {}", fix.unwrap_or("none")))
}

fn of(sandbox: &Sandbox, finding: &Value) -> String {
    let path = text(&finding["file"]);
    let (release, file) = split_release(sandbox, path);
    let place = match finding["line"].as_u64().map(|line| line as usize) {
        None => file.to_owned(),
        Some(line) => match std::fs::read_to_string(sandbox.path(path)).ok().and_then(|it| pointer_at(&it, line)) {
            Some(pointer) => shortened(file, &pointer),
            None => format!("{file}:{line}"),
        },
    };
    release.map_or_else(|| place.clone(), |version| format!("{version} {place}"))
}

/// The version of an earlier release that holds `path`, and the path below the bundle or the package.
fn split_release<'p>(sandbox: &Sandbox, path: &'p str) -> (Option<&'p str>, &'p str) {
    let Some(rest) = path.strip_prefix("kettle/") else { return (None, path.rsplit("../").next().unwrap()) };
    let (version, file) = rest.split_once('/').unwrap_or((rest, "."));
    let Ok(own) = semver::Version::parse(version) else { return (None, rest) };
    let mut others = std::fs::read_dir(sandbox.path("kettle")).unwrap().map(|entry| entry.unwrap().file_name());
    let is_earlier = others.any(|name| semver::Version::parse(name.to_str().unwrap()).is_ok_and(|other| other > own));
    (is_earlier.then_some(version), file)
}

fn shortened(file: &str, pointer: &str) -> String {
    let from_root = kettle::roots().into_iter().filter(|(_, known, _)| *known == file).find_map(|(name, _, root)| {
        let rest = pointer.strip_prefix(&root).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some(format!("{name}{rest}"))
    });
    from_root.unwrap_or_else(|| format!("{file}#{pointer}"))
}

/// The pointer of the value that starts on a line, if its document is JSON with one value a line.
fn pointer_at(content: &str, line: usize) -> Option<String> {
    let lines: Vec<&str> = content.lines().collect();
    let before = lines.get(..line)?;
    let start = before.iter().rposition(|line| *line == "---").map_or(0, |index| index + 1);
    let end = lines[start..].iter().position(|line| *line == "---").map_or(lines.len(), |length| start + length);
    let document: Value = serde_json::from_str(&lines[start..end].join("\n")).ok().filter(|_| end - start > 1)?;
    let mut pointers = Vec::new();
    let name = document["kind"].as_str().or(document["name"].as_str()).filter(|_| start > 0);
    by_line(&document, name.unwrap_or_default().to_owned(), &mut pointers);
    (pointers.len() == end - start).then(|| pointers.swap_remove(line - 1 - start))
}

fn by_line(value: &Value, pointer: String, lines: &mut Vec<String>) {
    let keyed = value.as_object().into_iter().flatten().map(|(key, child)| (key.replace('/', "~1"), child));
    let children: Vec<_> =
        keyed.chain(items(value).iter().enumerate().map(|(at, child)| (at.to_string(), child))).collect();
    lines.push(pointer.clone());
    children.iter().for_each(|(key, child)| by_line(child, format!("{pointer}/{key}"), lines));
    // The closing bracket.
    lines.extend((!children.is_empty()).then_some(pointer));
}
