//! Applying the configuration's patches to the input.

use serde_json::Value;

use super::input::InputObject;
use super::request::Request;
use crate::config::patch::{Patch, PatchBody};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::k8s::Object;
use crate::olm::File;
use crate::rules::generation::input::PATCH_FAILED;
use crate::rules::generation::losses::ACCEPTED;
use crate::yaml::{self, Document, Node};

pub fn apply(input: &mut [InputObject], request: &Request<'_>, findings: &mut Findings) -> Result<()> {
    let config = request.config;
    for (patch, place) in config.settings.patches.iter().zip(config.entries("patches")) {
        for content in contents(patch, place, request)? {
            let change = PatchBody::new(content)
                .map_err(|why| Error::new(format!("this patch is malformed: {why}")).at(place))?;
            let is_meant = |object: Object<'_>| {
                patch.target.as_ref().map_or_else(|| change.names(object), |target| target.matches(object))
            };
            let mut matched = false;
            for input in input.iter_mut().filter(|input| !input.is_deleted && is_meant(input.object())) {
                matched = true;
                apply_one(&change, input, place, findings);
            }
            if !matched {
                findings.add(&PATCH_FAILED, place.get("target"), "this patch matches no object");
            }
        }
    }
    Ok(())
}

fn apply_one(change: &PatchBody, input: &mut InputObject, place: Node<'_>, findings: &mut Findings) {
    let object = input.object();
    let outcome = change.apply(object).and_then(|patched| match patched {
        Some(value) if !value["kind"].is_string() || !value["metadata"]["name"].is_string() => {
            Err("it removes the kind or the name".to_owned())
        }
        patched => Ok(patched),
    });
    match outcome {
        Ok(Some(value)) => input.document = Document::edited(&value, object.node()),
        Ok(None) => {
            findings
                .add(&ACCEPTED, object, format!("{object} is left out: a patch deletes it"))
                .related(place, "this one");
            input.is_deleted = true;
        }
        Err(why) => {
            findings
                .add(&PATCH_FAILED, place, format!("this patch does not apply to {object}: {why}"))
                .related(object, "the object");
        }
    }
}

/// A file or a text may hold several patches.
fn contents(patch: &Patch, place: Node<'_>, request: &Request<'_>) -> Result<Vec<Value>> {
    let of_file = |file: &File| match file.syntax_error() {
        Some(error) => Err(error.in_file(&file.path)),
        None => Ok(file.documents().map(Node::to_json).collect()),
    };
    let contents: Vec<Value> = match (&patch.patch, patch.path.as_ref().and_then(|path| request.assets.files.get(path)))
    {
        (_, Some(file)) => of_file(file)?,
        (Some(Value::String(text)), _) => {
            let failed = |error: yaml::SyntaxError| {
                Error::new(format!("line {} of this patch: {}", error.span.line, error.message))
                    .at(place.get("patch"))
                    .with_help(error.help)
            };
            yaml::parse_settings(text.as_bytes())
                .map_err(failed)?
                .documents(&place.location().path)
                .map(Node::to_json)
                .collect()
        }
        (content, None) => content.iter().cloned().collect(),
    };
    if contents.is_empty() { Err(Error::new("this patch is empty").at(place)) } else { Ok(contents) }
}
