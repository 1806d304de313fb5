//! A Subscription's `spec.config`.
