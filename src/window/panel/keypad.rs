//! Tic-tac-toe input: the on-screen keypad, the keyboard, and clicks on the field.

use bevy::prelude::{Color, Gizmos};
use bevy_egui::egui::{self, Align2, Color32, RichText};

use super::{Desk, Pointer, card, ring};
use crate::{
    games::tictactoe::{Board, Cell, Mark},
    referee::tictactoe::Key,
    window::session::Request,
};

const COMMAND_KEYS: [(Key, &str); 3] = [(Key::EndGame, "End\ngame"), (Key::NewGame, "New\ngame"), (Key::Tidy, "Tidy")];

pub(super) fn show(context: &egui::Context, desk: &Desk, board: Board, pointer: &Pointer, gizmos: &mut Gizmos) {
    let cells = Cell::all().map(|cell| {
        let legend = match board.at(cell) {
            Some(Mark::X) => RichText::new("X").color(Color32::from_rgb(0xf5, 0x8f, 0x3d)),
            Some(Mark::O) => RichText::new("O").color(Color32::from_rgb(0x5c, 0x9d, 0xff)),
            None => RichText::new(cell.number().to_string()),
        };
        (Key::Cell(cell), legend.size(17.0))
    });
    let legends = cells.chain(COMMAND_KEYS.map(|(key, legend)| (key, RichText::new(legend).size(11.0))));
    let key_for = |letter: char| match letter.to_ascii_lowercase() {
        'e' => Some(Key::EndGame),
        'n' => Some(Key::NewGame),
        't' => Some(Key::Tidy),
        legend => Key::with_legend(legend),
    };
    if let Some(key) = keys(context, legends).or(typed(context, key_for)).or(clicked_cell(desk, board, pointer, gizmos))
    {
        desk.robot.session.request(Request::Key(key));
    }
}

/// Draws keys three to a row, and returns the one clicked.
pub(super) fn keys<K>(context: &egui::Context, legends: impl Iterator<Item = (K, RichText)>) -> Option<K> {
    let mut pressed = None;
    card(context, "keypad", Align2::LEFT_BOTTOM, [14.0, -14.0], |ui| {
        egui::Grid::new("keys").spacing([5.0, 5.0]).show(ui, |ui| {
            for (index, (key, legend)) in legends.enumerate() {
                if ui.add_sized([48.0, 36.0], egui::Button::new(legend).corner_radius(5)).clicked() {
                    pressed = Some(key);
                }
                if index % 3 == 2 {
                    ui.end_row();
                }
            }
        });
    });
    pressed
}

/// The key for a letter typed outside any text field.
pub(super) fn typed<K>(context: &egui::Context, key_for: impl Fn(char) -> Option<K>) -> Option<K> {
    let typed =
        |event: &egui::Event| if let egui::Event::Text(text) = event { text.chars().find_map(&key_for) } else { None };
    let is_editing = context.egui_wants_keyboard_input();
    context.input(|input| input.events.iter().find_map(typed)).filter(|_| !is_editing)
}

/// Rings the cell under the pointer, and returns its key on a click.
fn clicked_cell(desk: &Desk, board: Board, pointer: &Pointer, gizmos: &mut Gizmos) -> Option<Key> {
    let (at, radius) = (pointer.at()?, desk.showing.frame.snapshot.pieces.first()?.radius);
    let places = Cell::all().filter_map(|cell| Some((cell, *desk.robot.session.slots.get(&cell.slot())?)));
    let (cell, centre) = places.min_by(|a, b| a.1.distance(at).0.total_cmp(&b.1.distance(at).0))?;
    if centre.distance(at) > radius * 1.8 {
        return None;
    }
    if desk.showing.awaits_human() && board.at(cell).is_none() {
        ring(gizmos, centre, radius, Color::srgb(0.1, 0.45, 0.95));
    }
    pointer.response.clicked().then_some(Key::Cell(cell))
}
