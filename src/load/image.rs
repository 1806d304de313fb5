//! Bundles from images.
