//! Playing cards.

use std::{
    fmt,
    ops::{Index, IndexMut},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suit {
    Clubs,
    Spades,
    Hearts,
    Diamonds,
}

/// An array with a value for each suit is indexed by the suit.
impl<T> Index<Suit> for [T; 4] {
    type Output = T;

    fn index(&self, suit: Suit) -> &T {
        let [clubs, spades, hearts, diamonds] = self;
        match suit {
            Suit::Clubs => clubs,
            Suit::Spades => spades,
            Suit::Hearts => hearts,
            Suit::Diamonds => diamonds,
        }
    }
}

impl<T> IndexMut<Suit> for [T; 4] {
    fn index_mut(&mut self, suit: Suit) -> &mut T {
        let [clubs, spades, hearts, diamonds] = self;
        match suit {
            Suit::Clubs => clubs,
            Suit::Spades => spades,
            Suit::Hearts => hearts,
            Suit::Diamonds => diamonds,
        }
    }
}

impl Suit {
    pub const ALL: [Self; 4] = [Self::Clubs, Self::Spades, Self::Hearts, Self::Diamonds];

    pub fn name(self) -> &'static str {
        match self {
            Self::Clubs => "clubs",
            Self::Spades => "spades",
            Self::Hearts => "hearts",
            Self::Diamonds => "diamonds",
        }
    }

    pub fn is_red(self) -> bool {
        matches!(self, Self::Hearts | Self::Diamonds)
    }
}

/// Numbered from 0 to 51 so that sets of cards are cheap: `n ^ 1` is the other card of the same rank and
/// colour, and those two are built on by `n - 4` and its twin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Card(u8);

impl Card {
    pub const KING: u8 = 12;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..52).map(Self)
    }

    /// The ace is rank 0.
    pub fn new(rank: u8, suit: Suit) -> Self {
        Self(rank * 4 + (suit as u8 ^ (rank & 1) << 1))
    }

    /// The lowest card of a set that is not empty.
    pub fn first_of(set: u64) -> Self {
        Self(set.trailing_zeros() as u8)
    }

    pub fn bit(self) -> u64 {
        1 << self.0
    }

    pub fn rank(self) -> u8 {
        self.0 / 4
    }

    pub fn suit(self) -> Suit {
        Suit::ALL[usize::from(self.0 & 3 ^ (self.rank() & 1) << 1)]
    }

    pub fn builds_on(self, other: Self) -> bool {
        self.0 / 2 + 2 == other.0 / 2
    }

    pub fn rank_name(self) -> &'static str {
        ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"][usize::from(self.rank())]
    }
}

/// Writes a card as in `10H`.
impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", self.rank_name(), self.suit().name()[..1].to_uppercase()))
    }
}
