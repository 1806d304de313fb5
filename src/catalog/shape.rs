//! The typed structures that opm decodes into: what they refuse, and what is left after a round trip.

use serde_json::Value;

use crate::olm::graph::field;
use crate::text::quoted_list;
use crate::yaml::{Node, decode_base64};

pub enum CatalogShape {
    Text,
    Base64,
    Flag,
    Integer,
    Any,
    TextMap,
    List(&'static CatalogShape),
    /// A name that ends in `?` is left out when its value is empty.
    Record(&'static [(&'static str, CatalogShape)]),
}

use CatalogShape::{Any, Base64, Flag, Integer, List, Record, Text, TextMap};

pub const GVK: CatalogShape = Record(&[("group", Text), ("kind", Text), ("version", Text)]);
pub const ICON: CatalogShape = Record(&[("base64data", Base64), ("mediatype", Text)]);
pub const RELATED_IMAGE: CatalogShape = Record(&[("name", Text), ("image", Text)]);

const LINK: CatalogShape = Record(&[("name?", Text), ("url?", Text)]);
const RESOURCES: CatalogShape = List(&Record(&[("name", Text), ("kind", Text), ("version", Text)]));
const DESCRIPTORS: CatalogShape = List(&Record(&[
    ("path", Text),
    ("displayName?", Text),
    ("description?", Text),
    ("x-descriptors?", List(&Text)),
    ("value?", Any),
]));

/// The fields that the descriptions of a CRD and of an API service share, and those given.
macro_rules! api_descriptions {
    ($($more:expr),*) => {
        List(&Record(&[
            ("name", Text),
            ("version", Text),
            ("kind", Text),
            ("displayName?", Text),
            ("description?", Text),
            ("resources?", RESOURCES),
            ("statusDescriptors?", DESCRIPTORS),
            ("specDescriptors?", DESCRIPTORS),
            ("actionDescriptors?", DESCRIPTORS),
            $($more),*
        ]))
    };
}

const CRDS: CatalogShape = api_descriptions!();
const API_SERVICES: CatalogShape =
    api_descriptions!(("group", Text), ("deploymentName?", Text), ("containerPort?", Integer));

/// The value of an `olm.csv.metadata` property.
pub const CSV_METADATA: CatalogShape = Record(&[
    ("annotations?", TextMap),
    ("apiServiceDefinitions", Record(&[("owned?", API_SERVICES), ("required?", API_SERVICES)])),
    ("crdDescriptions", Record(&[("owned?", CRDS), ("required?", CRDS)])),
    ("description?", Text),
    ("displayName?", Text),
    ("installModes?", List(&Record(&[("type", Text), ("supported", Flag)]))),
    ("keywords?", List(&Text)),
    ("labels?", TextMap),
    ("links?", List(&LINK)),
    ("maintainers?", List(&Record(&[("name?", Text), ("email?", Text)]))),
    ("maturity?", Text),
    ("minKubeVersion?", Text),
    ("nativeAPIs?", List(&GVK)),
    ("provider", LINK),
]);

impl CatalogShape {
    /// The first value in `node` that does not decode, with a sentence about it. `name` is what `node` is called.
    pub fn misfit<'a>(&self, node: Node<'a>, name: &str) -> Option<(Node<'a>, String)> {
        let (fits, expected) = match self {
            _ if !node.is_set() => return None,
            Any => return None,
            Text | Base64 => (node.as_str().is_some(), "a string"),
            Flag => (node.as_bool().is_some(), "a boolean"),
            Integer => (node.as_int().is_some(), "an integer"),
            List(_) => (node.is_seq(), "a list"),
            TextMap | Record(_) => (node.is_map(), "a map"),
        };
        match self {
            _ if !fits => Some((node, format!("`{name}` has {} where {expected} belongs", node.type_name()))),
            Base64 if decode_base64(node.str()).is_none() => Some((node, format!("`{name}` is not base64"))),
            TextMap => node.entries().find_map(|(key, value)| Text.misfit(value, key)),
            List(item) => node.items().find_map(|value| item.misfit(value, name)),
            Record(fields) => fields.iter().find_map(|(key, shape)| {
                let key = key.trim_end_matches('?');
                shape.misfit(field(node, key), key)
            }),
            _ => None,
        }
    }

    /// The first key in `node` that is no field, with a sentence about it.
    pub fn stranger<'a>(&self, node: Node<'a>) -> Option<(Node<'a>, String)> {
        match self {
            List(item) => node.items().find_map(|value| item.stranger(value)),
            Record(fields) => node.entries().find_map(|(key, value)| {
                let known = fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key));
                let unknown =
                    || Some((value, format!("`{key}` is not one of {}", quoted_list(fields.iter().map(|it| it.0)))));
                known.map_or_else(unknown, |(_, shape)| shape.stranger(value))
            }),
            _ => None,
        }
    }

    /// `node` without unknown fields, and with zero values for those that are always written.
    pub fn project(&self, node: Node<'_>) -> Value {
        match self {
            Text => node.text().into(),
            Base64 => node.str().replace(char::is_whitespace, "").into(),
            Flag => node.is_true().into(),
            Integer => node.as_int().unwrap_or_default().into(),
            Any => node.to_json(),
            TextMap => node.entries().map(|(key, value)| (key, value.text())).collect(),
            List(item) => node.items().map(|value| item.project(value)).collect(),
            Record(fields) => {
                let kept = fields.iter().filter_map(|(marked, shape)| {
                    let key = marked.trim_end_matches('?');
                    let value = field(node, key);
                    (key == *marked || !shape.is_empty(value)).then(|| (key, shape.project(value)))
                });
                kept.collect()
            }
        }
    }

    fn is_empty(&self, node: Node<'_>) -> bool {
        match self {
            Any => !node.exists(),
            Integer => node.as_int().unwrap_or_default() == 0,
            _ => node.is_empty(),
        }
    }
}
