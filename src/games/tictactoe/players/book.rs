//! The article's player: win, else block, else follow a book for three moves, else play anywhere.

use super::Choice;
use crate::games::tictactoe::{Board, Cell, Mark, Symmetry};

/// Positions in one orientation, each with X's reply. The article does not print its book; this one
/// lists every position of the first three moves in which the choice changes the game's value.
const BOOK: &[(&str, u32)] = &[
    (".O./.X./...", 1),
    (".X./.O./...", 1),
    (".X./O../...", 5),
    ("O../..X/...", 3),
    ("OX./.../...", 5),
    ("X../.../..O", 3),
    ("X../..O/...", 5),
    ("X.O/.../...", 7),
    ("XO./.../...", 5),
    (".X./OX./.O.", 1),
    (".X./X.O/.O.", 1),
    (".X./XOO/...", 1),
    ("OX./..X/.O.", 5),
    ("OX./.X./.O.", 7),
    ("OX./X.O/...", 5),
    ("X../.OX/..O", 3),
    ("XO./..O/.X.", 7),
    ("XO./.O./.X.", 7),
    ("XO./.X./..O", 7),
    ("XO./O.X/...", 9),
    ("XOO/.../.X.", 7),
    ("XOX/.../O..", 9),
    ("XXO/.../.O.", 7),
    (".../.O./...", 1),
    (".O./.../...", 1),
    ("O../.../...", 5),
    ("O../.X./..O", 2),
    ("O../.XO/...", 3),
    ("X../.O./..O", 3),
    ("XO./.../..O", 7),
    ("XO./.../O..", 5),
    ("XO./..O/...", 7),
    ("XO./O../...", 5),
    ("XOO/.../...", 7),
    ("XOX/O../..O", 5),
    ("XOX/O../O..", 9),
];

pub(super) fn choices(board: Board) -> Vec<Choice> {
    if board == Board::default() {
        return Cell::all().map(|cell| (cell, opening_weight(cell))).collect();
    }
    let forced = board.winning_cells(Mark::X).chain(board.winning_cells(Mark::O)).next();
    match forced.or_else(|| look_up(board)) {
        Some(cell) => vec![(cell, 1)],
        None => board.free_cells().map(|cell| (cell, 1)).collect(),
    }
}

/// The article ranks centre over corner over edge; the odds of 50, 40 and 10% are a guess.
fn opening_weight(cell: Cell) -> u32 {
    match cell.number() {
        5 => 20,
        _ if cell.is_corner() => 4,
        _ => 1,
    }
}

fn look_up(board: Board) -> Option<Cell> {
    Symmetry::all().find_map(|turn| {
        let turned = turn.board(board).to_string();
        let (_, reply) = BOOK.iter().find(|(position, _)| *position == turned)?;
        Some(turn.cell(Cell::numbered(*reply)?))
    })
}
