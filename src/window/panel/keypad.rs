//! Input for the arm's games: the on-screen keypad, the keyboard, and clicks on the field.

use bevy::prelude::{Color, Gizmos};
use bevy_egui::egui::{self, Align2, Color32, RichText, TextFormat, WidgetText, text::LayoutJob};

use super::{BAD, Desk, GOOD, Pointer, card, cards, ring, tournament};
use crate::{
    games::{
        Slot,
        tictactoe::{Board, Cell, Mark},
    },
    players::tictactoe::Score,
    referee::tabletop::{Key, Position},
    units::Mm,
    window::session::Request,
};

const COMMAND_KEYS: [(Key, &str); 3] = [(Key::EndGame, "End\ngame"), (Key::NewGame, "New\ngame"), (Key::Tidy, "Tidy")];

pub(super) fn show(context: &egui::Context, desk: &Desk, position: &Position, pointer: &Pointer, gizmos: &mut Gizmos) {
    let pressed = match position {
        Position::TicTacToe(board, scores) => {
            let legend = |cell| match (board.at(cell), scores.iter().find(|(scored, _)| *scored == cell)) {
                (Some(mark), _) => RichText::new(mark.letter()).size(17.0).color(colour_of(mark)).into(),
                (None, Some(&(_, score))) => scored(cell, score),
                (None, None) => RichText::new(cell.number().to_string()).size(17.0).into(),
            };
            cells(context, desk, legend, pointer, gizmos).map(|key| vec![key])
        }
        Position::Hexapawn(board, chosen, learner) => {
            if let Some(&centre) = chosen.and_then(|cell| desk.robot.session.slots.get(&cell.slot())) {
                ring(gizmos, centre, Mm(18.0), Color::srgb(1.0, 0.7, 0.0));
            }
            let key = cells(context, desk, |cell| pawn_legend(*board, cell, *chosen), pointer, gizmos);
            key.or(tournament::show(context, learner)).map(|key| vec![key])
        }
        Position::Klondike(view, chosen) => cards::show(context, desk, view, *chosen, pointer, gizmos),
    };
    pressed.into_iter().for_each(|keys| desk.robot.session.request(Request::Keys(keys)));
}

pub(super) fn colour_of(mark: Mark) -> Color32 {
    [Color32::from_rgb(0xf5, 0x8f, 0x3d), Color32::from_rgb(0x5c, 0x9d, 0xff)][mark as usize]
}

/// The cell's number over the learner's chance of winning from it.
fn scored(cell: Cell, score: Score) -> WidgetText {
    let (text, colour) =
        if score.loses { ("loses".to_owned(), BAD) } else { (format!("{:.1}%", score.wins * 100.0), GOOD) };
    let mut job = LayoutJob::default();
    job.append(
        &format!("{}\n", cell.number()),
        0.0,
        TextFormat::simple(egui::FontId::proportional(13.0), Color32::from_gray(225)),
    );
    job.append(&text, 0.0, TextFormat::simple(egui::FontId::proportional(11.0), colour));
    job.into()
}

fn pawn_legend(board: Board, cell: Cell, chosen: Option<Cell>) -> WidgetText {
    let number = RichText::new(cell.number().to_string()).size(17.0);
    let number = if chosen == Some(cell) { number.underline() } else { number };
    number.color(board.at(cell).map_or(Color32::from_gray(130), colour_of)).into()
}

fn cells(
    context: &egui::Context,
    desk: &Desk,
    legend: impl Fn(Cell) -> WidgetText,
    pointer: &Pointer,
    gizmos: &mut Gizmos,
) -> Option<Key> {
    let commands = COMMAND_KEYS.map(|(key, legend)| (key, RichText::new(legend).size(11.0).into()));
    let cell_at = |slot: &Slot| Cell::all().find(|cell| cell.slot() == *slot);
    let clicked = clicked_slot(desk, pointer, gizmos, |slot| cell_at(slot).is_some());
    keys(context, Cell::all().map(|cell| (Key::Cell(cell), legend(cell))).chain(commands))
        .or(typed(context, |letter| Key::with_legend(letter).filter(|_| !"wfd".contains(letter))))
        .or(clicked.and_then(|slot| cell_at(&slot)).map(Key::Cell))
}

/// Draws keys three to a row, and returns the one clicked.
pub(super) fn keys<K>(context: &egui::Context, legends: impl Iterator<Item = (K, WidgetText)>) -> Option<K> {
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

/// Rings the slot under the pointer, and returns it on a click.
pub(super) fn clicked_slot(
    desk: &Desk,
    pointer: &Pointer,
    gizmos: &mut Gizmos,
    is_wanted: impl Fn(&Slot) -> bool,
) -> Option<Slot> {
    let (at, radius) = (pointer.at()?, desk.showing.frame.snapshot.pieces.first()?.radius);
    let places =
        desk.robot.session.slots.iter().filter(|(slot, centre)| centre.distance(at) < radius * 1.8 && is_wanted(slot));
    let (slot, &centre) = places.min_by(|a, b| a.1.distance(at).0.total_cmp(&b.1.distance(at).0))?;
    if desk.showing.awaits_human() {
        ring(gizmos, centre, radius * 1.2, Color::srgb(0.1, 0.45, 0.95));
    }
    pointer.response.clicked().then(|| slot.clone())
}
