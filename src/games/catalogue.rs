//! What the robots need to know about each game.

use std::fmt;

use super::Game;
use super::Layout;
use super::Slot;
use super::Transfer;
use super::chess;
use super::hexapawn;
use super::klondike;
use super::tictactoe;
use crate::base::document::InputError;

impl Game {
    pub const ALL: [Self; 4] = [Self::TicTacToe, Self::Chess, Self::Hexapawn, Self::Klondike];

    /// Also the name of its built-in scene.
    pub const fn name(self) -> &'static str {
        match self {
            Self::TicTacToe => "tictactoe",
            Self::Chess => "chess",
            Self::Hexapawn => "hexapawn",
            Self::Klondike => "klondike",
        }
    }

    pub fn named(name: &str) -> Result<Self, InputError> {
        let found = Self::ALL.into_iter().find(|game| game.name() == name);
        found.ok_or_else(|| InputError::unknown("game", name, Self::ALL.map(Self::name)))
    }

    /// Whether its pieces lie on top of each other.
    pub fn has_piles(self) -> bool {
        self == Self::Klondike
    }

    /// In the order of its tables.
    pub fn slots(self) -> Vec<Slot> {
        match self {
            Self::TicTacToe | Self::Hexapawn => tictactoe::slots().collect(),
            Self::Chess => chess::Place::all().map(chess::Place::slot).collect(),
            Self::Klondike => klondike::table::slots(),
        }
    }

    /// Spread over the field, these pin the whole robot down; the first three alone find a moved field.
    pub fn first_to_teach(self) -> Vec<Slot> {
        let names: &[&str] = match self {
            Self::TicTacToe | Self::Hexapawn => &["X1", "O1", "8", "O5", "X5", "2"],
            Self::Chess => &["a1", "h1", "h8", "a8", "d4", "e8", "d1"],
            Self::Klondike => &["clubs", "spare", "4h", "stock", "diamonds", "4a", "1h", "7h", "4d"],
        };
        names.iter().map(|&name| Slot::new(name)).collect()
    }

    /// The pieces as a robot expects them when it is switched on.
    pub fn start_layout(self) -> Layout {
        match self {
            Self::TicTacToe => tictactoe::start_layout(),
            Self::Chess => chess::Stock::of(&Default::default()).layout(),
            Self::Hexapawn => hexapawn::start_layout(),
            Self::Klondike => klondike::table::layout(&klondike::Game::sorted(Default::default())),
        }
    }

    /// `start_layout` in words.
    pub fn start_in_words(self) -> &'static str {
        match self {
            Self::TicTacToe => "every token in its rack",
            Self::Chess => "the pieces set out for the game",
            Self::Hexapawn => "its own pawns on 1 to 3 and yours on 7 to 9",
            Self::Klondike => "the cards sorted on their foundations, aces at the bottom",
        }
    }

    /// The transfers that try a robot out, each among more pieces than any game has. Chess has whole games for that.
    pub fn hard_transfers(self) -> Vec<(Layout, Transfer)> {
        match self {
            Self::TicTacToe => tictactoe::hard_transfers(),
            Self::Chess => Vec::new(),
            Self::Hexapawn => hexapawn::hard_transfers(),
            Self::Klondike => klondike::table::hard_transfers(),
        }
    }
}

impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TicTacToe => "tic-tac-toe",
            Self::Chess => "chess",
            Self::Hexapawn => "hexapawn",
            Self::Klondike => "Klondike",
        })
    }
}
