//! Against a real registry.

mod faults;
mod images;
mod login;
mod proxy;
