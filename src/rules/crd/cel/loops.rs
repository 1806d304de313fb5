//! Expressions that bind variables: those that the parser expands, and the newer macros that it leaves as calls.

use kube_cel::cel::IdedExpr;
use kube_cel::cel::common::ast::{CallExpr, ComprehensionExpr, Expr};

use super::Declared;
use super::check::{Checker, StaticValue, TypeChecked};
use super::types::Type;

impl<'a> Checker<'a> {
    pub(super) fn comprehension(&mut self, each: &'a ComprehensionExpr) -> TypeChecked<'a> {
        let (range, start) = (self.check(&each.iter_range)?, self.check(&each.accu_init)?);
        let [key, item] = self.keys_and_items(&range)?;
        let outer = self.variables.len();
        let element = if range.kind.name() == "list" { item } else { key };
        self.variables.extend([(each.accu_var.as_str(), start.clone()), (each.iter_var.as_str(), element)]);
        let (condition, step) = (self.check(&each.loop_cond)?, self.check(&each.loop_step)?);
        self.variables[outer].1.kind = step.kind.clone();
        let end = self.check(&each.result)?;
        self.variables.truncate(outer);

        let rounds = range.largest().saturating_mul(condition.cost.saturating_add(step.cost));
        let cost = [range.cost, start.cost, end.cost].into_iter().fold(rounds, u64::saturating_add);
        let size = if start.literal.is_some() { start.size } else { Some(range.largest()) };
        Ok(StaticValue { size, item_size: step.item_size, ..StaticValue::new(end.kind, cost) })
    }

    /// The indexes and items of a list, or the keys and values of a map.
    fn keys_and_items(&self, range: &StaticValue<'a>) -> Result<[StaticValue<'a>; 2], String> {
        let key = match &range.kind {
            Type::Generic("list", _) => StaticValue::new(Type::INT, 0),
            Type::Generic("map", parameters) => StaticValue {
                origin: range.origin.step(self.subject, Declared::key),
                size: range.item_size,
                ..StaticValue::new(parameters[0].clone(), 0)
            },
            open if open.is_open() => StaticValue { size: Some(0), ..StaticValue::new(open.clone(), 0) },
            other => return Err(format!("it loops over {other}, which is neither a list nor a map")),
        };
        let origin = range.origin.step(self.subject, Declared::element);
        let item = StaticValue { origin, ..StaticValue::new(range.kind.element(), 0) };
        Ok([key, item.or_sized(range.item_size)])
    }

    /// `None` for a call that is no macro.
    pub(super) fn late_macro(&mut self, call: &'a CallExpr) -> Option<TypeChecked<'a>> {
        let names = match (call.func_name.as_str(), call.args.len()) {
            ("optMap" | "optFlatMap" | "sortBy", 2) => 1,
            ("all" | "exists" | "existsOne" | "exists_one", 3) => 2,
            ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => 2,
            _ => return None,
        };
        Some(self.bind(&call.func_name, call.target.as_deref()?, call.args.split_at(names)))
    }

    fn bind(
        &mut self,
        name: &str,
        target: &'a IdedExpr,
        (names, bodies): (&'a [IdedExpr], &'a [IdedExpr]),
    ) -> TypeChecked<'a> {
        let target = self.check(target)?;
        let (values, rounds) = match target.kind.name() {
            _ if !name.starts_with("opt") => (self.keys_and_items(&target)?.to_vec(), target.largest()),
            "optional" | "dyn" | "_" => {
                (vec![StaticValue { size: Some(0), ..StaticValue::new(target.kind.element(), 0) }], 1)
            }
            _ => return Err(format!("`{name}` is applied to {}, which is not optional", target.kind)),
        };
        let outer = self.variables.len();
        for (variable, value) in names.iter().rev().zip(values.into_iter().rev()) {
            let Expr::Ident(variable) = &variable.expr else {
                return Err(format!("`{name}` needs plain names for its variables"));
            };
            self.variables.push((variable, value));
        }
        let bodies = bodies.iter().map(|body| self.check(body)).collect::<Result<Vec<_>, _>>()?;
        self.variables.truncate(outer);

        let is_test = matches!(name, "all" | "exists" | "existsOne" | "exists_one");
        let mut conditions = bodies.iter().take(if is_test { 1 } else { bodies.len() - 1 });
        if let Some(other) = conditions.find(|condition| condition.kind.join(&Type::BOOL).is_none()) {
            return Err(format!("the condition of `{name}` gives {}, not bool", other.kind));
        }
        let last = bodies.last().map_or(Type::Unknown, |body| body.kind.clone());
        let (kind, overhead) = match name {
            "all" => (Type::BOOL, 3),
            "exists" => (Type::BOOL, 4),
            "existsOne" | "exists_one" => (Type::BOOL, 2),
            "optMap" => (Type::optional(last), 0),
            "transformList" => (Type::list(last), 12),
            "transformMap" => (Type::map(Type::Unknown, last), 2),
            "sortBy" => (target.kind, 0),
            _ => (last, 0),
        };
        let round = bodies.iter().map(|body| body.cost).fold(overhead, u64::saturating_add);
        let cost = target.cost.saturating_add(round.saturating_mul(rounds));
        Ok(StaticValue { size: Some(rounds), item_size: Some(0), ..StaticValue::new(kind, cost) })
    }
}
