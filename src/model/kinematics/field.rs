//! Where the slots lie, against where they are drawn.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::base::units::{Deg, Mm, Point};

/// A shift of all the slots, and an anticlockwise turn about their middle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldPose {
    pub shift: (Mm, Mm),
    pub turn: Deg,
}

impl FieldPose {
    /// Where a place lies that is drawn at `drawn`, on a field whose middle is drawn at `centre`.
    pub fn place(&self, centre: Point, drawn: Point) -> Point {
        let turned = DVec2::from_angle(self.turn.radians()).rotate(drawn.flat() - centre.flat());
        Point::on_table(centre.flat() + DVec2::new(self.shift.0.0, self.shift.1.0) + turned)
    }
}
