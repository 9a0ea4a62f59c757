//! The foot of the side panel: which calibration is in use, whether it is saved, and what it needs.

use bevy_egui::egui::RichText;
use bevy_egui::egui::{self};

use super::BAD;
use super::GOOD;
use super::Panel;
use super::pressed::Pressed;
use super::widgets::button;
use super::widgets::button_if;
use crate::model::calibration::Calibration;
use crate::model::calibration::Fit;
use crate::model::calibration::Review;
use crate::session::Setup;
use crate::window::announce;
use crate::window::launch::Change;
use crate::window::launch::ReviewedTable;

/// What is amiss, and the button that puts it right.
#[derive(Clone)]
struct Advice {
    text: String,
    cure: Option<(&'static str, Change)>,
}

/// A review takes too long for every frame, so it is kept with the calibration and the scene that it is about.
#[derive(Default)]
pub(super) struct Adviser {
    subject: Option<(Calibration, String)>,
    advice: Option<Advice>,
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

    fn follow(&mut self, setup: &Setup, is_simulated: bool) {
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

pub(super) fn show(ui: &mut egui::Ui, panel: &mut Panel, adviser: &mut Adviser) {
    let launch = &panel.robot.launch;
    let open = launch.calibration.lock().clone();
    if launch.source.is_some() {
        adviser.follow(&launch.setup, open.holds_simulated());
    }
    let can_change = !launch.is_lesson() && (!launch.is_real() || panel.showing.frame.step.is_empty());
    let mut chosen = None;
    // A fit changes with every capture, and is asked for only once it can be applied.
    let is_early = |advice: &&Advice| !can_change && matches!(advice.cure, Some((_, Change::ApplyFit)));
    if let Some(Advice { text, cure }) = adviser.advice.as_ref().filter(|advice| !is_early(advice)) {
        ui.label(RichText::new(text).size(11.5).color(BAD));
        if let Some((label, change)) = cure
            && button_if(ui, can_change, *label, "Make this change, once teaching is over and the robot stands still")
        {
            chosen = Some(change.clone());
        }
    }
    let help = "Forget what was taught on the twin. It says nothing about your robot";
    if open.holds_simulated() && !launch.is_lesson() && button(ui, "Drop the practice", help) {
        chosen = Some(Change::DropPractice);
    }
    ui.horizontal(|ui| {
        ui.label("Calibration");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            match (&open.calibration, open.is_saved()) {
                (None, _) => ui.weak("none taught"),
                (_, true) => ui.colored_label(GOOD, "saved"),
                (_, false) => ui.colored_label(BAD, "not saved"),
            };
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(egui::Label::new(RichText::new(open.name()).strong()).truncate());
            });
        });
    });
    if let Some(change) = chosen {
        *panel.pressed = Some(Pressed::Change(change));
    }
}
