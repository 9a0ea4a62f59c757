//! What a link does to a piece that it has run into.

use glam::DVec3;

use crate::{
    base::units::{Grams, Mm},
    sim::plant::{
        Piece,
        bodies::{Bodies, STIFFEST},
    },
};

/// In times a piece's weight: enough to keep it ahead of any link, without shooting it away.
const HARDEST_PUSH: f64 = 5.0;

/// Pushes only sideways, since the table takes the rest.
pub(super) fn push_away(index: usize, piece: &Piece, away: DVec3, depth: Mm, bodies: &mut Bodies) {
    let force = (STIFFEST * depth.0).min(HARDEST_PUSH * Grams(1.0).weight().0) * piece.mass.0;
    bodies.push(index, away.normalize_or_zero().with_z(0.0) * force, piece.point(DVec3::Z * piece.balance.0));
}
