//! Klondike with any number of passes through the stock. A `VisibleCards` has no place for a hidden card, and
//! a `Deal` shows none, so a player cannot look.

mod card;
pub mod players;
mod rules;
pub mod table;

pub use rules::Klondike;
#[cfg(test)]
mod tests;

use std::fmt;

use rand::seq::SliceRandom;

pub use card::{Card, Suit};

use crate::base::units::{Dice, dice};

pub const COLUMNS: usize = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Draw {
    One = 1,
    #[default]
    Three = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pile {
    Column(usize),
    Waste,
    Foundation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CardMove {
    /// Turns cards from the stock, or takes the waste back once the stock is empty.
    Draw,
    /// Moves a card, with all that is built on it.
    Play(Card, Pile),
}

/// All that a player may know. The stock counts as seen, since one free pass shows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VisibleCards {
    pub draw: Draw,
    /// How many cards lie under each column's first open one.
    pub hidden: [usize; COLUMNS],
    pub open: [Vec<Card>; COLUMNS],
    /// The waste from its bottom, and then the stock from its top.
    pub talon: Vec<Card>,
    /// How many of those are in the waste.
    pub turned: usize,
    /// The height of each suit's foundation.
    pub founded: [u8; 4],
}

impl VisibleCards {
    pub fn is_won(&self) -> bool {
        self.founded == [13; 4]
    }

    /// The cards that can be taken from a pile, from the deepest.
    pub fn movable(&self, pile: Pile) -> Vec<Card> {
        match pile {
            Pile::Column(column) => self.open.get(column).cloned().unwrap_or_default(),
            Pile::Waste => self.talon[..self.turned].last().copied().into_iter().collect(),
            Pile::Foundation => {
                Suit::ALL.iter().filter_map(|&suit| Some(Card::new(self.founded[suit].checked_sub(1)?, suit))).collect()
            }
        }
    }

    pub fn pile_of(&self, card: Card) -> Option<Pile> {
        (0..COLUMNS)
            .map(Pile::Column)
            .chain([Pile::Waste, Pile::Foundation])
            .find(|&pile| self.movable(pile).contains(&card))
    }

    pub fn allows(&self, wanted: CardMove) -> bool {
        let CardMove::Play(card, to) = wanted else { return !self.talon.is_empty() };
        match (self.pile_of(card), to) {
            (None, _) | (_, Pile::Waste) => false,
            (Some(from), Pile::Foundation) => {
                self.founded[card.suit()] == card.rank() && self.movable(from).last() == Some(&card)
            }
            (Some(_), Pile::Column(column)) => self.open.get(column).is_some_and(|open| {
                open.last().map_or(card.rank() == Card::KING && self.hidden[column] == 0, |&top| card.builds_on(top))
            }),
        }
    }

    /// The move from one pile to another, if there is one.
    pub fn between(&self, from: Pile, to: Pile) -> Option<CardMove> {
        self.movable(from).into_iter().map(|card| CardMove::Play(card, to)).find(|&wanted| self.allows(wanted))
    }

    /// Makes an allowed move. A card that it uncovers stays hidden: only the `Deal` knows it.
    pub fn make(&mut self, allowed: CardMove) {
        let CardMove::Play(card, to) = allowed else {
            let is_through = self.turned == self.talon.len();
            self.turned = if is_through { 0 } else { (self.turned + self.draw as usize).min(self.talon.len()) };
            return;
        };
        let run = match self.pile_of(card) {
            Some(Pile::Column(column)) => {
                let depth = self.open[column].iter().take_while(|&&other| other != card).count();
                self.open[column].split_off(depth)
            }
            Some(Pile::Waste) => {
                self.turned -= 1;
                vec![self.talon.remove(self.turned)]
            }
            Some(Pile::Foundation) => {
                self.founded[card.suit()] -= 1;
                vec![card]
            }
            None => return,
        };
        match to {
            Pile::Column(column) => self.open[column].extend(run),
            _ => self.founded[card.suit()] += 1,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Deal {
    view: VisibleCards,
    /// The hidden cards, from the bottom of each column.
    hidden: [Vec<Card>; COLUMNS],
}

impl Deal {
    /// The dice that deal a run's game with this index, and those for its player.
    pub fn dice(seed: u64, index: usize) -> [Dice; 2] {
        [2, 3].map(|stream| dice(seed, 2 * index as u64 + stream))
    }

    pub fn shuffled(draw: Draw, dice: &mut Dice) -> Self {
        let mut talon: Vec<Card> = Card::all().collect();
        talon.shuffle(dice);
        let hidden = std::array::from_fn(|column| talon.split_off(talon.len() - column - 1));
        let mut game = Self { view: VisibleCards { draw, talon, ..VisibleCards::default() }, hidden };
        game.uncover();
        game
    }

    /// Every card on its foundation.
    pub fn sorted(draw: Draw) -> Self {
        Self { view: VisibleCards { draw, founded: [13; 4], ..VisibleCards::default() }, hidden: Default::default() }
    }

    pub fn view(&self) -> &VisibleCards {
        &self.view
    }

    /// Returns false, and changes nothing, if the rules forbid it.
    pub fn make(&mut self, wanted: CardMove) -> bool {
        let is_allowed = self.view.allows(wanted);
        if is_allowed {
            self.view.make(wanted);
            self.uncover();
        }
        is_allowed
    }

    fn uncover(&mut self) {
        for (column, hidden) in self.hidden.iter_mut().enumerate() {
            if self.view.open[column].is_empty() {
                self.view.open[column].extend(hidden.pop());
            }
            self.view.hidden[column] = hidden.len();
        }
    }
}

impl fmt::Display for CardMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Draw => write!(f, "draw"),
            Self::Play(card, Pile::Column(column)) => write!(f, "{card} to column {}", column + 1),
            Self::Play(card, _) => write!(f, "{card} to its foundation"),
        }
    }
}
