//! Calibrations: what the controller believes about its machine.

mod arm;
mod gantry;

pub use arm::ArmCalibration;
pub use gantry::GantryCalibration;
use serde::{Deserialize, Serialize};

use crate::document::{Document, InputError};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Robot {
    Arm,
    Gantry,
}

/// Refuses a file that is no calibration, is too new, or is for another kind of robot.
fn require_header(file: &Document, robot: Robot) -> Result<(), InputError> {
    file.require_version("calibration", VERSION)?;
    let wanted = format!("{robot:?}");
    match file.get("robot") {
        Some(found) if found == wanted => Ok(()),
        Some(found) => Err(file.error(
            "robot",
            format!("this calibration is for the robot `{found}`, but the scene's robot is `{wanted}`"),
            "pass the calibration that belongs to this scene",
        )),
        None => Err(file.error("", "this is not a calibration: it names no `robot`", "a scene goes before the flags")),
    }
}
