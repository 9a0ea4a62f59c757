//! The games that are played from twelve keys, and in which the robot moves the pieces of both sides.

mod field_watch;
mod hexapawn;
mod keypad;
mod klondike;
#[cfg(test)]
mod tests;
mod tictactoe;

use std::sync::Arc;

pub use keypad::{KeyedInput, KeyedSeries};

use super::{mover::Mover, series::Play};
use crate::{
    base::document::InputError,
    games::{
        Layout, PieceKind,
        hexapawn::players::HexapawnLearner,
        klondike::{Card, Pile, VisibleCards},
        tictactoe::{Board, Cell, players::Score},
    },
    run::RunError,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// 1 to 9.
    Cell(Cell),
    /// The camera has seen the person put their token on this cell.
    Placed(Cell),
    EndGame,
    NewGame,
    Tidy,
    /// A card by name, for where a pile's number does not say enough.
    Card(Card),
    Draw,
    Hint,
    NewTournament,
}

impl Key {
    /// The key with this legend on a 4×3 keypad, or this letter on a keyboard.
    pub fn with_legend(legend: char) -> Option<Self> {
        match legend.to_ascii_lowercase() {
            '*' | 'e' => Some(Self::EndGame),
            '0' | 'n' => Some(Self::NewGame),
            '#' | 't' => Some(Self::Tidy),
            'd' => Some(Self::Draw),
            'h' => Some(Self::Hint),
            'w' => Self::with_legend('8'),
            'f' => Self::with_legend('9'),
            _ => Cell::numbered(legend.to_digit(10)?).map(Self::Cell),
        }
    }
}

/// A game as it is shown.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyedPosition {
    /// The field, with the learner's score for each free cell.
    TicTacToe(Board, Vec<(Cell, Score)>),
    /// With the pawn that was chosen, and the tournament.
    Hexapawn(Board, Option<Cell>, Arc<HexapawnLearner>),
    Klondike(Arc<VisibleCards>, Option<Pile>),
}

/// A game whose moves a person enters with keys.
pub trait KeyedPlay: Play {
    /// Takes a part of the person's move, and makes the move once it is whole.
    fn enter(&mut self, key: Key, mover: &mut Mover) -> Result<(), RunError>;

    /// Looks for a key's worth of what a person has done on the table itself.
    fn look(&mut self, _is_playing: bool, mover: &mut Mover) -> Result<Option<Key>, RunError> {
        mover.executor.glance(mover.observer).map(|_| None)
    }

    fn hint(&mut self) -> Option<String> {
        None
    }

    fn new_tournament(&mut self) -> Result<String, InputError> {
        Ok("Only hexapawn has tournaments.".to_owned())
    }

    /// Changes the robot's player.
    fn seat(&mut self, name: &str) -> Result<(), InputError>;

    /// What there is to say about the robot's player as it takes its seat.
    fn introduction(&self) -> Option<String> {
        None
    }

    /// The robot's player, and those that it could be.
    fn players(&self) -> (&'static str, &'static [&'static str]);

    fn position(&self, layout: &Layout) -> KeyedPosition;
}

pub(super) fn board_of(layout: &Layout) -> Board {
    Board::from_fn(|cell| match layout.iter().find(|(slot, _)| *slot == cell.slot())?.1 {
        PieceKind::Token(mark) | PieceKind::Pawn(mark) => Some(mark),
        PieceKind::Card(_) | PieceKind::Chess(_) => None,
    })
}
