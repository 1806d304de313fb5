use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn edit(text: &str, path: &[Segment], operation: Operation<'_>) -> Result<String, &'static str> {
    super::edit(text, crate::yaml::parse, path, operation)
}

fn path(text: &str) -> Vec<Segment> {
    let segment = |part: &str| part.parse().map_or_else(|_| Segment::Key(part.to_owned()), Segment::Index);
    [Segment::Index(0)].into_iter().chain(text.split('.').map(segment)).collect()
}

#[track_caller]
fn gives(before: &str, at: &str, operation: Operation<'_>, after: &str) {
    assert_eq!(edit(before, &path(at), operation).as_deref(), Ok(after));
    if before.contains('\n') {
        let crlf = |text: &str| text.replace('\n', "\r\n");
        assert_eq!(edit(&crlf(before), &path(at), operation), Ok(crlf(after)));
    }
}

#[test]
fn setting_keeps_comments_quotes_and_style() {
    let set = |before, at, value: Value, after| gives(before, at, Operation::Set(&value.into()), after);
    set("# top\na: 1 # one\nb: 2\n", "a", json!("1.10"), "# top\na: \"1.10\" # one\nb: 2\n");
    set("a: 'x'  # é\n", "a", json!("it's"), "a: 'it''s'  # é\n");
    set("a: # none\nb: 2\n", "a.c", json!(true), "a: # none\n  c: true\nb: 2\n");
    set("a: |\n  x\n  y\n\nb: 2\n", "a", json!("z"), "a: z\n\nb: 2\n");
    set("a: # list\n- 1\nb: 2\n", "a", json!([2, 3]), "a: # list\n- 2\n- 3\nb: 2\n");
    set("a: {x: 1}\n", "a.z.w", json!("no"), "a: {x: 1, z: {w: \"no\"}}\n");
    set(
        "a:\n    b: 1\n      # on b\n# on c\nc: 2",
        "a.d",
        json!(1),
        "a:\n    b: 1\n      # on b\n    d: 1\n# on c\nc: 2",
    );
    set("a:\n  - 1\n", "b", json!({"c": [{"d": [1]}]}), "a:\n  - 1\nb:\n  c:\n    - d:\n        - 1\n");
    set("# only a comment\n", "a.b", json!(1), "# only a comment\na:\n  b: 1\n");
    set("a: 1", "b", json!(2), "a: 1\nb: 2\n");
    set("{\n  \"a\": 1\n}\n", "b", json!("x"), "{\n  \"a\": 1,\n  \"b\":\"x\"\n}\n");
    set("---\na: 1\n---\na: 1\n", "a", json!(2), "---\na: 2\n---\na: 1\n");
}

#[test]
fn appending_follows_the_list_and_adds_nothing_twice() {
    let entry = NewValue::fields([("target", json!({"name": "x"})), ("reason", json!("why"))]).comment("note");
    let append = |before, after| gives(before, "list", Operation::Append(&entry), after);
    append("a: 1\n", "a: 1\nlist:\n  # note\n  - target: {name: x}\n    reason: why\n");
    append("list: [] # none\n", "list: # none\n  # note\n  - target: {name: x}\n    reason: why\n");
    append("list:\n- 1\n\nb: 2\n", "list:\n- 1\n# note\n- target: {name: x}\n  reason: why\n\nb: 2\n");
    append("list: [1]\n", "list: [1, {reason: why, target: {name: x}}]\n");
    append("list: [\n  1, # one\n]\n", "list: [\n  1, # one\n  {reason: why, target: {name: x}},\n]\n");
    append("list: [{reason: why, target: {name: x}}]\n", "list: [{reason: why, target: {name: x}}]\n");
}

#[test]
fn removing_leaves_the_neighbours() {
    let remove = |before, at, after| gives(before, at, Operation::Remove, after);
    remove("a: 1 # gone\n# stays\nb: 2\n", "a", "# stays\nb: 2\n");
    remove("l:\n- a: 1\n  b: 2\n", "l.0.a", "l:\n- b: 2\n");
    remove("l:\n- a: 1\n  b: 2\n-\n  c: 3\n", "l.1", "l:\n- a: 1\n  b: 2\n");
    remove("l: # why\n- 1\nb: 2\n", "l.0", "l: [] # why\nb: 2\n");
    remove("m: {a: 1, b: 2, c: 3}\n", "m.b", "m: {a: 1, c: 3}\n");
    remove("m: {a: 1, b: 2}\n", "m.b", "m: {a: 1}\n");
    remove("a:\nb: 2\n", "a", "b: 2\n");
    remove("a: 1\n", "x.z", "a: 1\n");
}

#[test]
fn a_key_is_found_as_it_is_read() {
    gives("on: 1 # c\n", "true", Operation::RenameKey("on"), "\"on\": 1 # c\n");
}

#[test]
fn an_edit_that_would_change_something_else_is_refused() {
    let one = NewValue::from(1);
    assert_eq!(edit("a: &x {b: 2}\nc: *x\n", &path("a.b"), Operation::Set(&one)), Err(SHARED));
    assert_eq!(edit("a: &x {b: 2, d: 3}\nc: *x\n", &path("c.b"), Operation::Set(&one)), Err(SHARED));
    assert_eq!(edit("a: 1\na: 2\nb: 3\n", &path("a"), Operation::Remove), Err(SHARED));
    assert_eq!(edit("a: text\n", &path("a"), Operation::Append(&one)), Err(UNSUITED));
    assert_eq!(edit("a: 1\nb: 2\n", &path("a"), Operation::RenameKey("b")), Err(UNSUITED));
}

fn values() -> impl Strategy<Value = Value> {
    let text = prop::sample::select(vec!["x", "a: b", "# no", "two\nlines\n", "'q'", "é-", "- d", "1.10", "", "[z"]);
    let scalar = prop_oneof![Just(Value::Null), any::<i8>().prop_map(Value::from), text.prop_map(Value::from)];
    scalar.prop_recursive(3, 16, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map("[a-d]", inner, 0..3).prop_map(|map| map.into_iter().collect()),
        ]
    })
}

