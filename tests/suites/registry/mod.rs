//! Against a real registry.

mod catalog;
mod faults;
mod guide;
mod images;
mod login;
mod multiarch;
mod proxy;
mod tls;
