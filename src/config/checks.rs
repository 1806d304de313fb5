//! What a configuration must satisfy beyond its shape.

use super::Config;
use crate::error::{Error, Result};
use crate::k8s::names::Grammar;
use crate::yaml::Node;

pub(super) fn check(config: &Config) -> Result<()> {
    let root = config.node();
    conforms(root.get("package"), root.get("package").str(), Grammar::Label, "a package name")?;
    let sections = || std::iter::once(root).chain(root.get("targets").entries().map(|(_, target)| target));
    for section in sections() {
        conforms(section.get("namespace"), section.get("namespace").str(), Grammar::Label, "a namespace")?;
        for (key, value) in section.get("labels").entries() {
            conforms(value, key, Grammar::Qualified, "a label key")?;
            conforms(value, value.str(), Grammar::LabelValue, "a label value")?;
        }
        let default = Some(section.get("defaultChannel")).filter(|default| !default.is_empty());
        for channel in section.get("channels").items().chain(default) {
            if channel.is_empty() || channel.str().contains(|c: char| c == ',' || c.is_whitespace() || c.is_control()) {
                let help = "give each channel as an item of its own, without commas or spaces";
                return Err(Error::new(format!("{channel} cannot be a channel's name")).at(channel).with_help(help));
            }
        }
        for patch in section.get("patches").items() {
            exactly_one(patch, &["patch", "path"], "a patch")?;
        }
    }
    let source = root.get("source");
    if source.is_set() {
        exactly_one(source, &["paths", "url", "command"], "`source`")?;
    }
    if source.get("sha256").is_set() && !source.get("url").is_set() {
        return Err(Error::new("`sha256` applies only to a `url`").at(source.get("sha256")).with_help("remove it"));
    }
    Ok(())
}

fn conforms(node: Node<'_>, text: &str, grammar: Grammar, what: &str) -> Result<()> {
    if !node.is_set() || grammar.accepts(text) {
        return Ok(());
    }
    Err(Error::new(format!("`{text}` cannot be {what}")).at(node).with_help(format!("it must be {}", grammar.rule())))
}

fn exactly_one(node: Node<'_>, keys: &[&str], what: &str) -> Result<()> {
    if keys.iter().filter(|key| !node.get(key).is_empty()).count() == 1 {
        return Ok(());
    }
    Err(Error::new(format!("{what} needs exactly one of {}", crate::text::quoted_list(keys))).at(node))
}
