//! The alpha-beta search.

use cozy_chess::{Board, Move, Piece};

use super::{
    Limits, MATE, MAX_PLY, SLOWEST_MATE, Score,
    evaluate::evaluate,
    exchange,
    order::{
        LOSING, MoveHistory, is_quiet, {self},
    },
    table::{Bound, Transpositions},
};
use crate::games::chess::{ChessGame, after, is_dead};

/// Every search function returns `None` once the search has been called off.
pub struct Search<'a> {
    table: &'a mut Transpositions,
    limits: Limits,
    must_stop: &'a dyn Fn() -> bool,
    experience: MoveHistory,
    /// The positions that led here, to see repetitions.
    line: Vec<u64>,
    /// Move lists to reuse.
    spare_lists: Vec<Vec<(Score, Move)>>,
    pub candidates: &'a [Move],
    pub nodes: u64,
    pub best: Option<Move>,
}

impl<'a> Search<'a> {
    pub fn new(
        game: &ChessGame,
        table: &'a mut Transpositions,
        limits: Limits,
        must_stop: &'a dyn Fn() -> bool,
    ) -> Self {
        let line = game.history().iter().map(|(board, _)| board.hash()).collect();
        Self {
            table,
            limits,
            must_stop,
            experience: MoveHistory::default(),
            line,
            spare_lists: Vec::new(),
            candidates: &[],
            nodes: 0,
            best: None,
        }
    }

    /// Searches a narrow window around `guess`, and widens it until the score lies inside.
    pub fn deepen(&mut self, board: &Board, depth: i32, guess: Score) -> Option<Score> {
        let mut width = if depth < 5 { 2 * MATE } else { 35 };
        loop {
            let alpha = (guess - width).max(-MATE - 1);
            let beta = (guess + width).min(MATE + 1);
            let score = self.search(board, depth, 0, alpha, beta)?;
            if alpha < score && score < beta {
                return Some(score);
            }
            width *= 4;
        }
    }

    fn count_node(&mut self) -> Option<()> {
        self.nodes += 1;
        let is_over = self.nodes > self.limits.nodes || (self.nodes.is_multiple_of(1024) && (self.must_stop)());
        (!is_over || self.best.is_none()).then_some(())
    }

    fn evaluate(&self, board: &Board) -> Score {
        let (blur, seed) = self.limits.blur;
        evaluate(board) + ((board.hash() ^ seed) % (2 * blur as u64 + 1)) as Score - blur
    }

    fn is_draw(&self, board: &Board) -> bool {
        let since_capture = self.line.iter().rev().take(board.halfmove_clock().into());
        let is_fifty = board.halfmove_clock() >= 100 && board.generate_moves(|_| true);
        is_fifty || since_capture.skip(1).step_by(2).any(|&earlier| earlier == board.hash()) || is_dead(board)
    }

    fn search(&mut self, board: &Board, depth: i32, ply: usize, alpha: Score, beta: Score) -> Option<Score> {
        if ply > 0 && self.is_draw(board) {
            return Some(0);
        }
        let is_in_check = !board.checkers().is_empty();
        let depth = depth + i32::from(is_in_check);
        if depth <= 0 || ply >= MAX_PLY {
            return self.quiesce(board, ply, alpha, beta);
        }
        self.count_node()?;
        let is_principal = beta - alpha > 1;
        let known = self.table.get(board.hash());
        if let Some(known) =
            known.filter(|known| !is_principal && i32::from(known.depth) >= depth && known.settles(ply, alpha, beta))
        {
            return Some(known.score(ply));
        }
        let remembered = if ply == 0 { self.best } else { known.and_then(|known| known.best) };

        self.line.push(board.hash());
        let standing = (!is_principal && !is_in_check && beta.abs() < SLOWEST_MATE).then(|| self.evaluate(board));
        let score = match standing.filter(|&standing| standing >= beta) {
            Some(standing) if self.is_plainly_good_enough(board, (depth, ply), standing, beta)? => beta,
            _ => self.try_moves(board, (depth, ply), (alpha, beta), remembered, standing)?,
        };
        self.line.pop();
        Some(score)
    }

