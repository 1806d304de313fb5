//! The keywords that Kubernetes allows, and its rules for a structural schema.

use super::keyword::Keyword::{self, *};
use super::keyword::{Keywords, Schema};
use super::{Inherited, KEYWORD, STRUCTURAL, SchemaWalk};
use crate::k8s::schema::{Path, pattern};
use crate::text::quoted_list;
use crate::yaml::Node;

const TYPES: [&str; 6] = ["object", "array", "string", "integer", "number", "boolean"];

const UNSUPPORTED: Keywords =
    Keywords::of(&[AdditionalItems, Definitions, Dependencies, Id, PatternProperties, Ref, UniqueItems]);

const COMBINATIONS: Keywords = Keywords::of(&[AllOf, AnyOf, Not, OneOf]);

/// What says more of a field than which values it may have.
const NOT_IN_COMBINATIONS: Keywords = Keywords::of(&[
    AdditionalProperties,
    Default,
    Description,
    Embedded,
    IntOrString,
    ListMapKeys,
    ListType,
    MapType,
    Nullable,
    PreserveUnknown,
    Title,
    Type,
    Validations,
]);

/// What could tie `status` to the rest of a resource.
const NOT_BESIDE_STATUS: Keywords = Keywords::of(&[
    AdditionalProperties,
    AllOf,
    AnyOf,
    Default,
    Embedded,
    Enum,
    IntOrString,
    ListMapKeys,
    ListType,
    MapType,
    MaxProperties,
    MinProperties,
    Not,
    OneOf,
]);

