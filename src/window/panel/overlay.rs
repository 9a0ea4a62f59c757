//! Over the 3D view: whose turn it is, the latest messages, and the clip player.

use bevy_egui::egui::{self, Align2, RichText};

use super::{BAD, Desk, card};
use crate::window::showing::Playback;

pub(super) fn show(context: &egui::Context, view: egui::Rect, desk: &mut Desk) {
    let showing = &mut *desk.showing;
    let mut is_closed = false;
    card(context, "status", Align2::LEFT_TOP, [14.0, 14.0], |ui| {
        ui.set_width(if showing.playback.is_some() { 360.0 } else { 270.0_f32 }.min(view.width().max(100.0)));
        if let Some(playback) = &mut showing.playback {
            is_closed = clip_player(ui, playback, &showing.frame.step, showing.frame.snapshot.time.0);
            return;
        }
        let step = &showing.frame.step;
        let live = desk.robot.session.live();
        let status = if step.is_empty() { &showing.game.status } else { "The robot is moving" };
        ui.label(RichText::new(if live.is_paused { "Paused" } else { status }).size(18.0).strong());
        if !step.is_empty() {
            ui.colored_label(super::ACCENT, step);
        }
        for (age, message) in live.messages.iter().rev().enumerate() {
            ui.label(if age == 0 { RichText::new(message) } else { RichText::new(message).weak() });
        }
    });
    if is_closed {
        showing.playback = None;
    }
}

/// Returns whether the viewer wants the game back.
fn clip_player(ui: &mut egui::Ui, playback: &mut Playback, step: &str, time: f64) -> bool {
    let fault = &playback.clip.fault;
    ui.label(RichText::new(format!("Replay: {}, {} to {}", fault.kind, fault.from, fault.to)).size(18.0).color(BAD));
    ui.label(format!("At {:.2}, {}.", fault.at, fault.detail));
    ui.weak(format!("Help: {}.", fault.hint));
    ui.spacing_mut().slider_width = ui.available_width();
    let last = playback.last_frame();
    playback.is_running &= !ui.add(egui::Slider::new(&mut playback.cursor, 0.0..=last).show_value(false)).dragged();
    ui.colored_label(super::ACCENT, format!("{time:.2} s  {step}"));
    ui.button("Back to the game").clicked()
}
