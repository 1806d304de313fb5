//! The entries of `x-kubernetes-validations`.

use std::sync::LazyLock;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::ValidationRule;

use super::defaults::can_run;
use super::keyword::{Keyword, Schema};
use super::{CEL, Inherited, SchemaWalk};
use crate::k8s::schema::{Path, VALIDATIONS};
use crate::k8s::shape::Shape;
use crate::rules::crd::cel::{self, Compilation, Compiled, Declared, ExpressionRole};
use crate::rules::crd::field_path;
use crate::yaml::Node;

const EXPRESSION_BUDGET: u64 = 10_000_000;
const SCHEMA_BUDGET: u64 = 100_000_000;

const REASONS: [&str; 4] = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

impl SchemaWalk<'_> {
    /// The rules are compiled only if the schema below them `is_sound`.
    pub(super) fn validations(&mut self, schema: Schema<'_>, place: Inherited<'_>, is_sound: bool) {
        static ENTRIES: LazyLock<Shape> = LazyLock::new(Shape::of::<Vec<ValidationRule>>);
        let entries = schema.get(Keyword::Validations);
        self.decoder().decode(&ENTRIES, entries, &place.path.key(VALIDATIONS));
        let subject = Declared::new(schema.node, place.path.is_root());
        if subject.is_none() && is_sound {
            self.fault(&CEL, entries, place.path, "has rules, but no type that CEL can use");
        }
        for entry in entries.items() {
            self.wording(entry, schema.node, place.path);
            if let Some(subject) = subject.filter(|_| is_sound && !entry.get("rule").str().trim().is_empty()) {
                self.rule(entry, subject, place);
            }
        }
    }

    fn wording(&mut self, entry: Node<'_>, schema: Node<'_>, path: &Path<'_>) {
        let [rule, message, expression, reason, field] =
            ["rule", "message", "messageExpression", "reason", "fieldPath"].map(|key| entry.get(key));
        let is_blank = |node: Node<'_>| !node.str().is_empty() && node.str().trim().is_empty();
        let has_lines = |node: Node<'_>| node.str().trim().contains(['\n', '\r']);
        for (is_wrong, node, complaint) in [
            (rule.is_empty() || is_blank(rule), rule, "no `rule`"),
            (is_blank(message) || has_lines(message), message, "a `message` that is not one line of text"),
            (has_lines(rule) && message.is_empty(), rule, "a rule of several lines, which needs a `message`"),
            (is_blank(expression), expression, "a blank `messageExpression`"),
            (
                reason.as_str().is_some_and(|reason| !REASONS.contains(&reason)),
                reason,
                "a `reason` other than `FieldValue` and `Invalid`, `Forbidden`, `Required` or `Duplicate`",
            ),
            (field_path::resolve(schema, field.str()).is_none(), field, "a `fieldPath` that is not in the schema"),
        ] {
            if is_wrong {
                self.fault(&CEL, node, path, format_args!("has a validation with {complaint}"));
            }
        }
    }

    fn rule(&mut self, entry: Node<'_>, subject: Declared<'_>, place: Inherited<'_>) {
        let (rule, optional, path) = (entry.get("rule"), entry.get("optionalOldSelf"), place.path);
        self.rules += 1;
        self.doubtful_rules +=
            usize::from(![rule, entry.get("messageExpression")].iter().all(|text| can_run(text.str())));
        let Some(compiled) = self.compile(entry, ExpressionRole::Rule, subject, path) else { return };
        let occurrences = place.occurrences.unwrap_or_else(|| subject.most_in_a_request());
        self.spend(compiled.cost.saturating_mul(occurrences), rule, path);
        if compiled.uses_old_self && place.has_no_old_self {
            self.fault(&CEL, rule, path, "has a rule that uses `oldSelf` below a list whose list type is not `map`");
        } else if !compiled.uses_old_self && optional.is_set() {
            self.fault(&CEL, optional, path, "has `optionalOldSelf` on a rule that does not use `oldSelf`");
        }
        let message = entry.get("messageExpression");
        if !message.str().trim().is_empty()
            && let Some(compiled) = self.compile(entry, ExpressionRole::Message, subject, path)
        {
            self.spend(compiled.cost, message, path);
        }
    }

    fn compile(
        &mut self,
        entry: Node<'_>,
        purpose: ExpressionRole,
        subject: Declared<'_>,
        path: &Path<'_>,
    ) -> Option<Compiled> {
        let key = if purpose == ExpressionRole::Rule { "rule" } else { "messageExpression" };
        let source = entry.get(key);
        match cel::compile(source.str(), purpose, subject, entry.get("optionalOldSelf").is_true()) {
            Compilation::Compiled(compiled) => return Some(compiled),
            Compilation::Refused(why) => {
                self.fault(&CEL, source, path, format_args!("has a CEL `{key}` that does not compile: {why}"))
            }
            Compilation::TooIntricate => {
                let what = format!("a CEL `{key}` of {}", self.judge.subject);
                self.judge.findings.not_checked(what, "it is too long or too intricate for the parser");
            }
        }
        None
    }

    fn spend(&mut self, cost: u64, expression: Node<'_>, path: &Path<'_>) {
        if cost > EXPRESSION_BUDGET {
            let complaint =
                format_args!("has a CEL expression whose estimated cost is {}", over(cost, EXPRESSION_BUDGET));
            self.fault(&CEL, expression, path, complaint);
        } else {
            self.cost += cost;
        }
    }

    pub(super) fn total_cost(&mut self, root: Node<'_>) {
        if self.cost > SCHEMA_BUDGET {
            let complaint =
                format!("holds CEL rules whose estimated cost in all is {}", over(self.cost, SCHEMA_BUDGET));
            self.fault(&CEL, root, &Path::Root, complaint);
        }
    }
}

fn over(cost: u64, budget: u64) -> String {
    match cost as f64 / budget as f64 {
        100.0.. => "more than 100 times the budget".to_owned(),
        factor => format!("{factor:.2} times the budget"),
    }
}
