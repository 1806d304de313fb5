//! `catalog render`, `validate` and `build`, and `subscription`.

mod merge;
mod render;
mod subscription;
mod validate;
mod writes;

use serde_json::Value;

const IMAGES: &str = "--image-template=example.com/{{ package }}:{{ version }}";

/// The one object of this schema and name.
#[track_caller]
fn find<'a>(objects: &'a [Value], schema: &str, name: &str) -> &'a Value {
    let found: Vec<_> = objects.iter().filter(|it| it["schema"] == schema && it["name"] == name).collect();
    assert_eq!(found.len(), 1, "{schema} {name}");
    found[0]
}
