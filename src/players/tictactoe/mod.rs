//! Tic-tac-toe players.

mod book;
mod perfect;
#[cfg(test)]
mod tests;

use rand::seq::{IndexedRandom, IteratorRandom};

use crate::{
    document::InputError,
    games::tictactoe::{Board, Cell},
    units::Dice,
};

/// A cell that a player might take, and its odds against the player's other choices.
type Choice = (Cell, u32);

/// A strategy for X.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Player {
    #[default]
    Book,
    Perfect,
}

impl Player {
    pub const ALL: [Self; 2] = [Self::Book, Self::Perfect];

    pub fn name(self) -> &'static str {
        match self {
            Self::Book => "book",
            Self::Perfect => "perfect",
        }
    }

    pub fn named_or_default(name: Option<&str>) -> Result<Self, InputError> {
        name.map_or(Ok(Self::default()), Self::named)
    }

    pub fn named(name: &str) -> Result<Self, InputError> {
        let found = Self::ALL.into_iter().find(|player| player.name() == name);
        found.ok_or_else(|| InputError::unknown("tic-tac-toe player", name, Self::ALL.map(Self::name)))
    }

    /// X's move; `None` on a full board.
    pub fn choose(self, board: Board, dice: &mut Dice) -> Option<Cell> {
        self.choices(board).choose_weighted(dice, |choice| choice.1).ok().map(|choice| choice.0)
    }

    fn choices(self, board: Board) -> Vec<Choice> {
        match self {
            Self::Book => book::choices(board),
            Self::Perfect => perfect::choices(board),
        }
    }
}

/// Any free cell, each as likely as the next.
pub fn random_cell(board: Board, dice: &mut Dice) -> Option<Cell> {
    board.free_cells().choose(dice)
}
