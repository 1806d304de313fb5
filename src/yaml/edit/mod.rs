//! Edits to YAML text that keep its comments and layout.
//!
//! An edit cuts and inserts text at the parser's offsets. The result is then read again, and the edit is refused
//! unless it holds exactly the values that it should.

mod content;
mod layout;
mod splice;

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use self::layout::{Layout, Notation};
use self::splice::{EditedText, Splices};
use super::{Node, Span, SyntaxError, Tree, to_flow};

pub use content::{NewValue, indented};

/// One step from a collection to a member.
#[derive(Clone, Debug, PartialEq)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// What to do at the end of a path.
#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    /// The maps that lead there are made where they are missing.
    Set(&'a NewValue),
    /// Unless the list has the item. A missing list is made.
    Append(&'a NewValue),
    Remove,
    RenameKey(&'a str),
}

/// [`super::parse`] or [`super::parse_settings`], whichever reads the file.
pub type Parser = fn(&[u8]) -> Result<Tree, SyntaxError>;

const UNSUITED: &str = "the file has another kind of value there";
const SHARED: &str = "the value is written through an anchor, a repeated key or in a form that olmkit cannot edit";

/// The path to the node whose key, or whose own text, is at `span`. Its first step is the document's index.
pub fn path_to<'a>(documents: impl Iterator<Item = Node<'a>>, span: Span) -> Option<Vec<Segment>> {
    fn search(node: Node<'_>, span: Span, path: &mut Vec<Segment>) -> bool {
        if node.key_location().span == span || node.own_span() == span {
            return true;
        }
        let mut below = |segment, child| {
            path.push(segment);
            search(child, span, path) || path.pop().is_none()
        };
        node.entries().any(|(key, child)| below(Segment::Key(key.to_owned()), child))
            || node.items().enumerate().any(|(index, child)| below(Segment::Index(index), child))
    }
    documents.enumerate().find_map(|(index, root)| {
        let mut path = vec![Segment::Index(index)];
        search(root, span, &mut path).then_some(path)
    })
}

/// `text` after one operation at `path`, whose first step is the document's index. The error says why not.
pub fn edit(text: &str, parse: Parser, path: &[Segment], operation: Operation<'_>) -> Result<String, &'static str> {
    let read = |text: &str| parse(text.as_bytes()).ok();
    let name: Arc<Path> = Path::new("").into();
    let values = |tree: &Tree| tree.documents(&name).map(Node::to_json).collect::<Value>();
    let tree = read(text).ok_or("the file does not parse")?;
    let before = values(&tree);
    let mut wanted = before.clone();
    change(&mut wanted, path, operation).ok_or(UNSUITED)?;
    if wanted == before {
        return Ok(text.to_owned());
    }
    let [Segment::Index(document), path @ ..] = path else { return Err(UNSUITED) };
    let roots = layout::documents(text).ok_or(SHARED)?;
    let page = EditedText::new(text, roots.get(*document));
    let splices = match roots.get(*document).zip(tree.documents(&name).nth(*document)) {
        Some((written, node)) => splices(&page, text, EditCursor { node, written, parent: None }, path, operation),
        None => lines(path, operation).map(|lines| page.begin(&lines)),
    };
    let edited = page.apply(splices.ok_or(SHARED)?);
    // Through a tree, so that numbers compare as they are read.
    let wanted = super::Document::from_json(&wanted, "").root().to_json();
    if read(&edited).is_some_and(|tree| values(&tree) == wanted) { Ok(edited) } else { Err(SHARED) }
}

/// The text of the bare number or boolean at `path`.
pub fn spelling<'a>(text: &'a str, parse: Parser, path: &[Segment]) -> Option<&'a str> {
    let [Segment::Index(document), path @ ..] = path else { return None };
    let (tree, roots, name) = (parse(text.as_bytes()).ok()?, layout::documents(text)?, Path::new("").into());
    let root = EditCursor { node: tree.documents(&name).nth(*document)?, written: roots.get(*document)?, parent: None };
    let found = path.iter().try_fold(root, |at, segment| at.child(text, segment))?;
    let is_bare = found.node.as_number().is_some() || found.node.as_bool().is_some();
    text.get(found.written.range.clone()).filter(|spelling| is_bare && !spelling.starts_with('*'))
}

