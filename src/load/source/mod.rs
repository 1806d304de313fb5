//! Upstream manifests from files, a folder, standard input, a URL, a kustomization, a chart or a command.

mod program;

use std::io::{self, IsTerminal};
use std::path::{Component, Path, PathBuf};

use semver::Version;
use sha2::{Digest, Sha256};

use super::folder::{read_bounded, read_file};
use super::{Store, http};
use crate::config::Config;
use crate::config::source::Checksum;
use crate::error::{Error, Result};
use crate::olm::{File, version};
use crate::yaml::Node;

pub use program::kustomize;

/// The names that kustomize looks for.
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
pub const CHART: &str = "Chart.yaml";

/// What reports call standard input.
pub const STDIN: &str = "<stdin>";

pub fn is_url(source: &str) -> bool {
    source.starts_with("https://") || source.starts_with("http://")
}

/// The kustomization in `dir`, if it has one.
pub fn kustomization(dir: &Path) -> Option<PathBuf> {
    KUSTOMIZATIONS.iter().map(|name| dir.join(name)).find(|path| path.is_file())
}

pub fn is_chart(path: &Path) -> bool {
    path.join(CHART).is_file() || path.extension().is_some_and(|extension| extension == "tgz")
}

/// What `--from` names: each a file, a folder, a kustomization, a chart, a URL or `-`. A chart gets the configured values.
pub fn named(sources: &[PathBuf], config: &Config) -> Result<Vec<File>> {
    Ok(sources.iter().map(|source| one(source, config)).collect::<Result<Vec<_>>>()?.concat())
}

fn one(source: &Path, config: &Config) -> Result<Vec<File>> {
    match source.to_str() {
        Some("-") if io::stdin().is_terminal() => {
            Err(Error::new("`-` reads standard input, which is a terminal").with_help("pipe the manifests in"))
        }
        Some("-") => Ok(vec![file(STDIN, read_bounded(io::stdin(), 0).map_err(Error::io("read", "standard input"))?)]),
        Some(url) if is_url(url) => Ok(vec![file(http::without_credentials(url), http::download(url)?)]),
        _ if is_chart(source) => Ok(vec![program::helm(source, config)?]),
        _ if kustomization(source).is_some() => Ok(vec![kustomize(source)?]),
        _ => path(source),
    }
}

/// What the configuration names, with its variables filled in for `version`. A command runs only if `may_run`.
pub fn configured(config: &Config, version: &Version, may_run: bool) -> Result<Vec<File>> {
    let (dir, node) = (config.dir(), config.node().get("source"));
    let Some(source) = &config.settings.source else {
        let help = match config.generates() {
            true => "choose a target that has one with `--target`, or pass `--from`",
            false => "add one, or pass `--from`",
        };
        return Err(Error::new("the configuration has no `source`").at(node).with_help(help));
    };
    let alone = |key: &str, read: Result<File>| read.map(|file| vec![file]).map_err(|error| error.at(node.get(key)));
    if let Some(url) = &source.url {
        let bytes = http::download(url).map_err(|error| error.at(node.get("url")))?;
        if let Some(checksum) = &source.sha256 {
            verify(&bytes, checksum, version, node.get("sha256"))?;
        }
        return Ok(vec![file(http::without_credentials(url), bytes)]);
    }
    if let Some(folder) = &source.kustomize {
        return alone("kustomize", kustomize(&dir.join(folder)));
    }
    if let Some(chart) = &source.chart {
        return alone("chart", program::helm(&dir.join(chart), config));
    }
    if let [name, args @ ..] = source.command.as_slice() {
        let unasked = Error::new("the source is a command, and a check runs none unasked")
            .with_help("if you trust this configuration, pass `--allow-command`; or pass the manifests with `--from`");
        return alone("command", if may_run { program::command(&dir, name, args) } else { Err(unasked) });
    }
    let mut files = Vec::new();
    for (relative, place) in source.paths.iter().zip(node.get("paths").items()) {
        let explained = |error: Error| match error.help() {
            Some(_) => error,
            None => error.with_help(format!("put the manifests of {version} there, or pass them with `--from`")),
        };
        files.extend(path(&dir.join(relative)).map_err(|error| explained(error).at(place))?);
    }
    Ok(files)
}

/// `path` relative to `dir`, either of which need not exist yet. An absolute path outside the current folder stays
/// absolute.
pub fn seen_from(dir: &Path, path: &Path) -> Result<String> {
    let (base, target) = (real(dir)?, real(path)?);
    let is_near = target.starts_with(&base)
        || real(Path::new(".")).is_ok_and(|here| target.starts_with(&here) && base.starts_with(&here));
    if path.is_absolute() && !is_near {
        return Ok(path.to_string_lossy().into_owned());
    }
    relative(dir, path)
}

