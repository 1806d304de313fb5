//! What a new release takes from earlier ones.
