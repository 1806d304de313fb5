//! A registry.
