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

impl PieceKind {
    /// `X` or `O`, or a chess piece's letter in a FEN.
    pub fn letter(self) -> char {
        match self {
            Self::Token(mark) => mark.letter(),
            Self::Chess(man) => man.letter(),
        }
    }

    pub fn with_letter(letter: char) -> Option<Self> {
        let men = cozy_chess::Color::ALL
            .into_iter()
            .flat_map(|side| cozy_chess::Piece::ALL.map(|piece| Self::Chess(chess::Man { side, piece })));
        men.chain(tictactoe::Mark::BOTH.map(Self::Token)).find(|kind| kind.letter() == letter)
    }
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