fn paths(node: Node<'_>, path: &[Segment], all: &mut Vec<(Vec<Segment>, bool)>) {
    let entries = node.entries().map(|(key, child)| (Segment::Key(key.to_owned()), child));
    for (segment, child) in entries.chain(node.items().enumerate().map(|(index, it)| (Segment::Index(index), it))) {
        let path = [path, &[segment]].concat();
        paths(child, &path, all);
        all.push((path, child.is_seq()));
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// `edit` itself compares the values, so what is shown here is that it never has to refuse.
    #[test]
    fn every_place_of_a_plain_file_can_be_edited(old in values(), new in values(), style in 0..3) {
        let old = json!({"first": old, "last": 1});
        let body = match style {
            0 => crate::yaml::to_string(&old),
            1 => format!("first: {} # kept\nlast: 1\n", to_flow(&old["first"])),
            _ => format!("{old:#}\n"),
        };
        let (text, new) = (format!("# head\n{body}# foot\n"), NewValue::from(new));
        let mut all = Vec::new();
        paths(crate::yaml::Document::from_json(&old, "").root(), &[Segment::Index(0)], &mut all);
        for (path, is_list) in all {
            for operation in [Operation::Set(&new), Operation::Remove].into_iter().chain(is_list.then_some(Operation::Append(&new))) {
                let edited = edit(&text, &path, operation);
                let is_whole = edited.as_ref().is_ok_and(|it| it.starts_with("# head\n") && it.ends_with("# foot\n"));
                prop_assert!(is_whole, "{operation:?} at {path:?} of\n{text}gave {edited:?}");
            }
        }
    }
}
