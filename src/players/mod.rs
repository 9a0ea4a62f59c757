//! The players: they see a position and choose a move.

pub mod chess;
pub mod hexapawn;
pub mod klondike;
mod memory;
pub mod tictactoe;

pub use memory::MemoryFile;
