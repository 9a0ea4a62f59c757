//! How finely the physics is worked out. The defaults are the fast ones; the others are there to check them.

use serde::Deserialize;

use crate::base::{
    document::{Document, InputError},
    units::Seconds,
};

/// The time between two snapshots of a plant.
pub const TICK: Seconds = Seconds(0.002);

const SUBSTEPS: [u32; 3] = [1, 2, 4];

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Physics {
    pub substeps: u32,
    /// Leaves out work on what is at rest or far away.
    pub shortcuts: bool,
}

impl Default for Physics {
    fn default() -> Self {
        Self { substeps: 1, shortcuts: true }
    }
}

impl Physics {
    pub fn step(self) -> Seconds {
        TICK * f64::from(self.substeps).recip()
    }

    pub(super) fn halved(self) -> Self {
        let substeps = SUBSTEPS.into_iter().find(|&more| more > self.substeps);
        Self { substeps: substeps.unwrap_or(self.substeps), ..self }
    }

    /// The share of the way to its goal that a first-order lag covers in one step.
    pub fn approach(self, time_constant: Seconds) -> f64 {
        1.0 - (-self.step().0 / time_constant.0).exp()
    }

    pub(super) fn validate(self, file: &Document) -> Result<(), InputError> {
        if SUBSTEPS.contains(&self.substeps) {
            return Ok(());
        }
        Err(file.error(
            "physics.substeps",
            format!("a tick cannot be cut into {} steps", self.substeps),
            "write 1, 2 or 4",
        ))
    }
}
