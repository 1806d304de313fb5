//! Findings for what does not fit its Go structure. The decoding itself is [`crate::k8s::decode`].

use super::UNKNOWN_FIELD;
use super::field::Judge;
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::decode::{self, Mismatch};
use crate::k8s::schema::Path;
use crate::k8s::shape::Shape;
use crate::rules::fixes;
use crate::text::closest;
use crate::yaml::{Document, Node};

pub struct Decoder<'a, 'j> {
    pub judge: &'a mut Judge<'j>,
    /// The rule for a wrong type.
    pub unparsable: &'static Rule,
    /// False where the shape is that of another version of the API.
    pub knows_all_fields: bool,
}

impl Decoder<'_, '_> {
    /// Reports wrong types and unknown fields, and gives what is left of `node` if that is not all of it.
    pub fn decode(&mut self, shape: &Shape, node: Node<'_>, path: &Path<'_>) -> Option<Document> {
        let decoded = decode::decode(shape, node, path, &mut |mismatch, node, path| match mismatch {
            Mismatch::WrongType(wanted) => self.wrong_type(node, wanted, path),
            Mismatch::UnknownKey(key, fields) => self.unknown(key, node, fields.iter().map(|field| field.name), path),
            Mismatch::Missing(_) => {}
        });
        decoded.filter(|_| self.knows_all_fields).map(|part| part.finish(node))
    }

    pub fn wrong_type(&mut self, node: Node<'_>, wanted: &str, path: &Path<'_>) {
        wrong_type(self.unparsable, &format!("{}: `{path}`", self.judge.subject), node, wanted, self.judge.findings);
    }

    pub fn unknown<'k>(&mut self, key: &str, node: Node<'_>, known: impl Iterator<Item = &'k str>, path: &Path<'_>) {
        if self.knows_all_fields {
            let field = format!("{}: `{path}`", self.judge.subject);
            unknown(&UNKNOWN_FIELD, &field, (key, node), known, self.judge.findings);
        }
    }
}

/// `field` starts the sentence.
pub fn wrong_type(rule: &'static Rule, field: &str, node: Node<'_>, wanted: &str, findings: &mut Findings) {
    let is_scalar = !node.is_map() && !node.is_seq();
    let found = if is_scalar { format!(" (`{:.40}`)", node.text()) } else { String::new() };
    let draft = findings
        .add(rule, node, format!("{field} must be {wanted}, but is {}{found}", node.type_name()))
        .fix(fixes::retype(node, wanted));
    if wanted == "a string" && is_scalar {
        draft.help("put the value in quotes");
    }
}

/// `field` starts the sentence.
pub fn unknown<'k>(
    rule: &'static Rule,
    field: &str,
    (key, value): (&str, Node<'_>),
    known: impl Iterator<Item = &'k str>,
    findings: &mut Findings,
) {
    let near = closest(key, known);
    let is_miscased = near.is_some_and(|near| near.eq_ignore_ascii_case(key));
    let fate = match near {
        Some(near) if is_miscased => format!("is spelt `{near}`; only OLM v0 overlooks that"),
        Some(near) => format!("is not a known field and is dropped; did you mean `{near}`?"),
        None => "is not a known field and is dropped".to_owned(),
    };
    let draft = findings.add(rule, value.key_location(), format!("{field} {fate}"));
    if let Some(near) = near {
        draft.help(format!("write `{near}`")).fix(fixes::respell_key(value, key, near));
    }
}
