//! The one calibration that the window has open. It is the one that plays, is checked, is taught and is exported.

use std::{
    path::Path,
    sync::{Arc, Mutex, MutexGuard},
};

use crate::{
    base::{document::InputError, lock},
    model::{calibration::Calibration, scene::Scene},
    tasks::teach::{CalibrationSink, CalibrationStore},
};

#[derive(Clone, Default)]
pub struct OpenCalibration {
    /// With none, the controller believes the scene's drawing.
    pub calibration: Option<Calibration>,
    store: Option<CalibrationStore>,
    /// What to call it while it has no file.
    origin: String,
    /// Its file was named for a lesson in the simulator.
    takes_simulated: bool,
    /// While it holds captures from the simulator: what was open before the first.
    before_simulation: Option<Box<Self>>,
}

impl OpenCalibration {
    pub fn read(path: &Path, scene: &Scene) -> Result<Self, InputError> {
        let store = CalibrationStore::open(path, scene)?;
        let nothing =
            || InputError::new("there is no calibration here", "check the path").at(path.display().to_string());
        let calibration = store.saved.clone().ok_or_else(nothing)?;
        Ok(Self { calibration: Some(calibration), store: Some(store), ..Self::default() })
    }

    pub fn unsaved(calibration: Calibration, origin: String) -> Self {
        Self { calibration: Some(calibration), origin, ..Self::default() }
    }

    /// A recording brings its own.
    pub fn recorded() -> Self {
        Self { origin: "the recording's".to_owned(), ..Self::default() }
    }

    /// For a lesson that is saved in `path`. It goes on from what that holds, or else from `start`.
    pub fn for_lesson(
        path: &Path,
        scene: &Scene,
        start: Option<Calibration>,
        is_real: bool,
    ) -> Result<Self, InputError> {
        let store = CalibrationStore::claim(path, scene, None)?;
        let calibration = store.saved.clone().or(start);
        Ok(Self { calibration, store: Some(store), takes_simulated: !is_real, ..Self::default() })
    }

    pub fn path(&self) -> Option<&Path> {
        self.store.as_ref().and_then(CalibrationSink::path)
    }

    pub fn name(&self) -> String {
        match self.path() {
            Some(path) => path.file_name().unwrap_or_default().display().to_string(),
            None if self.origin.is_empty() => "the scene's drawing".to_owned(),
            None => self.origin.clone(),
        }
    }

    pub fn is_saved(&self) -> bool {
        self.calibration.is_none() || self.store.as_ref().is_some_and(|store| store.saved == self.calibration)
    }

    pub fn holds_simulated(&self) -> bool {
        self.before_simulation.is_some()
    }

    /// What a real robot may be given: nothing that was captured in the simulator.
    pub fn for_real_robot(&self) -> Self {
        Self { takes_simulated: false, ..self.before_simulation.as_deref().unwrap_or(self).clone() }
    }

    pub fn require_writable(&self) -> Result<(), InputError> {
        self.store.as_ref().map_or(Ok(()), |store| store.file().require_writable())
    }

    /// From now on, captures go to this file too.
    pub fn save_as(&mut self, path: &Path, scene: &Scene, tell: &mut dyn FnMut(&str)) -> Result<(), InputError> {
        let calibration = self.calibration.clone().unwrap_or_else(|| Calibration::from_drawing(scene));
        let mut store = CalibrationStore::claim(path, scene, None)?;
        store.keep(&calibration, scene, tell)?;
        self.calibration = Some(calibration);
        self.store = Some(store);
        Ok(())
    }

    /// The first capture in the simulator goes to a copy, so that the file stays a real robot's.
    fn capture(
        &mut self,
        calibration: &Calibration,
        is_real: bool,
        scene: &Scene,
        tell: &mut dyn FnMut(&str),
    ) -> Result<(), InputError> {
        if !is_real && !self.holds_simulated() {
            let mut before = self.clone();
            if self.takes_simulated {
                before.origin = format!("{} as it was", self.name());
                before.store = None;
            } else {
                self.origin = format!("{} with simulated captures", self.name());
                self.store = None;
                tell("This is the simulator, so captures go to a copy of the calibration.");
            }
            self.before_simulation = Some(Box::new(before));
        }
        self.calibration = Some(calibration.clone());
        self.store.as_mut().map_or(Ok(()), |store| store.keep(calibration, scene, tell))
    }
}

/// The panel and a lesson on the robot's thread both have it.
#[derive(Clone, Default)]
pub struct SharedCalibration(Arc<Mutex<OpenCalibration>>);

impl SharedCalibration {
    pub fn lock(&self) -> MutexGuard<'_, OpenCalibration> {
        lock(&self.0)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn keeper(&self, is_real: bool) -> Box<dyn CalibrationSink> {
        Box::new(LessonSink { open: self.clone(), is_real })
    }
}

impl From<OpenCalibration> for SharedCalibration {
    fn from(open: OpenCalibration) -> Self {
        Self(Arc::new(Mutex::new(open)))
    }
}

struct LessonSink {
    open: SharedCalibration,
    is_real: bool,
}

impl CalibrationSink for LessonSink {
    fn keep(&mut self, calibration: &Calibration, scene: &Scene, tell: &mut dyn FnMut(&str)) -> Result<(), InputError> {
        // Telling takes the session's lock, which the panel may hold while it waits for this one.
        let mut news = Vec::new();
        let outcome =
            self.open.lock().capture(calibration, self.is_real, scene, &mut |line| news.push(line.to_owned()));
        news.iter().for_each(|line| tell(line));
        outcome
    }
}
