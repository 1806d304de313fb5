//! Two states of a catalog to classified changes.
