//! cluster/subscription.
