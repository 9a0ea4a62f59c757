//! Hexapawn on the tic-tac-toe field. The robot is X and starts on cells 1 to 3; either side may move first.

pub mod players;
mod rules;

pub use rules::Hexapawn;

use super::{
    GameResult, Layout, PieceKind, Slot, Transfer, stacks,
    tictactoe::{
        Board, Cell, Duel, Mark, Symmetry, {self},
    },
};

pub const DUEL: Duel = Duel {
    start,
    successors: |board| moves(board, Mark::X).map(|next| next.made_on(board)).collect(),
    turned: |board| Symmetry::HALF_TURN.board(board).swapped(),
    result: |board| result(board, Mark::X),
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PawnMove {
    pub from: Cell,
    pub to: Cell,
}

impl PawnMove {
    pub fn made_on(self, board: Board) -> Board {
        Board::from_fn(|cell| {
            if cell == self.to {
                board.at(self.from)
            } else if cell == self.from {
                None
            } else {
                board.at(cell)
            }
        })
    }

    /// The move of `mark` that leads from one position to the other.
    pub fn between(before: Board, after: Board, mark: Mark) -> Option<Self> {
        moves(before, mark).find(|next| next.made_on(before) == after)
    }

    /// A captured pawn goes to its rack first.
    pub fn transfers(self, board: Board) -> Vec<Transfer> {
        let capture = board.at(self.to).and_then(|mark| {
            let left = Cell::all().filter(|&cell| board.at(cell) == Some(mark)).count();
            Some(Transfer { from: self.to.slot(), to: mark.rack().nth(3 - left)? })
        });
        capture.into_iter().chain([Transfer { from: self.from.slot(), to: self.to.slot() }]).collect()
    }
}

pub fn start() -> Board {
    Board::from_fn(|cell| [Some(Mark::X), None, Some(Mark::O)][cell.row()])
}

pub fn start_layout() -> Layout {
    Cell::all().filter_map(|cell| Some((cell.slot(), PieceKind::Pawn(start().at(cell)?)))).collect()
}

fn is_step_of(mark: Mark, PawnMove { from, to }: PawnMove) -> bool {
    let (near, far) = if mark == Mark::X { (from, to) } else { (to, from) };
    near.row() + 1 == far.row() && from.column().abs_diff(to.column()) <= 1
}

fn steps(mark: Mark) -> impl Iterator<Item = PawnMove> {
    Cell::all()
        .flat_map(|from| Cell::all().map(move |to| PawnMove { from, to }))
        .filter(move |&step| is_step_of(mark, step))
}

pub fn moves(board: Board, mark: Mark) -> impl Iterator<Item = PawnMove> {
    steps(mark).filter(move |&PawnMove { from, to }| {
        board.at(from) == Some(mark) && board.at(to) == (from.column() != to.column()).then_some(mark.other())
    })
}

/// A side wins by reaching the far row, or by leaving the other no move.
pub fn result(board: Board, to_move: Mark) -> GameResult {
    let has_arrived = |mark, row| Cell::all().any(|cell| cell.row() == row && board.at(cell) == Some(mark));
    let is_stuck = |mark| to_move == mark && moves(board, mark).next().is_none();
    if has_arrived(Mark::X, 2) || (is_stuck(Mark::O) && !has_arrived(Mark::O, 0)) {
        GameResult::Robot
    } else if has_arrived(Mark::O, 0) || is_stuck(Mark::X) {
        GameResult::Opponent
    } else {
        GameResult::Unfinished
    }
}

/// Every step of a pawn, and every way between the field and the racks that a capture or tidying takes.
pub(super) fn hard_transfers() -> Vec<(Layout, Transfer)> {
    let slots: Vec<Slot> = tictactoe::slots().collect();
    let cells = || Cell::all().map(Cell::slot);
    let places = || cells().chain(Mark::BOTH.into_iter().flat_map(|mark| mark.rack().take(2)));
    let ways = places().flat_map(|from| places().map(move |to| Transfer { from: from.clone(), to }));
    ways.filter(|Transfer { from, to }| from != to && cells().any(|cell| cell == *from || cell == *to))
        .map(|transfer| stacks::crowded(&slots, transfer, |_| PieceKind::Pawn(Mark::X)))
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn positions_games_and_perft_match_the_known_counts() {
        // O is White, and moves first.
        let mut level = vec![start()];
        let mut mark = Mark::O;
        let mut perft = Vec::new();
        let (mut seen, mut games, mut decisions) = (HashSet::new(), [0; 2], HashSet::new());
        while !level.is_empty() {
            let mut next = Vec::new();
            for board in level {
                seen.insert((board, mark));
                match result(board, mark) {
                    GameResult::Unfinished => {
                        decisions.extend((mark == Mark::X).then_some(board));
                        next.extend(moves(board, mark).map(|step| step.made_on(board)));
                    }
                    ended => games[ended as usize] += 1,
                }
            }
            perft.extend(Some(next.len()).filter(|&count| count > 0));
            level = next;
            mark = mark.other();
        }
        assert_eq!((seen.len(), games, perft), (135, [70, 64], vec![3, 10, 28, 56, 70, 64, 20]));
        let merged: HashSet<_> = decisions.iter().map(|&board| board.min(Symmetry::MIRROR.board(board))).collect();
        assert_eq!((decisions.len(), merged.len()), (37, 19));
    }
}
