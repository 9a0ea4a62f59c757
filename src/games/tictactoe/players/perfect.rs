//! Never loses, and among safe moves takes the one most likely to beat a random opponent.

use std::{collections::HashMap, sync::LazyLock};

use super::Choice;
use crate::games::{
    GameResult,
    tictactoe::{Board, Mark},
};

/// Chances are counted in 9!ths, which every opponent's number of moves divides.
const CERTAIN: u32 = 362_880;

/// What a position is worth to X. The fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Worth {
    is_safe: bool,
    win_chance: u32,
    /// Cells left free by the slowest win, so that a sure win is taken at once.
    haste: usize,
}

type Table = HashMap<(Board, Mark), Worth>;

static WORTH: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::new();
    for starter in Mark::BOTH {
        solve(Board::default(), starter, &mut table);
    }
    table
});

fn solve(board: Board, to_move: Mark, table: &mut Table) -> Worth {
    if let Some(&known) = table.get(&(board, to_move)) {
        return known;
    }
    let result = board.result();
    let mut worth = Worth {
        is_safe: result != GameResult::Opponent,
        win_chance: if result == GameResult::Robot { CERTAIN } else { 0 },
        haste: board.free_cells().count(),
    };
    if result == GameResult::Unfinished {
        let replies: Vec<Worth> =
            board.free_cells().map(|cell| solve(board.with(cell, to_move), to_move.other(), table)).collect();
        worth = match to_move {
            Mark::X => replies.into_iter().max().unwrap_or(worth),
            Mark::O => Worth {
                is_safe: replies.iter().all(|reply| reply.is_safe),
                win_chance: replies.iter().map(|reply| reply.win_chance).sum::<u32>() / replies.len() as u32,
                haste: replies.iter().map(|reply| reply.haste).min().unwrap_or(0),
            },
        };
    }
    table.insert((board, to_move), worth);
    worth
}

pub(super) fn choices(board: Board) -> Vec<Choice> {
    let worth = |cell| WORTH.get(&(board.with(cell, Mark::X), Mark::O));
    let best = board.free_cells().map(worth).max().flatten();
    board.free_cells().filter(|&cell| worth(cell) == best).map(|cell| (cell, 1)).collect()
}
