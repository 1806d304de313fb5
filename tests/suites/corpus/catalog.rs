//! corpus/catalog.