/// Does to plain values what the edit must do to the text.
fn change(value: &mut Value, path: &[Segment], operation: Operation<'_>) -> Option<()> {
    let creates = matches!(operation, Operation::Set(_) | Operation::Append(_));
    match (path, operation) {
        ([], Operation::Set(content)) => *value = content.value.clone(),
        ([], Operation::Append(content)) if value.is_null() => *value = json!([content.value]),
        ([], Operation::Append(content)) => {
            let items = value.as_array_mut()?;
            items.extend((!items.contains(&content.value)).then(|| content.value.clone()));
        }
        ([], _) => return None,
        ([Segment::Key(key)], Operation::Remove) => drop(value.as_object_mut()?.remove(key)),
        ([Segment::Index(index)], Operation::Remove) => {
            value.as_array_mut().filter(|items| *index < items.len())?.remove(*index);
        }
        ([Segment::Key(key)], Operation::RenameKey(name)) => {
            let entries = value.as_object_mut().filter(|entries| !entries.contains_key(name))?;
            let moved = entries.remove(key)?;
            entries.insert(name.to_owned(), moved);
        }
        ([Segment::Key(key), rest @ ..], _) if creates => {
            if value.is_null() {
                *value = json!({});
            }
            change(value.as_object_mut()?.entry(key).or_insert(Value::Null), rest, operation)?;
        }
        ([Segment::Key(key), rest @ ..], _) => {
            value.get_mut(key).map_or(Some(()), |inner| change(inner, rest, operation))?;
        }
        ([Segment::Index(index), rest @ ..], _) => {
            let items = value.as_array_mut()?;
            items.extend((creates && items.is_empty()).then_some(Value::Null));
            change(items.get_mut(*index)?, rest, operation)?;
        }
    }
    Some(())
}

/// A value as it is read and as it is written.
#[derive(Clone, Copy)]
struct EditCursor<'a> {
    node: Node<'a>,
    written: &'a Layout,
    /// The collection that holds it, and its index there.
    parent: Option<(&'a Layout, usize)>,
}

impl EditCursor<'_> {
    fn child(self, text: &str, segment: &Segment) -> Option<Self> {
        let (node, index) = match segment {
            Segment::Index(index) => (self.node.item(*index), *index),
            // By position, since a key may be repeated, or be read as other than it is written.
            Segment::Key(key) => {
                let node = Some(self.node.get(key)).filter(|node| node.exists())?;
                let span = node.key_location().span;
                let line: usize = text.split_inclusive('\n').take(span.line as usize - 1).map(str::len).sum();
                let start = line + text[line..].char_indices().nth(span.column as usize - 1)?.0;
                (node, self.written.members.iter().position(|member| member.start == start)?)
            }
        };
        Some(Self { node, written: &self.written.members.get(index)?.value, parent: Some((self.written, index)) })
    }
}

fn splices(
    page: &EditedText<'_>,
    text: &str,
    at: EditCursor<'_>,
    path: &[Segment],
    operation: Operation<'_>,
) -> Option<Splices> {
    if let Some((child, rest)) = path.split_first().and_then(|(first, rest)| Some((at.child(text, first)?, rest))) {
        if matches!(operation, Operation::Remove) && rest.is_empty() && at.written.members.len() == 1 {
            let empty = NewValue::from(if at.node.is_map() { json!({}) } else { json!([]) });
            return splices(page, text, at, &[], Operation::Set(&empty));
        }
        return splices(page, text, child, rest, operation);
    }
    let member = at.parent.map(|(parent, index)| (parent, &parent.members[index]));
    let mut value = Value::Null;
    match operation {
        Operation::Remove => return at.parent.map(|(parent, index)| page.remove(parent, index)),
        Operation::RenameKey(name) => return Some(vec![(member?.1.key.clone()?, page.flow(&name.into()))]),
        _ => change(&mut value, path, operation)?,
    }
    let adds = !path.is_empty() || matches!(operation, Operation::Append(_));
    match (at.written.form, member) {
        (Notation::BlockMap | Notation::BlockList, _) if adds => {
            Some(page.add_lines(at.written, &lines(path, operation)?))
        }
        (Notation::Flow, _) if adds && !at.written.members.is_empty() => {
            let bracketed = page.flow(&value);
            Some(page.add_in_flow(at.written, &bracketed[1..bracketed.len() - 1]))
        }
        (_, Some((parent, member))) if member.key.is_some() => {
            let path: Vec<Segment> = [Segment::Key("k".to_owned())].into_iter().chain(path.iter().cloned()).collect();
            Some(page.replace(parent, member, &value, &lines(&path, operation)?))
        }
        (_, Some((parent, member))) => {
            Some(page.replace(parent, member, &value, &NewValue::from(value.clone()).as_item()))
        }
        (_, None) => Some(vec![(at.written.range.clone(), page.flow(&value))]),
    }
}

/// What the operation writes below keys that are all new, from column 0.
fn lines(path: &[Segment], operation: Operation<'_>) -> Option<String> {
    match (path, operation) {
        ([], Operation::Set(content)) => Some(content.text()),
        ([], Operation::Append(content)) => Some(content.as_item()),
        ([Segment::Key(key)], Operation::Set(content)) => Some(content.as_entry(key)),
        ([Segment::Key(key), rest @ ..], _) => {
            Some(format!("{}:\n{}", to_flow(&key.as_str().into()), indented(&lines(rest, operation)?, 2)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests;
