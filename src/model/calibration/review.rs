//! Whether a fit can be trusted. A model with twelve free parameters can be bent to fit a wrong table closely.

use super::{Calibration, Fit, fit::Suspects, mix_up::MixUp, pca9685_clock::other_clock};
use crate::{
    base::{
        document::InputError,
        units::{Megahertz, Mm},
    },
    games::Slot,
    model::scene::Scene,
};

/// One slot may be mistaught, and is then named. This far off, it is some other place.
const WILD: Mm = Mm(40.0);
/// Fewer slots say nothing about a machine.
const FEWEST_TAUGHT: usize = 3;
/// A mix-up is looked into only if it leaves less than this with every slot counted, and is among the likeliest.
const PROMISING: Mm = Mm(10.0);
const LOOKED_INTO: usize = 4;

#[derive(Clone, Debug)]
pub struct Review {
    /// The calibration with its model fitted; as it was, if no robot fits.
    pub fitted: Calibration,
    pub fit: Option<Fit>,
    /// Why it cannot be trusted, each as a sentence.
    pub doubts: Vec<String>,
    /// The doubt would be gone with its suspects.
    pub has_only_suspects: bool,
    /// The scene's keys that the fit is far from, with the values that it found.
    pub far_off: Vec<(String, f64)>,
    /// The clock of a PCA9685 that would explain the table.
    pub other_clock: Option<Megahertz>,
    /// The mix-up that explains the table, in words, and the table without it.
    pub mended: Option<(String, Calibration)>,
}

impl Review {
    pub fn is_sound(&self) -> bool {
        self.doubts.is_empty() && self.mended.is_none()
    }

    pub fn complaint(&self) -> String {
        let explanation = self.mended.iter().map(|(mix_up, _)| format!("One mix-up explains the table: {mix_up}."));
        self.doubts.iter().cloned().chain(explanation).collect::<Vec<_>>().join(" ")
    }

    fn suspects(&self) -> usize {
        self.fit.as_ref().map_or(0, |fit| fit.suspects.len())
    }

    fn reversed(&self) -> usize {
        self.fit.as_ref().map_or(0, |fit| fit.reversed.len())
    }
}

impl Calibration {
    /// Whether it holds anything that was measured, by a person or by a survey.
    pub fn is_measured(&self, scene: &Scene) -> bool {
        self.taught_count() > 0 || self.mechanism.is_fitted(scene)
    }

    /// Fits what was taught, judges the fit, and tries the usual mix-ups if it is doubtful.
    pub fn review(&self, scene: &Scene) -> Review {
        let mut review = self.assess(scene);
        let is_doubtful = !review.doubts.is_empty() || review.reversed() > 1;
        // With fewer slots, some mix-up fits by chance.
        if is_doubtful && self.taught_count() >= self.mechanism.enough_to_teach(scene) {
            match other_clock(self, scene).filter(|other| other.corrected.assess(scene).is_sound()) {
                Some(other) => (review.doubts, review.other_clock) = (vec![other.doubt], Some(other.clock)),
                None => review.mended = self.explain(scene, &review),
            }
        }
        review
    }

    /// Refuses to take the fitted machine for the real one unless the fit is sound.
    pub fn require_trustworthy(&self, scene: &Scene) -> Result<(), InputError> {
        let count = self.taught_count();
        if !self.is_measured(scene) || (1..FEWEST_TAUGHT).contains(&count) {
            let problem = format!("{count} taught slots are too few to tell what the machine is like");
            return Err(InputError::new(problem, format!("teach or import {FEWEST_TAUGHT} or more")));
        }
        let review = self.review(scene);
        if review.is_sound() {
            return Ok(());
        }
        let problem = format!("the calibration's fit cannot be trusted. {}", review.complaint());
        Err(InputError::new(problem, "mend the table, or correct the scene's dimensions"))
    }

    pub fn is_poor(&self, fit: &Fit) -> bool {
        fit.rms() > self.mechanism.poor_from()
    }

