//! Finds what the open calibration needs, and keeps that from frame to frame.

use crate::{
    model::calibration::{Calibration, Fit, Review},
    session::Setup,
    window::{
        announce,
        launch::{Change, ReviewedTable},
    },
};

/// What is amiss, and the button that puts it right.
#[derive(Clone)]
pub(super) struct Advice {
    pub text: String,
    pub cure: Option<(&'static str, Change)>,
}

/// A review takes too long for every frame, so it is kept with the calibration and the scene that it is about.
#[derive(Default)]
pub(super) struct Adviser {
    subject: Option<(Calibration, String)>,
    pub advice: Option<Advice>,
    pub fit: Option<Fit>,
    /// A review that a job has made already, with what it is about.
    expected: Option<((Calibration, String), Review)>,
}

impl Adviser {
    pub fn is_content(&self) -> bool {
        self.advice.is_none()
    }

    /// Spares the window a second review of a table that is about to be used.
    pub fn expect(&mut self, table: &ReviewedTable, setup: &Setup) {
        self.expected = Some(((table.calibration.clone(), setup.scene_file.text().to_owned()), table.review.clone()));
    }

    pub fn follow(&mut self, setup: &Setup, is_simulated: bool) {
        let scene_text = setup.scene_file.text();
        if self
            .subject
            .as_ref()
            .is_some_and(|(calibration, text)| *calibration == setup.calibration && text == scene_text)
        {
            return;
        }
        self.subject = Some((setup.calibration.clone(), scene_text.to_owned()));
        let review = match self.expected.take_if(|(subject, _)| Some(&*subject) == self.subject.as_ref()) {
            Some((_, review)) => review,
            None => setup.calibration.review(&setup.scene),
        };
        self.advice = advise(setup, &review, is_simulated);
        self.fit = review.fit;
        self.advice.iter().for_each(|advice| announce(&advice.text));
    }
}

/// A calibration that was taught in the simulator was taught on this very scene.
fn advise(setup: &Setup, review: &Review, is_simulated: bool) -> Option<Advice> {
    if !review.is_sound() {
        let (text, cure) = match &review.mended {
            Some(mending @ (mix_up, _)) => {
                let cure = ("Mend the table", Change::Mend(Box::new(mending.clone())));
                (format!("The table is mixed up: {mix_up}."), Some(cure))
            }
            None if review.far_off.is_empty() => (review.complaint(), None),
            None => (review.complaint(), Some(("My arm really is so", Change::AcceptFarOff))),
        };
        return Some(Advice { text, cure });
    }
    (!is_simulated && !setup.holds_fit() && setup.with_fitted_scene().is_ok()).then(|| Advice {
        text: "The scene does not hold this fit yet.".to_owned(),
        cure: Some(("Apply the fit", Change::ApplyFit)),
    })
}