    /// Far ahead near the leaves, or still ahead after passing the move.
    fn is_plainly_good_enough(
        &mut self,
        board: &Board,
        (depth, ply): (i32, usize),
        standing: Score,
        beta: Score,
    ) -> Option<bool> {
        if depth <= 3 && standing - 130 * depth >= beta {
            return Some(true);
        }
        // With only pawns, having to move can be what loses.
        let officers = board.colors(board.side_to_move()) - board.pieces(Piece::Pawn) - board.pieces(Piece::King);
        let after_a_pass = if depth >= 2 && !officers.is_empty() { board.null_move() } else { None };
        match after_a_pass {
            Some(passed) => Some(-self.search(&passed, depth - 3 - depth / 5, ply + 1, -beta, 1 - beta)? >= beta),
            None => Some(false),
        }
    }

    fn try_moves(
        &mut self,
        board: &Board,
        (depth, ply): (i32, usize),
        (floor, beta): (Score, Score),
        remembered: Option<Move>,
        standing: Option<Score>,
    ) -> Option<Score> {
        let is_in_check = !board.checkers().is_empty();
        let mut list = self.spare_lists.pop().unwrap_or_default();
        self.experience.rank(board, ply, remembered, true, &mut list);
        if ply == 0 && !self.candidates.is_empty() {
            list.retain(|(_, legal)| self.candidates.contains(legal));
        }
        let no_move = if is_in_check { ply as Score - MATE } else { 0 };
        let mut alpha = floor;
        let mut best_move = None;
        let mut best = if list.is_empty() { no_move } else { -MATE };
        for index in 0..list.len() {
            let (_, legal) = order::pick(&mut list, index);
            let next = after(board, legal);
            let is_dull = index > 0 && !is_in_check && is_quiet(board, legal) && next.checkers().is_empty();
            let is_futile =
                |standing| depth <= 3 && (standing + 60 + 110 * depth <= alpha || index as i32 > 6 + 4 * depth * depth);
            if is_dull && best > -SLOWEST_MATE && standing.is_some_and(is_futile) {
                continue;
            }
            let mut score = alpha + 1;
            if is_dull && depth >= 3 && index >= 3 {
                let cut = (depth.ilog2() * index.ilog2()) as i32 / 4 + i32::from(beta - floor == 1);
                score = -self.search(&next, (depth - 1 - cut).max(1), ply + 1, -alpha - 1, -alpha)?;
            }
            if index > 0 && score > alpha {
                score = -self.search(&next, depth - 1, ply + 1, -alpha - 1, -alpha)?;
            }
            if index == 0 || (score > alpha && score < beta) {
                score = -self.search(&next, depth - 1, ply + 1, -beta, -alpha)?;
            }
            best = best.max(score);
            if score > alpha {
                alpha = score;
                best_move = Some(legal);
                self.best = if ply == 0 { best_move } else { self.best };
            }
            if score >= beta {
                if is_quiet(board, legal) {
                    self.experience.learn(board, (depth, ply), legal, &list[..=index]);
                }
                break;
            }
        }
        self.spare_lists.push(list);
        let bound = if best >= beta {
            Bound::AtLeast
        } else if best > floor {
            Bound::Exact
        } else {
            Bound::AtMost
        };
        self.table.put(board.hash(), (depth, ply), best, bound, best_move);
        Some(best)
    }

    /// Plays out captures, so that no position is judged in the middle of an exchange.
    fn quiesce(&mut self, board: &Board, ply: usize, alpha: Score, beta: Score) -> Option<Score> {
        self.count_node()?;
        let is_in_check = !board.checkers().is_empty() && ply < MAX_PLY;
        let standing = if is_in_check { ply as Score - MATE } else { self.evaluate(board) };
        if standing >= beta || ply >= MAX_PLY {
            return Some(standing);
        }
        let mut best = standing;
        let mut list = self.spare_lists.pop().unwrap_or_default();
        self.experience.rank(board, ply, None, is_in_check, &mut list);
        for index in 0..list.len() {
            let (rank, legal) = order::pick(&mut list, index);
            let is_too_little =
                legal.promotion.is_none() && standing + exchange::captured_value(board, legal) + 200 < alpha;
            if !is_in_check && (rank < LOSING || is_too_little) {
                continue;
            }
            best = best.max(-self.quiesce(&after(board, legal), ply + 1, -beta, -alpha.max(best))?);
            if best >= beta {
                break;
            }
        }
        self.spare_lists.push(list);
        Some(best)
    }
}
