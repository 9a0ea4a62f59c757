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
        // The sine of the lean is never more than the lean itself, which is quicker to work out.
        let slant = self.length * (UPRIGHT - self.pitch).radians().abs().min(1.0);
        (self.opening + self.width) * 0.5 + self.thickness + slant
    }

    /// From the nearest point of one finger to a piece's axis, seen from above.
    pub(super) fn way_to(&self, side: f64, tip: Point, piece: &Piece) -> DVec2 {
        self.way_along(DVec2::from_angle(self.yaw.radians()), side, tip, piece)
    }

    /// The same for a caller that has worked out the fingers' `heading` already.
    fn way_along(&self, heading: DVec2, side: f64, tip: Point, piece: &Piece) -> DVec2 {
        let away = piece.axis_at(tip.height()) - tip.flat();
        let local = DVec2::new(away.dot(heading), side * heading.perp_dot(away));
        // Slanting fingers reach back over what is taller than their tips.
        let depth = (piece.top().0.z - tip.0.z).max(0.0);
        let (rise, run) =
            if self.pitch == UPRIGHT || depth == 0.0 { (1.0, 0.0) } else { self.pitch.radians().sin_cos() };
        let slant = (depth / rise.max(0.01)).min(self.length.0) * run;
        let inner = DVec2::new(-self.width.0 / 2.0 - slant.max(0.0), self.opening.0 / 2.0);
        let outer = DVec2::new(self.width.0 / 2.0 - slant.min(0.0), inner.y + self.thickness.0);
        let way = local - local.clamp(inner, outer);
        heading.rotate(DVec2::new(way.x, side * way.y))
    }

    pub(super) fn gap_to(&self, tip: Point, piece: &Piece) -> Mm {
        let heading = DVec2::from_angle(self.yaw.radians());
        let nearer_side = heading.perp_dot(piece.axis_at(tip.height()) - tip.flat()).signum();
        let beside = self.way_along(heading, nearer_side, tip, piece).length() - piece.radius_from(tip.height()).0;
        Mm(DVec2::new(beside, tip.0.z - piece.top().0.z).max(DVec2::ZERO).length())
    }
}
