//! Finds out what this computer lacks, and how to get it. It opens no port, since that would restart a robot.

use serde::Serialize;

use super::firmware;
use crate::{
    base::{DeviceError, Message},
    device::{
        camera::{Camera, CameraAddress, webcams},
        port,
    },
    sim::chip,
};

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub name: &'static str,
    pub ok: bool,
    /// What was found, or what is wrong.
    pub detail: String,
    pub needed_for: &'static str,
    pub remedy: Option<Message>,
}

impl Finding {
    fn of(name: &'static str, needed_for: &'static str, outcome: Result<String, impl Into<DeviceError>>) -> Self {
        match outcome.map_err(Into::into) {
            Ok(detail) => Self { name, ok: true, detail, needed_for, remedy: None },
            Err(DeviceError { problem, remedy }) => {
                Self { name, ok: false, detail: problem.to_string(), needed_for, remedy: Some(remedy) }
            }
        }
    }

    pub fn describe(&self) -> String {
        match &self.remedy {
            None => format!("{}: {}.", self.name, self.detail),
            Some(remedy) => format!("{}: {}. For {}: {remedy}.", self.name, self.detail, self.needed_for),
        }
    }
}

/// Only a front end knows about `graphics`.
pub fn examine(graphics: Result<String, impl Into<DeviceError>>) -> Vec<Finding> {
    vec![
        Finding::of("graphics", "the window", graphics),
        Finding::of("ports", "a real robot", port::require_usable()),
        Finding::of("arduino", "building and uploading sketches", firmware::tools()),
        Finding::of("libraries", "building an arm's own sketch", firmware::find_servo_library()),
        Finding::of(
            "simavr",
            "running a sketch on the emulated chip",
            chip::require_simavr().map(|()| "it is installed".to_owned()),
        ),
        Finding::of("camera", "playing and calibrating by sight", cameras()),
    ]
}

/// Names every webcam, and takes a picture with the first.
fn cameras() -> Result<String, DeviceError> {
    let names: Vec<String> = webcams()?.iter().map(|webcam| format!("`{}`", webcam.name)).collect();
    let picture = Camera::open(&CameraAddress::Webcam("0".to_owned()), None, None)?.take(None)?;
    let (width, height) = picture.size();
    Ok(format!("found {}, and the first gives {width} × {height} pixels", names.join(", ")))
}
