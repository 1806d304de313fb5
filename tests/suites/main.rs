//! The suites that need more than this repository. `.ci/run` provides what each needs, and runs it by name.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod cluster;
mod corpus;
mod generation;
mod guides;
mod registry;
mod services;
