//! How a built arm differs from its description.

use serde::{Deserialize, Serialize};

use crate::base::{
    Channels,
    document::{Document, InputError},
    units::{Deg, Mm, Ratio},
};

/// These mean what a scene's flaws of the same names do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JointErrors {
    pub zero: Channels<Deg>,
    pub gain: Channels<Ratio>,
    pub height: Mm,
    #[serde(default)]
    pub tip: (Mm, Mm, Mm),
}

impl JointErrors {
    pub fn none(joints: usize) -> Self {
        Self {
            zero: (0..joints).map(|_| Deg(0.0)).collect(),
            gain: (0..joints).map(|_| Ratio(1.0)).collect(),
            height: Mm(0.0),
            tip: Default::default(),
        }
    }

    /// Checks them as read from the key `joints`.
    pub fn validate(&self, joints: usize, file: &Document) -> Result<(), InputError> {
        if self.zero.len() != joints || self.gain.len() != joints {
            let problem = format!("this calibration is not for an arm with {joints} joints");
            return Err(file.error("joints", problem, "pass the one that belongs to this scene"));
        }
        for index in 0..joints {
            file.within(&format!("joints.zero.{index}"), self.zero[index], -90.0..=90.0)?;
            file.within(&format!("joints.gain.{index}"), self.gain[index], 0.5..=2.0)?;
        }
        for (axis, shift) in <[Mm; 3]>::from(self.tip).into_iter().enumerate() {
            file.within(&format!("joints.tip.{axis}"), shift, -50.0..=50.0)?;
        }
        file.within("joints.height", self.height, -50.0..=50.0)
    }
}
