//! A calibration as it is written. It has only the keys of its own mechanism.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, de::IgnoredAny};

use crate::{
    base::{
        document::{Document, InputError, present},
        units::{Mm, MmPerS},
    },
    games::Slot,
    model::{
        bus::ServoRange,
        calibration::{Pose, Probing},
        camera::CameraCalibration,
        kinematics::{ArmModel, BoardMap, FieldPose, JointErrors},
    },
};

/// Each version has the keys of all earlier ones. Before version 4, arms and gantries were counted apart.
pub(in crate::model::calibration) const VERSION: u32 = 5;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CalibrationFile {
    pub version: u32,
    /// The mechanism's name. It is checked before the rest is parsed.
    #[serde(deserialize_with = "ignored")]
    pub robot: String,

    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub arm: Option<ArmModel>,
    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub joints: Option<JointErrors>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub encoders: Vec<ServoRange>,
    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub field: Option<FieldPose>,
    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub keeps_arm: Option<bool>,

    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub map: Option<BoardMap>,
    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub lag: Option<Mm>,
    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub backlash: Option<Mm>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub safe_speed: Option<MmPerS>,

    pub taught: BTreeMap<Slot, Pose>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub proposed: BTreeMap<Slot, Pose>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub faulty_sensors: Vec<Slot>,
    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub probing: Option<Probing>,
    #[serde(with = "present", skip_serializing_if = "Option::is_none")]
    pub camera: Option<CameraCalibration>,
}

fn ignored<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    IgnoredAny::deserialize(deserializer).map(|_| String::new())
}

pub(super) fn missing(file: &Document, key: &str) -> InputError {
    file.error("", format!("the key `{key}` is missing"), "add it; the files that boardtwin writes show every key")
}
