//! The fields of a board or a field, and of the pieces.

use cozy_chess::Square;

use super::{Aspect, Entry, Field, Fields, Form, Pattern, Section, across, optional, section};
use crate::{
    base::units::rounded,
    games::Slot,
    model::scene::{KeyChange, Scene, Table, table::BoardSpec},
};

pub(super) fn board(fields: Fields, board: &BoardSpec) -> Vec<Option<Field>> {
    let place = "From the board's centre to that one place";
    let centre = "From the axis of the arm's base to the middle of the board";
    vec![
        fields.length("board.square", [Square::D4, Square::E4].map(|square| board.centre_of(square.into()))),
        fields.item("board.centre.0", "Board forwards", " mm", centre),
        fields.item("board.centre.1", "Board to the left", " mm", centre),
        fields.number("board.turn"),
        graveyards(fields, board),
        fields.item("board.graveyards.0", "Towards the h-file", " mm", place),
        fields.item("board.graveyards.1", "Towards rank 8", " mm", place),
    ]
}

fn graveyards(fields: Fields, board: &BoardSpec) -> Option<Field> {
    let key = "board.graveyards";
    let written = fields.0.get(key)?;
    let (kind, place) = written.split_at(written.find('(').unwrap_or(written.len()));
    let beside_the_board = format!("({}, 0)", rounded(board.square.0 * -4.75, 1));
    let place = if place.is_empty() { &beside_the_board } else { place };
    let kinds = [
        ("Both", "", "Both sides"),
        ("Left", "", "The left side"),
        ("Right", "", "The right side"),
        ("DropOff", place, "One place"),
        ("Chute", place, "A chute"),
        ("None", "", "Your hand"),
    ];
    let chosen = kinds.iter().find(|(known, ..)| *known == kind.trim()).map(|(.., name)| (*name).to_owned());
    let choices =
        kinds.map(|(kind, place, name)| (name.to_owned(), vec![KeyChange::new(key, format!("{kind}{place}"))]));
    fields.declared(key, Entry::Choice { chosen, choices: choices.into() })
}

pub(super) fn pieces(fields: Fields, table: &Table) -> Vec<Option<Field>> {
    let pieces = &table.pieces;
    let place = table.places.values().next().copied().unwrap_or_default();
    if pieces.are_figures {
        return vec![fields.length("pieces.base", across(place, pieces.diameter)), fields.number("pieces.mass")];
    }
    vec![
        fields.length("tokens.diameter", across(place, pieces.diameter)),
        fields.length("tokens.solid_centre", across(place, pieces.solid_centre)),
        fields.length("tokens.thickness", [place, place.raised(pieces.plainest().height)]),
        fields.number("tokens.mass"),
    ]
}

/// What fingers and tools from above need to know of each chess piece.
pub(super) fn figures(fields: Fields) -> Section {
    let mut all = Vec::new();
    for (index, figure) in cozy_chess::Piece::ALL.into_iter().enumerate() {
        let height = format!("pieces.heights.{index}");
        let body = format!("pieces.bodies.{index}");
        all.push(fields.item(&height, &format!("{figure:?} height"), " mm", "From the board to its top"));
        all.push(fields.item(
            &body,
            &format!("{figure:?} body"),
            " mm",
            "Its width above its foot, where fingers close",
        ));
    }
    all.push(fields.number("pieces.solid_centre"));
    optional("Each piece", all)
}

pub(super) fn add_patterns(form: &mut Form, fields: Fields, scene: &Scene) {
    let title_of = |slot: &Slot| match slot.name().chars().next() {
        _ if scene.game.has_piles() => "Table",
        _ if slot.cell().is_some() => "Field",
        Some('X') => "X rack",
        _ => "O rack",
    };
    for (title, step) in
        [("Field", ["5", "8"]), ("X rack", ["X1", "X2"]), ("O rack", ["O1", "O2"]), ("Table", ["1a", "1b"])]
    {
        let slots = scene.table.places.iter().filter(|(slot, _)| title_of(slot) == title);
        let Some(pattern) = Pattern::new(slots.map(|(slot, place)| (slot.clone(), place.flat())).collect(), step)
        else {
            continue;
        };
        let aspects = [
            (
                Aspect::Pitch,
                "pitch",
                "From one slot's centre to the next. It makes the field square, and a rack straight",
            ),
            (
                Aspect::Forwards,
                "forwards",
                "From the table's origin, which is the axis of an arm's base, to its middle. You can also drag it on the table",
            ),
            (Aspect::Left, "to the left", "From the arm's middle line to its middle, as the arm sees it"),
            (Aspect::Angle, "angle", "Anticlockwise from above; 0 runs straight away from the arm"),
        ];
        let field = |(aspect, name, help)| {
            let label = format!("{title} {name}");
            let entry = Entry::Place(form.patterns.len(), aspect);
            Some(Field { line: Some(pattern.line(aspect)?), ..fields.field(&label, &label, help, entry) })
        };
        form.sections.push(section(title, aspects.map(field)));
        form.patterns.push(pattern);
    }
}
