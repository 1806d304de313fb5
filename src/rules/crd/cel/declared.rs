//! A schema as CEL sees it: a type, and the largest value that a request can hold.

use super::types::Type;
use crate::k8s::schema::{EMBEDDED_RESOURCE, INT_OR_STRING};
use crate::yaml::Node;

const REQUEST_BYTES: u64 = 3 << 20;

/// Less the quotes or brackets around a value.
const CONTENT_BYTES: u64 = REQUEST_BYTES - 2;

#[derive(Clone, Copy, Debug)]
pub struct Declared<'a> {
    schema: Node<'a>,
    form: CelForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CelForm {
    IntOrString,
    List,
    Map,
    Object,
    /// An object that has `apiVersion`, `kind` and `metadata`, declared or not.
    Resource,
    /// Such a `metadata`, with `name` and `generateName` only.
    Metadata,
    /// Any of those four strings.
    Implied,
    /// The key of a map, which the server takes to be empty.
    Key,
    Scalar(&'static str),
}

impl<'a> Declared<'a> {
    /// `None` for a schema that has no type in CEL. Rules cannot see such a field.
    pub fn new(schema: Node<'a>, is_root: bool) -> Option<Self> {
        let has_type = |key| Self::new(schema.get(key), false).is_some();
        let form = match (schema.get("type").str(), schema.get("format").str()) {
            _ if schema.get(INT_OR_STRING).is_true() => CelForm::IntOrString,
            ("array", _) => has_type("items").then_some(CelForm::List)?,
            ("object", _) if schema.get("additionalProperties").is_map() => {
                has_type("additionalProperties").then_some(CelForm::Map)?
            }
            ("object", _) if is_root || schema.get(EMBEDDED_RESOURCE).is_true() => CelForm::Resource,
            ("object", _) => CelForm::Object,
            ("string", "byte") => CelForm::Scalar("bytes"),
            ("string", "duration") => CelForm::Scalar("duration"),
            ("string", "date" | "date-time") => CelForm::Scalar("timestamp"),
            ("string", _) => CelForm::Scalar("string"),
            ("boolean", _) => CelForm::Scalar("bool"),
            ("number", _) => CelForm::Scalar("double"),
            ("integer", _) => CelForm::Scalar("int"),
            _ => return None,
        };
        Some(Self { schema, form })
    }

    pub fn kind(self) -> Type<'a> {
        let element = || self.element().map_or(Type::Unknown, Self::kind);
        match self.form {
            CelForm::IntOrString => Type::Dyn,
            CelForm::List => Type::list(element()),
            CelForm::Map => Type::map(Type::STRING, element()),
            CelForm::Object | CelForm::Resource | CelForm::Metadata => Type::Object(self),
            CelForm::Implied | CelForm::Key => Type::STRING,
            CelForm::Scalar(name) => Type::Simple(name),
        }
    }

    /// Each object of a schema is a type of its own, however alike two are.
    pub fn is_same_object(self, other: Self) -> bool {
        self.form == other.form && self.schema.key_location() == other.schema.key_location()
    }

    /// An item of a list, or a value of a map.
    pub fn element(self) -> Option<Self> {
        match self.form {
            CelForm::List => Self::new(self.schema.get("items"), false),
            CelForm::Map => Self::new(self.schema.get("additionalProperties"), false),
            _ => None,
        }
    }

    pub fn key(self) -> Option<Self> {
        (self.form == CelForm::Map).then_some(Self { form: CelForm::Key, ..self })
    }

    /// The field that an expression calls `name`.
    pub fn field(self, name: &str) -> Option<Self> {
        let properties = self.schema.get("properties");
        let implied = |form| Some(Self { schema: properties.get(name), form });
        match (self.form, name) {
            (CelForm::Resource, "metadata") if !self.declares_resource_fields() => implied(CelForm::Metadata),
            (CelForm::Resource, "apiVersion" | "kind") if !self.declares_resource_fields() => implied(CelForm::Implied),
            (CelForm::Metadata, "name" | "generateName") => implied(CelForm::Implied),
            (CelForm::Object | CelForm::Resource, _) if name.contains("__") => {
                Self::new(properties.get(&unescaped(name)), false)
            }
            (CelForm::Object | CelForm::Resource, _) => Self::new(properties.get(name), false),
            _ => None,
        }
    }

    fn declares_resource_fields(self) -> bool {
        let paths = ["apiVersion", "kind", "metadata.properties.name", "metadata.properties.generateName"];
        paths.iter().all(|path| self.schema.get("properties").at(path).get("type").str() == "string")
    }

    pub fn field_names(self) -> impl Iterator<Item = &'a str> {
        self.schema.get("properties").entries().map(|(name, _)| name)
    }

    /// The most items, entries or bytes that it can have; 0 for what has no size.
    pub fn largest(self) -> u64 {
        let bound = |key| self.schema.get(key).as_int().map(|bound| bound.max(0).unsigned_abs());
        let fitting = |overhead| CONTENT_BYTES / (self.element().map_or(1, Self::fewest_bytes) + overhead);
        // A character takes up to four bytes.
        let text = || bound("maxLength").map(|characters| characters.saturating_mul(4));
        let longest_choice = || self.schema.get("enum").strings().map(|choice| choice.len() as u64).max();
        match self.form {
            CelForm::List => bound("maxItems").unwrap_or_else(|| fitting(1)),
            CelForm::Map => bound("maxProperties").unwrap_or_else(|| fitting(6)),
            CelForm::IntOrString => text().unwrap_or(CONTENT_BYTES),
            // Recent servers know that a name is short.
            CelForm::Implied => text().unwrap_or(u64::MAX).min(4 * 252),
            CelForm::Scalar("string") => text().or_else(longest_choice).unwrap_or(CONTENT_BYTES),
            CelForm::Scalar("bytes") => bound("maxLength").unwrap_or(CONTENT_BYTES),
            CelForm::Scalar("duration" | "timestamp") => {
                if self.is_date() {
                    12
                } else {
                    32
                }
            }
            _ => 0,
        }
    }

    fn is_date(self) -> bool {
        self.schema.get("format").str() == "date"
    }

    /// The size of its smallest value in JSON.
    fn fewest_bytes(self) -> u64 {
        match self.form {
            CelForm::IntOrString | CelForm::Scalar("int" | "double") => 1,
            CelForm::Scalar("bool") => 4,
            CelForm::Scalar("duration") => 3,
            CelForm::Scalar("timestamp") => {
                if self.is_date() {
                    12
                } else {
                    21
                }
            }
            CelForm::Object | CelForm::Resource => {
                let is_required = |name| self.schema.get("required").strings().any(|required| required == name);
                let fields = self.schema.get("properties").entries();
                let needed = fields.filter(|(name, field)| is_required(*name) && !field.get("default").is_set());
                let sizes = needed
                    .filter_map(|(name, field)| Some(name.len() as u64 + 4 + Self::new(field, false)?.fewest_bytes()));
                2 + sizes.sum::<u64>()
            }
            _ => 2,
        }
    }

    /// How many such values fit in one request.
    pub fn most_in_a_request(self) -> u64 {
        REQUEST_BYTES / (self.fewest_bytes() + 1)
    }
}

/// The property that an identifier stands for.
fn unescaped(name: &str) -> String {
    const RESERVED: &str = "true false null in as break const continue else for function if import let loop package \
        namespace return var void while";
    let inner = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"));
    match inner.filter(|inner| RESERVED.split(' ').any(|word| word == *inner)) {
        Some(word) => word.to_owned(),
        None => name
            .replace("__dot__", ".")
            .replace("__dash__", "-")
            .replace("__slash__", "/")
            .replace("__underscores__", "__"),
    }
}
