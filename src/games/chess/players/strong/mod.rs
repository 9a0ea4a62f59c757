//! Iterative-deepening alpha-beta with quiescence and a transposition table.

mod evaluate;
mod exchange;
mod order;
mod search;
mod table;

use cozy_chess::Move;
use rand::RngExt;
use search::Search;
use table::Transpositions;

pub(super) use evaluate::centrality;
pub(super) use exchange::attackers;

use crate::{
    base::units::Dice,
    games::chess::{ChessGame, legal_moves},
};

/// In centipawns, for the side to move. A mate in n plies is worth `MATE - n`.
type Score = i32;
const MATE: Score = 30_000;
const MAX_PLY: usize = 100;
const SLOWEST_MATE: Score = MATE - MAX_PLY as Score;

/// Playing strength, from 1 to 10. Levels count positions, not time, so a seed repeats a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlayingLevel(u8);

impl PlayingLevel {
    pub const USUAL: Self = Self(7);
    pub const HIGHEST: Self = Self(10);

    pub fn new(level: u8) -> Option<Self> {
        (1..=Self::HIGHEST.0).contains(&level).then_some(Self(level))
    }

    pub fn limits(self, dice: &mut Dice) -> Limits {
        // A few centipawns of blur at the top keep games from repeating; at the bottom it makes blunders.
        let blur = 3 + 8 * i32::from(Self::USUAL.0.saturating_sub(self.0)).pow(2);
        Limits { nodes: 50 * 3_u64.pow(self.0.into()), blur: (blur, dice.random()), ..Limits::NONE }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub depth: u8,
    pub nodes: u64,
    /// The greatest error added to an evaluation, and its seed.
    pub blur: (Score, u64),
}

impl Limits {
    pub const NONE: Self = Self { depth: 64, nodes: u64::MAX, blur: (0, 0) };
}

/// The result of one finished depth.
#[derive(Clone, Copy, Debug)]
pub struct SearchProgress {
    pub depth: u8,
    pub nodes: u64,
    pub best: Move,
    pub centipawns: Score,
}

impl SearchProgress {
    /// Moves to mate; negative when being mated.
    pub fn mate_in(&self) -> Option<i32> {
        (self.centipawns.abs() >= SLOWEST_MATE)
            .then(|| self.centipawns.signum() * (MATE - self.centipawns.abs() + 1) / 2)
    }
}

#[derive(Default)]
pub struct Strong {
    table: Transpositions,
    /// If not empty, the only moves to choose from.
    pub candidates: Vec<Move>,
}

impl Strong {
    /// The best move found within the limits, or before `must_stop` says so.
    pub fn choose(
        &mut self,
        game: &ChessGame,
        limits: Limits,
        must_stop: &dyn Fn() -> bool,
        on_depth: &mut dyn FnMut(SearchProgress),
    ) -> Option<Move> {
        let fallback = *self.candidates.first().or(legal_moves(game.board()).first())?;
        let mut search = Search::new(game, &mut self.table, limits, must_stop);
        search.candidates = &self.candidates;
        let mut score = 0;
        for depth in 1..=limits.depth.min(Limits::NONE.depth) {
            let Some(found) = search.deepen(game.board(), depth.into(), score) else { break };
            score = found;
            on_depth(SearchProgress {
                depth,
                nodes: search.nodes,
                best: search.best.unwrap_or(fallback),
                centipawns: score,
            });
            if MATE - score.abs() < i32::from(depth) / 2 {
                break;
            }
        }
        search.best.or(Some(fallback))
    }
}
