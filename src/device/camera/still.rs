//! A picture file that another program writes again and again, such as `emulate` or `rpicam-still --timelapse`.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use super::PATIENCE;
use crate::{base::DeviceError, model::camera::Picture};

const GLANCE: Duration = Duration::from_millis(10);

pub struct Still(PathBuf);

impl Still {
    pub(super) fn open(path: &Path) -> Result<Self, DeviceError> {
        let remedy = "start the program that writes it; for one picture, use `boardtwin see`";
        let still = Self(path.to_owned());
        still
            .written()
            .map(|_| still)
            .ok_or_else(|| DeviceError::new(format!("there is no camera {}", path.display()), remedy))
    }

    fn written(&self) -> Option<SystemTime> {
        self.0.metadata().and_then(|file| file.modified()).ok()
    }

    /// The next picture to be written may have been taken already, so this waits for the one after.
    pub(super) fn take(&self) -> Result<Picture, DeviceError> {
        let mut last = self.written();
        let mut changed_at = Instant::now();
        let mut changes = 0;
        let started = Instant::now();
        let mut why = None;
        while changed_at.elapsed() < PATIENCE && started.elapsed() < PATIENCE * 3 {
            std::thread::sleep(GLANCE);
            if self.written().is_some_and(|written| last.replace(written) != Some(written)) {
                changed_at = Instant::now();
                changes += 1;
            }
            // One that is half written is tried again.
            if changes >= 2 {
                match Picture::read(&self.0) {
                    Ok(picture) => return Ok(picture),
                    Err(error) => why = Some(error),
                }
            }
        }
        Err(why.map_or_else(
            || {
                let problem =
                    format!("the camera has stopped: {} has not changed in {} s", self.0.display(), PATIENCE.as_secs());
                DeviceError::new(problem, "check its cable, and the program that writes the file")
            },
            DeviceError::from,
        ))
    }
}
