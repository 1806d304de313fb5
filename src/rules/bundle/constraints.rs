//! `olm.constraint`, as a dependency or a property.

use kube_cel::cel::common::ast::{Expr, LiteralValue};

use super::dependencies;
use crate::finding::Findings;
use crate::rules::crd::cel::{self, CelSyntax};
use crate::rules::{Check, Group};
use crate::text::quoted_list;
use crate::yaml::Node;

rules! {
    #![V0]
    CEL_MISSING: "dependencies-cel-missing", Default, Error,
        "A constraint has no CEL rule.",
        "A constraint that says nothing stops resolution. One with `gvk`, `package`, `all`, `any` or `not` in place \
         of `cel` is valid, and only operator-sdk refuses it.",
        "set `cel.rule`";
    CEL_INVALID: "dependencies-cel-invalid", Default, Error,
        "A constraint's CEL rule does not compile to a boolean.",
        "OLM cannot resolve the bundle. A rule sees only `properties` and the function `semver_compare`.",
        "write a test such as `properties.exists(p, p.type == \"certified\")`";
    INVALID: "dependencies-constraint-invalid", Default, Error,
        "A constraint has an unknown field or several forms, or is too large.",
        "OLM decodes constraints strictly, up to 128 KiB, and cannot resolve the bundle otherwise.",
        "give `failureMessage` and one of `cel`, `gvk`, `package`, `all`, `any` and `not`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

const MAX_BYTES: usize = 128 << 10;

/// Each form, with its fields.
const FORMS: [(&str, &[&str]); 6] = [
    ("cel", &["rule"]),
    ("gvk", &["group", "version", "kind"]),
    ("package", &["packageName", "versionRange"]),
    ("all", &["constraints"]),
    ("any", &["constraints"]),
    ("not", &["constraints"]),
];

pub fn check_dependency(value: Node<'_>, findings: &mut Findings) {
    if !value.get("cel").is_set() && FORMS.iter().any(|(form, _)| value.get(form).is_set()) {
        findings.add(&CEL_MISSING, value, "this constraint has no `cel`").hub_only();
    }
    check(value, findings);
}

pub fn check(value: Node<'_>, findings: &mut Findings) {
    if value.to_string().len() > MAX_BYTES {
        findings.add(&INVALID, value, format!("this constraint is larger than {MAX_BYTES} bytes"));
    }
    check_nested(value, findings);
}

fn check_nested(constraint: Node<'_>, findings: &mut Findings) {
    check_known(constraint, |key| key == "failureMessage" || FORMS.iter().any(|(form, _)| *form == key), findings);
    let used: Vec<_> = FORMS.into_iter().filter(|(form, _)| constraint.get(form).is_set()).collect();
    if used.is_empty() {
        findings.add(&CEL_MISSING, constraint, "this constraint has no `cel`, nor any other form");
    } else if used.len() > 1 {
        let forms = quoted_list(used.iter().map(|(form, _)| form));
        findings.add(&INVALID, constraint, format!("this constraint has {forms}, and OLM follows only one"));
    }
    for (form, fields) in used {
        let body = constraint.get(form);
        check_known(body, |key| fields.contains(&key), findings);
        match form {
            "cel" => check_rule(body.get("rule"), findings),
            "gvk" => dependencies::check_gvk(body, findings),
            "package" => dependencies::check_package(body, "versionRange", findings),
            _ if body.get("constraints").is_seq() => {
                body.get("constraints").items().for_each(|inner| check_nested(inner, findings));
            }
            _ => {
                findings.add(&INVALID, body, format!("`{form}` has no list `constraints`"));
            }
        }
    }
}

fn check_known(map: Node<'_>, is_known: impl Fn(&str) -> bool, findings: &mut Findings) {
    for (key, value) in map.entries().filter(|(key, _)| !is_known(key)) {
        findings.add(&INVALID, value.key_location(), format!("a constraint has no field `{key}` here"));
    }
}

fn check_rule(rule: Node<'_>, findings: &mut Findings) {
    if rule.str().trim().is_empty() {
        findings.add(&CEL_MISSING, rule, "this constraint's `cel.rule` is empty");
        return;
    }
    let fault = match &*cel::parse(rule.str()) {
        CelSyntax::Expression(expression) => fault(&expression.expr),
        CelSyntax::Invalid(why) => Some(format!("does not parse: {why}")),
        CelSyntax::TooIntricate => {
            return findings.not_checked(format!("the CEL rule at {}", rule.location()), "it is too intricate");
        }
    };
    if let Some(why) = fault {
        findings.add(&CEL_INVALID, rule, format!("this CEL rule {why}"));
    }
}

fn fault(root: &Expr) -> Option<String> {
    let not_boolean = match root {
        Expr::Literal(value) => !matches!(value, LiteralValue::Boolean(_)),
        Expr::Call(call) => {
            ["size", "semver_compare", "_+_", "_-_", "_*_", "_/_", "_%_"].contains(&call.func_name.as_str())
        }
        Expr::Comprehension(comprehension) => matches!(comprehension.accu_init.expr, Expr::List(_)),
        Expr::Ident(_) | Expr::List(_) | Expr::Map(_) => true,
        _ => false,
    };
    match unbound(root, &mut vec!["properties"]) {
        Some(name) => Some(format!("names `{name}`, which is not declared")),
        None => not_boolean.then(|| "does not yield a boolean".to_owned()),
    }
}

/// The first variable or function that OLM's environment lacks.
fn unbound<'a>(expr: &'a Expr, scope: &mut Vec<&'a str>) -> Option<&'a str> {
    const TYPES: [&str; 10] = ["bool", "bytes", "double", "dyn", "int", "list", "map", "string", "type", "uint"];
    const FUNCTIONS: [&str; 8] =
        ["contains", "duration", "endsWith", "matches", "semver_compare", "size", "startsWith", "timestamp"];
    match expr {
        Expr::Ident(name) => Some(name.as_str()).filter(|name| !scope.contains(name) && !TYPES.contains(name)),
        Expr::Select(select) => unbound(&select.operand.expr, scope),
        Expr::List(list) => list.elements.iter().find_map(|item| unbound(&item.expr, scope)),
        Expr::Call(call) => {
            let name = call.func_name.as_str();
            let is_operator = !name.starts_with(|c: char| c.is_ascii_alphabetic());
            if !(is_operator || name.starts_with("get") || FUNCTIONS.contains(&name) || TYPES.contains(&name)) {
                return Some(name);
            }
            call.target.as_deref().into_iter().chain(&call.args).find_map(|operand| unbound(&operand.expr, scope))
        }
        Expr::Comprehension(comprehension) => unbound(&comprehension.iter_range.expr, scope).or_else(|| {
            scope.extend([comprehension.iter_var.as_str(), comprehension.accu_var.as_str()]);
            let found = unbound(&comprehension.loop_step.expr, scope);
            scope.truncate(scope.len() - 2);
            found
        }),
        _ => None,
    }
}
