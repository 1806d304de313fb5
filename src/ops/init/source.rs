//! The `source` of a new configuration.

use std::path::{Path, PathBuf};

use regex::Regex;
use semver::Version;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::load::source::{is_chart, is_url, kustomization, seen_from};

/// Where manifests from standard input are kept.
pub const PIPED_FILE: &str = "upstream.yaml";

/// A version that is no part of a longer row of numbers, such as an address.
const VERSION: &str =
    r"(?:^|[^0-9.])([0-9]+\.[0-9]+\.[0-9]+(?:-(?:alpha|beta|rc)(?:\.?[0-9]+)*)?)(?:$|[^0-9.]|\.[^0-9])";

/// The section for these arguments of `--from`, as seen from `dir`, and the version that their names hold.
/// There is none for a mixture of kinds.
pub fn section(dir: &Path, from: &[PathBuf], values: &[PathBuf]) -> Result<(Option<Value>, Option<Version>)> {
    let is_chart_alone = matches!(from, [only] if is_chart(only));
    if !values.is_empty() && !is_chart_alone {
        return Err(
            Error::new("`--values` applies only to a chart").with_help("give `--from` the chart's folder, alone")
        );
    }
    let is_address = |path: &Path| is_url(&path.to_string_lossy());
    let written = |path: &PathBuf| match path.to_string_lossy() {
        text if text == "-" => Ok(PIPED_FILE.to_owned()),
        text if is_url(&text) => Ok(text.into_owned()),
        _ => seen_from(dir, path),
    };
    let texts = from.iter().map(written).collect::<Result<Vec<_>>>()?;
    let version = texts.iter().find_map(|text| version_in(text.split_at(variable_part(text)).1));
    let texts: Vec<String> = texts.iter().map(|text| templated(text, version.as_ref())).collect();
    let mut section = match from {
        [] => return Ok((None, None)),
        [only] if is_address(only) => json!({"url": texts[0]}),
        [_] if is_chart_alone => json!({"chart": texts[0]}),
        [only] if kustomization(only).is_some() => json!({"kustomize": texts[0]}),
        _ if from.iter().any(|it| is_address(it) || is_chart(it) || kustomization(it).is_some()) => {
            return Ok((None, None));
        }
        _ => json!({"paths": texts}),
    };
    if !values.is_empty() {
        section["values"] = json!(values.iter().map(written).collect::<Result<Vec<_>>>()?);
    }
    if from.iter().any(|path| path.as_os_str() == "-") {
        section["piped"] = true.into();
    }
    if let Some(version) = &version {
        section["initial"] = version.to_string().into();
    }
    Ok((Some(section), version))
}

/// Where a version in `text` can begin to be the operator's: in an address, after the host; in a path, at the last
/// name, or at the folder above if that is named for a version and nothing else.
fn variable_part(text: &str) -> usize {
    if let Some((scheme, rest)) = text.split_once("://") {
        return scheme.len() + 3 + rest.find('/').unwrap_or(rest.len());
    }
    let (above, _) = text.rsplit_once('/').unwrap_or_default();
    let folder = above.rsplit('/').next().unwrap_or_default();
    above.len() - if Version::parse(folder.trim_start_matches('v')).is_ok() { folder.len() } else { 0 }
}

fn version_in(text: &str) -> Option<Version> {
    Version::parse(&Regex::new(VERSION).ok()?.captures_iter(text).last()?[1]).ok()
}

fn templated(text: &str, version: Option<&Version>) -> String {
    let (fixed, variable) = text.split_at(variable_part(text));
    match version.filter(|version| version_in(variable).as_ref() == Some(version)) {
        Some(version) => fixed.to_owned() + &variable.replace(&version.to_string(), "{{ version }}"),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_operators_version_becomes_a_variable() {
        for (text, expected) in [
            ("in/lamp-1.6.2.yaml", "in/lamp-{{ version }}.yaml"),
            ("lamp-v2.0.0-rc.1-crds.yaml", "lamp-v{{ version }}-crds.yaml"),
            ("in/v1.6.2/install.yaml", "in/v{{ version }}/install.yaml"),
            ("go1.22.3/install.yaml", "go1.22.3/install.yaml"),
            ("node-10.0.0.1.yaml", "node-10.0.0.1.yaml"),
            ("http://127.0.0.1:80/v0.1.0/a-0.1.0.yaml", "http://127.0.0.1:80/v{{ version }}/a-{{ version }}.yaml"),
        ] {
            assert_eq!(templated(text, version_in(text.split_at(variable_part(text)).1).as_ref()), expected);
        }
    }
}
