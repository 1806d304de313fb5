//! Compiling a CEL expression against a schema as the API server does: its syntax, its types and its cost.
//!
//! Where this is less exact than the server, it errs towards accepting: such a type fits everywhere, and such a
//! cost is a lower bound. The functions are those of the newest Kubernetes.

mod check;
mod cost;
mod declared;
mod library;
mod loops;
mod syntax;
mod types;

pub use declared::Declared;
pub use syntax::on_a_deep_stack;

pub use self::syntax::{CelSyntax, parse};
use self::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExpressionRole {
    Rule,
    Message,
}

pub enum Compilation {
    Compiled(Compiled),
    /// With the reason.
    Refused(String),
    /// Beyond what is safe to parse.
    TooIntricate,
}

pub struct Compiled {
    /// The server's estimate of the worst case of one evaluation.
    pub cost: u64,
    pub uses_old_self: bool,
}

/// Compiles `source` with `self` and `oldSelf` as `subject` declares them.
pub fn compile(
    source: &str,
    purpose: ExpressionRole,
    subject: Declared<'_>,
    is_old_self_optional: bool,
) -> Compilation {
    let parsed = syntax::parse(source);
    let expression = match &*parsed {
        CelSyntax::Expression(expression) => expression,
        CelSyntax::Invalid(why) => return Compilation::Refused(why.clone()),
        CelSyntax::TooIntricate => return Compilation::TooIntricate,
    };
    let mut checker = check::Checker::new(subject, is_old_self_optional);
    let wanted = if purpose == ExpressionRole::Rule { Type::BOOL } else { Type::STRING };
    match checker.check(expression) {
        Ok(result) if result.kind.is(&wanted) || matches!(result.kind, Type::Unknown) => {
            Compilation::Compiled(Compiled { cost: result.cost, uses_old_self: checker.uses_old_self })
        }
        Ok(result) => Compilation::Refused(format!("it gives {}, not {wanted}", result.kind)),
        Err(why) => Compilation::Refused(why),
    }
}
