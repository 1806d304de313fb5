//! A CRD's schemas. They are most of a bundle's bytes, so each is walked once and a sound node costs little.

mod defaults;
mod keyword;
mod lists;
mod structure;
mod validations;

use std::fmt::{self, Display};

use self::keyword::{Keyword, Schema};
use super::definition::{UNPARSABLE, preserves_unknown_fields};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::Crd;
use crate::k8s::crd::CrdVersion;
use crate::k8s::schema::{Path, RESOURCE_FIELDS};
use crate::rules::kube::decode::Decoder;
use crate::rules::kube::field::Judge;
use crate::rules::{Check, Group};
use crate::yaml::{Location, Node};

rules! {
    MISSING: "crd-schema-missing", Default, Error,
        "A version of a v1 CRD has no schema.",
        "The API server refuses the CRD.",
        "add `schema.openAPIV3Schema`; `{type: object, x-kubernetes-preserve-unknown-fields: true}` takes anything";
    STRUCTURAL: "crd-schema-structural", Default, Error,
        "A CRD's schema is not structural.",
        "The API server refuses the CRD. It needs a type for every field, declared outside `allOf`, `anyOf`, \
         `oneOf` and `not`, and it keeps the schema of `metadata` to itself.",
        "give each field a `type`, or `x-kubernetes-preserve-unknown-fields: true` if it may hold anything";
    KEYWORD: "crd-schema-keyword", Default, Error,
        "A CRD's schema uses a part of OpenAPI that Kubernetes does not have.",
        "The API server refuses the CRD. It has no references, no `uniqueItems` and no tuples, and its patterns \
         are Go's regular expressions.",
        "remove or rewrite the keyword; `x-kubernetes-list-type: set` makes items unique, and a CEL rule can replace lookahead";
    LIST_TYPE: "crd-schema-list-type", Default, Error,
        "A list type, its keys or a map type does not fit the schema that it is on.",
        "The API server refuses the CRD.",
        "key a list of type `map` by scalar properties that are required or have a default, and keep a `set` to scalar or atomic items";
    DEFAULT: "crd-schema-default", Default, Error,
        "A default breaks its own schema, has undeclared fields, or is set where none may be.",
        "The API server refuses the CRD.",
        "correct the default, or the schema around it";
    CEL: "crd-schema-cel", Default, Error,
        "A rule in `x-kubernetes-validations` is malformed, does not compile against the schema, or may cost too much.",
        "The API server compiles each rule and estimates its cost when the CRD is created, and refuses the CRD.",
        "correct the rule; to lower its cost, set `maxItems`, `maxProperties` and `maxLength` on what it reads and on the lists around it";
    DEFAULTS_NEED_PRUNING: "crd-defaults-need-pruning", Default, Error,
        "A CRD has a default in its schema, and preserves unknown fields.",
        "The API server refuses the CRD.",
        "set `spec.preserveUnknownFields: false`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub fn check(crd: Crd<'_>, findings: &mut Findings) {
    let mut is_shared_done = false;
    for version in crd.versions() {
        let subject = SchemaOwner { crd, version };
        let is_shared = crd.is_v1beta1() && !version.node.at("schema.openAPIV3Schema").is_set();
        if !version.schema.is_set() && !crd.is_v1beta1() {
            findings.add(&MISSING, version.schema, format!("{subject} has no `schema.openAPIV3Schema`"));
        } else if version.schema.is_set() && !(is_shared && is_shared_done) {
            SchemaWalk::new(&subject, findings).root(version);
            is_shared_done |= is_shared;
        }
    }
}

struct SchemaOwner<'a> {
    crd: Crd<'a>,
    version: CrdVersion<'a>,
}

impl Display for SchemaOwner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at `{}`", *self.crd, self.version.name.text())
    }
}

/// What the nodes above imply for a node.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    /// The field of a resource that the node describes.
    path: &'a Path<'a>,
    /// Below `apiVersion`, `kind` or `metadata` of the root or of an embedded resource.
    in_metadata: bool,
    /// Where it is, if that is no place for a default.
    no_defaults: Option<&'static str>,
    /// The server does not look at the defaults of a map's values.
    in_map: bool,
    /// Below a list whose old and new items cannot be paired.
    has_no_old_self: bool,
    /// How often it can occur in a resource, if the lists and maps around it are bounded.
    occurrences: Option<u64>,
}

struct SchemaWalk<'a> {
    judge: Judge<'a>,
    crd: Crd<'a>,
    /// False for a v1beta1 CRD that does not prune, which servers held to fewer rules.
    is_structural: bool,
    /// The faults that this schema has shown so far.
    faults: usize,
    /// The CEL rules met so far, those of them that cannot be run on a default, and the cost of all.
    rules: usize,
    doubtful_rules: usize,
    cost: u64,
    first_default: Option<Location>,
}

