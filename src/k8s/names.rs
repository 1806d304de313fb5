//! Kubernetes' grammars for names.

/// A form that a name must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    Subdomain,
    /// RFC 1123: namespaces, containers, volumes.
    Label,
    /// RFC 1035, which starts with a letter: Services, CRD names.
    Label1035,
    LabelValue,
    /// Label keys, and annotation keys once lower-cased.
    Qualified,
}

impl Grammar {
    pub fn accepts(self, name: &str) -> bool {
        match self {
            Self::Subdomain => name.len() <= 253 && name.split('.').all(is_dns_part),
            Self::Label => name.len() <= 63 && is_dns_part(name),
            Self::Label1035 => Self::Label.accepts(name) && name.starts_with(|c: char| c.is_ascii_lowercase()),
            Self::LabelValue => {
                name.is_empty() || (name.len() <= 63 && is_word(name, |b| b.is_ascii_alphanumeric(), b"-_."))
            }
            Self::Qualified => {
                let (prefix, name) = name.split_once('/').map_or((None, name), |(prefix, name)| (Some(prefix), name));
                prefix.is_none_or(|prefix| Self::Subdomain.accepts(prefix))
                    && !name.is_empty()
                    && Self::LabelValue.accepts(name)
            }
        }
    }

    /// Completes "it must be …".
    pub fn rule(self) -> &'static str {
        match self {
            Self::Subdomain => {
                "at most 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end"
            }
            Self::Label => "at most 63 lower-case letters, digits and `-`, with a letter or digit at each end",
            Self::Label1035 => {
                "at most 63 lower-case letters, digits and `-`, starting with a letter and not ending in `-`"
            }
            Self::LabelValue => "at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
            Self::Qualified => {
                "an optional DNS name and `/`, then at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at each end"
            }
        }
    }
}

fn is_dns_part(part: &str) -> bool {
    is_word(part, |b| b.is_ascii_lowercase() || b.is_ascii_digit(), b"-")
}

fn is_word(word: &str, outer: impl Fn(u8) -> bool, inner: &[u8]) -> bool {
    let bytes = word.as_bytes();
    bytes.first().is_some_and(|&b| outer(b))
        && bytes.last().is_some_and(|&b| outer(b))
        && bytes.iter().all(|b| outer(*b) || inner.contains(b))
}
