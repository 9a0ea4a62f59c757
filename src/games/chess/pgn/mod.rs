//! Portable Game Notation.

mod read;
mod tokens;
mod write;

pub use read::Games;
pub use write::{player_tags, write};
