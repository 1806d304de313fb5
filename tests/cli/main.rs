//! Tests of the binary that need only this repository and git.

#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod catalog;
mod diff;
mod formats;
mod graph;
mod image;
mod preflight;
mod rule_cases;
mod submit;
mod validate;
