//! Saves a calibration: atomically, keeping the file's previous version, and saying what changes.

use std::path::Path;

use crate::{
    base::document::{Destination, Document, FileKind, InputError, files},
    model::{calibration::Calibration, scene::Scene},
};

/// Whatever a lesson's results go to.
pub trait CalibrationSink: Send {
    /// `tell` hears what an owner should know about it.
    fn keep(&mut self, calibration: &Calibration, scene: &Scene, tell: &mut dyn FnMut(&str)) -> Result<(), InputError>;

    /// The file that they are in, if any.
    fn path(&self) -> Option<&Path> {
        None
    }
}

#[derive(Clone, Debug)]
pub struct CalibrationStore {
    file: Destination,
    /// What the file holds now.
    pub saved: Option<Calibration>,
}

impl CalibrationStore {
    /// For a file that is going to be written. Unless forced, it refuses one that holds anything but a calibration
    /// for this robot, since saving would destroy it.
    pub fn claim(path: &Path, scene: &Scene, is_forced: Option<bool>) -> Result<Self, InputError> {
        let file = match is_forced {
            Some(is_forced) => Destination::claim_or_force(path, FileKind::Calibration, is_forced)?,
            None => Destination::claim(path, FileKind::Calibration)?,
        };
        let saved = if is_forced == Some(true) { read(path, scene).unwrap_or_default() } else { read(path, scene)? };
        Ok(Self { file, saved })
    }

    /// Opens a file that may only ever be read.
    pub fn open(path: &Path, scene: &Scene) -> Result<Self, InputError> {
        let mut file = Destination::watch(path)?;
        file.keeps_old = true;
        Ok(Self { file, saved: read(path, scene)? })
    }

    pub fn file(&self) -> &Destination {
        &self.file
    }
}

fn read(path: &Path, scene: &Scene) -> Result<Option<Calibration>, InputError> {
    let file = files::holds_data(path).then(|| Document::read(path)).transpose()?;
    file.map(|file| Calibration::from_document(&file, scene)).transpose()
}

impl CalibrationSink for CalibrationStore {
    /// Only the version from before the first save is backed up.
    fn keep(&mut self, calibration: &Calibration, scene: &Scene, tell: &mut dyn FnMut(&str)) -> Result<(), InputError> {
        if self.saved.as_ref() == Some(calibration) {
            return Ok(());
        }
        let path = self.file.path().to_owned();
        let text = calibration.to_text();
        Calibration::from_document(&Document::new("the calibration to save", text.clone())?, scene)?;
        let written = self.file.write(text.as_bytes());
        // Having met another writer, it is saved under another name.
        let old =
            if written.is_ok() || self.file.path() != path { self.saved.replace(calibration.clone()) } else { None };
        if let Some(backup) = written? {
            let changes = old.map(|old| calibration.changes_from(&old, scene)).unwrap_or_default();
            let changes: String = changes.iter().map(|change| format!("\n  {change}")).collect();
            tell(&format!(
                "Changed {}; the previous version is kept as {}.{changes}",
                path.display(),
                backup.display()
            ));
        }
        Ok(())
    }

    fn path(&self) -> Option<&Path> {
        Some(self.file.path())
    }
}
