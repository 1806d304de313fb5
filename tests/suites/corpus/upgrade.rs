//! corpus/upgrade.
