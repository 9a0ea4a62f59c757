//! The players: they see a position and choose a move.

pub mod chess;
pub mod tictactoe;
