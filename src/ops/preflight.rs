//! `preflight`.
