//! Piles of cards or tokens. One with another lying on it is pinned, since a solver lets a pile of light, thin bodies
//! sink into itself under the tool.

use super::{Piece, bodies::Bodies};
use crate::base::units::Mm;

/// A card this close over another holds it down.
const LYING: Mm = Mm(0.5);

#[derive(Clone, Default)]
pub(super) struct Piles {
    /// The card under each card's centre.
    under: Vec<Option<usize>>,
}

impl Piles {
    /// Finds what is under each moving card, and pins those that are covered.
    pub fn update(&mut self, pieces: &mut [Piece], bodies: &mut Bodies) {
        self.under.resize(pieces.len(), None);
        let mut has_moved = false;
        for index in (0..pieces.len()).filter(|&index| !bodies.is_asleep(index)) {
            let card = pieces[index];
            let is_below = |other: &Piece| {
                other.base.0.z < card.base.0.z - card.height.0 / 2.0
                    && other.base.flat().distance_squared(card.base.flat()) < card.radius.0 * card.radius.0
            };
            let below = pieces.iter().enumerate().filter(|(_, other)| is_below(other));
            let under = below.max_by(|a, b| a.1.base.0.z.total_cmp(&b.1.base.0.z));
            self.under[index] = under.map(|(other, _)| other);
            pieces[index].floor = under.map_or(Mm(0.0), |(_, other)| other.top().height());
            has_moved = true;
        }
        if has_moved {
            let mut is_covered = vec![false; pieces.len()];
            let lying = self
                .under
                .iter()
                .zip(&*pieces)
                .filter(|(_, card)| card.altitude() < LYING)
                .filter_map(|(under, _)| *under);
            lying.for_each(|under| is_covered[under] = true);
            is_covered.into_iter().enumerate().for_each(|(index, is_covered)| bodies.pin(index, is_covered));
        }
    }
}
