//! The keywords of a schema, read in one pass over each node.

use crate::k8s::decode::unmet;
use crate::k8s::schema::Path;
use crate::k8s::shape::Shape;
use crate::rules::kube::decode::Decoder;
use crate::yaml::{Node, Value};

/// How Go holds a keyword's value, which decides what it may be and when it counts as set.
#[derive(Clone, Copy)]
enum Held {
    Text,
    /// Set even when empty.
    OptionalText,
    Flag,
    /// Set even when false.
    OptionalFlag,
    Number,
    Integer,
    Texts,
    List,
    Map,
    /// Set even when empty.
    OptionalMap,
    MapOrFlag,
    Anything,
}

macro_rules! keywords {
    ($($variant:ident $name:literal $held:ident,)+) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Keyword {
            $($variant,)+
        }

        const KEYWORDS: &[(Keyword, &str, Held)] = &[$((Keyword::$variant, $name, Held::$held),)+];

        fn exactly(key: &str) -> Option<Keyword> {
            match key {
                $($name => Some(Keyword::$variant),)+
                _ => None,
            }
        }
    };
}

keywords! {
    AdditionalItems "additionalItems" MapOrFlag,
    AdditionalProperties "additionalProperties" MapOrFlag,
    AllOf "allOf" List,
    AnyOf "anyOf" List,
    Default "default" Anything,
    Definitions "definitions" Map,
    Dependencies "dependencies" OptionalMap,
    Description "description" Text,
    Dialect "$schema" Text,
    Embedded "x-kubernetes-embedded-resource" Flag,
    Enum "enum" List,
    Example "example" Anything,
    ExclusiveMaximum "exclusiveMaximum" Flag,
    ExclusiveMinimum "exclusiveMinimum" Flag,
    ExternalDocs "externalDocs" OptionalMap,
    Format "format" Text,
    Id "id" Text,
    IntOrString "x-kubernetes-int-or-string" Flag,
    Items "items" Anything,
    ListMapKeys "x-kubernetes-list-map-keys" Texts,
    ListType "x-kubernetes-list-type" OptionalText,
    MapType "x-kubernetes-map-type" OptionalText,
    MaxItems "maxItems" Integer,
    MaxLength "maxLength" Integer,
    MaxProperties "maxProperties" Integer,
    Maximum "maximum" Number,
    MinItems "minItems" Integer,
    MinLength "minLength" Integer,
    MinProperties "minProperties" Integer,
    Minimum "minimum" Number,
    MultipleOf "multipleOf" Number,
    Not "not" OptionalMap,
    Nullable "nullable" Flag,
    OneOf "oneOf" List,
    Pattern "pattern" Text,
    PatternProperties "patternProperties" Map,
    PreserveUnknown "x-kubernetes-preserve-unknown-fields" OptionalFlag,
    Properties "properties" Map,
    Ref "$ref" OptionalText,
    Required "required" Texts,
    Title "title" Text,
    Type "type" Text,
    UniqueItems "uniqueItems" Flag,
    Validations "x-kubernetes-validations" List,
}

impl Keyword {
    pub fn name(self) -> &'static str {
        KEYWORDS[self as usize].1
    }
}

/// A set of keywords.
#[derive(Clone, Copy, Default)]
pub struct Keywords(u64);

impl Keywords {
    pub const fn of(keywords: &[Keyword]) -> Self {
        match keywords {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u64 | Self::of(rest).0),
        }
    }

    pub const fn complement(self) -> Self {
        Self(!self.0)
    }
}

/// One node of a schema.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub node: Node<'a>,
    /// Its `type`, or `""`.
    pub kind: &'a str,
    set: Keywords,
}

impl<'a> Schema<'a> {
    pub fn new(node: Node<'a>) -> Self {
        Self::read(node, |_, _, _| {})
    }

