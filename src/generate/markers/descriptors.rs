//! The marked fields below a kind's `spec` or `status`.

use serde_json::{Value, json};

use super::arguments::{Marked, Marker};
use super::comments::Comments;
use super::go::{Declaration, GoField, GoPackage};
use crate::error::{Error, Result};
use crate::generate::edit;
use crate::limits;

/// The descriptors of `kind`, a type of `home`, for its field `section`: by `order`, then by path.
pub fn of(packages: &[GoPackage], home: &GoPackage, kind: &Declaration, section: &str) -> Result<Vec<Value>> {
    let mut walk = TypeWalk { packages, home, section, above: vec![kind], visited: 0, found: Vec::new() };
    if let Some(field) = kind.fields.iter().find(|field| field.json.split(',').next() == Some(section)) {
        walk.below(field, "")?;
    }
    walk.found.sort_by(|(a, one), (b, other)| (a, one["path"].as_str()).cmp(&(b, other["path"].as_str())));
    Ok(walk.found.into_iter().map(|(_, descriptor)| descriptor).collect())
}

struct TypeWalk<'a> {
    packages: &'a [GoPackage],
    home: &'a GoPackage,
    section: &'a str,
    /// The types that lead to the current field, so that one that holds itself ends the walk.
    above: Vec<&'a Declaration>,
    visited: usize,
    found: Vec<(i64, Value)>,
}

impl<'a> TypeWalk<'a> {
    /// `prefix` is the path to `parent`'s children, with its last dot.
    fn below(&mut self, parent: &'a GoField, prefix: &str) -> Result<()> {
        for declaration in self.types_of(parent) {
            self.visited += 1;
            if self.visited > limits::ITEMS || self.above.len() > limits::NESTING {
                return Err(Error::new(format!("the Go types in {} nest too far to describe", self.home.folder)));
            }
            self.above.push(declaration);
            for field in &declaration.fields {
                let mut tag = field.json.split(',');
                let name = tag.next().filter(|name| !name.is_empty()).unwrap_or(&field.name);
                if field.name.is_empty() || tag.any(|option| option == "inline") {
                    self.below(field, prefix)?;
                } else if field.json != "-" && !field.name.starts_with(char::is_lowercase) {
                    self.describe(field, format!("{prefix}{name}"))?;
                    self.below(field, &format!("{prefix}{name}{}.", if field.is_list { "[0]" } else { "" }))?;
                }
            }
            self.above.pop();
        }
        Ok(())
    }

    /// As in operator-sdk, every name is looked up from the kind's package, even in a type of another one, and
    /// `other.Name` also finds a local `Name`.
    fn types_of(&self, field: &GoField) -> Vec<&'a Declaration> {
        let places = field.mentions.iter().flat_map(|(alias, name)| {
            let imported = alias.as_deref().and_then(|alias| self.imported(alias));
            imported.into_iter().chain([self.home]).filter_map(move |package| package.types.get(name))
        });
        places.filter(|&found| !self.above.iter().any(|&above| std::ptr::eq(above, found))).collect()
    }

    /// The project's own package that `alias` stands for.
    fn imported(&self, alias: &str) -> Option<&'a GoPackage> {
        let at = |path: &str| {
            let is_at = |package: &&GoPackage| {
                path.strip_suffix(&package.folder).is_some_and(|module| module.ends_with('/') && module != "k8s.io/")
            };
            self.packages.iter().filter(is_at).max_by_key(|package| package.folder.len())
        };
        let named = self.home.imports.iter().filter(|import| {
            let usual = at(&import.path).map(|package| package.name.as_str()).or(import.path.rsplit('/').next());
            import.alias.as_deref().or(usual) == Some(alias)
        });
        let file = self.above.last().map(|declaration| &declaration.file);
        at(&named.max_by_key(|import| Some(&import.file) == file)?.path)
    }

    fn describe(&mut self, field: &GoField, path: String) -> Result<()> {
        let mut markers = Marker::all(&field.comments, Marked::Field)?;
        markers.retain(|marker| marker.section == self.section);
        if markers.is_empty() {
            return Ok(());
        }
        let name = markers.iter().find_map(|marker| marker.display_name.clone());
        let mut descriptor = json!({"path": path, "displayName": name.unwrap_or_else(|| display_name(&field.name))});
        set_description(&mut descriptor, &field.comments);
        let widgets = markers.iter().flat_map(|marker| &marker.widgets).map(|widget| json!(widget));
        edit::set_list(&mut descriptor, &[], "x-descriptors", widgets.collect());
        self.found.push((markers.iter().rev().find_map(|marker| marker.order).unwrap_or(i64::MAX), descriptor));
        Ok(())
    }
}

pub fn set_description(entry: &mut Value, comments: &Comments) {
    if !comments.doc.is_empty() {
        entry["description"] = comments.doc.as_str().into();
    }
}

/// `MaxURLLength` becomes `Max URLLength`, as by `GetDisplayName` in operator-sdk's internal/util/k8sutil/k8sutil.go.
pub fn display_name(name: &str) -> String {
    let mut text = String::new();
    for word in name.split('_').filter(|word| !word.is_empty()) {
        let mut letters = word.chars();
        text.extend([' '].into_iter().chain(letters.next().into_iter().flat_map(char::to_uppercase)));
        for (before, letter) in word.chars().zip(letters) {
            text.extend((letter.is_uppercase() && !before.is_uppercase()).then_some(' '));
            text.push(letter);
        }
    }
    text.trim_start().to_owned()
}
