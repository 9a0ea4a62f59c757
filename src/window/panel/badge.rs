//! Over the 3D view, at all times: whether it shows a simulation or a real robot.

use bevy_egui::egui::{
    Align2, RichText, {self},
};

use super::{
    ACCENT, DOUBTFUL,
    widgets::{card, note},
};
use crate::window::{certainty::Certainty, showing::Showing};

pub(super) fn show(context: &egui::Context, showing: &Showing) {
    let (title, colour) = match (showing.is_of_real_robot, showing.playback.is_some()) {
        (false, _) => ("Simulation", ACCENT),
        (true, false) => ("Real robot", DOUBTFUL),
        (true, true) => ("Real robot, replayed", DOUBTFUL),
    };
    card(context, "badge", Align2::LEFT_TOP, [10.0, 10.0], |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.label(RichText::new(title).strong().color(colour));
        if !showing.is_of_real_robot {
            return;
        }
        let pieces = showing.frame.snapshot.pieces.iter().enumerate().filter(|(_, piece)| !piece.is_off_the_table());
        let certainties: Vec<Certainty> = pieces.map(|(index, _)| showing.certainty_of(index)).collect();
        if showing.controller.sensed.joint_positions.is_empty() {
            note(ui, "Its pose is estimated from the commands.");
        } else {
            note(ui, "Its pose is measured by its servos.");
        }
        for (certainty, words) in [
            (Certainty::Known, "Solid pieces are sensed."),
            (Certainty::Guessed, "Faint pieces are estimated."),
            (Certainty::Contradicted, "Pieces that the sensors miss are not drawn."),
        ] {
            if certainties.contains(&certainty) {
                note(ui, words);
            }
        }
        if !showing.unexpected.is_empty() {
            note(ui, "Blue rings mark a piece that is sensed, but not expected.");
        }
    });
}