/// The steps from `dir` to `path`, with `/` between them.
pub fn relative(dir: &Path, path: &Path) -> Result<String> {
    let (base, target) = (real(dir)?, real(path)?);
    let shared = base.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let steps = base.components().skip(shared).map(|_| Component::ParentDir).chain(target.components().skip(shared));
    let relative = steps.map(|step| step.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/");
    Ok(if relative.is_empty() { ".".to_owned() } else { relative })
}

/// Without `./`, `NAME/..` and a trailing slash, which would show in every report. `NAME` need not exist yet.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part != Component::ParentDir || tidy.file_name().is_none() || tidy.is_symlink() || !tidy.pop() {
            tidy.push(part);
        }
    }
    if tidy.as_os_str().is_empty() { ".".into() } else { tidy }
}

/// Whether both name one file or folder, which need not exist.
pub fn is_same(a: &Path, b: &Path) -> bool {
    real(a).is_ok_and(|a| real(b).is_ok_and(|b| a == b))
}

fn real(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(Path::new(".").join(path)).map_err(Error::io("read", path))?;
    let existing = absolute.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(&absolute);
    let rest = absolute.strip_prefix(existing).unwrap_or(Path::new(""));
    Ok(existing.canonicalize().map_err(Error::io("read", path))?.join(rest))
}

pub fn file(path: impl AsRef<Path>, bytes: Vec<u8>) -> File {
    let path = path.as_ref();
    File { path: path.into(), relative: path.to_string_lossy().into_owned(), entry: Store::default().entry(bytes) }
}

fn path(path: &Path) -> Result<Vec<File>> {
    let files = walk(path)?;
    files.iter().try_for_each(|file| refuse_unrendered(&file.path))?;
    Ok(files)
}

/// Sample resources. kubebuilder keeps a kustomization among them, which only lists them.
pub fn samples(path: &Path) -> Result<Vec<File>> {
    Ok(walk(path)?.into_iter().filter(|file| refuse_unrendered(&file.path).is_ok()).collect())
}

fn walk(path: &Path) -> Result<Vec<File>> {
    below(path, &["yaml", "yml", "json"])
}

/// One file, or the visible files with these extensions at any depth of a folder, sorted. None stands for any.
pub fn below(path: &Path, extensions: &[&str]) -> Result<Vec<File>> {
    let read = |path: &Path| Ok(file(path, read_file(path).map_err(Error::io("read", path))?));
    if !path.is_dir() {
        return Ok(vec![read(path)?]);
    }
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
        let entry = entry.map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))?;
        let extension = entry.path().extension().unwrap_or_default().to_ascii_lowercase();
        if entry.file_type().is_file() && (extensions.is_empty() || extensions.iter().any(|known| extension == *known))
        {
            files.push(read(entry.path())?);
        }
    }
    Ok(files)
}

fn refuse_unrendered(path: &Path) -> Result<()> {
    let (what, key) = match path.file_name().and_then(|name| name.to_str()) {
        Some(name) if KUSTOMIZATIONS.contains(&name) => ("a kustomization", "kustomize"),
        Some(CHART) => ("a Helm chart", "chart"),
        _ => return Ok(()),
    };
    let dir = path.parent().unwrap_or(path).display();
    Err(Error::new(format!("{dir} is {what}, which must be rendered first"))
        .with_help(format!("name that folder itself with `--from`, or as `source.{key}` in olmkit.yaml")))
}

fn verify(bytes: &[u8], checksum: &Checksum, version: &Version, place: Node<'_>) -> Result<()> {
    let actual: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    let expected = match checksum {
        Checksum::Always(expected) => Some(expected),
        Checksum::ByVersion(all) => {
            all.iter().find(|(key, _)| version::tolerant(key).as_ref() == Some(version)).map(|(_, sum)| sum)
        }
    };
    let message = match expected {
        Some(expected) if expected.trim_start_matches("sha256:").eq_ignore_ascii_case(&actual) => return Ok(()),
        Some(expected) => format!("the download has the checksum {actual}, not {expected}"),
        None => format!("`sha256` has no checksum for {version}; the download has {actual}"),
    };
    Err(Error::new(message)
        .at(place)
        .with_help("compare it with the checksum that upstream publishes, and record it if they agree"))
}