impl SchemaWalk<'_> {
    fn keyword_fault(&mut self, schema: Schema<'_>, keyword: Keyword, path: &Path<'_>, complaint: &str) {
        self.fault(&KEYWORD, schema.get(keyword), path, format_args!("has `{}`, {complaint}", keyword.name()));
    }

    pub(super) fn keywords(&mut self, schema: Schema<'_>, path: &Path<'_>) {
        for keyword in schema.among(UNSUPPORTED) {
            self.keyword_fault(schema, keyword, path, "which Kubernetes does not support");
        }
        if schema.has(Items) && is_tuple(schema) {
            self.keyword_fault(schema, Items, path, "which must be one schema, not a list");
        }
        if schema.has(AdditionalProperties) && schema.has(Properties) && !schema.get(AdditionalProperties).is_true() {
            self.keyword_fault(schema, AdditionalProperties, path, "which is not allowed beside `properties`");
        }
        if schema.has(PreserveUnknown) && !schema.get(PreserveUnknown).is_true() {
            self.keyword_fault(schema, PreserveUnknown, path, "which must be true or left out");
        }
        if !self.is_structural {
            return;
        }
        if schema.has(Dialect) {
            self.keyword_fault(schema, Dialect, path, "which Kubernetes does not support");
        }
        if schema.has(Type) && !TYPES.contains(&schema.kind) {
            let complaint = format_args!("has the type `{}`, but the types are {}", schema.kind, quoted_list(TYPES));
            self.fault(&KEYWORD, schema.get(Type), path, complaint);
        }
        if let Some(reason) = schema.has(Pattern).then(|| pattern::fault(schema.get(Pattern).str())).flatten() {
            self.fault(
                &KEYWORD,
                schema.get(Pattern),
                path,
                format_args!("has a `pattern` that is not valid: {reason}"),
            );
        }
    }

    fn demand(&mut self, holds: bool, at: Schema<'_>, keyword: Keyword, path: &Path<'_>, complaint: &str) {
        if !holds {
            self.fault(&STRUCTURAL, at.get(keyword), path, complaint);
        }
    }

    pub(super) fn structure(&mut self, schema: Schema<'_>, place: Inherited<'_>) {
        let path = place.path;
        let (is_embedded, is_open) = (schema.has(Embedded), schema.has(PreserveUnknown));
        let is_typed = schema.has(Type) || schema.has(IntOrString) || is_open || is_embedded;
        self.demand(is_typed, schema, Type, path, "has no `type`");
        let has_items = || schema.get(Items).is_map() || is_tuple(schema);
        self.demand(schema.kind != "array" || has_items(), schema, Items, path, "is an array without `items`");
        let is_mixed = schema.has(IntOrString) && (is_open || is_embedded);
        self.demand(!is_mixed, schema, IntOrString, path, "is an integer or a string, so it cannot hold fields");
        if is_embedded {
            let is_described = schema.has(Properties) || is_open;
            self.demand(
                is_described,
                schema,
                Embedded,
                path,
                "is an embedded resource, so it needs `properties` or to preserve unknown fields",
            );
            self.demand(!place.in_metadata, schema, Embedded, path, "may not embed a resource in `metadata`");
        }
        if is_embedded || path.is_root() {
            self.resource(schema, path);
        }
    }

    fn resource(&mut self, schema: Schema<'_>, path: &Path<'_>) {
        let is_object = schema.kind == "object" || (schema.kind.is_empty() && !schema.has(Embedded));
        self.demand(is_object, schema, Type, path, "is a resource, so it must have the type `object`");
        let is_map = schema.has(AdditionalProperties);
        self.demand(
            !is_map,
            schema,
            AdditionalProperties,
            path,
            "is a resource, so it may not have `additionalProperties`",
        );
        for (name, kind) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
            if let Some(field) = schema.property(name).filter(|field| field.kind != kind) {
                self.fault(&STRUCTURAL, field.get(Type), &path.key(name), format_args!("must have the type `{kind}`"));
            }
        }
    }

    pub(super) fn root_only(&mut self, root: Schema<'_>, has_status: bool) {
        let path = &Path::Root;
        if root.has(Nullable) {
            self.keyword_fault(root, Nullable, path, "which it may not");
        }
        for keyword in root.among(NOT_BESIDE_STATUS).filter(|_| has_status) {
            self.keyword_fault(root, keyword, path, "which is not allowed with the status subresource");
        }
        if !self.is_structural {
            return;
        }
        for branch in branches(root) {
            self.declared_outside(branch, root, path);
        }
        let Some(metadata) = root.property("metadata") else { return };
        const HARMLESS: Keywords = Keywords::of(&[Default, Example, ExternalDocs, Properties, Type]);
        let keywords = metadata.among(HARMLESS.complement()).map(|keyword| (keyword.name(), metadata.get(keyword)));
        let fields = metadata.get(Properties).entries().filter(|(name, _)| !matches!(*name, "name" | "generateName"));
        if let Some((name, node)) = keywords.chain(fields).next() {
            let complaint = format_args!("has `{name}`, but may only constrain `name` and `generateName`");
            self.fault(&STRUCTURAL, node.key_location(), &path.key("metadata"), complaint);
        }
    }

    /// The server asks this only of the root's combinations, whatever its documentation says.
    fn declared_outside(&mut self, branch: Node<'_>, outer: Schema<'_>, path: &Path<'_>) {
        let branch = Schema::new(branch);
        for inner in branches(branch) {
            self.declared_outside(inner, outer, path);
        }
        let items = branch.items().map(|items| (Path::Each(path), items.node, outer.items()));
        let fields =
            branch.get(Properties).entries().map(|(name, field)| (path.key(name), field, outer.property(name)));
        for (path, inner, outer) in fields.chain(items) {
            match outer {
                Some(outer) => self.declared_outside(inner, outer, &path),
                None => {
                    self.fault(&STRUCTURAL, inner, &path, "is declared only inside `allOf`, `anyOf`, `oneOf` or `not`")
                }
            }
        }
    }

    pub(super) fn combinations(&mut self, schema: Schema<'_>, path: &Path<'_>) {
        self.branches_of(schema, path, [true; 2]);
    }

    /// `may_be_pair` says whether its `anyOf`, and that of its first `allOf`, may be "an integer or a string".
    fn branches_of(&mut self, schema: Schema<'_>, path: &Path<'_>, may_be_pair: [bool; 2]) {
        for keyword in schema.among(COMBINATIONS) {
            let value = schema.get(keyword);
            if keyword == AnyOf && may_be_pair[0] && is_int_or_string(value) {
                continue;
            }
            for (index, branch) in value.items().chain((keyword == Not).then_some(value)).enumerate() {
                self.branch(branch, path, may_be_pair[1] && keyword == AllOf && index == 0);
            }
        }
    }

    fn branch(&mut self, node: Node<'_>, path: &Path<'_>, may_be_pair: bool) {
        let schema = Schema::decode(node, &mut self.decoder(), path);
        self.keywords(schema, path);
        let metadata = schema.property("metadata").map(|metadata| ("metadata", metadata.node));
        // `additionalProperties: false` is dropped before the server looks.
        let keywords = schema.among(NOT_IN_COMBINATIONS).map(|keyword| (keyword.name(), schema.get(keyword)));
        for (name, node) in keywords.filter(|(_, node)| node.as_bool() != Some(false)).chain(metadata) {
            if self.is_structural {
                let complaint = format_args!("has `{name}` inside `allOf`, `anyOf`, `oneOf` or `not`");
                self.fault(&STRUCTURAL, node.key_location(), path, complaint);
            }
        }
        self.branches_of(schema, path, [may_be_pair, false]);
        for (name, property) in schema.get(Properties).entries() {
            self.branch(property, &path.key(name), false);
        }
        if let Some(items) = schema.items() {
            self.branch(items.node, &Path::Each(path), false);
        }
    }
}

fn is_tuple(schema: Schema<'_>) -> bool {
    schema.get(Items).items().next().is_some()
}

fn branches(schema: Schema<'_>) -> impl Iterator<Item = Node<'_>> {
    schema.among(COMBINATIONS).flat_map(move |keyword| {
        let value = schema.get(keyword);
        value.items().chain((keyword == Not).then_some(value))
    })
}

fn is_int_or_string(choices: Node<'_>) -> bool {
    const MORE: Keywords = Keywords::of(&[Example, ExternalDocs, Type]).complement();
    let is_only = |choice: Schema<'_>, kind| choice.kind == kind && choice.among(MORE).next().is_none();
    choices.len() == 2
        && choices.items().zip(["integer", "string"]).all(|(choice, kind)| is_only(Schema::new(choice), kind))
}
