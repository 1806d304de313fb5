//! Logins as Docker and Podman store them. No message from here quotes a file's content or a helper's output.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use serde_json::Value;

use super::registry::DOCKER_HUB;
use super::transport::{Attempt, Failure};
use crate::load::folder::read_file;
use crate::load::offline;

/// The name under which Docker files its login to Docker Hub.
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";

#[derive(Clone)]
pub struct Credentials {
    pub secret: Secret,
    /// The file or helper that had them.
    pub origin: String,
}

/// It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone)]
pub enum Secret {
    Password {
        user: String,
        password: String,
    },
    /// An OAuth refresh token.
    IdentityToken(String),
}

impl Secret {
    /// The forms in which it is sent.
    pub fn spellings(&self) -> Vec<String> {
        match self {
            Self::Password { user, password } => {
                vec![BASE64_STANDARD.encode(format!("{user}:{password}")), password.clone()]
            }
            Self::IdentityToken(token) => vec![token.clone()],
        }
    }
}

/// The first login for the repository `path` of `host`.
pub fn find(host: &str, path: &str) -> Attempt<Option<Credentials>> {
    for file in files() {
        if let Some(credentials) = in_file(&file, host, path)? {
            return Ok(Some(credentials));
        }
    }
    Ok(None)
}

/// Files that a variable names outrank the usual places.
fn files() -> impl Iterator<Item = PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = |below| std::env::home_dir().map(|home| home.join(below));
    let podman = |dir: PathBuf| dir.join("containers/auth.json");
    let docker = variable("DOCKER_CONFIG").map(|dir| dir.join("config.json"));
    let usual_docker = home(".docker/config.json").filter(|_| docker.is_none());
    let session = variable("XDG_RUNTIME_DIR").map_or_else(podman_without_session, |dir| vec![podman(dir)]);
    let lasting = variable("XDG_CONFIG_HOME").or_else(|| home(".config")).map(podman);
    let named = [variable("REGISTRY_AUTH_FILE"), docker];
    named.into_iter().flatten().chain(session).chain(lasting).chain(usual_docker)
}

/// Where Podman logs in when `XDG_RUNTIME_DIR` is unset, as under sudo or in CI: root's place, then the two that it
/// tries for other users. Source: go.podman.io/image v5.40.0, pkg/docker/config/config.go, and go.podman.io/storage
/// v1.63.0, pkg/homedir/homedir_unix.go.
#[cfg(target_os = "linux")]
fn podman_without_session() -> Vec<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    let owner = |path: &Path| path.metadata().ok().map(|metadata| metadata.uid());
    let Some(user) = owner(Path::new("/proc/self")) else { return Vec::new() };
    let places = [
        format!("/run/containers/{user}/auth.json").into(),
        format!("/run/user/{user}/containers/auth.json").into(),
        std::env::temp_dir().join(format!("storage-run-{user}/containers/auth.json")),
    ];
    // Anyone can put a file in the folder for temporary ones.
    places.into_iter().filter(|path| owner(path) == Some(user)).collect()
}

#[cfg(not(target_os = "linux"))]
fn podman_without_session() -> Vec<PathBuf> {
    Vec::new()
}

fn in_file(file: &Path, host: &str, path: &str) -> Attempt<Option<Credentials>> {
    let unusable = |why: String| {
        Failure::lasting(format!("cannot use {}: {why}", file.display())).with_help("repair the file, or log in again")
    };
    let bytes = match read_file(file) {
        Ok(bytes) if !bytes.trim_ascii().is_empty() => bytes,
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(unusable(error.to_string())),
        _ => return Ok(None),
    };
    let config: Value = serde_json::from_slice(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes))
        .map_err(|error| unusable(format!("it is not JSON at line {}", error.line())))?;
    let name = format!("{host}/{path}");
    let helper = nearest(&config["credHelpers"], &name).unwrap_or(&config["credsStore"]);
    if let Some(helper) = helper.as_str().filter(|helper| !helper.is_empty())
        && let Some(credentials) = from_helper(helper, host)?
    {
        return Ok(Some(credentials));
    }
    let Some(entry) = nearest(&config["auths"], &name) else { return Ok(None) };
    let secret = stored(entry).map_err(|why| unusable(format!("the entry for {host} {why}")))?;
    Ok(secret.map(|secret| Credentials { secret, origin: file.display().to_string() }))
}