    /// Whether enough slots agree closely. With few, the fit bends to any capture.
    #[cfg(feature = "window")]
    pub fn is_borne_out(&self, fit: &Fit, scene: &Scene) -> bool {
        let is_close =
            |(from, to): &(crate::base::units::Point, _)| from.distance(*to) < self.mechanism.poor_from() * 0.5;
        self.taught_count() >= self.mechanism.enough_to_teach(scene)
            && fit.suspects.is_empty()
            && fit.residuals.values().all(is_close)
    }

    /// Whether what was taught for this slot, if anything, agrees with the fit.
    pub fn is_borne_out_at(&self, slot: &Slot, fit: &Fit) -> bool {
        let is_far = fit.residuals.get(slot).is_some_and(|(from, to)| from.distance(*to) > self.mechanism.poor_from());
        !is_far && !fit.suspects.contains(slot)
    }

    fn assess(&self, scene: &Scene) -> Review {
        let mut review = Review {
            fitted: self.clone(),
            fit: None,
            doubts: Vec::new(),
            has_only_suspects: false,
            far_off: Vec::new(),
            other_clock: None,
            mended: None,
        };
        if self.taught_count() == 0 {
            return review;
        }
        let Ok(fit) = review.fitted.fit(scene) else {
            review.doubts.push("The taught positions fit no robot like the scene's.".to_owned());
            return review;
        };
        if self.is_poor(&fit) {
            let limit = self.mechanism.poor_from();
            review.doubts.push(format!("The fit leaves {} (rms), and a sound one less than {limit}.", fit.rms()));
        } else if fit.suspects.len() > 1 && 4 * fit.suspects.len() > self.taught_count() {
            let count = fit.suspects.len();
            review.doubts.push(format!("{count} of the {} slots disagree with the rest.", self.taught_count()));
        } else if self.taught_count() >= FEWEST_TAUGHT {
            let far_off = review.fitted.mechanism.far_off(scene);
            review.doubts.extend(far_off.doubt);
            review.far_off = far_off.values;
            let is_wild = |slot| fit.residuals.get(slot).is_some_and(|(from, to)| from.distance(*to) > WILD);
            if fit.suspects.len() > 1 || fit.suspects.iter().any(is_wild) {
                review.has_only_suspects = review.doubts.is_empty();
                let names: Vec<&str> = fit.suspects.iter().map(|slot| slot.name()).collect();
                review.doubts.push(format!("These slots are far from where the rest put them: {}.", names.join(", ")));
            }
        }
        let shared = fit.residuals.keys().find_map(|slot| Some((slot, self.slot_with_pose_of(slot)?)));
        if let Some((one, other)) = shared {
            review.has_only_suspects |=
                review.doubts.is_empty() && [one, &other].iter().any(|slot| fit.suspects.contains(slot));
            review.doubts.push(format!("The slots {one} and {other} have the same position."));
        }
        Review { fit: Some(fit), ..review }
    }

    /// The simplest mix-up whose undoing leaves a sound fit, and a better one.
    fn explain(&self, scene: &Scene, as_written: &Review) -> Option<(String, Self)> {
        let mut all = MixUp::all(scene);
        all.sort_by_key(MixUp::parts);
        let screen = |mix_up: &MixUp| {
            let mut table = mix_up.undo(self, scene);
            let fit = table.fit_with(scene, Suspects::Kept).ok().filter(|fit| fit.rms() < PROMISING)?;
            Some((fit, mix_up.describe(), table))
        };
        let oddities = |review: &Review| review.suspects() + review.reversed();
        let explains = |review: &Review| {
            let is_better = !as_written.doubts.is_empty() || oddities(review) < oddities(as_written);
            review.doubts.is_empty() && review.suspects() <= 1 && is_better
        };
        for equally_simple in all.chunk_by(|a, b| a.parts() == b.parts()) {
            let mut candidates: Vec<_> = equally_simple.iter().filter_map(screen).collect();
            // A mirrored table also fits a reversed servo, which is the less likely.
            candidates.sort_by(|(a, ..), (b, ..)| {
                a.reversed.len().cmp(&b.reversed.len()).then(a.rms().0.total_cmp(&b.rms().0))
            });
            for (_, words, table) in candidates.into_iter().take(LOOKED_INTO) {
                let review = table.assess(scene);
                if explains(&review) {
                    return Some((words, review.fitted));
                }
            }
        }
        None
    }
}
