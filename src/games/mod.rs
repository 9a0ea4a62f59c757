//! The rules of the games, and the words they share with the robots.

pub mod chess;
pub mod tictactoe;

use std::fmt;

use serde::{Deserialize, Serialize};

/// A named place for a piece: a cell, a rack slot or a square.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Slot(String);

impl Slot {
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    pub fn name(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// One piece carried from one slot to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub from: Slot,
    pub to: Slot,
}

impl fmt::Display for Transfer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.from, self.to)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PieceKind {
    Token(tictactoe::Mark),
    Chess(chess::Man),
}

/// Which piece stands on which slot.
pub type Layout = Vec<(Slot, PieceKind)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GameResult {
    Robot,
    Opponent,
    Draw,
    Unfinished,
}