/// The entry whose key covers most of `name`. Podman's keys may go down to a repository; Docker's may be URLs.
fn nearest<'a>(entries: &'a Value, name: &str) -> Option<&'a Value> {
    let covered = |key: &str| {
        let key = key.split_once("://").map_or(key, |(_, rest)| rest.split('/').next().unwrap_or(rest));
        let key = if matches!(key, "index.docker.io" | "registry-1.docker.io") { DOCKER_HUB } else { key };
        let key = key.trim_end_matches('/');
        name.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')).then_some(key.len())
    };
    let matching = entries.as_object()?.iter().filter_map(|(key, entry)| Some((covered(key)?, entry)));
    matching.max_by_key(|&(length, _)| length).map(|(_, entry)| entry)
}

fn stored(entry: &Value) -> Result<Option<Secret>, &'static str> {
    let field = |key: &str| entry[key].as_str().filter(|text| !text.is_empty());
    let password = |(user, password): (&str, &str)| Secret::Password { user: user.into(), password: password.into() };
    if let Some(token) = field("identitytoken") {
        return Ok(Some(Secret::IdentityToken(token.to_owned())));
    }
    let Some(encoded) = field("auth") else { return Ok(field("username").zip(field("password")).map(password)) };
    let decoded = BASE64_STANDARD_NO_PAD.decode(encoded.trim().trim_end_matches('=')).ok();
    let pair = decoded.as_deref().and_then(|bytes| str::from_utf8(bytes).ok()?.split_once(':'));
    pair.map(|pair| Some(password(pair))).ok_or("is not base64 of USER:PASSWORD")
}

/// A helper may ask the user or a service, so it is run once for a host, however many images are there.
fn from_helper(helper: &str, host: &str) -> Attempt<Option<Credentials>> {
    type Answers = BTreeMap<(String, String), Attempt<Option<Credentials>>>;
    static ANSWERS: Mutex<Answers> = Mutex::new(BTreeMap::new());
    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    answers.entry((helper.to_owned(), host.to_owned())).or_insert_with(|| run_helper(helper, host)).clone()
}

fn run_helper(helper: &str, host: &str) -> Attempt<Option<Credentials>> {
    let program = format!("docker-credential-{helper}");
    let failed = |why: String| {
        Failure::lasting(format!("the credential helper `{program}` {why}"))
            .with_help(format!("try `echo {host} | {program} get`, or take the helper out of your configuration"))
    };
    if helper.contains(['/', '\\']) {
        return Err(failed("is not the name of a program".to_owned()));
    }
    let run = || {
        let mut command = Command::new(&program);
        offline::confine(&mut command);
        let mut child =
            command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        if let Some(mut input) = child.stdin.take() {
            // A helper that does not read its input has closed it, and may still answer.
            let _ = input.write_all(if host == DOCKER_HUB { DOCKER_HUB_KEY } else { host }.as_bytes());
        }
        child.wait_with_output()
    };
    let output = run().map_err(|error| failed(format!("cannot be run: {error}")))?;
    if !output.status.success() {
        let has_none = String::from_utf8_lossy(&output.stdout).contains("credentials not found");
        return if has_none { Ok(None) } else { Err(failed(format!("failed with {}", output.status))) };
    }
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let secret = match (answer["Username"].as_str(), answer["Secret"].as_str()) {
        (_, Some("")) => return Ok(None),
        (Some("<token>"), Some(token)) => Secret::IdentityToken(token.to_owned()),
        (Some(user), Some(password)) => Secret::Password { user: user.to_owned(), password: password.to_owned() },
        _ => return Err(failed("gave an answer without `Username` and `Secret`".to_owned())),
    };
    Ok(Some(Credentials { secret, origin: format!("`{program}`") }))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_most_specific_key_wins_and_a_similar_host_does_not_match() {
        let entries = json!({"example.com": 1, "example.com/team": 2, DOCKER_HUB_KEY: 3});
        let found = |name| nearest(&entries, name).and_then(Value::as_u64);
        assert_eq!(found("example.com/team/app"), Some(2));
        assert_eq!(found("example.com/teammate/app"), Some(1));
        assert_eq!(found("docker.io/library/nginx"), Some(3));
        assert_eq!(found("example.com.example.org/app"), None);
        assert_eq!(found("example.com:5000/app"), None);
    }
}
