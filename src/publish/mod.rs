//! All that writes.

pub mod atomic;
pub mod bundle;
pub mod image;
pub mod submit;
pub mod subscription;
