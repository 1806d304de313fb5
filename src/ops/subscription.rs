//! `subscription`.
