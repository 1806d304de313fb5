//! The paths by which a CRD names a field of its own schema: `.spec.size` and `.labels['a.b']`.

use crate::yaml::Node;

/// The schema at `path`. A path cannot enter a list.
pub fn resolve<'a>(mut schema: Node<'a>, mut path: &str) -> Option<Node<'a>> {
    while !path.is_empty() {
        let name;
        (name, path) = match path.strip_prefix("['") {
            Some(quoted) => quoted.split_once("']").map(|(name, rest)| (name.replace("\\'", "'"), rest))?,
            None => {
                let dotted = path.strip_prefix('.')?;
                let (name, rest) = dotted.split_at(dotted.find(['.', '[', ']']).unwrap_or(dotted.len()));
                (Some(name).filter(|name| !name.is_empty())?.to_owned(), rest)
            }
        };
        let properties = schema.get("properties");
        let child = if properties.is_empty() { schema.get("additionalProperties") } else { properties.get(&name) };
        schema = child.exists().then_some(child)?;
    }
    Some(schema)
}
