//! Container images: references and platforms.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `[host[:port]/]path[:tag][@digest]`, as written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageRef<'a> {
    pub host: Option<&'a str>,
    pub path: &'a str,
    pub tag: Option<&'a str>,
    pub digest: Option<&'a str>,
}

impl<'a> ImageRef<'a> {
    /// The error says what is wrong with it.
    pub fn parse(text: &'a str) -> Result<Self, &'static str> {
        if is_hex(text, 64) {
            return Err("a bare image ID names no repository");
        }
        let (name, digest) = text.split_once('@').map_or((text, None), |(name, digest)| (name, Some(digest)));
        let (name, tag) = match name.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
            _ => (name, None),
        };
        let (host, path) = match name.split_once('/') {
            Some((host, path))
                if host.contains(['.', ':']) || host == "localhost" || host.contains(char::is_uppercase) =>
            {
                (Some(host), path)
            }
            _ => (None, name),
        };
        let implied = match host {
            Some(_) => 0,
            None if path.contains('/') => "docker.io/".len(),
            None => "docker.io/library/".len(),
        };
        // A first part such as `a_b.c` is no host name, but it is a valid part of a path.
        if !host.is_none_or(|host| is_host(host) || is_path_part(host)) {
            Err("the registry is not a host name with an optional port")
        } else if !path.split('/').all(is_path_part) {
            Err("the repository must be lower-case letters and digits, joined by `.`, `_`, `-` or `/`")
        } else if name.len() + implied > 255 {
            Err("the name is longer than 255 characters")
        } else if !tag.is_none_or(is_tag) {
            Err("the tag must be 1 to 128 letters, digits, `_`, `.` and `-`, and not start with `.` or `-`")
        } else if !digest.is_none_or(is_digest) {
            Err("the digest must be `sha256:` and 64 lower-case hex digits")
        } else {
            Ok(Self { host, path, tag, digest })
        }
    }
}

impl fmt::Display for ImageRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.host.map_or(Ok(()), |host| write!(f, "{host}/"))?;
        f.write_str(self.path)?;
        self.tag.map_or(Ok(()), |tag| write!(f, ":{tag}"))?;
        self.digest.map_or(Ok(()), |digest| write!(f, "@{digest}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(default)]
pub struct ImagePlatform {
    pub os: String,
    pub architecture: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
}

impl ImagePlatform {
    pub fn new(os: &str, architecture: &str) -> Self {
        Self { os: os.to_owned(), architecture: architecture.to_owned(), variant: None }
    }

    /// What OLM assumes where nothing is said.
    pub fn usual() -> Self {
        Self::new("linux", "amd64")
    }

    /// Attestations are listed in an index as `unknown/unknown`.
    pub fn is_known(&self) -> bool {
        [&self.os, &self.architecture].iter().all(|part| !matches!(part.as_str(), "" | "unknown"))
    }
}

impl fmt::Display for ImagePlatform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.os, self.architecture)
    }
}

fn is_host(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if !port.is_empty() && port.bytes().all(|b| b.is_ascii_digit()) => name,
        _ => host,
    };
    if let Some(address) = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return address.parse::<std::net::Ipv6Addr>().is_ok();
    }
    name.split('.').all(|part| {
        !part.is_empty()
            && part.trim_matches('-') == part
            && part.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
    })
}

fn is_path_part(part: &str) -> bool {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    part.starts_with(plain)
        && part.ends_with(plain)
        && part.split(plain).all(|joint| matches!(joint, "." | "_" | "__") || joint.bytes().all(|b| b == b'-'))
}

fn is_tag(tag: &str) -> bool {
    (1..=128).contains(&tag.len())
        && !tag.starts_with(['.', '-'])
        && tag.bytes().all(|b| b.is_ascii_alphanumeric() || b"_.-".contains(&b))
}

pub fn is_digest(digest: &str) -> bool {
    match digest.split_once(':') {
        Some(("sha256", hex)) => is_hex(hex, 64),
        Some(("sha384", hex)) => is_hex(hex, 96),
        Some(("sha512", hex)) => is_hex(hex, 128),
        _ => false,
    }
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_split_into_their_parts_and_print_as_written() {
        let text = format!("localhost:5000/a__b/c--d:v1@sha256:{}", "a".repeat(64));
        let image = ImageRef::parse(&text).unwrap();
        assert_eq!((image.host, image.path, image.tag), (Some("localhost:5000"), "a__b/c--d", Some("v1")));
        assert_eq!(image.to_string(), text);
        assert_eq!(ImageRef::parse("team/app").unwrap().host, None);
    }

    #[test]
    fn malformed_references_are_refused() {
        for text in ["", "App", "a/b:", "a..b", "https://example.com/a", "a:1+2", "a@sha256:12", "a b", "example.com/"]
        {
            assert!(ImageRef::parse(text).is_err(), "{text}");
        }
    }
}
