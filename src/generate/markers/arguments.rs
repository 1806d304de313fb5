//! The arguments of a `+operator-sdk:csv:customresourcedefinitions` marker.
//!
//! Source: kubernetes-sigs/controller-tools v0.18.0, pkg/markers/parse.go.

use super::comments::Comments;
use crate::error::{Error, Result};
use crate::text::quoted_list;

const NAME: &str = "operator-sdk:csv:customresourcedefinitions";

/// What a marker stands on.
#[derive(Clone, Copy)]
pub enum Marked {
    Type,
    Field,
}

#[derive(Default)]
pub struct Marker {
    /// `spec` or `status`.
    pub section: String,
    pub display_name: Option<String>,
    pub widgets: Vec<String>,
    pub resources: Vec<ManagedResource>,
    pub order: Option<i64>,
}

/// Something that the operator creates for an object of the API.
pub struct ManagedResource {
    pub kind: String,
    pub version: String,
    pub name: String,
}

/// The error says what is wrong.
type ArgumentResult<T> = std::result::Result<T, String>;

impl Marker {
    pub fn all(comments: &Comments, target: Marked) -> Result<Vec<Self>> {
        let mut markers = Vec::new();
        for (text, location) in &comments.markers {
            let Some(arguments) = text.strip_prefix(NAME).and_then(|rest| rest.strip_prefix([':', '='])) else {
                continue;
            };
            markers.push(Self::parse(Arguments(arguments), target).map_err(|why| {
                Error::new(format!("this marker is malformed: {why}")).at(location).with_help(match target {
                    Marked::Type => {
                        r#"write it like `displayName="Kettle",resources={{Deployment,v1,kettle}},order=1`"#
                    }
                    Marked::Field => r#"write it like `type=spec,displayName="Size",xDescriptors={"urn:…"},order=1`"#,
                })
            })?);
        }
        Ok(markers)
    }

    fn parse(mut rest: Arguments<'_>, target: Marked) -> ArgumentResult<Self> {
        let known: &[&str] = match target {
            Marked::Type => &["displayName", "resources", "order"],
            Marked::Field => &["type", "displayName", "xDescriptors", "order"],
        };
        let mut marker = Self::default();
        loop {
            let (name, value) = rest.0.split_once('=').ok_or("an argument is not NAME=VALUE")?;
            rest.0 = value;
            match name.trim() {
                name if !known.contains(&name) => return Err(format!("`{name}` is not one of {}", quoted_list(known))),
                "type" => marker.section = rest.string()?,
                "displayName" => marker.display_name = Some(rest.string()?).filter(|name| !name.is_empty()),
                "xDescriptors" => marker.widgets = rest.list(Arguments::string)?,
                "resources" => marker.resources = rest.list(Arguments::resource)?,
                _ => marker.order = Some(rest.string()?.parse().map_err(|_| "`order` is not a whole number")?),
            }
            if rest.0.trim().is_empty() {
                return Ok(marker);
            }
            rest.expect(',')?;
        }
    }
}

/// What is left to read.
struct Arguments<'a>(&'a str);

impl Arguments<'_> {
    fn take(&mut self, sign: char) -> bool {
        self.0.trim_start().strip_prefix(sign).inspect(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, sign: char) -> ArgumentResult<()> {
        match self.take(sign) {
            true => Ok(()),
            false if self.0.trim().is_empty() => Err(format!("it ends where `{sign}` belongs")),
            false => Err(format!("`{sign}` belongs before `{}`, or the value needs quotes", self.0.trim())),
        }
    }

    fn string(&mut self) -> ArgumentResult<String> {
        if self.take('`') {
            let (text, rest) = self.0.split_once('`').ok_or("a backtick is never closed")?;
            self.0 = rest;
            return Ok(text.to_owned());
        }
        let text = self.0.trim_start();
        if text.starts_with('"') {
            // JSON has the escapes of Go that a name or a URN may need.
            let mut strings = serde_json::Deserializer::from_str(text).into_iter::<String>();
            let value =
                strings.next().and_then(|read| read.ok()).ok_or("a quote is never closed, or has a bad escape")?;
            self.0 = &text[strings.byte_offset()..];
            return Ok(value);
        }
        let (bare, rest) = text.split_at(text.find([',', ';', ':', '}']).unwrap_or(text.len()));
        self.0 = rest;
        Ok(bare.trim_end().to_owned())
    }

    /// `{A,B}` or `A;B`.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> ArgumentResult<T>) -> ArgumentResult<Vec<T>> {
        let mut items = Vec::new();
        if self.take('{') {
            while !self.take('}') {
                items.push(item(self)?);
                if !self.0.trim_start().starts_with('}') {
                    self.expect(if self.0.trim().is_empty() { '}' } else { ',' })?;
                }
            }
        } else {
            while !self.0.trim().is_empty() && !self.0.starts_with(',') && (items.is_empty() || self.take(';')) {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    fn resource(&mut self) -> ArgumentResult<ManagedResource> {
        let parts = self.list(Self::string)?;
        let part = |index: usize| parts.get(index).map_or("", |part| part.trim()).to_owned();
        match parts.len() {
            2 | 3 => Ok(ManagedResource { kind: part(0), version: part(1), name: part(2) }),
            _ => Err("a resource is {KIND,VERSION} or {KIND,VERSION,NAME}".to_owned()),
        }
    }
}
