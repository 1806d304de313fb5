//! CEL's types.

use std::fmt;
use std::sync::Arc;

use super::Declared;

#[derive(Clone, Debug)]
pub enum Type<'a> {
    /// Not worked out here, or not yet, like the items of `[]`. It is never the cause of a fault.
    Unknown,
    /// Known only when the rule runs.
    Dyn,
    /// A scalar, `null`, `type`, or a type of Kubernetes' libraries such as `URL`.
    Simple(&'static str),
    /// `list`, `map` or `optional`, with its parameters.
    Generic(&'static str, Arc<[Type<'a>]>),
    Object(Declared<'a>),
    /// In a signature: `A` or `B`.
    Parameter(usize),
}

impl<'a> Type<'a> {
    pub const BOOL: Self = Self::Simple("bool");
    pub const INT: Self = Self::Simple("int");
    pub const STRING: Self = Self::Simple("string");

    pub fn list(item: Self) -> Self {
        Self::Generic("list", [item].into())
    }

    /// A key that has parameters is not followed: maps keyed by maps could double in size at each step.
    pub fn map(key: Self, value: Self) -> Self {
        Self::Generic("map", [if let Self::Generic(..) = key { Self::Unknown } else { key }, value].into())
    }

    pub fn optional(value: Self) -> Self {
        Self::Generic("optional", [value].into())
    }

    /// Without its parameters.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unknown | Self::Parameter(_) => "_",
            Self::Dyn => "dyn",
            Self::Simple(name) | Self::Generic(name, _) => name,
            Self::Object(_) => "object",
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.name() == other.name()
    }

    /// Whether anything may be done with it.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Unknown | Self::Dyn)
    }

    /// The type of a list's items, a map's values or an optional's value. An open type holds its like.
    pub fn element(&self) -> Self {
        match self {
            Self::Generic(_, parameters) => parameters.last().cloned().unwrap_or(Self::Unknown),
            Self::Dyn => Self::Dyn,
            _ => Self::Unknown,
        }
    }

    /// The type that covers both, if one may stand for the other.
    pub fn join(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => Some(known.clone()),
            (Self::Dyn, _) | (_, Self::Dyn) => Some(Self::Dyn),
            (Self::Simple("null"), kind) | (kind, Self::Simple("null")) => {
                let is_plain =
                    ["bool", "bytes", "double", "int", "uint", "string", "list", "map", "type"].contains(&kind.name());
                (!is_plain).then(|| kind.clone())
            }
            (Self::Generic(name, ours), Self::Generic(_, theirs)) if self.is(other) => {
                let joined = ours.iter().zip(theirs.iter()).map(|(ours, theirs)| ours.join(theirs));
                Some(Self::Generic(name, joined.collect::<Option<_>>()?))
            }
            (Self::Object(ours), Self::Object(theirs)) => ours.is_same_object(*theirs).then(|| self.clone()),
            _ => self.is(other).then(|| self.clone()),
        }
    }

    /// Whether `actual` fits this type of a signature, given and extending what its parameters are `bound` to.
    pub fn admits<'b>(&self, actual: &Type<'b>, bound: &mut [Type<'b>; 2]) -> bool {
        match (self, actual) {
            (Self::Parameter(index), _) => bound[*index].join(actual).map(|joined| bound[*index] = joined).is_some(),
            (Self::Dyn, _) | (_, Type::Unknown | Type::Dyn) => true,
            (Self::Generic(name, wanted), Type::Generic(found, parameters)) => {
                name == found && wanted.iter().zip(parameters.iter()).all(|(wanted, found)| wanted.admits(found, bound))
            }
            (_, Type::Simple("null")) => Type::Simple(self.name()).join(actual).is_some(),
            _ => self.name() == actual.name(),
        }
    }

    /// This type of a signature, with its parameters filled in.
    pub fn with(&self, bound: &[Self; 2]) -> Self {
        match self {
            Self::Parameter(index) => bound[*index].clone(),
            Self::Generic(name, parameters) => {
                Self::Generic(name, parameters.iter().map(|inner| inner.with(bound)).collect())
            }
            other => other.clone(),
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Generic(name, parameters) => write!(f, "{name}({})", joined(parameters.iter())),
            _ => f.write_str(self.name()),
        }
    }
}

pub fn joined<'a, 'b: 'a>(types: impl Iterator<Item = &'a Type<'b>>) -> String {
    types.map(Type::to_string).collect::<Vec<_>>().join(", ")
}
