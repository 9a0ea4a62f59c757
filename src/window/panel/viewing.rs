//! The camera of the 3D view, by keyboard.

use bevy_egui::egui::{
    Key, Modifiers, {self},
};
use bevy_panorbit_camera::PanOrbitCamera;

use super::Panel;
use crate::window::stage::Reframe;

/// One key press turns the camera by these radians, or zooms by the factor below.
const TURN: f32 = 0.15;
const ZOOM: f32 = 1.15;

pub(super) fn steer(context: &egui::Context, panel: &mut Panel, orbit: &mut PanOrbitCamera) {
    if context.text_edit_focused() || panel.has_dialog() {
        return;
    }
    // Plain arrows move the focus.
    let presses = |modifiers, key| context.input_mut(|input| input.count_and_consume_key(modifiers, key)) as f32;
    let turn = |more, less| TURN * (presses(Modifiers::COMMAND, more) - presses(Modifiers::COMMAND, less));
    orbit.target_yaw += turn(Key::ArrowRight, Key::ArrowLeft);
    orbit.target_pitch += turn(Key::ArrowUp, Key::ArrowDown);
    orbit.target_radius *= ZOOM.powf(presses(Modifiers::NONE, Key::PageDown) - presses(Modifiers::NONE, Key::PageUp));
    if presses(Modifiers::NONE, Key::Home) > 0.0 {
        panel.stage.reframe.write(Reframe);
    }
}
