//! The only code that talks to a cluster. Objects stay raw JSON, since a typed client drops what it does not know.

mod client;
mod connection;
mod discovery;
mod installed;
mod kubeconfig;
mod login;
mod objects;
mod paging;
mod path;
pub mod plans;
pub mod state;
pub mod storage;
mod survey;
mod unrender;

pub use client::{Client, RequestFailure};
pub use installed::installed;
pub use kubeconfig::ClusterChoice;
pub use survey::{Site, failed_plans};
