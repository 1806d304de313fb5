//! List types and map types, by which the server merges and compares values.

use foldhash::HashSet;

use super::keyword::Keyword::*;
use super::keyword::Schema;
use super::{LIST_TYPE, SchemaWalk};
use crate::k8s::schema::Path;
use crate::text::quoted_list;

impl SchemaWalk<'_> {
    pub(super) fn list_and_map_types(&mut self, schema: Schema<'_>, path: &Path<'_>) {
        if !(schema.has(MapType) || schema.has(ListType) || schema.has(ListMapKeys)) {
            return;
        }
        let kinds: [(_, _, &[&str]); 2] =
            [(MapType, "object", &["atomic", "granular"]), (ListType, "array", &["atomic", "set", "map"])];
        for (keyword, kind, allowed) in kinds.into_iter().filter(|(keyword, ..)| schema.has(*keyword)) {
            let (name, value) = (keyword.name(), schema.get(keyword));
            if schema.kind != kind {
                self.fault(&LIST_TYPE, value, path, format_args!("has `{name}`, so it must have the type `{kind}`"));
            } else if !allowed.contains(&value.str()) {
                self.fault(&LIST_TYPE, value, path, format_args!("has a `{name}` other than {}", quoted_list(allowed)));
            }
        }
        let list_type = schema.get(ListType);
        if schema.has(ListMapKeys) != (list_type.str() == "map") {
            let complaint = "must have both the list type `map` and `x-kubernetes-list-map-keys`, or neither";
            self.fault(
                &LIST_TYPE,
                if list_type.exists() { list_type } else { schema.get(ListMapKeys) },
                path,
                complaint,
            );
        }
        let Some(items) = schema.items().filter(|_| matches!(list_type.str(), "set" | "map")) else { return };
        if items.has(Nullable) {
            self.fault(
                &LIST_TYPE,
                items.get(Nullable),
                path,
                format_args!("is a {}, so its items may not be nullable", list_type.str()),
            );
        }
        let is_atomic = match items.kind {
            "array" => !items.has(ListType) || items.get(ListType).str() == "atomic",
            "object" => items.get(MapType).str() == "atomic",
            _ => true,
        };
        match list_type.str() {
            "set" if is_atomic => {}
            "set" => self.fault(&LIST_TYPE, list_type, path, "is a set, so its items must be scalars or atomic"),
            _ if items.kind == "object" => self.map_keys(schema, items, path),
            _ => self.fault(&LIST_TYPE, list_type, path, "has the list type `map`, so its items must be objects"),
        }
    }

    fn map_keys(&mut self, list: Schema<'_>, items: Schema<'_>, path: &Path<'_>) {
        let mut seen = HashSet::default();
        for key in list.get(ListMapKeys).items() {
            let name = key.str();
            let complaint = match items.property(name) {
                _ if !seen.insert(name) => "is listed twice",
                None => "is not a property of its items",
                Some(field) if matches!(field.kind, "array" | "object") => "is not a scalar",
                Some(field) if field.has(Nullable) => "is nullable",
                Some(field) if field.has(Default) || items.get(Required).strings().any(|known| known == name) => {
                    continue;
                }
                Some(_) => "is neither required nor has a default",
            };
            self.fault(&LIST_TYPE, key, path, format_args!("is keyed by `{name}`, which {complaint}"));
        }
    }
}
