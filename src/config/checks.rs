//! What a configuration must satisfy beyond its shape.

use super::lock::Overrides;
use super::{Config, variables};
use crate::error::{Error, Result};
use crate::k8s::image::ImageRef;
use crate::k8s::names::Grammar;
use crate::text::quoted_list;
use crate::yaml::{Node, Value};

/// Keys of `source`, each with the kind of source that it applies to.
const BELONGS_TO: [(&str, &str); 5] =
    [("sha256", "url"), ("values", "chart"), ("set", "chart"), ("kubeVersion", "chart"), ("piped", "paths")];

pub(super) fn check(config: &Config) -> Result<()> {
    section(config.node())?;
    for (_, target) in config.node().get("targets").entries() {
        if target.get("targets").is_set() {
            let help = "move them up; `--target a,b` turns on several";
            return Err(Error::new("a target cannot have targets").at(target.get("targets")).with_help(help));
        }
        section(target)?;
    }
    Ok(())
}

/// The top level, or one target.
fn section(section: Node<'_>) -> Result<()> {
    conforms(section.get("package"), section.get("package").str(), Grammar::Label, "a package name")?;
    conforms(section.get("namespace"), section.get("namespace").str(), Grammar::Label, "a namespace")?;
    for (key, value) in section.get("labels").entries() {
        conforms(value, key, Grammar::Qualified, "a label key")?;
        conforms(value, value.str(), Grammar::LabelValue, "a label value")?;
    }
    // A value with variables is checked again once they are filled in.
    let is_final = |node: &Node<'_>| variables::names(node.str()).next().is_none();
    let default = Some(section.get("defaultChannel")).filter(|default| !default.is_empty());
    for node in section.get("channels").items().chain(default).filter(is_final) {
        channel(node.str()).map_err(|error| error.at(node))?;
    }
    let images = section.at("images.set").entries().map(|(_, image)| image).chain([section.at("images.operator")]);
    for node in images.filter(|node| node.is_set()).filter(is_final) {
        image(node.str()).map_err(|error| error.at(node))?;
    }
    for (name, value) in section.get("variables").entries() {
        variable(name).map_err(|error| error.at(value.key_location()))?;
    }
    for patch in section.get("patches").items() {
        exactly_one(patch, &["patch", "path"], "a patch")?;
    }
    ["properties", "dependencies"].into_iter().try_for_each(|key| keeps_digits(section.get(key)))?;
    out(section.get("out"))?;
    source(section.get("source"))
}

fn source(source: Node<'_>) -> Result<()> {
    if source.is_set() {
        exactly_one(source, &["paths", "url", "kustomize", "chart", "command"], "`source`")?;
    }
    match BELONGS_TO.iter().find(|(key, kind)| source.get(key).is_set() && !source.get(kind).is_set()) {
        Some((key, kind)) => {
            Err(Error::new(format!("`{key}` applies only to a `{kind}`")).at(source.get(key)).with_help("remove it"))
        }
        None => Ok(()),
    }
}

fn out(out: Node<'_>) -> Result<()> {
    let Some(path) = out.as_str() else { return Ok(()) };
    let why = match variables::above_version(path) {
        parent if parent.unwrap_or(path).contains("{{") => "only its last part may be a variable, `{{ version }}`",
        None if std::path::Path::new(path).file_name().is_none() => "the bundle needs a folder of its own",
        _ => return Ok(()),
    };
    Err(Error::new(format!("`{path}` cannot be `out`: {why}"))
        .at(out)
        .with_help("write `bundle`, or `FOLDER/{{ version }}`"))
}

/// Refuses a bare number such as `4.20`, which YAML reads as 4.2.
fn keeps_digits(list: Node<'_>) -> Result<()> {
    let is_shortened = |node: &Node<'_>| {
        matches!(node.value(), Value::Float(_)) && node.location().span.length as usize > node.text().len()
    };
    match variables::scalars(list).into_iter().find(is_shortened) {
        Some(number) => {
            Err(Error::new(format!("this bare number is read as {number}")).at(number).with_help("quote it"))
        }
        None => Ok(()),
    }
}

impl Overrides {
    /// Holds the flags to what the keys that they stand for must satisfy.
    pub(crate) fn check(&self) -> Result<()> {
        let default = self.default_channel.iter().filter(|default| !default.is_empty());
        self.channels.iter().chain(default).try_for_each(|name| channel(name))?;
        self.variables.keys().try_for_each(|name| variable(name))?;
        self.images.iter().try_for_each(|text| image(text.split_once('=').map_or(text, |(_, image)| image)))
    }
}

fn channel(name: &str) -> Result<()> {
    if name.is_empty() || name.contains(|c: char| c == ',' || c.is_whitespace() || c.is_control()) {
        let help = "give each channel as an item of its own, without commas or spaces";
        return Err(Error::new(format!("{name:?} cannot be a channel's name")).with_help(help));
    }
    Ok(())
}

fn image(text: &str) -> Result<()> {
    ImageRef::parse(text).map(drop).map_err(|why| {
        Error::new(format!("`{text}` is not an image: {why}")).with_help("write it as `example.com/operator:1.0.0`")
    })
}

fn variable(name: &str) -> Result<()> {
    let help = match name {
        _ if variables::BUILT_IN.contains(&name) => format!("olmkit sets {}", quoted_list(variables::BUILT_IN)),
        _ if variables::is_name(name) => return Ok(()),
        _ => "use letters, digits, `_` and `-`, and start with a letter".to_owned(),
    };
    Err(Error::new(format!("`{name}` cannot be the name of a variable")).with_help(help))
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
    Err(Error::new(format!("{what} needs exactly one of {}", quoted_list(keys))).at(node))
}
