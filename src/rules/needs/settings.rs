//! The flags and variables of a pod, as signals of what its program does.

use crate::k8s::pod::containers;
use crate::yaml::Node;

/// An argument with its flag, or an environment variable.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub container: Node<'a>,
    /// Empty for an argument that follows no flag.
    pub name: &'a str,
    pub value: &'a str,
    pub at: Node<'a>,
    pub is_variable: bool,
}

impl Setting<'_> {
    /// Whether its name has one of these words.
    pub fn says(&self, any: &[&str]) -> bool {
        has_word(self.name, any)
    }

    /// Its name and its state, if it is a bare flag or is set to `true` or `false`.
    pub fn as_switch(&self) -> Option<(&str, bool)> {
        match self.value {
            "true" | "false" => Some((self.name, self.value == "true")),
            flag if flag.starts_with('-') && flag == self.at.str() && !self.is_variable => Some((flag, true)),
            _ => None,
        }
    }
}

pub fn settings(pod: Node<'_>) -> Vec<Setting<'_>> {
    let mut found = Vec::new();
    for (_, container) in containers(pod) {
        let mut flag = "";
        for at in container.get("command").items().chain(container.get("args").items()) {
            let (name, value) = at.str().split_once('=').unwrap_or((flag, at.str()));
            found.push(Setting { container, name, value, at, is_variable: false });
            flag = if at.str().starts_with('-') && !at.str().contains('=') { at.str() } else { "" };
        }
        found.extend(container.get("env").items().map(|variable| {
            let (name, at) = (variable.get("name").str(), variable.get("value"));
            Setting { container, name, value: at.str(), at, is_variable: true }
        }));
    }
    found
}

/// Whether one of the words of a name, in any of the usual spellings, is among `any`, which are in lower case.
pub fn has_word(name: &str, any: &[&str]) -> bool {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(c.to_ascii_lowercase());
        previous = c;
    }
    spaced.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| any.contains(&word))
}
