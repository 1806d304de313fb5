//! cluster/upgrade.
