//! corpus/peers.
