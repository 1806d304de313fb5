//! Bundles from git.
