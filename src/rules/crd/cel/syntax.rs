//! Parsing, once for each distinct expression: generated CRDs repeat their rules many times over.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use kube_cel::cel::IdedExpr;
use kube_cel::cel::common::ast::{EntryExpr, Expr};
use kube_cel::cel::parser::Parser;
use regex::{Captures, Regex};

const MOST_BYTES: usize = 20_000;
const MOST_DEPTH: usize = 100;
const MOST_KEPT: usize = 20_000;

/// The parser recurses once for each operator of a chain, which only the expression's length bounds.
const DEEP_STACK: usize = 256 << 20;

pub enum CelSyntax {
    Expression(IdedExpr),
    Invalid(String),
    TooIntricate,
}

pub fn parse(source: &str) -> Arc<CelSyntax> {
    static KNOWN: LazyLock<Mutex<HashMap<String, Arc<CelSyntax>>>> = LazyLock::new(Mutex::default);
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(parsed) = known().get(source) {
        return Arc::clone(parsed);
    }
    let parsed = Arc::new(parse_aside(source).unwrap_or(CelSyntax::TooIntricate));
    let mut known = known();
    if known.len() >= MOST_KEPT {
        known.clear();
    }
    known.insert(source.to_owned(), Arc::clone(&parsed));
    parsed
}

fn parse_aside(source: &str) -> Option<CelSyntax> {
    // The parser reads the operand of a doubled sign twice, so nesting those takes exponential time.
    let bare: String = source.split_whitespace().collect();
    if source.len() > MOST_BYTES || bare.matches("!!").chain(bare.matches("--")).count() > 10 {
        return None;
    }
    let parse = || match Parser::new().enable_optional_syntax(true).parse(&with_plain_literals(source)) {
        Ok(expression) => fits_depth(&expression, MOST_DEPTH).then_some(CelSyntax::Expression(expression)),
        // It also gives up on deep nesting, and on a negative number in hexadecimal.
        Err(errors) if errors.errors.iter().any(|error| error.msg.contains("ecursion")) || bare.contains("-0x") => None,
        Err(errors) => errors.errors.first().map(|error| {
            let cause = error.msg.split(" expecting ").next().unwrap_or_default().trim_start_matches("Syntax error: ");
            CelSyntax::Invalid(format!("syntax error at {}:{}: {cause}", error.pos.0, error.pos.1))
        }),
    };
    on_a_deep_stack(parse)?
}

/// Runs the CEL crate's code, which recurses freely. `None` if it cannot be started, or panics.
pub fn on_a_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(DEEP_STACK).spawn_scoped(scope, work).ok()?.join().ok()
    })
}

/// The parser misreads quotes and backslashes in raw and triple-quoted strings.
fn with_plain_literals(source: &str) -> Cow<'_, str> {
    const LITERAL: &str = r#"(?sx) //[^\n]*
        | [rR] (?: """(.*?)""" | '''(.*?)''' | "([^"\n]*)" | '([^'\n]*)' )
        | """((?:\\.|[^\\])*?)""" | '''((?:\\.|[^\\])*?)''' | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' "#;
    static LITERALS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(LITERAL).ok());
    let respell = |found: &Captures<'_>| {
        let Some((group, body)) = (1..=6).find_map(|group| Some((group, found.get(group)?.as_str()))) else {
            return found[0].to_owned();
        };
        let body =
            if group <= 4 { body.replace('\\', r"\134") } else { body.replace(r"\\", r"\134").replace(r"\'", "'") };
        format!("'{}'", body.replace('\'', r"\047").replace('\n', r"\n").replace('\r', r"\r"))
    };
    LITERALS.as_ref().map_or(source.into(), |literals| literals.replace_all(source, respell))
}

fn fits_depth(expression: &IdedExpr, depth: usize) -> bool {
    let fits = |inner: &IdedExpr| fits_depth(inner, depth - 1);
    let entry_fits = |entry: &EntryExpr| match entry {
        EntryExpr::MapEntry(entry) => fits(&entry.key) && fits(&entry.value),
        EntryExpr::StructField(field) => fits(&field.value),
    };
    depth > 0
        && match &expression.expr {
            Expr::Call(call) => call.target.as_deref().into_iter().chain(&call.args).all(fits),
            Expr::Comprehension(each) => fits(&each.iter_range) && fits(&each.loop_step),
            Expr::List(list) => list.elements.iter().all(fits),
            Expr::Map(map) => map.entries.iter().all(|entry| entry_fits(&entry.expr)),
            Expr::Struct(message) => message.entries.iter().all(|entry| entry_fits(&entry.expr)),
            Expr::Select(select) => fits(&select.operand),
            Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => true,
        }
}
