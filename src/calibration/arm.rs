//! The arm's calibration: its model, and servo angles for each slot.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{VERSION, require_header};
use crate::{
    command::RobotKind,
    document::{Document, InputError},
    games::Slot,
    kinematics::{ArmModel, ServoAngles},
    scene::ArmScene,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmCalibration {
    version: u32,
    robot: RobotKind,
    pub arm: ArmModel,
    pub taught: BTreeMap<Slot, ServoAngles>,
}

impl ArmCalibration {
    /// What an owner would work out from the drawing, knowing none of the flaws.
    pub fn from_drawing(scene: &ArmScene) -> Self {
        let reach = |(slot, place): (&Slot, crate::units::Point)| {
            Some((slot.clone(), scene.arm.reach(place.raised(scene.taught_height())).ok()?))
        };
        Self {
            version: VERSION,
            robot: RobotKind::Arm,
            arm: scene.arm.clone(),
            taught: scene.drawn_slots().filter_map(reach).collect(),
        }
    }

    pub fn from_document(file: &Document, scene: &ArmScene) -> Result<Self, InputError> {
        require_header(file, RobotKind::Arm)?;
        let calibration: Self = file.parse()?;
        calibration.arm.validate(file)?;
        for (slot, angles) in &calibration.taught {
            let key = format!("taught.{slot}");
            if !scene.slots.contains_key(slot) {
                return Err(file.error(&key, format!("the scene has no slot `{slot}`"), "rename or remove it"));
            }
            for (index, &angle) in angles.0.iter().enumerate() {
                file.within(&format!("{key}.{index}"), angle, 0.0..=180.0)?;
            }
        }
        if let Some(slot) = scene.slots.keys().find(|slot| !calibration.taught.contains_key(slot)) {
            return Err(file.error("taught", format!("slot `{slot}` has no position"), "add its three servo angles"));
        }
        Ok(calibration)
    }

    pub fn position(&self, slot: &Slot) -> Option<ServoAngles> {
        self.taught.get(slot).copied()
    }
}
