//! Saves a calibration: atomically, keeping the file's previous version, and saying what changes.

use std::path::{Path, PathBuf};

use crate::{
    calibration::Calibration,
    document::{Document, InputError, files},
    scene::Scene,
};

pub struct Store {
    path: PathBuf,
    /// What the file holds now.
    pub saved: Option<Calibration>,
    /// Only the version from before the first save is backed up.
    has_written: bool,
}

impl Store {
    /// Refuses a file that holds anything but a calibration for this robot, since saving would destroy it.
    pub fn open(path: &Path, scene: &Scene) -> Result<Self, InputError> {
        let file = files::holds_data(path).then(|| Document::read(path)).transpose()?;
        let saved = file.as_ref().map(|file| Calibration::from_document(file, scene)).transpose()?;
        Ok(Self { path: path.to_owned(), saved, has_written: false })
    }

    /// `tell` hears what will change before the old file is first overwritten.
    pub fn save(
        &mut self,
        calibration: &Calibration,
        scene: &Scene,
        mut tell: impl FnMut(&str),
    ) -> Result<(), InputError> {
        if self.saved.as_ref() == Some(calibration) {
            return Ok(());
        }
        match self.saved.as_ref().filter(|_| !self.has_written) {
            Some(old) => {
                let changes: String =
                    calibration.changes_from(old, scene).iter().map(|change| format!("\n  {change}")).collect();
                tell(&format!(
                    "Changing {}; the previous version is kept as {}.{changes}",
                    self.path.display(),
                    files::backup_of(&self.path).display()
                ));
                files::replace(&self.path, calibration.to_text().as_bytes())?;
            }
            None => files::write(&self.path, calibration.to_text().as_bytes())?,
        }
        (self.saved, self.has_written) = (Some(calibration.clone()), true);
        Ok(())
    }
}
