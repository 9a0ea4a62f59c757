//! Looking through the camera.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::Executor;
use crate::{
    base::{DeviceError, Term, units::Seconds},
    device::camera::Camera,
    model::camera::{CameraReading, Picture, Sight},
    run::{Event, Observer, RunError, Sighting},
};

/// The time between looks, while nothing else is going on.
const BETWEEN_LOOKS: Seconds = Seconds(0.25);
/// So many looks are given to a hand to leave, before a person is asked.
const PATIENT_LOOKS: usize = 8;
/// Requests for help before it gives up.
const MOST_REQUESTS: usize = 3;

pub struct Eyes {
    pub camera: Camera,
    /// None until the camera has been calibrated.
    pub sight: Option<Sight>,
    pub last: Option<Arc<Sighting>>,
    /// The time of the last look, by the twin's clock and by the wall's.
    looked_at: (Seconds, Instant),
    has_told_of_move: bool,
}

impl Eyes {
    pub fn new(camera: Camera, sight: Option<Sight>) -> Self {
        Self { camera, sight, last: None, looked_at: (Seconds(0.0), Instant::now()), has_told_of_move: false }
    }
}

impl Executor {
    /// Whether a calibrated camera shows this very robot, and not a real table beside a simulation.
    pub fn can_see(&self) -> bool {
        let shows_it = |eyes: &Eyes| matches!(eyes.camera, Camera::Simulated(_)) == self.truth().is_some();
        self.eyes.as_ref().is_some_and(|eyes| eyes.sight.is_some() && shows_it(eyes))
    }

    pub fn see_with(&mut self, sight: Sight) {
        if let Some(eyes) = &mut self.eyes {
            eyes.sight = Some(sight);
        }
    }

    pub fn last_reading(&self) -> Option<&CameraReading> {
        self.eyes.as_ref()?.last.as_ref()?.reading.as_ref()
    }

    pub fn take_picture(&mut self) -> Result<Picture, DeviceError> {
        let eyes = self.eyes.as_mut().ok_or_else(|| DeviceError::new("there is no camera", Term::ChooseCamera))?;
        eyes.camera.take(self.device.twin().truth())
    }

    /// Every cell is unsure to a camera that is not calibrated.
    pub fn look(&mut self, observer: &mut dyn Observer) -> Result<CameraReading, RunError> {
        let picture = self.take_picture()?;
        let now = self.now();
        let Some(eyes) = &mut self.eyes else { return Ok(CameraReading::default()) };
        let reading = eyes.sight.as_ref().map(|sight| sight.read(&picture)).transpose()?;
        if let Some(reading) = reading.as_ref().filter(|reading| reading.has_moved())
            && !std::mem::replace(&mut eyes.has_told_of_move, true)
        {
            observer.warn(&format!("{} If it was the field, calibrate the arm again.", reading.describe_move()));
        }
        eyes.looked_at = (now, Instant::now());
        observer.notice(Event::Saw(eyes.last.insert(Arc::new(Sighting { picture, reading: reading.clone() }))));
        Ok(reading.unwrap_or_default())
    }

    /// Looks, if there is a camera and it is time to.
    pub fn glance(&mut self, observer: &mut dyn Observer) -> Result<Option<CameraReading>, RunError> {
        let is_due = self.eyes.as_ref().is_some_and(|eyes| match eyes.camera {
            Camera::Simulated(_) => self.now() > eyes.looked_at.0 + BETWEEN_LOOKS,
            Camera::Webcam(_) | Camera::File(_) => {
                eyes.looked_at.1.elapsed() > Duration::from_secs_f64(BETWEEN_LOOKS.0)
            }
        });
        is_due.then(|| self.look(observer)).transpose()
    }

    /// Looks until `complaint` has none. It waits a little, then asks a person, and in the end gives up.
    pub fn look_until(
        &mut self,
        complaint: impl Fn(&CameraReading) -> Option<String>,
        observer: &mut dyn Observer,
    ) -> Result<CameraReading, RunError> {
        let mut reading = self.look(observer)?;
        let mut looks = 1;
        loop {
            let blind = reading.blindness.map(|why| format!("{why}: {}", why.remedy()));
            let Some(trouble) = blind.or_else(|| complaint(&reading)) else { return Ok(reading) };
            if looks > PATIENT_LOOKS * MOST_REQUESTS {
                let remedy = "if the parked arm is in the way, move `motion.park` or the camera";
                return Err(DeviceError::new(format!("the robot has stopped, because {trouble}"), remedy).into());
            }
            if looks % PATIENT_LOOKS == 0 {
                self.ask_for_hand(&format!("The robot waits, because {trouble}."), observer)?;
            }
            reading = loop {
                self.idle(observer)?;
                if let Some(reading) = self.glance(observer)? {
                    break reading;
                }
            };
            looks += 1;
        }
    }
}
