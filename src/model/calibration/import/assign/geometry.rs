//! How well a table's positions lie on the scene's slots.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use super::Positions;
use crate::{
    base::units::{Mm, Point},
    games::Slot,
    model::calibration::import::convert::Converter,
};

/// Fewer positions than this fit nearly any board.
const FEWEST_FOR_A_SHAPE: usize = 6;
/// Rows in the right order leave less than a third of their spread unexplained, and shifted rows more than half.
const MOST_UNEXPLAINED: f64 = 0.45;
/// Under half the way from one cell to the next.
const CLOSE: Mm = Mm(12.0);
/// About the way from one cell to the next.
const FAR: Mm = Mm(30.0);

/// Lower is better, and of two alike the more usual way is taken.
type Rank = (bool, bool, u64);

#[derive(Clone, Copy, Debug)]
pub(super) struct Fitness {
    /// The share of the values' spread that no steady change from slot to slot explains. It holds for any arm, even
    /// one that is not like the scene's. It is 0 with too few positions to tell.
    pub unexplained: f64,
    /// How far the scene's robot lands from the slots (rms). With enough positions, a shift of them all is not counted.
    pub miss: Mm,
    pub height: Mm,
    pub has_shape: bool,
}

impl Fitness {
    pub fn fits_a_board(self) -> bool {
        self.unexplained <= MOST_UNEXPLAINED
    }

    pub fn is_like_a_board(self) -> bool {
        self.has_shape && self.fits_a_board()
    }

    pub fn is_close(self) -> bool {
        self.miss < CLOSE
    }

    /// Where the scene's robot is far from the slots, it is another robot, and its miss says nothing.
    pub fn rank(self) -> Rank {
        let goes_by_miss = self.is_close() || !self.has_shape;
        let score = if goes_by_miss { self.miss.0 * 100.0 } else { self.unexplained * 20.0 };
        (!self.fits_a_board(), !self.is_close(), score as u64)
    }

    /// Any columns of another arm change steadily over the board, so only an arm like the scene's tells them apart.
    /// All ways that land far off rank alike, and last.
    fn rank_by_miss(self) -> Rank {
        let is_far = self.has_shape && self.miss > FAR;
        (is_far, !self.is_close(), if is_far { 0 } else { (self.miss.0 * 100.0) as u64 })
    }
}

/// How geometry chooses between the ways of reading a table.
pub(super) struct Test {
    pub is_possible: fn(Fitness) -> bool,
    pub rank: fn(Fitness) -> Rank,
}

impl Test {
    pub const OF_ROWS: Self = Self { is_possible: Fitness::is_like_a_board, rank: Fitness::rank };
    pub const OF_COLUMNS: Self = Self { is_possible: Fitness::is_close, rank: Fitness::rank_by_miss };
}

pub(super) struct Geometry<'a> {
    converter: &'a Converter<'a>,
    drawn: BTreeMap<Slot, Point>,
}

impl<'a> Geometry<'a> {
    pub fn new(converter: &'a Converter<'a>) -> Self {
        Self { converter, drawn: converter.drawn_places() }
    }

    pub fn fitness(&self, positions: &Positions) -> Fitness {
        let has_shape = positions.len() >= FEWEST_FOR_A_SHAPE;
        let unexplained = if has_shape { self.unexplained(positions) } else { 0.0 };
        let Some(places) = self.converter.places(positions).filter(|places| !places.is_empty()) else {
            return Fitness { unexplained, miss: Mm(f64::MAX), height: Mm(f64::MAX), has_shape };
        };
        let misses: Vec<DVec3> = places.iter().map(|(slot, place)| place.0 - self.place_of(slot)).collect();
        let mean = misses.iter().sum::<DVec3>() / misses.len() as f64;
        let shift = if has_shape { mean } else { DVec3::ZERO };
        let squares: f64 = misses.iter().map(|miss| miss.distance_squared(shift)).sum();
        Fitness { unexplained, miss: Mm((squares / misses.len() as f64).sqrt()), height: Mm(mean.z), has_shape }
    }

    fn place_of(&self, slot: &Slot) -> DVec3 {
        self.drawn.get(slot).map_or(DVec3::ZERO, |place| place.0)
    }

    /// Fits each column as a plane over the slots' places.
    fn unexplained(&self, positions: &Positions) -> f64 {
        let count = positions.len() as f64;
        let centre = positions.keys().map(|slot| self.place_of(slot)).sum::<DVec3>() / count;
        let terms: Vec<DVec3> = positions.keys().map(|slot| (self.place_of(slot) - centre).with_z(1.0)).collect();
        // The small term keeps slots that lie in one line solvable.
        let products = terms.iter().map(|&term| DMat3::from_cols(term * term.x, term * term.y, term * term.z));
        let inverse = (products.sum::<DMat3>() + DMat3::IDENTITY * 1e-6).inverse();
        let mut left = 0.0;
        let mut spread = 0.0;
        for column in 0..positions.values().map(|position| position.values.len()).max().unwrap_or(0) {
            let values: Vec<f64> = positions.values().map(|position| position.values[column].unwrap_or(0.0)).collect();
            let plane = inverse * terms.iter().zip(&values).map(|(&term, &value)| term * value).sum::<DVec3>();
            for (term, value) in terms.iter().zip(values) {
                left += (value - plane.dot(*term)).powi(2);
                spread += (value - plane.z).powi(2);
            }
        }
        let share = (left / spread).sqrt();
        if share.is_finite() && spread > 1e-3 { share } else { 1.0 }
    }
}
