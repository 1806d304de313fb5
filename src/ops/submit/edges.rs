//! Fitting a release's `replaces` and `skips` to the way that one hub orders the package, so that the same release
//! can go to hubs whose modes differ.

use serde_json::Value;

use crate::config::Config;
use crate::finding::Findings;
use crate::generate::history;
use crate::olm::graph::Mode;
use crate::olm::{Bundle, Package};
use crate::publish::submit::hub::Hub;
use crate::text::quoted_list;
use crate::yaml;

const KEYS: [&str; 2] = ["replaces", "skips"];

/// The CSV as the hub needs it.
pub struct Fitted {
    /// The file's path in the bundle.
    pub path: String,
    pub text: String,
    /// What was changed and why, for the report.
    pub explanation: String,
}

/// `None` if the CSV can go as it is.
pub fn fit(bundle: &Bundle, at_hub: &Package, hub: Hub, config: &Config) -> Option<Fitted> {
    let mode =
        at_hub.default_mode.filter(|_| config.settings.fits_edges()).map(|it| Mode::named(at_hub).unwrap_or(it))?;
    let (file, csv) = bundle.manifests().find(|(_, object)| object.as_csv().is_some())?;
    let mut content = csv.to_json();
    let spec = content.get_mut("spec").and_then(Value::as_object_mut)?;
    let written: Vec<&str> = KEYS.into_iter().filter(|key| spec.contains_key(*key)).collect();
    let explanation = match (hub, mode) {
        (Hub::OperatorHub, Mode::Semver) if !written.is_empty() => {
            spec.retain(|key, _| !KEYS.contains(&key.as_str()));
            format!("The hub orders this package by version, so its copy of the CSV has no {}.", quoted_list(written))
        }
        (_, Mode::Replaces) if written.is_empty() => {
            let edges = history::edges(at_hub, config, bundle.version()?, &bundle.channels(), &mut Findings::default());
            let replaced = edges.replaces?;
            spec.insert("replaces".to_owned(), replaced.as_str().into());
            spec.extend((!edges.skips.is_empty()).then(|| ("skips".to_owned(), edges.skips.into())));
            format!("The hub follows `replaces` for this package, so its copy of the CSV replaces `{replaced}`.")
        }
        _ => return None,
    };
    Some(Fitted { path: file.relative.clone(), text: yaml::to_string(&content), explanation })
}
