//! Against a real registry.

mod catalog;
mod faults;
mod images;
mod login;
mod multiarch;
mod proxy;
