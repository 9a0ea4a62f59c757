//! The shape of a gripper's two fingers.

use glam::DVec2;

use crate::{
    base::units::{Deg, Mm, Newtons, Point},
    model::kinematics::UPRIGHT,
    sim::plant::Piece,
};

pub(super) const SIDES: [f64; 2] = [1.0, -1.0];

/// Where the fingers are about the tip, and what they feel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fingers {
    pub opening: Mm,
    /// The direction that they point in, seen from above. They close across it.
    pub yaw: Deg,
    pub pitch: Deg,
    pub width: Mm,
    pub thickness: Mm,
    pub length: Mm,
    /// The force with which each finger presses on a piece.
    pub squeeze: Newtons,
    /// How much further the servo is told to close them than it can.
    pub stall: Option<Mm>,
}

impl Fingers {
    /// No part of a finger is further than this from the tip, seen from above.
    pub(super) fn reach(&self) -> Mm {
        let slant = if self.pitch == UPRIGHT { Mm(0.0) } else { self.length };
        (self.opening + self.width) * 0.5 + self.thickness + slant
    }

    /// From the nearest point of one finger to a piece's axis, seen from above.
    pub(super) fn way_to(&self, side: f64, tip: Point, piece: &Piece) -> DVec2 {
        let heading = DVec2::from_angle(self.yaw.radians());
        let away = piece.axis_at(tip.height()) - tip.flat();
        let local = DVec2::new(away.dot(heading), side * heading.perp_dot(away));
        // Slanting fingers reach back over what is taller than their tips.
        let (depth, (rise, run)) = ((piece.top().0.z - tip.0.z).max(0.0), self.pitch.radians().sin_cos());
        let slant = (depth / rise.max(0.01)).min(self.length.0) * run;
        let inner = DVec2::new(-self.width.0 / 2.0 - slant.max(0.0), self.opening.0 / 2.0);
        let outer = DVec2::new(self.width.0 / 2.0 - slant.min(0.0), inner.y + self.thickness.0);
        let way = local - local.clamp(inner, outer);
        heading.rotate(DVec2::new(way.x, side * way.y))
    }

    pub(super) fn gap_to(&self, tip: Point, piece: &Piece) -> Mm {
        let nearest = SIDES.map(|side| self.way_to(side, tip, piece).length()).into_iter().fold(f64::MAX, f64::min);
        Mm((nearest - piece.radius_from(tip.height()).0).max(0.0).hypot((tip.0.z - piece.top().0.z).max(0.0)))
    }
}
