//! A table of positions that has been read and reviewed, and is ready to become the open calibration.

use std::path::Path;

use crate::model::{
    calibration::{Calibration, Imported, Review},
    scene::Scene,
};

#[derive(Clone, Debug)]
pub struct ReviewedTable {
    pub calibration: Calibration,
    pub review: Review,
    /// What the calibration is called until it is saved.
    pub origin: String,
    /// What was read, and how well it fits.
    pub account: String,
}

impl ReviewedTable {
    /// This takes seconds for a table that is mixed up, so the window does it in a job.
    pub fn of(imported: &Imported, path: &Path, scene: &Scene) -> Self {
        let review = imported.calibration.review(scene);
        let (calibration, verdict) = match &review.fit {
            Some(fit) if review.is_sound() => {
                let suspects: String = fit.suspects.iter().map(|slot| format!(" {slot} looks mistaught.")).collect();
                (review.fitted.clone(), format!("The fit leaves {}.{suspects}", fit.rms()))
            }
            _ => (imported.calibration.clone(), "Its fit cannot be trusted.".to_owned()),
        };
        let rounding =
            imported.rounding.map(|cost| format!(" It is in whole degrees, which alone can put the tool {cost} off."));
        Self {
            calibration,
            review,
            origin: format!("imported from {}", path.file_name().unwrap_or_default().display()),
            account: format!("{} {verdict}{}", imported.describe(scene), rounding.unwrap_or_default()),
        }
    }
}
