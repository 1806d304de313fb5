//! cluster/differential.
