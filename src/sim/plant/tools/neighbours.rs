//! What the pieces' own magnets do to each other: those the same way up push apart, and the others pull together.

use glam::DVec2;

use crate::{
    base::units::{Mm, Newtons},
    model::scene::table::PieceSet,
    sim::plant::{Piece, bodies::Bodies},
};

#[derive(Clone, Debug)]
pub(super) struct Neighbours {
    spec: PieceSet,
    /// Pieces further apart than this are taken not to feel each other.
    range: Mm,
    /// The push on each piece, in newtons.
    pub nudges: Vec<DVec2>,
}

impl Neighbours {
    pub fn new(spec: PieceSet, harmless: Newtons) -> Self {
        let magnet = spec.magnet();
        let mut ranges = (1..=50).map(|step| magnet.diameter * (1.0 + 0.25 * f64::from(step)));
        let range = ranges.find(|&range| magnet.repulsion(range) < harmless).unwrap_or(Mm(f64::INFINITY));
        Self { spec, range, nudges: Vec::new() }
    }

    /// Two that are both asleep have shown that they can bear each other.
    pub fn update(&mut self, pieces: &[Piece], bodies: &Bodies) {
        self.nudges.clear();
        self.nudges.resize(pieces.len(), DVec2::ZERO);
        for (index, piece) in pieces.iter().enumerate().filter(|(index, _)| !bodies.is_asleep(*index)) {
            let is_near = |(other, its): &(usize, &Piece)| {
                *other != index && its.base.0.distance_squared(piece.base.0) < self.range.0 * self.range.0
            };
            for (other, its) in pieces.iter().enumerate().filter(is_near).filter(|(_, its)| !its.is_off_the_table()) {
                let attracts = self.spec.opposite_poles && piece.kind.is_dark() != its.kind.is_dark();
                let away =
                    (piece.base.flat() - its.base.flat()).normalize_or_zero() * if attracts { -1.0 } else { 1.0 };
                let force = away * self.spec.magnet().repulsion(piece.base.distance(its.base)).0;
                self.nudges[index] += force;
                if bodies.is_asleep(other) {
                    self.nudges[other] -= force;
                }
            }
        }
    }
}
