//! A bundle's properties: `metadata/properties.yaml`, and the CSV's annotation, which opm merges with it.

use super::Bundle;
use crate::yaml::{Document, Location, Node};

pub const ANNOTATION: &str = "olm.properties";

/// The type of the property that names the last OpenShift release which a cluster may upgrade to.
pub const MAX_OPENSHIFT_VERSION: &str = "olm.maxOpenShiftVersion";

/// The properties that a bundle declares.
pub struct Properties<'a> {
    file: Option<Node<'a>>,
    /// The annotation, and the list inside its text.
    inline: Option<(Node<'a>, Document)>,
    /// The annotation and the reason, if it could not be read.
    pub fault: Option<(Location, String)>,
}

impl<'a> Properties<'a> {
    pub fn of(bundle: &'a Bundle) -> Self {
        let mut fault = None;
        let annotation = bundle.csv().map(|csv| csv.annotations().get(ANNOTATION)).filter(|node| !node.is_empty());
        let inline = annotation.and_then(|node| {
            let mut text = node.str().to_owned();
            if let Some(number) = bare_maximum(&text) {
                text.insert(number.end, '"');
                text.insert(number.start, '"');
            }
            let list = serde_json::from_str::<Vec<serde_json::Map<_, _>>>(&text)
                .map_err(|why| {
                    fault = Some((node.location(), format!("`{ANNOTATION}` is no JSON list of maps: {why}")))
                })
                .ok()?;
            Some((node, Document::from_json(&list.into(), node.location().path())))
        });
        Self { file: bundle.metadata("properties"), inline, fault }
    }

    /// Each `{type, value}`, with the place to report it at.
    pub fn entries(&self) -> impl Iterator<Item = (Node<'_>, Location)> {
        let listed = self.file.into_iter().flat_map(Node::items).map(|entry| (entry, entry.location()));
        let inline = self.inline.iter().flat_map(|(at, list)| list.root().items().map(|entry| (entry, at.location())));
        listed.chain(inline)
    }

    /// The value of the first property of one type, with the place to report it at.
    pub fn find(&self, kind: &str) -> Option<(Node<'_>, Location)> {
        self.entries().find(|(entry, _)| entry.get("type").str() == kind).map(|(entry, at)| (entry.get("value"), at))
    }
}

/// Where the annotation's text has a maximum such as a bare `4.20`, which as a number is 4.2. OLM reads the digits as
/// they are written (openshift/operator-framework-olm ebb467559, pkg/controller/operators/openshift/helpers.go).
pub fn bare_maximum(text: &str) -> Option<std::ops::Range<usize>> {
    let named = text.find(MAX_OPENSHIFT_VERSION)?;
    let (start, end) = (text[..named].rfind('{')?, named + text[named..].find('}')?);
    let (_, value) = text[start..end].split_once("\"value\"")?;
    let value = value.trim_start().strip_prefix(':')?.trim_start();
    let number = value.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let at = end - value.len();
    (number.contains('.') && number.ends_with('0')).then_some(at..at + number.len())
}
