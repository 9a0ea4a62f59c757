//! Tries the likeliest moves first.

use cozy_chess::{Board, Move, Piece, Rank};

use super::{MAX_PLY, Score, exchange};

const REMEMBERED: Score = 4_000_000;
const GOOD_CAPTURE: Score = 3_000_000;
const KILLER: Score = 2_000_000;
const HISTORY_LIMIT: Score = 16_384;
/// Captures that lose material rank below this.
pub const LOSING: Score = -1_000_000;

pub fn is_quiet(board: &Board, legal: Move) -> bool {
    legal.promotion.is_none() && !board.colors(!board.side_to_move()).has(legal.to)
}

/// Quiet moves that have refuted others.
pub struct MoveHistory {
    killers: [[Option<Move>; 2]; MAX_PLY + 1],
    history: Vec<Score>,
}

impl Default for MoveHistory {
    fn default() -> Self {
        Self { killers: [[None; 2]; MAX_PLY + 1], history: vec![0; 2 * 64 * 64] }
    }
}

impl MoveHistory {
    fn index(board: &Board, legal: Move) -> usize {
        (board.side_to_move() as usize * 64 + legal.from as usize) * 64 + legal.to as usize
    }

    /// Rewards the quiet move that refuted, and marks down the quiet ones tried before it.
    pub fn learn(&mut self, board: &Board, (depth, ply): (i32, usize), refutation: Move, tried: &[(Score, Move)]) {
        if self.killers[ply][0] != Some(refutation) {
            self.killers[ply] = [Some(refutation), self.killers[ply][0]];
        }
        let reward = (depth * depth * 8).min(1200);
        for &(_, legal) in tried.iter().filter(|(_, legal)| is_quiet(board, *legal)) {
            let entry = &mut self.history[Self::index(board, legal)];
            *entry += if legal == refutation { reward } else { -reward } - *entry * reward / HISTORY_LIMIT;
        }
    }

    /// Fills `list` with ranked moves: all of them, or only captures and promotions to a queen.
    pub fn rank(
        &self,
        board: &Board,
        ply: usize,
        remembered: Option<Move>,
        with_quiet: bool,
        list: &mut Vec<(Score, Move)>,
    ) {
        let theirs = board.colors(!board.side_to_move());
        let last_rank = Rank::Eighth.relative_to(board.side_to_move()).bitboard();
        list.clear();
        board.generate_moves(|mut group| {
            if !with_quiet {
                group.to &= if group.piece == Piece::Pawn { theirs | last_rank } else { theirs };
            }
            let mover = group.piece;
            for legal in group {
                let rank = match legal.promotion {
                    _ if Some(legal) == remembered => REMEMBERED,
                    Some(Piece::Queen) => GOOD_CAPTURE + 9000,
                    Some(_) => 2 * LOSING,
                    None if theirs.has(legal.to) => {
                        let victim = exchange::captured_value(board, legal);
                        let is_sound =
                            victim >= exchange::VALUES[mover as usize] || exchange::outcome(board, legal) >= 0;
                        victim * 10 - mover as Score + if is_sound { GOOD_CAPTURE } else { 2 * LOSING }
                    }
                    None if self.killers[ply].contains(&Some(legal)) => {
                        KILLER + Score::from(self.killers[ply][0] == Some(legal))
                    }
                    None => self.history[Self::index(board, legal)],
                };
                list.push((rank, legal));
            }
            false
        });
    }
}

/// Brings the best of the moves from `index` on to `index`. Most lists are cut off early, so none is sorted.
pub fn pick(list: &mut [(Score, Move)], index: usize) -> (Score, Move) {
    let best = (index..list.len()).max_by_key(|&other| list[other].0).unwrap_or(index);
    list.swap(index, best);
    list[index]
}
