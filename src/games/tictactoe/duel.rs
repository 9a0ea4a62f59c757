//! The games of two sides on nine cells, seen from whoever is to move: that side is always X.

use super::Board;
use crate::games::GameResult;

pub struct Duel {
    pub start: fn() -> Board,
    /// The positions that X can make.
    pub successors: fn(Board) -> Vec<Board>,
    /// The same position as the other side sees it.
    pub turned: fn(Board) -> Board,
    /// The result with X to move, and X as the robot.
    pub result: fn(Board) -> GameResult,
}

/// One side's moves in a game, each as the position before it and after.
pub type Line = Vec<(Board, Board)>;

impl Duel {
    /// Plays a game from `choose(side, position)`. Returns the result for side 0, and each side's moves.
    pub fn play(&self, first: usize, mut choose: impl FnMut(usize, Board) -> Option<Board>) -> (GameResult, [Line; 2]) {
        let mut board = (self.start)();
        let mut side = first;
        let mut lines = [Line::new(), Line::new()];
        while let Some(next) = ((self.result)(board) == GameResult::Unfinished).then(|| choose(side, board)).flatten() {
            lines[side].push((board, next));
            board = (self.turned)(next);
            side = 1 - side;
        }
        let result = (self.result)(board);
        (if side == 0 { result } else { result.reversed() }, lines)
    }

    /// Tries every choice that a player might make against every reply.
    pub fn can_lose(&self, choices: &dyn Fn(Board) -> Vec<Board>, moves_first: bool) -> bool {
        self.can_lose_from((self.start)(), choices, moves_first)
    }

    fn can_lose_from(&self, board: Board, choices: &dyn Fn(Board) -> Vec<Board>, is_own_turn: bool) -> bool {
        match (self.result)(board) {
            GameResult::Unfinished => {
                let next = if is_own_turn { choices(board) } else { (self.successors)(board) };
                next.into_iter().any(|next| self.can_lose_from((self.turned)(next), choices, !is_own_turn))
            }
            result => result == if is_own_turn { GameResult::Opponent } else { GameResult::Robot },
        }
    }
}
