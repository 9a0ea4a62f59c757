//! The last few seconds of the robot's signals.

use bevy_egui::egui::{
    Color32, RichText, {self},
};
use cozy_chess::{BitBoard, Square};
use egui_plot::{AxisHints, Line, LineStyle, Plot};

use super::{ACCENT, GOOD, widgets::heading};
use crate::{
    model::scene::Scene,
    sim::plant::{Machine, Signal},
    window::{runner::Position, showing::Showing, traces::PLOT_SPAN},
};

const MATRIX_SIZE: f32 = 112.0;
const ORANGE: Color32 = Color32::from_rgb(0xf5, 0xa5, 0x4a);
const CHANNEL_COLOURS: [Color32; 5] = [ORANGE, GOOD, ACCENT, Color32::from_rgb(0xd9, 0x8c, 0xf0), Color32::LIGHT_GRAY];

pub(super) fn show(ui: &mut egui::Ui, showing: &Showing, scene: &Scene) {
    ui.separator();
    let machine = &showing.frame.snapshot.machine;
    let channels = machine.channels();
    // A motor that is always where it was sent makes a dull plot.
    if channels.iter().any(|channel| channel.commanded.is_some()) {
        show_channels(ui, showing, &channels);
    }
    ui.horizontal_top(|ui| {
        if let Some(closed) = machine.reeds
            && scene.sensors.has_grid()
        {
            ui.vertical(|ui| sensor_grid(ui, scene.sensors.grid_in_words(), closed));
        }
        if let Position::Chess(view) = &showing.game.position {
            ui.vertical(|ui| super::chess::move_list(ui, &view.game, MATRIX_SIZE));
        }
    });
    show_grip(ui, showing, machine);
}

fn show_channels(ui: &mut egui::Ui, showing: &Showing, channels: &[Signal]) {
    let mut lines = Vec::new();
    ui.horizontal_wrapped(|ui| {
        heading(ui, "Joints");
        for (index, (now, colour)) in channels.iter().zip(CHANNEL_COLOURS.into_iter().cycle()).enumerate() {
            ui.label(RichText::new(format!("{} {:.1}{}", now.name, now.value, now.unit)).size(11.5).color(colour));
            let commanded = trace(showing, "commanded", |machine| machine.channels().get(index)?.commanded);
            lines.push(commanded.color(colour.gamma_multiply(0.5)).style(LineStyle::dashed_dense()));
            lines.push(trace(showing, now.name, |machine| Some(machine.channels().get(index)?.value)).color(colour));
        }
    });
    plot(ui, showing, "joints", 96.0, channels.first().map_or([0.0, 1.0], |first| first.usual), lines);
}

fn show_grip(ui: &mut egui::Ui, showing: &Showing, machine: &Machine) {
    let now = machine.grip();
    ui.horizontal(|ui| {
        heading(ui, now.name);
        ui.label(RichText::new(format!("{:.1}{}", now.value, now.unit)).size(11.5));
        if machine.magnet().is_some() {
            ui.label(RichText::new("planned route").size(11.5).color(ACCENT));
            ui.label(RichText::new("path taken").size(11.5).color(ORANGE));
        }
    });
    let line = trace(showing, now.name, |machine| Some(machine.grip().value)).color(GOOD).fill(0.0_f32);
    plot(ui, showing, "grip", 62.0, now.usual, vec![line]);
}

fn sensor_grid(ui: &mut egui::Ui, title: &str, closed: BitBoard) {
    heading(ui, title);
    let (area, _) = ui.allocate_exact_size(egui::Vec2::splat(MATRIX_SIZE), egui::Sense::hover());
    let pitch = MATRIX_SIZE / 8.0;
    for square in Square::ALL {
        let corner = area.min + egui::vec2(f32::from(square.file() as u8), f32::from(7 - square.rank() as u8)) * pitch;
        let colour = if closed.has(square) { GOOD } else { Color32::from_gray(48) };
        ui.painter().rect_filled(egui::Rect::from_min_size(corner, egui::Vec2::splat(pitch - 2.0)), 2, colour);
    }
}

fn trace(showing: &Showing, name: &str, value: impl Fn(&Machine) -> Option<f64>) -> Line<'static> {
    let points = showing.traces.samples.iter().filter_map(|(time, machine)| Some([time.0, value(machine)?]));
    Line::new(name, points.collect::<Vec<_>>()).width(1.5_f32)
}

fn plot(ui: &mut egui::Ui, showing: &Showing, name: &str, height: f32, [low, high]: [f64; 2], lines: Vec<Line>) {
    let now = showing.frame.snapshot.time.0;
    Plot::new(name)
        .height(height)
        .include_x(now - PLOT_SPAN.0)
        .include_x(now)
        .include_y(low)
        .include_y(high)
        .show_axes([false, true])
        .show_grid([false, true])
        .y_grid_spacer(egui_plot::uniform_grid_spacer(move |_| [(high - low) / 2.0; 3]))
        .grid_spacing(4.0..=400.0)
        .custom_y_axes(vec![AxisHints::new_y().min_thickness(26.0).label_spacing(4.0..=8.0)])
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show(ui, |plot| lines.into_iter().for_each(|line| plot.line(line)));
}
