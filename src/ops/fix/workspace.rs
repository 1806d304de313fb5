//! Files with fixes applied in memory, until they are saved.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Error, Result};
use crate::finding::fix::{Edit, Fix, Place};
use crate::load::folder;
use crate::publish::atomic;
use crate::yaml;
use crate::yaml::edit::{Operation, Parser, Segment};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

#[derive(Clone, Debug, PartialEq)]
pub struct Workspace {
    /// The files that differ from the disk. `None` is one that is deleted.
    changed: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// The path of `olmkit.yaml`, which has a grammar of its own.
    config: PathBuf,
}

/// What became of one fix.
#[derive(Clone, Debug, PartialEq)]
pub enum FixOutcome {
    Applied,
    /// The files are as it would make them.
    Needless,
    /// An earlier fix has changed its place, so its finding must be made anew.
    Postponed,
    /// With the reason.
    Refused(String),
}

/// A place that an edit has changed. An empty path is the whole file.
#[derive(Clone)]
struct Touched<'a> {
    file: &'a Path,
    path: Vec<Segment>,
    edit: &'a Edit,
}

impl Workspace {
    pub fn new(config: &Path) -> Self {
        Self { changed: BTreeMap::new(), config: config.to_owned() }
    }

    fn parser(&self, file: &Path) -> Parser {
        if file == self.config { yaml::parse_settings } else { yaml::parse }
    }

    /// The file's content, or `None` if there is no such file.
    pub fn read(&self, file: &Path) -> io::Result<Option<Vec<u8>>> {
        self.changed.get(file).cloned().map_or_else(|| on_disk(file), Ok)
    }

    /// Gives a file this content, or deletes it.
    pub fn put(&mut self, file: &Path, content: Option<Vec<u8>>) {
        self.changed.insert(file.to_owned(), content);
    }

    pub fn changes(&self) -> impl Iterator<Item = (&Path, Option<&[u8]>)> {
        self.changed.iter().map(|(file, content)| (file.as_path(), content.as_deref()))
    }

    /// Applies fixes that were all made for the files as they are now. Each is applied whole or not at all.
    pub fn apply(&mut self, fixes: &[&Fix]) -> Vec<FixOutcome> {
        let (before, mut touched) = (self.clone(), Vec::new());
        let mut attempt = |fix| {
            let mut trial = self.clone();
            let more = trial.apply_one(fix, &before, &touched)?;
            if trial == *self {
                return Err(FixOutcome::Needless);
            }
            *self = trial;
            touched.extend(more);
            Ok(FixOutcome::Applied)
        };
        fixes.iter().map(|fix| attempt(fix).unwrap_or_else(|attempt| attempt)).collect()
    }

    fn apply_one<'a>(
        &mut self,
        fix: &'a Fix,
        before: &Self,
        earlier: &[Touched<'a>],
    ) -> std::result::Result<Vec<Touched<'a>>, FixOutcome> {
        let mut own: Vec<Touched<'a>> = Vec::new();
        for edit in &fix.edits {
            let path = edit.place().map(|place| before.path_of(place)).transpose().map_err(FixOutcome::Refused)?;
            let place = Touched { file: edit.file(), path: path.unwrap_or_default(), edit };
            if earlier.iter().any(|other| place.meets(other)) {
                return Err(FixOutcome::Postponed);
            }
            let path = place.path_after(earlier.iter().chain(&own));
            self.edit(edit, &path).map_err(FixOutcome::Refused)?;
            own.push(place);
        }
        Ok(own)
    }

    fn path_of(&self, place: &Place) -> std::result::Result<Vec<Segment>, String> {
        let start = match place.start.line() {
            _ if !place.exact => None,
            None => Some(vec![Segment::Index(0)]),
            Some(_) => {
                let file = &place.start.path;
                let tree = self.parser(file)(&self.existing(file)?).map_err(|error| error.message)?;
                yaml::edit::path_to(tree.documents(file), place.start.span)
            }
        };
        let start = start.ok_or("the value is not written in the file")?;
        Ok(start.into_iter().chain(place.keys.iter().cloned().map(Segment::Key)).collect())
    }

    fn optional(&self, file: &Path) -> std::result::Result<Option<Vec<u8>>, String> {
        self.read(file).map_err(|cause| format!("cannot read {}: {cause}", file.display()))
    }

    fn existing(&self, file: &Path) -> std::result::Result<Vec<u8>, String> {
        self.optional(file)?.ok_or_else(|| format!("there is no {}", file.display()))
    }

    fn edit(&mut self, edit: &Edit, path: &[Segment]) -> std::result::Result<(), String> {
        let file = edit.file();
        let in_yaml = |operation: Operation<'_>| {
            let bytes = self.optional(file)?.unwrap_or_default();
            let text = yaml::decode(&bytes).map_err(|error| error.message)?;
            let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
            let edited = yaml::edit::edit(&text, self.parser(file), path, operation)?;
            Ok::<_, String>(if edited == text { bytes.clone() } else { format!("{mark}{edited}").into_bytes() })
        };
        let content = match edit {
            Edit::Set(_, content) => Some(in_yaml(Operation::Set(content))?),
            Edit::Append(_, content) => Some(in_yaml(Operation::Append(content))?),
            Edit::Remove(_) => Some(in_yaml(Operation::Remove)?),
            Edit::RenameKey(_, name) => Some(in_yaml(Operation::RenameKey(name))?),
            Edit::Quote(_) => {
                let bytes = self.existing(file)?;
                let text = yaml::decode(&bytes).map_err(|error| error.message)?;
                let spelling =
                    yaml::edit::spelling(&text, self.parser(file), path).ok_or("the value is not written there")?;
                Some(in_yaml(Operation::Set(&spelling.into()))?)
            }
            Edit::ReplaceText(_, text) => Some(text.clone().into_bytes()),
            Edit::Rewrite(_, rewriter) => {
                Some(rewriter.0(&self.existing(file)?).ok_or("the file cannot be rewritten without a loss")?)
            }
            Edit::DeleteFile(_) => None,
            Edit::CreateFile(new, _) if self.optional(new)?.is_some() => {
                return Err(format!("{} exists", new.display()));
            }
            Edit::CreateFile(_, text) => Some(text.clone().into_bytes()),
        };
        if content != self.optional(file)? {
            self.put(file, content);
        }
        Ok(())
    }

    /// What saving would change, as a unified diff.
    pub fn diff(&self) -> Result<String> {
        let of_file = |(file, new): (&Path, Option<&[u8]>)| {
            let old = on_disk(file).map_err(Error::io("read", file))?;
            let name = |exists: bool| if exists { file.display().to_string() } else { "/dev/null".to_owned() };
            let [before, after] = [old.as_deref(), new].map(|bytes| String::from_utf8_lossy(bytes.unwrap_or_default()));
            let lines = similar::TextDiff::from_lines(&*before, &*after);
            Ok(lines.unified_diff().header(&name(old.is_some()), &name(new.is_some())).to_string())
        };
        self.changes().map(of_file).collect()
    }

    /// Writes each file aside and renames it. Deletions come last, so that an interrupted move loses nothing.
    pub fn save(&self) -> Result<()> {
        for (file, content) in self.changes().filter_map(|(file, content)| Some((file, content?))) {
            // A link keeps pointing at the new content.
            atomic::write_file(&fs::canonicalize(file).unwrap_or_else(|_| file.to_owned()), content)?;
        }
        for (file, _) in self.changes().filter(|(file, content)| content.is_none() && file.exists()) {
            fs::remove_file(file).map_err(Error::io("delete", file))?;
        }
        Ok(())
    }
}

