//! Where the board lies in the gantry's travel.

use glam::{DMat2, DVec2};
use serde::{Deserialize, Serialize};

use crate::base::units::{Deg, Mm, Point, Ratio};

/// The carriage's place from its home, in millimetres towards the h-file and towards rank 8.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Travel(pub DVec2);

/// The map from the board to the carriage's travel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BoardMap {
    /// The travel at the board's centre.
    pub origin: (Mm, Mm),
    pub scale: (Ratio, Ratio),
    pub rotation: Deg,
    /// The further rotation of the board's y axis.
    pub skew: Deg,
    /// With a Z axis: the height of the tool's tip over the table while that axis is at its end stop.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub height: Mm,
}

impl BoardMap {
    /// The travel for a millimetre along each of the board's axes, and at its centre.
    pub fn parts(&self) -> (DMat2, DVec2) {
        let scale = DVec2::new(self.scale.0.0, self.scale.1.0);
        let x = DVec2::from_angle(self.rotation.radians());
        let y = DVec2::from_angle((self.rotation + self.skew).radians()).perp();
        (DMat2::from_cols(x * scale, y * scale), DVec2::new(self.origin.0.0, self.origin.1.0))
    }

    pub fn travel_to(&self, place: Point) -> Travel {
        let (axes, origin) = self.parts();
        Travel(origin + axes * place.flat())
    }

    pub fn point_at(&self, travel: Travel) -> Point {
        let (axes, origin) = self.parts();
        Point::on_table(axes.inverse() * (travel.0 - origin))
    }
}

fn is_zero(height: &Mm) -> bool {
    height.0 == 0.0
}
