//! Text to a tree with spans, and back, as Kubernetes reads it.
//!
//! Kubernetes reads YAML 1.1 and turns it into JSON, so the tree holds JSON's types only. A [`Tree`] is
//! immutable and knows no path, so that identical files share one; a [`Node`] is a cursor into it that
//! knows its file. Output is built as `serde_json::Value` and written by [`to_string`].

mod build;
mod compose;
mod de;
pub mod edit;
mod grammar;
mod json;
mod json_text;
mod location;
mod node;
mod read;
mod scalar;
mod settings;
mod split;
mod text;
mod tree;
mod write;

pub use build::decode_base64;
pub use compose::Part;
pub(crate) use compose::part;
pub use de::deserialize;
pub use location::{Location, Span};
pub use node::{Document, Node, Value};
pub use read::{SyntaxError, parse, parse_settings};
pub use text::{decode, leading_spaces};
pub use tree::{KeyProblem, Leniency, Tree};
pub use write::{to_flow, to_string};

#[cfg(test)]
mod tests;
