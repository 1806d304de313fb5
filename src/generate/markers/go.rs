//! The packages and struct types of Go source.

use std::collections::BTreeMap;

use tree_sitter::{Node, Parser};

use super::comments::{self, Comments, FileComments};
use crate::error::{Error, Result};
use crate::olm::File;
use crate::olm::file::FolderEntry;
use crate::yaml::{self, Span};

/// The files of one folder.
#[derive(Default)]
pub struct GoPackage {
    /// From the project's root.
    pub folder: String,
    pub name: String,
    /// Its `+groupName`.
    pub group: Option<String>,
    /// Its `+versionName`, else its name.
    pub version: String,
    pub types: BTreeMap<String, Declaration>,
    pub imports: Vec<Import>,
}

pub struct Import {
    pub file: String,
    pub alias: Option<String>,
    pub path: String,
}

pub struct Declaration {
    pub file: String,
    pub comments: Comments,
    /// None unless it is a struct.
    pub fields: Vec<GoField>,
}

pub struct GoField {
    /// Empty if the field is embedded.
    pub name: String,
    /// The value of `json` in its tag.
    pub json: String,
    pub is_list: bool,
    /// The types that its own type mentions, each with its package's name if that is another.
    pub mentions: Vec<(Option<String>, String)>,
    pub comments: Comments,
}

pub fn packages(files: &[File]) -> Result<Vec<GoPackage>> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_go::LANGUAGE.into())
        .map_err(|why| Error::new(format!("cannot read Go: {why}")))?;
    let mut packages: BTreeMap<&str, GoPackage> = BTreeMap::new();
    let is_source = |name: &str| !name.ends_with("_test.go") && !name.starts_with("zz_generated");
    for file in files.iter().filter(|file| is_source(file.name())) {
        if let FolderEntry::Unreadable(why) = &file.entry {
            return Err(Error::new(format!("cannot read {}: {why}", file.path.display())));
        }
        let source = yaml::decode(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?;
        let source = source.replace("\r\n", "\n");
        let tree = parser.parse(&source, None).ok_or_else(|| Error::new("this is not Go").at(file))?;
        let folder = file.relative.rsplit_once('/').map_or("", |(folder, _)| folder);
        let package =
            packages.entry(folder).or_insert_with(|| GoPackage { folder: folder.to_owned(), ..GoPackage::default() });
        let ranges = descendants(tree.root_node()).filter(|node| node.kind() == "comment").map(|node| node.range());
        package.add(tree.root_node(), &FileComments { file, source: &source, ranges: ranges.collect() })?;
    }
    Ok(packages.into_values().collect())
}

impl GoPackage {
    fn add(&mut self, root: Node<'_>, comments: &FileComments<'_>) -> Result<()> {
        let (file, text) = (comments.file, |node: Node<'_>| &comments.source[node.byte_range()]);
        if !children(root).any(|node| node.kind() == "package_clause") {
            let help = "the file may be empty, or its lines may end in a bare CR";
            return Err(Error::new("this Go file has no `package` line").at(file).with_help(help));
        }
        for node in children(root) {
            // Syntax that is newer than the grammar does no harm inside a function.
            if node.is_error() || (node.kind() == "type_declaration" && node.has_error()) {
                let fault = descendants(node).find(|it| it.is_error() || it.is_missing()).unwrap_or(node);
                let span = Span { line: fault.start_position().row as u32 + 1, column: 1, length: 0 };
                return Err(Error::new("this is not valid Go").at(file.location(span)).with_help("`go vet` says why"));
            }
            match node.kind() {
                "package_clause" => self.name = node.named_child(0).map_or("", text).to_owned(),
                "import_declaration" => {
                    self.imports.extend(descendants(node).filter(|it| it.kind() == "import_spec").map(|import| {
                        Import {
                            file: file.relative.clone(),
                            alias: import.child_by_field_name("name").map(|name| text(name).to_owned()),
                            path: import
                                .child_by_field_name("path")
                                .map_or("", text)
                                .trim_matches(['"', '`'])
                                .to_owned(),
                        }
                    }));
                }
                "type_declaration" => {
                    let is_group = node.child(1).is_some_and(|second| second.kind() == "(");
                    for spec in children(node).filter(|it| matches!(it.kind(), "type_spec" | "type_alias")) {
                        let declaration = Declaration {
                            file: file.relative.clone(),
                            comments: comments.above(if is_group { spec } else { node }),
                            fields: fields(spec, comments),
                        };
                        self.types.insert(spec.child_by_field_name("name").map_or("", text).to_owned(), declaration);
                    }
                }
                _ => {}
            }
        }
        for marker in comments.ranges.iter().filter_map(|range| comments::marker(comments.text(range))) {
            match marker.split_once('=').map(|(name, value)| (name, value.trim().trim_matches('"').to_owned())) {
                Some(("groupName", group)) => self.group = Some(group),
                Some(("versionName", version)) => self.version = version,
                _ => {}
            }
        }
        if self.version.is_empty() {
            self.version = self.name.clone();
        }
        Ok(())
    }
}

fn fields(spec: Node<'_>, comments: &FileComments<'_>) -> Vec<GoField> {
    let text = |node: Node<'_>| &comments.source[node.byte_range()];
    let body = spec.child_by_field_name("type").filter(|it| it.kind() == "struct_type");
    let mut fields = Vec::new();
    for field in body.into_iter().flat_map(children).flat_map(children).filter(|it| it.kind() == "field_declaration") {
        let Some(kind) = field.child_by_field_name("type") else { continue };
        let tag = field.child_by_field_name("tag").map_or("", text).replace("\\\"", "\"");
        let json = tag.split([' ', '`']).find_map(|part| part.trim_start_matches('"').strip_prefix("json:\""));
        let mention = |name: Node<'_>| {
            let package = name.parent().and_then(|parent| parent.child_by_field_name("package"));
            (package.map(|package| text(package).to_owned()), text(name).to_owned())
        };
        let names: Vec<&str> =
            field.children_by_field_name("name", &mut field.walk()).filter(Node::is_named).map(text).collect();
        fields.extend(names.iter().chain(names.is_empty().then_some(&"")).map(|&name| GoField {
            name: name.to_owned(),
            json: json.unwrap_or_default().trim_end_matches('"').to_owned(),
            is_list: matches!(kind.kind(), "slice_type" | "array_type"),
            mentions: descendants(kind).filter(|it| it.kind() == "type_identifier").map(mention).collect(),
            comments: comments.above(field),
        }));
    }
    fields
}

fn children(node: Node<'_>) -> std::vec::IntoIter<Node<'_>> {
    node.named_children(&mut node.walk()).collect::<Vec<_>>().into_iter()
}

/// `node` and all below it, in the order written.
fn descendants(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut waiting = vec![node];
    std::iter::from_fn(move || waiting.pop().inspect(|&next| waiting.extend(children(next).rev())))
}
