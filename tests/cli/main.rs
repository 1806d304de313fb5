//! Tests of the binary that need only this repository and git.

#![allow(clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod catalog;
mod diff;
mod fix;
mod formats;
mod gate;
mod generate;
mod generation_cases;
mod graph;
mod image;
mod imports;
mod init;
mod manual;
mod observed;
mod offline;
mod place;
mod platforms;
mod preflight;
mod release;
mod released;
mod render;
mod rule_cases;
mod rule_examples;
mod saved_files;
mod submit;
mod validate;
