//! cluster/live.
