//! Where pictures come from: a webcam, a file that another program keeps fresh, or the simulation.

mod feed;
pub mod helper;
#[cfg(any(windows, target_os = "macos"))]
mod native;
mod still;
#[cfg(target_os = "linux")]
mod video4linux;
mod webcam;

use std::{convert::Infallible, path::PathBuf, str::FromStr, time::Duration};

use feed::Feed;
use still::Still;

pub use feed::webcams;
pub use webcam::Webcam;

use super::Truth;
use crate::{
    base::{DeviceError, Term, message},
    model::camera::Picture,
    sim::camera::SimulatedCamera,
};

/// A camera that gives no new picture for this long is gone.
const PATIENCE: Duration = Duration::from_secs(5);
/// What a webcam is asked for before it has been calibrated.
const USUAL_SIZE: (u32, u32) = (640, 480);

#[derive(Clone, Debug, PartialEq)]
pub enum CameraAddress {
    Simulated,
    /// A webcam's name or a part of it, its place among the webcams from 0, or its device's path.
    Webcam(String),
    File(PathBuf),
}

impl FromStr for CameraAddress {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match image::ImageFormat::from_path(text) {
            _ if text == "sim" => Self::Simulated,
            Ok(_) => Self::File(text.into()),
            Err(_) => Self::Webcam(text.to_owned()),
        })
    }
}

pub enum Camera {
    Simulated(Box<SimulatedCamera>),
    Webcam(Feed),
    File(Still),
}

impl Camera {
    /// `size` is that of the pictures which it was calibrated on.
    pub fn open(address: &CameraAddress, size: Option<(u32, u32)>, truth: Option<Truth>) -> Result<Self, DeviceError> {
        Ok(match address {
            CameraAddress::Simulated => {
                let problem = message![Term::SimulatedCamera, " shows the simulation, and this is a real robot"];
                let truth = truth.ok_or_else(|| DeviceError::new(problem, Term::ChooseRealCamera))?;
                Self::Simulated(Box::new(SimulatedCamera::over(truth.in_sight())?))
            }
            CameraAddress::Webcam(name) => Self::Webcam(Feed::start(name, size.unwrap_or(USUAL_SIZE))?),
            CameraAddress::File(path) => Self::File(Still::open(path)?),
        })
    }

    /// A picture of how things are from now on.
    pub fn take(&mut self, truth: Option<Truth>) -> Result<Picture, DeviceError> {
        match (self, truth) {
            (Self::Simulated(camera), Some(truth)) => Ok(camera.take(truth.in_sight())),
            (Self::Simulated(_), None) => Err(DeviceError::new("there is no simulation to show", "name a real camera")),
            (Self::Webcam(feed), _) => feed.take(),
            (Self::File(still), _) => still.take(),
        }
    }
}

#[cfg(any(windows, target_os = "macos"))]
use native as driver;
#[cfg(target_os = "linux")]
use video4linux as driver;

#[cfg(not(any(windows, target_os = "macos", target_os = "linux")))]
mod driver {
    use super::webcam::{Frames, Webcam};

    pub fn list() -> std::io::Result<Vec<Webcam>> {
        Ok(Vec::new())
    }

    pub fn open(_: &str, _: (u32, u32)) -> std::io::Result<Frames> {
        Err(std::io::Error::other("webcams work on Linux, Windows and macOS"))
    }
}
