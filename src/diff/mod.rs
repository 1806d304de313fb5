//! Two bundles to classified changes.
