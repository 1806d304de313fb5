//! `fix`.

mod generated;
mod hand_kept;
