//! The transposition table: what earlier searches found about a position.

use cozy_chess::Move;

use super::{SLOWEST_MATE, Score};

const SLOTS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy)]
pub struct Transposition {
    key: u64,
    score: i16,
    pub depth: i8,
    pub bound: Bound,
    pub best: Option<Move>,
}

impl Transposition {
    pub fn score(&self, ply: usize) -> Score {
        shift_mate(self.score.into(), -(ply as Score))
    }

    /// Whether it answers a search with this window.
    pub fn settles(&self, ply: usize, alpha: Score, beta: Score) -> bool {
        match self.bound {
            Bound::Exact => true,
            Bound::AtLeast => self.score(ply) >= beta,
            Bound::AtMost => self.score(ply) <= alpha,
        }
    }
}

pub struct Transpositions(Vec<Option<Transposition>>);

impl Default for Transpositions {
    fn default() -> Self {
        Self(vec![None; SLOTS])
    }
}

impl Transpositions {
    pub fn get(&self, key: u64) -> Option<Transposition> {
        self.0[key as usize % SLOTS].filter(|entry| entry.key == key)
    }

    pub fn put(&mut self, key: u64, (depth, ply): (i32, usize), score: Score, bound: Bound, best: Option<Move>) {
        let old = self.get(key);
        if old.is_none_or(|old| bound == Bound::Exact || i32::from(old.depth) <= depth + 3) {
            let score = shift_mate(score, ply as Score) as i16;
            let best = best.or(old.and_then(|old| old.best));
            self.0[key as usize % SLOTS] = Some(Transposition { key, score, depth: depth as i8, bound, best });
        }
    }
}

/// The table counts a mate from the position; the search counts it from the root.
fn shift_mate(score: Score, plies: Score) -> Score {
    if score.abs() >= SLOWEST_MATE { score + score.signum() * plies } else { score }
}
