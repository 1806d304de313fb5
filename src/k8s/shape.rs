//! The fields and types of Kubernetes' built-in structures.
//!
//! They are not written down here. Each k8s-openapi type is deserialised once from a [`Recorder`], which notes
//! what the type asks for.

use serde::de::value::{Error, StrDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

#[derive(Debug, Default)]
pub enum Shape {
    #[default]
    Any,
    Bool,
    Int32,
    Int64,
    String,
    Base64,
    IntOrString,
    Quantity,
    Time,
    List(Box<Shape>),
    Map(Box<Shape>),
    Struct(Vec<StructField>),
}

#[derive(Debug)]
pub struct StructField {
    pub name: &'static str,
    pub shape: Shape,
    pub presence: Presence,
}

/// Whether a field may be left out. For built-in kinds the rules say so, and every field here is optional.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Optional,
    /// Its schema requires it, but decoding fills in an empty value that does no harm.
    Filled,
    /// Without it the object is refused.
    Required,
}

impl Shape {
    pub fn of<T: DeserializeOwned>() -> Self {
        let mut shape = Self::Any;
        let outcome = T::deserialize(Recorder { shape: &mut shape, is_root: true });
        debug_assert!(outcome.is_ok(), "{}: {:?}", std::any::type_name::<T>(), outcome.err());
        shape
    }
}

struct Recorder<'a> {
    shape: &'a mut Shape,
    is_root: bool,
}

impl<'a> Recorder<'a> {
    fn new(shape: &'a mut Shape) -> Self {
        Self { shape, is_root: false }
    }
}

macro_rules! scalars {
    ($($method:ident: $shape:ident, $visit:ident($sample:expr);)+) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            *self.shape = Shape::$shape;
            visitor.$visit($sample)
        })+
    };
}

impl<'de> Deserializer<'de> for Recorder<'_> {
    type Error = Error;

    scalars! {
        deserialize_any: IntOrString, visit_str("");
        deserialize_bool: Bool, visit_bool(false);
        deserialize_i32: Int32, visit_i32(0);
        deserialize_i64: Int64, visit_i64(0);
        deserialize_string: String, visit_str("");
        // Only `ByteString` asks for a borrowed string.
        deserialize_str: Base64, visit_str("");
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        *self.shape = match name {
            "Quantity" => Shape::Quantity,
            "Time" => Shape::Time,
            "CustomResourceSubresourceStatus" => Shape::Map(Box::default()),
            _ => Shape::Any,
        };
        visitor.visit_newtype_struct(StrDeserializer::new("2000-01-01T00:00:00Z"))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut item = KeyProbe::new(&[""]);
        let value = visitor.visit_seq(&mut item);
        *self.shape = Shape::List(item.only());
        value
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut entry = KeyProbe::new(&[""]);
        let value = visitor.visit_map(&mut entry);
        *self.shape = Shape::Map(entry.only());
        value
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        // A schema contains itself, and `rules::crd` walks it.
        if name == "JSONSchemaProps" {
            return visitor.visit_map(&mut KeyProbe::new(&[]));
        }
        // A resource's type would refuse the samples for these two.
        let fixed: &[&str] = if self.is_root && fields.contains(&"metadata") { &["apiVersion", "kind"] } else { &[] };
        let offered: Vec<_> = fields.iter().copied().filter(|field| !fixed.contains(field)).collect();
        let mut children = KeyProbe::new(&offered);
        let value = visitor.visit_map(&mut children);
        children.found.extend(fixed.iter().map(|&field| (field, Shape::String)));
        *self.shape = Shape::Struct(
            children
                .found
                .into_iter()
                .map(|(name, shape)| StructField { name, shape, presence: Presence::Optional })
                .collect(),
        );
        value
    }

    serde::forward_to_deserialize_any! {
        i8 i16 u8 u16 u32 u64 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct enum identifier
        ignored_any
    }
}

/// Offers each key once, and records its value's shape.
struct KeyProbe<'a> {
    keys: &'a [&'static str],
    found: Vec<(&'static str, Shape)>,
}

impl<'a> KeyProbe<'a> {
    fn new(keys: &'a [&'static str]) -> Self {
        Self { keys, found: Vec::new() }
    }

    fn only(mut self) -> Box<Shape> {
        Box::new(self.found.pop().unwrap_or_default().1)
    }

    fn upcoming(&self) -> Option<&'static str> {
        self.keys.get(self.found.len()).copied()
    }
}

impl<'de> MapAccess<'de> for KeyProbe<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.upcoming().map(|key| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let key = self.upcoming().unwrap_or_default();
        seed.deserialize(Recorder::new(&mut self.found.push_mut((key, Shape::Any)).1))
    }
}

impl<'de> SeqAccess<'de> for KeyProbe<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        self.upcoming().map(|_| self.next_value_seed(seed)).transpose()
    }
}
