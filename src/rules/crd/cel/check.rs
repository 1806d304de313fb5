//! One pass over an expression that finds its type and estimates its cost.

use kube_cel::cel::IdedExpr;
use kube_cel::cel::common::ast::{CallExpr, EntryExpr, Expr, ListExpr, LiteralValue, MapExpr, operators};

use super::cost::{self, ValueOrigin};
use super::types::{Type, joined};
use super::{Declared, library};
use crate::k8s::schema::{format, pattern};
use crate::text::closest;

const TYPE_NAMES: &[&str] =
    &["bool", "bytes", "double", "dyn", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint"];

/// The error says why the server would refuse the expression.
pub type TypeChecked<'a> = Result<StaticValue<'a>, String>;

/// What is known of an expression without running it.
#[derive(Clone)]
pub struct StaticValue<'a> {
    pub kind: Type<'a>,
    pub cost: u64,
    pub origin: ValueOrigin<'a>,
    /// Its greatest size, where the expression itself tells.
    pub size: Option<u64>,
    /// The same of its items.
    pub item_size: Option<u64>,
    pub literal: Option<&'a LiteralValue>,
}

impl<'a> StaticValue<'a> {
    pub fn new(kind: Type<'a>, cost: u64) -> Self {
        Self { kind, cost, origin: ValueOrigin::Computed, size: None, item_size: None, literal: None }
    }

    pub fn text(&self) -> Option<&'a str> {
        if let LiteralValue::String(text) = self.literal? { Some(text.inner()) } else { None }
    }
}

pub struct Checker<'a> {
    pub subject: Declared<'a>,
    /// Innermost last.
    pub variables: Vec<(&'a str, StaticValue<'a>)>,
    pub uses_old_self: bool,
    /// Inside the arguments of `format`, whose list may mix types.
    may_mix: bool,
}

impl<'a> Checker<'a> {
    pub fn new(subject: Declared<'a>, is_old_self_optional: bool) -> Self {
        let new = StaticValue { origin: ValueOrigin::Schema(subject), ..StaticValue::new(subject.kind(), 0) };
        let mut old = new.clone();
        if is_old_self_optional {
            old.kind = Type::optional(old.kind);
        }
        Self { subject, variables: vec![("self", new), ("oldSelf", old)], uses_old_self: false, may_mix: false }
    }

    pub fn check(&mut self, expression: &'a IdedExpr) -> TypeChecked<'a> {
        match &expression.expr {
            Expr::Literal(value) => Ok(literal(value)),
            Expr::Ident(name) => self.variable(name),
            Expr::Select(_) if self.is_qualified_type(expression) => Ok(type_name()),
            Expr::Select(select) => {
                let operand = self.check(&select.operand)?;
                let field = self.select(&operand, &select.field)?;
                Ok(if select.test { StaticValue::new(Type::BOOL, operand.cost) } else { field })
            }
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.list(list),
            Expr::Map(map) => self.map(map),
            Expr::Comprehension(each) => self.comprehension(each),
            Expr::Struct(message) if !message.type_name.contains("google.protobuf.") => {
                Err(format!("there is no type `{}`", message.type_name))
            }
            Expr::Struct(_) | Expr::Unspecified => {
                Ok(StaticValue { size: Some(0), ..StaticValue::new(Type::Unknown, 0) })
            }
        }
    }

    fn variable(&mut self, name: &str) -> TypeChecked<'a> {
        self.uses_old_self |= name == "oldSelf";
        match self.variables.iter().rfind(|(known, _)| *known == name) {
            Some((_, value)) => Ok(StaticValue { cost: 1, literal: None, ..value.clone() }),
            None if TYPE_NAMES.contains(&name) => Ok(type_name()),
            None => {
                let known = self.variables.iter().map(|(known, _)| *known);
                Err(format!("there is no variable `{name}`{}", suggestion(name, known)))
            }
        }
    }

    /// Such as `google.protobuf.Duration` or `net.IP`.
    fn is_qualified_type(&self, expression: &IdedExpr) -> bool {
        match &expression.expr {
            Expr::Select(select) => !select.test && self.is_qualified_type(&select.operand),
            Expr::Ident(name) => {
                matches!(name.as_str(), "google" | "net" | "kubernetes")
                    && self.variables.iter().all(|(known, _)| known != name)
            }
            _ => false,
        }
    }

