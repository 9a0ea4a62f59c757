//! The gantry's calibration: where the board lies, and how far a piece trails the magnet.

use serde::{Deserialize, Serialize};

use super::{VERSION, require_header};
use crate::{
    command::RobotKind,
    document::{Document, InputError},
    kinematics::BoardMap,
    scene::GantryScene,
    units::Mm,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GantryCalibration {
    version: u32,
    robot: RobotKind,
    pub map: BoardMap,
    pub lag: Mm,
}

impl GantryCalibration {
    /// What an owner would work out from the drawing, knowing none of the flaws.
    pub fn from_drawing(scene: &GantryScene) -> Self {
        let lag = scene.magnet.dipoles().lag(scene.pieces.mass.weight(), scene.pieces.friction).unwrap_or_default();
        Self { version: VERSION, robot: RobotKind::Gantry, map: scene.drawn_map(), lag }
    }

    pub fn from_document(file: &Document, scene: &GantryScene) -> Result<Self, InputError> {
        require_header(file, RobotKind::Gantry)?;
        let calibration: Self = file.parse()?;
        let (map, travel) = (&calibration.map, scene.full_travel().0);
        file.within("map.origin.0", map.origin.0, 0.0..=travel.x)?;
        file.within("map.origin.1", map.origin.1, 0.0..=travel.y)?;
        file.within("map.scale.0", map.scale.0, 0.5..=2.0)?;
        file.within("map.scale.1", map.scale.1, 0.5..=2.0)?;
        file.within("map.rotation", map.rotation, -20.0..=20.0)?;
        file.within("map.skew", map.skew, -20.0..=20.0)?;
        file.within("lag", calibration.lag, 0.0..=30.0)?;
        Ok(calibration)
    }
}