fn on_disk(file: &Path) -> io::Result<Option<Vec<u8>>> {
    match folder::read_file(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

impl Touched<'_> {
    /// Whether one place lies inside the other. Adding to a list disturbs nothing that is in it.
    fn meets(&self, earlier: &Self) -> bool {
        let is_append = matches!(earlier.edit, Edit::Append(..));
        self.file == earlier.file
            && match self.path.strip_prefix(&earlier.path[..]) {
                Some([]) => !(is_append && matches!(self.edit, Edit::Append(..))),
                Some(_) => !is_append,
                None => earlier.path.starts_with(&self.path),
            }
    }

    /// Its path, once the items that these edits removed no longer count.
    fn path_after<'b>(&self, done: impl Iterator<Item = &'b Touched<'b>>) -> Vec<Segment> {
        let mut path = self.path.clone();
        for removed in done.filter(|other| other.file == self.file && matches!(other.edit, Edit::Remove(_))) {
            if let [list @ .., Segment::Index(gone)] = &removed.path[..]
                && let Some([Segment::Index(own), ..]) = self.path.strip_prefix(list)
                && let Segment::Index(index) = &mut path[list.len()]
                && own > gone
            {
                *index = index.saturating_sub(1);
            }
        }
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\u{FEFF}list:\n- a\n- b\n- {c: 1}\nmap: &m {d: 1}\ncopy: *m\n";

    #[test]
    fn fixes_for_one_text_do_not_disturb_each_other() {
        let name = Path::new("absent/file.yaml");
        let file = crate::load::source::file(name, TEXT.into());
        let root = file.root().expect("it parses");
        let item = |index| root.get("list").item(index);
        let fixes = [
            Fix::safe("two items").remove(item(0)).remove(item(1)),
            Fix::safe("after them").set(item(2).get("c"), 2),
            Fix::safe("in one that is gone").set(item(1), "x"),
            Fix::safe("half").set(Place::file(name).key("new"), 1).set(root.at("map.d"), 2),
            Fix::safe("absent").set(root.at("map.e"), 2),
            Fix::safe("as it is").set(root.at("map.d"), 1),
        ];
        let mut files = Workspace::new(Path::new("olmkit.yaml"));
        files.put(name, Some(TEXT.into()));
        let attempts = files.apply(&fixes.iter().collect::<Vec<_>>());
        use FixOutcome::*;
        assert!(
            matches!(attempts[..], [Applied, Applied, Postponed, Refused(_), Refused(_), Needless]),
            "{attempts:?}"
        );
        assert_eq!(files.existing(name), Ok("\u{FEFF}list:\n- {c: 2}\nmap: &m {d: 1}\ncopy: *m\n".into()));
    }
}
