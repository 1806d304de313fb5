//! Upstream manifests from files, a folder, standard input, a URL or a command.

use std::io::{self, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use semver::Version;
use sha2::{Digest, Sha256};

use super::folder::{read_bounded, read_file};
use super::{Store, http};
use crate::config::Config;
use crate::config::source::Checksum;
use crate::error::{Error, Result};
use crate::olm::{File, version};
use crate::yaml::Node;

/// How much of a failed command's standard error is shown: its end, where the cause usually is.
const STDERR_LINES: usize = 40;

pub fn is_url(source: &str) -> bool {
    source.starts_with("https://") || source.starts_with("http://")
}

/// What reports call standard input.
pub const STDIN: &str = "<stdin>";

/// What `--from` names: each a file, a folder, a URL or `-`.
pub fn named(sources: &[PathBuf]) -> Result<Vec<File>> {
    Ok(sources.iter().map(|source| one(source)).collect::<Result<Vec<_>>>()?.concat())
}

fn one(source: &Path) -> Result<Vec<File>> {
    match source.to_str() {
        Some("-") if io::stdin().is_terminal() => {
            Err(Error::new("`-` reads standard input, which is a terminal").with_help("pipe the manifests in"))
        }
        Some("-") => Ok(vec![file(STDIN, read_bounded(io::stdin(), 0).map_err(Error::io("read", "standard input"))?)]),
        Some(url) if is_url(url) => Ok(vec![file(http::without_credentials(url), http::download(url)?)]),
        _ => path(source),
    }
}

/// What the configuration of the package in `dir` names. A command runs only if `may_run`.
pub fn configured(dir: &Path, config: &Config, version: &Version, may_run: bool) -> Result<Vec<File>> {
    let node = config.node().get("source");
    let Some(source) = &config.settings.source else {
        return Err(Error::new("the configuration has no `source`").at(node).with_help("add one, or pass `--from`"));
    };
    let expand = |text: &String| config.expand(text, version);
    if let Some(url) = source.url.as_ref().map(expand) {
        let bytes = http::download(&url).map_err(|error| error.at(node.get("url")))?;
        if let Some(checksum) = &source.sha256 {
            verify(&bytes, checksum, version, node.get("sha256"))?;
        }
        return Ok(vec![file(http::without_credentials(&url), bytes)]);
    }
    if let [program, args @ ..] = source.command.iter().map(expand).collect::<Vec<_>>().as_slice() {
        if !may_run {
            return Err(Error::new("the source is a command, and a check runs none unasked")
                .at(node.get("command"))
                .with_help(
                    "if you trust this configuration, pass `--allow-command`; or pass the manifests with `--from`",
                ));
        }
        return Ok(vec![run(dir, program, args).map_err(|error| error.at(node.get("command")))?]);
    }
    let mut files = Vec::new();
    for (relative, place) in source.paths.iter().map(expand).zip(node.get("paths").items()) {
        files.extend(path(&dir.join(relative)).map_err(|error| error.at(place))?);
    }
    Ok(files)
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

/// One file, or the YAML and JSON files at any depth of a folder, sorted.
fn walk(path: &Path) -> Result<Vec<File>> {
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
        if entry.file_type().is_file() && ["yaml", "yml", "json"].iter().any(|known| extension == *known) {
            files.push(read(entry.path())?);
        }
    }
    Ok(files)
}

fn refuse_unrendered(path: &Path) -> Result<()> {
    let (what, command) = match path.file_name().and_then(|name| name.to_str()) {
        Some("kustomization.yaml" | "kustomization.yml") => ("a kustomization", "kustomize build"),
        Some("Chart.yaml") => ("a Helm chart", "helm template --include-crds"),
        _ => return Ok(()),
    };
    let dir = path.parent().unwrap_or(path).display();
    Err(Error::new(format!("{dir} is {what}, which must be rendered first"))
        .with_help(format!("pipe `{command} {dir}` into `--from -`, or make that the `source.command` in olmkit.yaml")))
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

fn run(dir: &Path, program: &str, args: &[String]) -> Result<File> {
    let shown = std::iter::once(program).chain(args.iter().map(String::as_str)).collect::<Vec<_>>().join(" ");
    let cannot_run = |error: io::Error| {
        let help = match error.kind() {
            io::ErrorKind::NotFound if program.contains(' ') => {
                "no shell is involved, so give each argument as an item of its own"
            }
            io::ErrorKind::NotFound => "install the program, or pass the manifests with `--from`",
            _ => "run it by hand to see why",
        };
        Error::new(format!("cannot run `{shown}`: {error}")).with_help(help)
    };
    // How a relative program meets the child's folder differs between systems, so it is made absolute.
    let dir = std::path::absolute(dir.join(".")).map_err(cannot_run)?;
    let executable = if program.contains('/') { dir.join(program) } else { PathBuf::from(program) };
    // A file, so that a talkative command cannot block on a full pipe while its output is read.
    let mut stderr = tempfile::tempfile().map_err(cannot_run)?;
    let mut command = Command::new(executable);
    command
        .args(args)
        .current_dir(dir)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(stderr.try_clone().map_err(cannot_run)?);
    let mut child = command.spawn().map_err(cannot_run)?;
    let output = child.stdout.take().map_or(Ok(Vec::new()), |stdout| read_bounded(stdout, 0));
    if output.is_err() {
        let _ = child.kill();
    }
    let status = child.wait().map_err(cannot_run)?;
    let output = output.map_err(Error::io("read the output of", &shown))?;
    if status.success() {
        return Ok(file(format!("<{program}>"), output));
    }
    let mut said = Vec::new();
    let _ = stderr.rewind().and_then(|()| stderr.take(crate::limits::FILE_BYTES).read_to_end(&mut said));
    let said = String::from_utf8_lossy(&said);
    let lines: Vec<&str> = said.trim_end().lines().collect();
    let said = match &lines[lines.len().saturating_sub(STDERR_LINES)..] {
        [] => "it wrote nothing to standard error".to_owned(),
        last => format!("its standard error:\n{}", last.join("\n")),
    };
    Err(Error::new(format!("`{shown}` failed ({status})\n{said}"))
        .with_help("mend the command, or pass the manifests with `--from`"))
}
