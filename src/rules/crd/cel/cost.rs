//! The server's estimate of what a call may cost, from the greatest sizes of its arguments.

use kube_cel::cel::common::ast::LiteralValue;

use super::Declared;
use super::check::StaticValue;
use super::library::Overload;
use super::types::Type;

pub const NEW_LIST: u64 = 10;
pub const NEW_MAP: u64 = 30;

/// Where in the schema a value comes from, which bounds its size.
#[derive(Clone, Copy)]
pub enum ValueOrigin<'a> {
    Computed,
    Schema(Declared<'a>),
    /// From the schema, by a step that the server cannot follow.
    Lost,
}

impl<'a> ValueOrigin<'a> {
    /// The server skips the first step of any path, so it takes a part of a computed value for `self`.
    pub fn step(self, subject: Declared<'a>, step: impl FnOnce(Declared<'a>) -> Option<Declared<'a>>) -> Self {
        match self {
            Self::Computed => Self::Schema(subject),
            Self::Schema(declared) => step(declared).map_or(Self::Lost, Self::Schema),
            Self::Lost => Self::Lost,
        }
    }

    fn largest(self) -> Option<u64> {
        if let Self::Schema(declared) = self { Some(declared.largest()) } else { None }
    }
}

impl StaticValue<'_> {
    /// Its greatest size; `u64::MAX` when nothing bounds it.
    pub fn largest(&self) -> u64 {
        self.size.or_else(|| self.origin.largest()).unwrap_or(if is_scalar(&self.kind) { 1 } else { u64::MAX })
    }

    /// With a size that counts only if the schema gives none.
    pub fn or_sized(self, size: Option<u64>) -> Self {
        Self { size: self.origin.largest().or(size), ..self }
    }
}

fn is_scalar(kind: &Type<'_>) -> bool {
    match kind.name() {
        "optional" => is_scalar(&kind.element()),
        name => matches!(name, "_" | "bool" | "double" | "duration" | "int" | "timestamp" | "uint"),
    }
}

/// Reading a string costs a tenth for each byte.
fn scan(size: u64) -> u64 {
    size.div_ceil(10)
}

/// The result of one overload. A method's receiver is its first argument.
pub fn call<'a>(
    name: &str,
    overload: &Overload,
    arguments: &[StaticValue<'a>],
    kind: Type<'a>,
    subject: Declared<'a>,
) -> StaticValue<'a> {
    let spent = arguments.iter().map(|argument| argument.cost).fold(0, u64::saturating_add);
    let mut result = StaticValue::new(kind, spent);
    let wanted = |index: usize| overload.arguments.get(index).map_or("", Type::name);
    match (name, arguments) {
        ("_&&_" | "_||_", _) => {}
        ("_?_:_", [condition, one, other]) => {
            result.cost = condition.cost.saturating_add(one.cost.max(other.cost));
            (result.size, result.item_size) =
                (Some(one.largest().max(other.largest())), one.item_size.max(other.item_size));
        }
        ("_[_]", [holder, _]) if wanted(0) != "optional" => {
            result.cost = spent.saturating_add(1);
            (result.origin, result.size) = (holder.origin.step(subject, Declared::element), holder.item_size);
        }
        _ => {
            let (own, size) = Call { name, arguments, subject, wanted: [wanted(0), wanted(1)] }.estimate();
            (result.cost, result.size) = (spent.saturating_add(own), size);
            if name == "_+_" {
                result.item_size = arguments.iter().filter_map(|argument| argument.item_size).max();
            }
        }
    }
    result
}

struct Call<'c, 'a> {
    name: &'c str,
    arguments: &'c [StaticValue<'a>],
    subject: Declared<'a>,
    /// The overload's first two types.
    wanted: [&'static str; 2],
}

impl Call<'_, '_> {
    fn size(&self, index: usize) -> u64 {
        self.arguments.get(index).map_or(0, StaticValue::largest)
    }

