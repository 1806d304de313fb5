//! Deserialising a node with serde, so that an error points at the line that caused it.

use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use super::{Location, Node, Value};
use crate::error::{Error, Result};
use crate::text::{closest, quoted_list};

/// Reads `node` as a `T`. An absent or null node stands for an empty list or map.
pub fn deserialize<T: DeserializeOwned>(node: Node<'_>) -> Result<T> {
    T::deserialize(NodeDeserializer(node)).map_err(|fault| {
        let error = Error::new(fault.message).at(fault.location.unwrap_or_else(|| node.location()));
        match fault.help {
            Some(help) => error.with_help(help),
            None => error,
        }
    })
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Fault {
    message: String,
    help: Option<String>,
    location: Option<Location>,
}

impl Fault {
    /// The innermost place wins.
    fn or_at(mut self, location: impl FnOnce() -> Location) -> Self {
        self.location.get_or_insert_with(location);
        self
    }

    fn unknown(what: &str, found: &str, known: &[&str]) -> Self {
        let help = match closest(found, known.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("use one of {}", quoted_list(known)),
        };
        Self { message: format!("unknown {what} `{found}`"), help: Some(help), location: None }
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { message: message.to_string(), help: None, location: None }
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("key", field, known)
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("value", variant, known)
    }

    fn missing_field(field: &'static str) -> Self {
        Self { help: Some(format!("add `{field}:` here")), ..Self::custom(format!("the key `{field}` is missing")) }
    }
}

#[derive(Clone, Copy)]
struct NodeDeserializer<'a>(Node<'a>);

impl NodeDeserializer<'_> {
    fn mismatch(self, wanted: &str) -> Fault {
        let found = self.0.type_name();
        let help = match (wanted, self.0.value()) {
            ("a string", Value::Bool(_) | Value::Int(_) | Value::Float(_)) => {
                Some(format!("put it in quotes: bare, YAML reads it as {}", self.0))
            }
            ("a list", _) => Some("write it as a list, such as `[a, b]`".to_owned()),
            _ => None,
        };
        Fault { message: format!("expected {wanted}, found {found}"), help, location: Some(self.0.location()) }
    }

    fn seed<'de, S: DeserializeSeed<'de>>(self, seed: S) -> std::result::Result<S::Value, Fault> {
        seed.deserialize(self).map_err(|fault| fault.or_at(|| self.0.location()))
    }
}

type Decoded<T> = std::result::Result<T, Fault>;

impl<'de> de::Deserializer<'de> for NodeDeserializer<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        match self.0.value() {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(value),
            Value::Int(value) => visitor.visit_i64(value),
            Value::Float(value) => visitor.visit_f64(value),
            Value::Str(value) => visitor.visit_str(value),
            Value::Seq => self.deserialize_seq(visitor),
            Value::Map => self.deserialize_map(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        if self.0.is_set() { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        visitor.visit_str(self.0.as_str().ok_or_else(|| self.mismatch("a string"))?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        if self.0.is_set() && !self.0.is_seq() {
            return Err(self.mismatch("a list"));
        }
        visitor.visit_seq(Children {
            node: self.0,
            rest: self.0.items().map(|item| ("", item)).collect::<Vec<_>>().into_iter(),
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        if self.0.is_set() && !self.0.is_map() {
            return Err(self.mismatch("a map"));
        }
        visitor.visit_map(Children { node: self.0, rest: self.0.entries().collect::<Vec<_>>().into_iter() })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Decoded<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Decoded<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Decoded<V::Value> {
        visitor.visit_enum(self.0.as_str().ok_or_else(|| self.mismatch("a string"))?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct tuple tuple_struct
        identifier ignored_any
    }
}

struct Children<'a> {
    /// The value whose key was read last.
    node: Node<'a>,
    rest: std::vec::IntoIter<(&'a str, Node<'a>)>,
}

impl<'de> de::SeqAccess<'de> for Children<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Decoded<Option<S::Value>> {
        self.rest.next().map(|(_, item)| NodeDeserializer(item).seed(seed)).transpose()
    }
}

impl<'de> de::MapAccess<'de> for Children<'_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Decoded<Option<S::Value>> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.node = value;
        seed.deserialize(key.into_deserializer()).map(Some).map_err(|fault: Fault| fault.or_at(|| value.key_location()))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Decoded<S::Value> {
        NodeDeserializer(self.node).seed(seed)
    }
}
