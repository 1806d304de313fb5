//! The Tera templates: embedded, unless the package has a file of the same name in its `templates/`.
//!
//! A value put into YAML must stay one scalar whatever it holds, and wherever the template puts it: bare, in
//! quotes or in the middle of other text. So each is rendered as an inert token, the YAML is parsed, and the
//! tokens in its strings are then replaced by their values.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::Value;
use tera::{Context, EscapeFn, Kwargs, State, Tera};

use super::csv;
use crate::config::Assets;
use crate::error::{Error, Result};
use crate::yaml::{self, Node};

pub struct Template {
    name: &'static str,
    embedded: &'static str,
}

pub const CSV: Template = Template { name: "csv.yaml.tera", embedded: include_str!("../../templates/csv.yaml.tera") };
pub const ANNOTATIONS: Template =
    Template { name: "annotations.yaml.tera", embedded: include_str!("../../templates/annotations.yaml.tera") };
pub const DOCKERFILE: Template =
    Template { name: "bundle.Dockerfile.tera", embedded: include_str!("../../templates/bundle.Dockerfile.tera") };

/// Private-use characters that open a token for text, open one for JSON, and close either.
const TEXT: char = '\u{E000}';
const JSON: char = '\u{E001}';
const END: char = '\u{E002}';

impl Template {
    pub fn render_yaml(&self, assets: &Assets, context: &Value) -> Result<Value> {
        let rendered = self.render(assets, context, |text, out| write!(out, "{}", token(TEXT, text)))?;
        let failed = |why: String| self.fault(assets, &format!("does not give a YAML map: {why}"));
        let tree = yaml::parse_settings(rendered.as_bytes())
            .map_err(|error| failed(format!("{} on line {} of its output", error.message, error.span.line)))?;
        let path: Arc<Path> = Path::new(self.name).into();
        let root = tree.documents(&path).next().filter(|root| root.is_map());
        root.map(resolve).ok_or_else(|| failed("its output is something else".to_owned()))
    }

    pub fn render_dockerfile(&self, assets: &Assets, context: &Value) -> Result<String> {
        self.render(assets, context, dockerfile_word)
    }

    fn render(&self, assets: &Assets, context: &Value, escape: EscapeFn) -> Result<String> {
        let source = assets.templates.get(self.name).map_or_else(|| Ok(self.embedded.to_owned()), csv::text_of)?;
        let mut tera = Tera::new();
        tera.autoescape_on([".tera"]);
        tera.set_escape_fn(escape);
        tera.register_filter("yaml", |value: &tera::Value, _: Kwargs, _: &State| {
            tera::Value::safe_string(&token(JSON, &serde_json::to_string(value).unwrap_or_default()))
        });
        let rendered = tera
            .add_raw_template(self.name, &source)
            .and_then(|()| tera.render(self.name, &Context::from_serialize(context)?));
        rendered.map_err(|error| self.fault(assets, &format!("does not render\n{error}")))
    }

    fn fault(&self, assets: &Assets, what: &str) -> Error {
        let error = Error::new(format!("the template {} {what}", self.name));
        match assets.templates.get(self.name) {
            Some(file) => error.at(file).with_help("correct it, or delete it to use the built-in one"),
            None => error,
        }
    }
}

fn token(opener: char, content: &str) -> String {
    format!("{opener}{}{END}", BASE64_URL_SAFE_NO_PAD.encode(content))
}

fn content(encoded: &str) -> String {
    String::from_utf8_lossy(&BASE64_URL_SAFE_NO_PAD.decode(encoded).unwrap_or_default()).into_owned()
}

fn resolve(node: Node<'_>) -> Value {
    if node.is_map() {
        return node.entries().map(|(key, value)| (fill(key), resolve(value))).collect();
    }
    if node.is_seq() {
        return node.items().map(resolve).collect();
    }
    let Some(text) = node.as_str() else { return node.to_json() };
    let whole = text.strip_prefix(JSON).and_then(|rest| rest.strip_suffix(END));
    whole.and_then(|encoded| serde_json::from_str(&content(encoded)).ok()).unwrap_or_else(|| fill(text).into())
}

fn fill(text: &str) -> String {
    let mut pieces = text.split([TEXT, JSON]);
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |filled, piece| match piece.split_once(END) {
        Some((encoded, rest)) => filled + &content(encoded) + rest,
        None => filled + piece,
    })
}

/// One word of a Dockerfile instruction, which cannot end the line or expand a variable.
fn dockerfile_word(text: &str, out: &mut dyn Write) -> io::Result<()> {
    if !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-+/,:@".contains(&b)) {
        return out.write_all(text.as_bytes());
    }
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$").replace(char::is_control, " ");
    write!(out, "\"{escaped}\"")
}
