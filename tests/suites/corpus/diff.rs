//! corpus/diff.