impl<'a> SchemaWalk<'a> {
    fn new(subject: &'a SchemaOwner<'a>, findings: &'a mut Findings) -> Self {
        let crd = subject.crd;
        let is_structural = !(crd.is_v1beta1() && preserves_unknown_fields(crd));
        Self {
            judge: Judge { subject, findings },
            crd,
            is_structural,
            faults: 0,
            rules: 0,
            doubtful_rules: 0,
            cost: 0,
            first_default: None,
        }
    }

    /// `complaint` completes a sentence that starts with the field at `path`.
    fn fault(&mut self, rule: &'static Rule, at: impl Into<Location>, path: &Path<'_>, complaint: impl Display) {
        let field = if path.is_root() { "the root of the schema".to_owned() } else { format!("`{path}`") };
        self.judge.findings.add(rule, at, format!("{}: {field} {complaint}", self.judge.subject));
        self.faults += 1;
    }

    fn decoder(&mut self) -> Decoder<'_, 'a> {
        Decoder { judge: &mut self.judge, unparsable: &UNPARSABLE, knows_all_fields: self.is_structural }
    }

    fn root(&mut self, version: CrdVersion<'_>) {
        let place = Inherited {
            path: &Path::Root,
            in_metadata: false,
            no_defaults: None,
            in_map: false,
            has_no_old_self: false,
            occurrences: Some(1),
        };
        self.node(version.schema, place);
        let holders = [Some(version.node), self.crd.is_v1beta1().then(|| self.crd.get("spec"))];
        let has_status = holders.iter().flatten().any(|holder| holder.at("subresources.status").is_set());
        self.root_only(Schema::new(version.schema), has_status);
        self.total_cost(version.schema);
        if let Some(default) = self.first_default.take().filter(|_| preserves_unknown_fields(self.crd)) {
            let message = format!("{} has a default, but preserves unknown fields", self.judge.subject);
            self.judge.findings.add(&DEFAULTS_NEED_PRUNING, default, message);
        }
    }

    fn node(&mut self, node: Node<'_>, place: Inherited<'_>) {
        let (faults, rules, doubtful_rules) = (self.faults, self.rules, self.doubtful_rules);
        let schema = Schema::decode(node, &mut self.decoder(), place.path);
        self.keywords(schema, place.path);
        self.list_and_map_types(schema, place.path);
        if self.is_structural {
            self.structure(schema, place);
        }
        self.combinations(schema, place.path);
        self.children(schema, place);
        // Rules and defaults mean little over a schema that is itself at fault.
        if schema.has(Keyword::Validations) {
            self.validations(schema, place, self.faults == faults);
        }
        if schema.has(Keyword::Default) && self.faults == faults {
            self.default(schema, place, self.rules > rules && self.doubtful_rules == doubtful_rules);
        }
    }

    fn children(&mut self, schema: Schema<'_>, place: Inherited<'_>) {
        let times = |bound| Some(place.occurrences?.saturating_mul(schema.get(bound).as_int()?.max(0).unsigned_abs()));
        let is_embedded = schema.has(Keyword::Embedded);
        let occurrences = match schema.kind {
            "array" => times(Keyword::MaxItems),
            "object" if schema.has(Keyword::AdditionalProperties) => times(Keyword::MaxProperties),
            _ => place.occurrences,
        };
        let inner = Inherited { occurrences, ..place };
        if schema.has(Keyword::AdditionalProperties) {
            let values = schema.get(Keyword::AdditionalProperties);
            if values.is_map() {
                let no_defaults = place.no_defaults.or(place.in_metadata.then_some("in a map of `metadata`"));
                self.node(values, Inherited { path: &Path::Each(place.path), no_defaults, in_map: true, ..inner });
            }
        }
        if schema.has(Keyword::Properties) {
            for (name, property) in schema.get(Keyword::Properties).entries() {
                let mut child = Inherited { path: &place.path.key(name), ..inner };
                if (place.path.is_root() || is_embedded) && RESOURCE_FIELDS.contains(&name) {
                    child.in_metadata = true;
                    child.no_defaults = child
                        .no_defaults
                        .or(place.path.is_root().then_some("in a resource's own `apiVersion`, `kind` or `metadata`"));
                }
                self.node(property, child);
            }
        }
        if schema.has(Keyword::Items) && schema.get(Keyword::Items).is_map() {
            let has_no_old_self = place.has_no_old_self || schema.get(Keyword::ListType).str() != "map";
            self.node(
                schema.get(Keyword::Items),
                Inherited { path: &Path::Each(place.path), has_no_old_self, ..inner },
            );
        }
    }
}
