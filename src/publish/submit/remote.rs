//! The remotes of a clone: which is the hub, which is the user's fork, and who owns that.

use super::hub::Hub;
use crate::error::Result;
use crate::load::git::Git;

pub struct Remote {
    pub name: String,
    /// As they are configured, since `insteadOf` may turn them into a mirror's.
    fetch_address: String,
    push_address: Option<String>,
}

impl Remote {
    pub fn all(git: &Git) -> Result<Vec<Self>> {
        let remote = |name: &str| {
            let setting = |key: &str| git.answer(&["config", "--get", &format!("remote.{name}.{key}")]);
            let fetch_address = setting("url")?.unwrap_or_default();
            Ok(Self { name: name.to_owned(), fetch_address, push_address: setting("pushurl")? })
        };
        git.run(&["remote"])?.lines().map(remote).collect()
    }

    /// The hub that it is, or is a fork of.
    pub fn hub(&self) -> Option<Hub> {
        Hub::named(&self.fetch_address)
    }

    /// Whether it fetches from a hub's own repository.
    pub fn is_hub(&self) -> bool {
        repository(&self.fetch_address).is_some_and(is_hubs)
    }

    pub fn pushes_to_hub(&self) -> bool {
        self.pushed_repository().is_some_and(is_hubs)
    }

    /// The account whose repository it pushes to.
    pub fn owner(&self) -> Option<&str> {
        self.pushed_repository().map(|(owner, _)| owner)
    }

    fn pushed_repository(&self) -> Option<(&str, &str)> {
        self.push_address.as_deref().and_then(repository).or_else(|| repository(&self.fetch_address))
    }
}

fn is_hubs((owner, name): (&str, &str)) -> bool {
    Hub::named(name).is_some_and(|hub| hub.repository().eq_ignore_ascii_case(&format!("{owner}/{name}")))
}

/// The owner and the name in a URL or in `[USER@]HOST:PATH`. The host may be an alias. A local path has neither.
fn repository(address: &str) -> Option<(&str, &str)> {
    let path = match address.split_once("://") {
        Some(("file", _)) => return None,
        Some((_, rest)) => rest.split_once('/')?.1,
        // A single letter is a drive on Windows.
        None => address.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?.1,
    };
    let mut parts = path.trim_end_matches('/').trim_end_matches(".git").rsplit('/');
    let name = parts.next()?;
    Some((parts.next().filter(|owner| !owner.is_empty())?, name))
}

#[cfg(test)]
mod tests {
    use super::repository;

    #[test]
    fn every_form_of_address_gives_its_owner() {
        for address in [
            "https://example.com/tea/hub",
            "https://user:token@example.com:8443/tea/hub.git/",
            "ssh://git@ssh.example.com:443/tea/hub.git",
            "git@example.com-work:tea/hub.git",
            "git@example.com:/tea/hub",
            "work:tea/hub",
        ] {
            assert_eq!(repository(address), Some(("tea", "hub")), "{address}");
        }
        for address in ["../tea/hub.git", "/srv/a:b/tea/hub", "file:///tea/hub", "C:/tea/hub", "work:hub"] {
            assert_eq!(repository(address), None, "{address}");
        }
    }
}