    /// The greatest size of the receiver's items.
    fn item_size(&self) -> u64 {
        match self.arguments[0].origin {
            ValueOrigin::Computed => u64::MAX,
            origin => origin.step(self.subject, Declared::element).largest().unwrap_or(u64::MAX),
        }
    }

    /// The cost of the call alone, and the greatest size of its result if the server knows one.
    fn estimate(&self) -> (u64, Option<u64>) {
        let (first, second) = (self.size(0), self.size(1));
        let matching = scan(first.saturating_add(1)).saturating_mul(second.div_ceil(4));
        let is_opaque = || self.arguments[0].kind.name().starts_with(char::is_uppercase);
        match (self.name, self.wanted) {
            ("_==_", _) if is_opaque() => (1, None),
            ("_==_" | "_!=_", _) | ("_<_" | "_<=_" | "_>_" | "_>=_", ["string" | "bytes", _]) => {
                (scan(first.min(second)), None)
            }
            ("_+_", ["string" | "bytes", _]) => {
                (scan(first.saturating_add(second)), Some(first.saturating_add(second)))
            }
            ("_+_", ["list", _]) => (1, Some(first.saturating_add(second))),
            ("@in", [_, "list"]) => (second, None),
            ("dyn", _) => (1, Some(first)),
            ("bytes", ["string", _]) => (scan(first), Some(first.saturating_mul(4))),
            ("string", ["bytes", _]) | ("url" | "lowerAscii" | "upperAscii" | "substring" | "trim", _) => {
                (scan(first), Some(first))
            }
            ("strings.quote", _) => (scan(first), Some(first.saturating_mul(2))),
            ("startsWith" | "endsWith", _) | ("containsIP" | "containsCIDR", [_, "string"]) => (scan(second), None),
            ("contains", _) => (scan(first).saturating_mul(scan(second)), None),
            ("matches", _) => (matching, None),
            ("find" | "findAll", _) => (matching, Some(first)),
            ("replace", _) => (first.div_ceil(5), Some(self.replaced())),
            ("split", _) => (first.div_ceil(5), Some(self.limit().unwrap_or(first))),
            ("join", _) => {
                let size = first
                    .saturating_mul(self.item_size())
                    .saturating_add(first.saturating_sub(1).saturating_mul(second));
                (scan(size), Some(size))
            }
            ("isSorted" | "sum" | "min" | "max" | "indexOf" | "lastIndexOf", ["list", _]) => {
                let is_text = matches!(self.arguments[0].kind.element().name(), "string" | "bytes");
                (first.saturating_mul(if is_text { scan(self.item_size()) + 1 } else { 1 }), None)
            }
            ("indexOf" | "lastIndexOf" | "format" | "ip" | "cidr" | "isIP" | "isCIDR", ["string", _])
            | ("quantity" | "isQuantity" | "semver" | "isSemver", _) => (scan(first), None),
            ("ip.isCanonical", _) => (first.div_ceil(5), None),
            ("validate", _) => (scan(second).saturating_mul(32), None),
            ("sets.contains" | "sets.intersects", _) => (first.saturating_mul(second).saturating_add(1), None),
            ("sets.equivalent", _) => (first.saturating_mul(second).saturating_mul(2).saturating_add(1), None),
            ("sort" | "distinct" | "reverse" | "slice" | "flatten" | "lists.range", _) => (1, Some(0)),
            _ => (1, None),
        }
    }

    /// The third argument, if it is a literal number.
    fn limit(&self) -> Option<u64> {
        if let LiteralValue::Int(limit) = self.arguments.get(2)?.literal? {
            Some(limit.inner().cast_unsigned())
        } else {
            None
        }
    }

    fn replaced(&self) -> u64 {
        let (whole, new) = (self.size(0), self.size(2));
        match self.arguments[1].literal.map_or(0, |_| self.size(1)) {
            0 => whole.saturating_add(1).saturating_mul(new).saturating_add(whole),
            old if new <= old => whole,
            old => whole.div_ceil(old).saturating_mul(new),
        }
    }
}
