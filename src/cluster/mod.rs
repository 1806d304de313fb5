//! The only code that talks to a cluster.