    /// Also reports keys that are no keywords, and values of the wrong type.
    pub fn decode(node: Node<'a>, decoder: &mut Decoder<'_, '_>, path: &Path<'_>) -> Self {
        if node.is_set() && !node.is_map() {
            decoder.wrong_type(node, "a schema", path);
        }
        Self::read(node, |key, value, wanted| match wanted {
            Some(wanted) => decoder.wrong_type(value, wanted, &path.key(key)),
            None => {
                // Extensions for other tools are common, and are not meant for the server.
                if !key.starts_with("x-") || crate::text::closest(key, names()).is_some() {
                    decoder.unknown(key, value, names(), &path.key(key));
                }
            }
        })
    }

    /// `complain` gets each odd entry, with the type that it should have if its key is a keyword.
    fn read(node: Node<'a>, mut complain: impl FnMut(&str, Node<'a>, Option<&str>)) -> Self {
        let mut schema = Self { node, kind: "", set: Keywords::default() };
        for (key, value) in node.entries() {
            let keyword = exactly(key).or_else(|| {
                complain(key, value, None);
                KEYWORDS.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(key)).map(|&(keyword, ..)| keyword)
            });
            let Some(keyword) = keyword else { continue };
            match is_set(KEYWORDS[keyword as usize].2, value) {
                Ok(is_set) => schema.set.0 |= u64::from(is_set) << keyword as u64,
                Err(wanted) => complain(key, value, Some(wanted)),
            }
            if keyword == Keyword::Type {
                schema.kind = value.str();
            }
        }
        schema
    }

    pub fn has(self, keyword: Keyword) -> bool {
        self.set.0 & (1 << keyword as u64) != 0
    }

    /// Those of `keywords` that it has.
    pub fn among(self, keywords: Keywords) -> impl Iterator<Item = Keyword> {
        let mut rest = self.set.0 & keywords.0;
        std::iter::from_fn(move || {
            let &(keyword, ..) = KEYWORDS.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(keyword)
        })
    }

    pub fn get(self, keyword: Keyword) -> Node<'a> {
        let exact = self.node.get(keyword.name());
        if exact.exists() || !self.has(keyword) {
            return exact;
        }
        self.node.entries().find(|(key, _)| key.eq_ignore_ascii_case(keyword.name())).map_or(exact, |(_, value)| value)
    }

    pub fn property(self, name: &str) -> Option<Self> {
        Some(self.get(Keyword::Properties).get(name)).filter(|node| node.exists()).map(Self::new)
    }

    /// The schema of every item.
    pub fn items(self) -> Option<Self> {
        Some(self.get(Keyword::Items)).filter(|node| node.is_map()).map(Self::new)
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    KEYWORDS.iter().map(|&(_, name, _)| name)
}

/// The error is the type that the value should have.
fn is_set(held: Held, value: Node<'_>) -> Result<bool, &'static str> {
    match (held, value.value()) {
        (_, Value::Null) => Ok(false),
        (Held::Text, Value::Str(text)) => Ok(!text.is_empty()),
        (Held::Flag, Value::Bool(flag)) => Ok(flag),
        (Held::Texts, Value::Seq) if value.items().all(|item| unmet(&Shape::String, item).is_none()) => {
            Ok(!value.is_empty())
        }
        (Held::List, Value::Seq) | (Held::Map, Value::Map) => Ok(!value.is_empty()),
        (Held::OptionalText, Value::Str(_))
        | (Held::OptionalFlag | Held::MapOrFlag, Value::Bool(_))
        | (Held::OptionalMap | Held::MapOrFlag, Value::Map)
        | (Held::Number | Held::Integer, Value::Int(_))
        | (Held::Number, Value::Float(_))
        | (Held::Anything, _) => Ok(true),
        (Held::Text | Held::OptionalText, _) => Err("a string"),
        (Held::Flag | Held::OptionalFlag, _) => Err("a boolean"),
        (Held::Number, _) => Err("a number"),
        (Held::Integer, _) => Err("an integer"),
        (Held::Texts, _) => Err("a list of strings"),
        (Held::List, _) => Err("a list"),
        (Held::Map | Held::OptionalMap, _) => Err("a map"),
        (Held::MapOrFlag, _) => Err("a schema or a boolean"),
    }
}
