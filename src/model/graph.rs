//! The upgrade graph.