    fn select(&self, operand: &StaticValue<'a>, name: &str) -> TypeChecked<'a> {
        let is_optional = operand.kind.name() == "optional";
        let holder = if is_optional { operand.kind.element() } else { operand.kind.clone() };
        let kind = match &holder {
            Type::Object(object) => object.field(name).map(Declared::kind).ok_or_else(|| undefined(*object, name))?,
            _ if holder.is_open() || holder.name() == "map" => holder.element(),
            _ => return Err(format!("`{name}` is selected from {holder}, which has no fields")),
        };
        let cost = operand.cost.saturating_add(matches!(operand.kind.name(), "object" | "map").into());
        let origin = operand.origin.step(self.subject, |declared| declared.field(name));
        Ok(StaticValue { origin, ..StaticValue::new(if is_optional { Type::optional(kind) } else { kind }, cost) })
    }

    fn list(&mut self, list: &'a ListExpr) -> TypeChecked<'a> {
        let (mut kind, mut cost, mut item_size) = (Type::Unknown, cost::NEW_LIST, 0);
        for (index, item) in list.elements.iter().enumerate() {
            let item = self.check(item)?;
            (cost, item_size) = (cost.saturating_add(item.cost), item_size.max(item.largest()));
            kind = self.alike(&kind, item.kind, list.optional_indices.contains(&index))?;
        }
        Ok(StaticValue {
            size: Some(list.elements.len() as u64),
            item_size: Some(item_size),
            ..StaticValue::new(Type::list(kind), cost)
        })
    }

    fn map(&mut self, map: &'a MapExpr) -> TypeChecked<'a> {
        let (mut keys, mut values, mut cost) = (Type::Unknown, Type::Unknown, cost::NEW_MAP);
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else { continue };
            let (key, value) = (self.check(&entry.key)?, self.check(&entry.value)?);
            cost = cost.saturating_add(key.cost).saturating_add(value.cost);
            (keys, values) = (self.alike(&keys, key.kind, false)?, self.alike(&values, value.kind, entry.optional)?);
        }
        Ok(StaticValue {
            size: Some(map.entries.len() as u64),
            item_size: Some(0),
            ..StaticValue::new(Type::map(keys, values), cost)
        })
    }

    /// Kubernetes wants one type throughout a literal.
    fn alike(&self, so_far: &Type<'a>, next: Type<'a>, is_optional: bool) -> Result<Type<'a>, String> {
        let next = if is_optional { next.element() } else { next };
        let is_same = so_far.is(&next) || so_far.is(&Type::Unknown) || next.is(&Type::Unknown);
        so_far
            .join(&next)
            .filter(|_| is_same)
            .or(self.may_mix.then_some(Type::Dyn))
            .ok_or_else(|| format!("a literal mixes {so_far} and {next}"))
    }

    fn call(&mut self, call: &'a CallExpr) -> TypeChecked<'a> {
        let name = call.func_name.trim_start_matches('.');
        if let (operators::OPT_SELECT, [operand, field]) = (name, call.args.as_slice()) {
            let (operand, field) = (self.check(operand)?, self.check(field)?);
            let kind = self.select(&operand, field.text().unwrap_or_default())?.kind;
            let kind = if operand.kind.name() == "optional" { kind } else { Type::optional(kind) };
            return Ok(StaticValue::new(kind, operand.cost.saturating_add(1)));
        }
        if let Some(checked) = self.late_macro(call) {
            return checked;
        }
        let qualified = match call.target.as_deref().map(|target| &target.expr) {
            Some(Expr::Ident(space))
                if matches!(space.as_str(), "format" | "ip" | "lists" | "optional" | "sets" | "strings") =>
            {
                Some(format!("{space}.{name}")).filter(|name| library::find(name, false).is_some())
            }
            _ => None,
        };
        let target = call.target.as_deref().filter(|_| qualified.is_none());
        let may_mix = self.may_mix;
        self.may_mix |= name == "format";
        let arguments: Result<Vec<_>, _> =
            target.into_iter().chain(&call.args).map(|inner| self.check(inner)).collect();
        self.may_mix = may_mix;
        self.apply(qualified.as_deref().unwrap_or(name), target.is_some(), &arguments?)
    }

    fn apply(&self, name: &str, is_method: bool, arguments: &[StaticValue<'a>]) -> TypeChecked<'a> {
        let overloads = library::find(name, is_method).ok_or_else(|| {
            let what = if is_method { "method" } else { "function" };
            format!("there is no {what} `{name}`{}", suggestion(name, library::names(is_method)))
        })?;
        let kinds = || arguments.iter().map(|argument| &argument.kind);
        let fitting = overloads.iter().filter_map(|overload| Some((overload, overload.apply(kinds())?)));
        // The server forgets to price `matches` in its form as a function.
        let priced_as = if name == "matches" && !is_method { "" } else { name };
        let results = fitting.map(|(overload, kind)| cost::call(priced_as, overload, arguments, kind, self.subject));
        let is_sure = !kinds()
            .any(|kind| kind.is(&Type::Unknown) || (kind.name() == "list" && kind.element().is(&Type::Unknown)));
        let result = results.reduce(|one, other| either(one, other, is_sure)).ok_or_else(|| {
            format!("`{}` cannot be applied to ({})", name.trim_matches(['_', '@']).replace('_', " "), joined(kinds()))
        })?;
        literal_fault(name, arguments).map_or(Ok(result), Err)
    }
}

/// The result of a call that two overloads fit. Unless `is_sure` of the arguments, the server may see only one.
fn either<'a>(one: StaticValue<'a>, other: StaticValue<'a>, is_sure: bool) -> StaticValue<'a> {
    let kind = match (one.kind.is(&other.kind), is_sure) {
        (true, _) => one.kind,
        (false, true) => Type::Dyn,
        (false, false) => Type::Unknown,
    };
    if is_sure {
        StaticValue { kind, cost: one.cost.max(other.cost), size: one.size.max(other.size), ..one }
    } else {
        StaticValue { size: Some(0), ..StaticValue::new(kind, one.cost.min(other.cost)) }
    }
}

/// The server reads literal patterns, durations and times when it compiles.
fn literal_fault(name: &str, arguments: &[StaticValue<'_>]) -> Option<String> {
    const DURATION: &str = r"^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$";
    let text = arguments.get(usize::from(matches!(name, "matches" | "find" | "findAll")))?.text()?;
    let is_valid = match name {
        "matches" | "find" | "findAll" => {
            return pattern::fault(text).map(|why| format!("its pattern is not valid: {why}"));
        }
        "duration" => pattern::matches(DURATION, text) != Some(false),
        "timestamp" => format::is_date_time(text),
        "int" => text.parse::<i64>().is_ok(),
        _ => true,
    };
    (!is_valid).then(|| format!("`{text}` is not a valid {name}"))
}

fn literal(value: &LiteralValue) -> StaticValue<'_> {
    let (name, size) = match value {
        LiteralValue::String(text) => ("string", text.inner().chars().count()),
        LiteralValue::Bytes(bytes) => ("bytes", bytes.inner().len()),
        LiteralValue::Boolean(_) => ("bool", 1),
        LiteralValue::Double(_) => ("double", 1),
        LiteralValue::Int(_) => ("int", 1),
        LiteralValue::UInt(_) => ("uint", 1),
        LiteralValue::Null => ("null", 1),
    };
    StaticValue { size: Some(size as u64), literal: Some(value), ..StaticValue::new(Type::Simple(name), 0) }
}

fn type_name<'a>() -> StaticValue<'a> {
    StaticValue { size: Some(0), ..StaticValue::new(Type::Simple("type"), 1) }
}

fn undefined(object: Declared<'_>, name: &str) -> String {
    let escaped = |known: &str| known.replace('-', "__dash__").replace('.', "__dot__").replace('/', "__slash__");
    match closest(name, object.field_names()) {
        Some(near) if near == name => format!("the field `{name}` has no type that CEL can use"),
        Some(near) => format!("the schema has no field `{name}`; did you mean `{}`?", escaped(near)),
        None => format!("the schema has no field `{name}`"),
    }
}

fn suggestion<'k>(name: &str, known: impl Iterator<Item = &'k str>) -> String {
    closest(name, known).map_or_else(String::new, |near| format!("; did you mean `{near}`?"))
}
