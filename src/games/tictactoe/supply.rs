//! Where the tokens wait, and who moves the person's.

use serde::Deserialize;

use super::{Cell, Mark};
use crate::games::{Game, Layout, PieceKind, Slot, Transfer};

const TOKENS: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Store {
    /// Each on a slot of its own.
    #[default]
    Racks,
    /// Piled on the first slot of their rack.
    Stacks,
    /// One at a time on that slot, where a person puts the next.
    Feeds,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Supply {
    pub tokens: Store,
    /// The person sets their own tokens on the field.
    pub person_places: bool,
}

/// The other games have only the usual supply, and with that each of these asks the game.
impl Supply {
    fn is_usual(self) -> bool {
        self == Self::default()
    }

    /// Where the robot finds this side's token once `used` are gone. None if it does not move them.
    pub fn source(self, mark: Mark, used: usize) -> Option<Slot> {
        let index = if self.tokens == Store::Racks { used } else { 0 };
        if mark == Mark::X || !self.person_places { mark.rack().nth(index) } else { None }
    }

    pub fn start_layout(self, game: Game) -> Layout {
        if self.is_usual() {
            return game.start_layout();
        }
        let count = if self.tokens == Store::Feeds { 1 } else { TOKENS };
        let of = |mark| (0..count).filter_map(move |used| Some((self.source(mark, used)?, PieceKind::Token(mark))));
        Mark::BOTH.into_iter().flat_map(of).collect()
    }

    pub fn start_in_words(self, game: Game) -> &'static str {
        match (self.tokens, self.person_places) {
            (Store::Racks, false) => game.start_in_words(),
            (Store::Racks, true) => "its own tokens in their rack",
            (Store::Stacks, false) => "five tokens stacked on X1, and five on O1",
            (Store::Stacks, true) => "five tokens stacked on X1",
            (Store::Feeds, false) => "a token on X1, and one on O1",
            (Store::Feeds, true) => "a token on X1",
        }
    }

    pub fn slots(self, game: Game) -> Vec<Slot> {
        if self.is_usual() {
            return game.slots();
        }
        let sources = self.start_layout(game).into_iter().map(|(slot, _)| slot);
        let mut slots: Vec<Slot> = Cell::all().map(Cell::slot).chain(sources).collect();
        slots.dedup();
        slots
    }

    /// Corner cells stand in for the ends of racks that are not there.
    pub fn first_to_teach(self, game: Game) -> Vec<Slot> {
        let usual = game.first_to_teach();
        let slots = self.slots(game);
        let wanted = usual.iter().cloned().chain(["7", "9", "3", "1"].map(Slot::new));
        wanted.filter(|slot| slots.contains(slot)).take(usual.len()).collect()
    }

    /// From each source to every cell and back, among full cells. A stack is tried at its tallest and its lowest.
    pub fn hard_transfers(self, game: Game) -> Vec<(Layout, Transfer)> {
        if self.is_usual() {
            return game.hard_transfers();
        }
        let start = self.start_layout(game);
        let mut trials = Vec::new();
        let mut sources = start.clone();
        sources.dedup();
        let piles_under: &[usize] = if self.tokens == Store::Stacks { &[TOKENS - 1, 0] } else { &[0] };
        for ((source, token), &under) in
            sources.iter().flat_map(|source| piles_under.iter().map(move |under| (source, under)))
        {
            for cell in Cell::all().map(Cell::slot) {
                let mut others: Layout = start.iter().filter(|(slot, _)| slot != source).cloned().collect();
                others.extend(std::iter::repeat_n((source.clone(), *token), under));
                others.extend(Cell::all().map(Cell::slot).filter(|other| *other != cell).map(|other| (other, *token)));
                for (from, to) in [(source.clone(), cell.clone()), (cell, source.clone())] {
                    trials.push(([others.clone(), vec![(from.clone(), *token)]].concat(), Transfer { from, to }));
                }
            }
        }
        trials
    }
}
