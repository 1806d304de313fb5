//! A release as a pull request to a community catalog.

pub mod branch;
pub mod checkout;
pub mod hub;
pub mod layout;
pub mod pull_request;
pub mod remote;
