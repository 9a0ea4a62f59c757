//! Scene, player and order; pause, step and speed.

use bevy_egui::egui::{self, RichText};

use super::Desk;
use crate::{
    referee::{Lineup, Options, RunError, Setup},
    scene::BUILT_IN,
    window::{Launch, Robot, graphics::HighQuality, session::Request, showing::Showing, stage::Rebuild},
};

pub(super) fn show(ui: &mut egui::Ui, desk: &mut Desk) {
    ui.label(RichText::new("boardtwin").size(20.0).strong());
    egui::Grid::new("choices").min_col_width(48.0).show(ui, |ui| {
        if let Err(error) = choices(ui, desk) {
            desk.robot.session.live().say(&error.to_string());
        }
    });
    let mut live = desk.robot.session.live();
    ui.horizontal(|ui| {
        let playback = desk.showing.playback.as_mut();
        let label =
            if playback.as_ref().map_or(live.is_paused, |playback| !playback.is_running) { "Resume" } else { "Pause" };
        let has_space_bar =
            !ui.ctx().egui_wants_keyboard_input() && ui.input(|input| input.key_pressed(egui::Key::Space));
        let toggles = ui.add(egui::Button::new(label).min_size(egui::vec2(66.0, 0.0))).clicked() || has_space_bar;
        let steps = ui.button("Step").on_hover_text("Run to the next step of the motion").clicked();
        match playback {
            Some(playback) if toggles => playback.toggle(),
            Some(playback) if steps => playback.step(),
            None if steps => (live.is_paused, live.is_stepping) = (true, true),
            _ => live.is_paused ^= toggles,
        }
        let speed = egui::Slider::new(&mut live.speed, 0.1..=10.0).logarithmic(true).fixed_decimals(1).suffix("×");
        ui.add(speed).on_hover_text("Speed");
    });
    ui.horizontal(|ui| {
        ui.checkbox(&mut live.plays_itself, "Random opponent");
        let mut is_high = desk.quality.0;
        if ui.checkbox(&mut is_high, "Shadows").on_hover_text("Shadows and smooth edges").changed() {
            *desk.quality = HighQuality(is_high);
        }
    });
}

fn choices(ui: &mut egui::Ui, desk: &mut Desk) -> Result<(), RunError> {
    let (launch, game) = (desk.robot.launch.clone(), &desk.showing.game);
    let scene = choose(ui, "Scene", &launch.options.scene, BUILT_IN.map(|(name, _)| name));
    let player = choose(ui, "Player", &game.player, game.players.iter().map(String::as_str));
    let order = choose(ui, "Order", &desk.robot.setup.order, desk.robot.setup.scene.orders());
    if let Some(player) = player {
        desk.robot.session.request(Request::Player(player));
    }
    if let Some(order) = order {
        let setup = Setup::load(&Options { order: Some(order), ..launch.options.clone() })?;
        desk.robot.session.request(Request::Order(Box::new(setup.sequencer.clone())));
        desk.robot.setup = setup;
    }
    if let Some(scene) = scene {
        let lineup = Lineup { seed: launch.lineup.seed, ..Lineup::default() };
        *desk.robot = Robot::start(Launch { options: Options { scene, ..Options::default() }, lineup, ..launch })?;
        (*desk.showing, desk.checking.0, *desk.grab) = (Showing::of(&desk.robot.session), None, None);
        desk.rebuild.write(Rebuild);
    }
    Ok(())
}

/// A row with a drop-down list. Returns a newly picked name.
fn choose<'a>(
    ui: &mut egui::Ui,
    label: &str,
    current: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let mut picked = None;
    ui.label(label);
    egui::ComboBox::from_id_salt(label).width(250.0).truncate().selected_text(current).show_ui(ui, |ui| {
        for name in names {
            if ui.selectable_label(name == current, name).clicked() && name != current {
                picked = Some(name.to_owned());
            }
        }
    });
    ui.end_row();
    picked
}
