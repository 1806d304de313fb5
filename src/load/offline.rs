//! Offline mode, in which nothing but loopback is connected to. All that opens a connection asks here first.

use std::net::IpAddr;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use reqwest::Url;

use crate::error::{Error, Result};

const VARIABLE: &str = "OLMKIT_OFFLINE";

static CHOSEN: AtomicBool = AtomicBool::new(false);

/// Refuses every connection but to loopback, for the rest of the process.
pub fn go_offline() {
    CHOSEN.store(true, Ordering::Relaxed);
}

/// A value of the variable that is no clear "no" counts as "yes", so that a typing error opens nothing.
pub fn is_on() -> bool {
    let is_no = |value: &str| ["", "0", "false", "no", "off"].iter().any(|no| value.trim().eq_ignore_ascii_case(no));
    CHOSEN.load(Ordering::Relaxed) || std::env::var_os(VARIABLE).is_some_and(|value| !is_no(&value.to_string_lossy()))
}

/// Fails in offline mode if `address` is on another machine. It is a URL, git's `[USER@]HOST:PATH`, or a path.
/// `wanted_by` completes "… needs a connection", as in "pushing the branch".
pub fn check(address: &str, wanted_by: &str) -> Result<()> {
    match host(address).filter(|host| is_on() && !is_loopback_host(host)) {
        Some(host) => Err(Error::new(format!("{wanted_by} needs a connection to {host}, and olmkit is offline"))
            .with_help(format!("use a local copy, or run without `--offline` and {VARIABLE}"))),
        None => Ok(()),
    }
}

/// Whether `address`, as for [`check`], names this machine's loopback interface.
pub fn is_loopback(address: &str) -> bool {
    host(address).is_some_and(|host| is_loopback_host(&host))
}

/// In offline mode, keeps a program such as git, kustomize or helm from the network, as far as it heeds its
/// environment: all but loopback goes to a proxy on port 0, where nothing can listen, and git may not use SSH.
pub fn confine(command: &mut Command) -> &mut Command {
    if is_on() {
        let proxies = ["http_proxy", "https_proxy", "all_proxy"].map(|name| (name, "http://127.0.0.1:0"));
        for (name, value) in proxies.into_iter().chain([("no_proxy", "localhost,127.0.0.1,::1")]) {
            command.env(name, value).env(name.to_uppercase(), value);
        }
        command.env(VARIABLE, "1").env("GIT_ALLOW_PROTOCOL", "file:http:https");
    }
    command
}

/// `None` for a path on this machine.
fn host(address: &str) -> Option<String> {
    if let Some((scheme, _)) = address.split_once("://") {
        let named = Url::parse(address).ok().and_then(|url| url.host_str().map(str::to_owned));
        return (scheme != "file").then(|| named.unwrap_or_else(|| "an address that does not parse".to_owned()));
    }
    let end = address.find("]:").map(|at| at + 1).or_else(|| address.find(':'))?;
    let authority = Some(&address[..end]).filter(|before| !before.contains(['/', '\\']))?;
    let is_drive = cfg!(windows) && authority.len() == 1;
    authority.rsplit('@').next().filter(|_| !is_drive).map(str::to_owned)
}

fn is_loopback_host(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|it: IpAddr| it.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_a_path_or_loopback_or_elsewhere() {
        for path in ["../hub", "/srv/hub.git", "file:///srv/hub", "./a:b"] {
            assert_eq!(host(path), None, "{path}");
        }
        for near in ["http://localhost:5000/v2", "https://127.0.0.2", "ssh://git@[::1]/hub", "git@localhost:hub"] {
            assert!(is_loopback(near), "{near}");
        }
        for far in ["https://localhost.invalid", "http://localhost@hub.invalid", "git@hub.invalid:a/b", "http://a b"] {
            assert!(host(far).is_some() && !is_loopback(far), "{far}");
        }
    }
}
