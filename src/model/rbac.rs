//! Effective grants.
