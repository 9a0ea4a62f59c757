//! Plays at random, and strikes out the move that lost. A position and its mirror image count as one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    base::document::{Document, InputError},
    games::{
        Game,
        hexapawn::{DUEL, PawnMove, moves},
        memory::{MemoryFile, VERSION},
        tictactoe::{Board, Line, Mark, Symmetry},
    },
};

/// The results of older games are dropped from the curve, but stay in the score.
const RESULTS_KEPT: usize = 10_000;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedTournament {
    version: u32,
    learner: Game,
    won: u32,
    lost: u32,
    /// `W` and `L`, from the oldest.
    results: String,
    /// Each position met, with its struck moves as pairs of cells.
    positions: BTreeMap<String, Vec<(u8, u8)>>,
}

/// A tournament so far, from the robot's side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HexapawnLearner {
    pub won: u32,
    pub lost: u32,
    pub results: Vec<bool>,
    /// Each position met, with the positions that its struck moves lead to.
    struck: BTreeMap<Board, Vec<Board>>,
}

/// A move as it is filed: of it and its mirror image, the lesser.
fn filed(before: Board, after: Board) -> (Board, Board) {
    (before, after).min((Symmetry::MIRROR.board(before), Symmetry::MIRROR.board(after)))
}

impl HexapawnLearner {
    pub fn load(file: &MemoryFile) -> Result<Self, InputError> {
        Ok(file.load(Game::Hexapawn, Self::from_saved)?.unwrap_or_default())
    }

    fn from_saved(saved: SavedTournament, file: &Document) -> Result<Self, InputError> {
        let result = |letter| "LW".find(letter).map(|index| index == 1);
        let results = saved.results.chars().map(result).collect::<Option<_>>();
        let results = results.ok_or_else(|| file.error("results", "a result is neither W nor L", "correct it"))?;
        let mut learner = Self { won: saved.won, lost: saved.lost, results, struck: BTreeMap::new() };
        for (text, pairs) in &saved.positions {
            let senseless = || {
                file.error(
                    &format!("positions.{text}"),
                    format!("`{text}` is no position with these moves"),
                    "remove it",
                )
            };
            let board = Board::parse(text).ok_or_else(senseless)?;
            learner.struck.entry(filed(board, board).0).or_default();
            for &pair in pairs {
                let found = moves(board, Mark::X).find(|next| (next.from.number(), next.to.number()) == pair);
                learner.strike(board, found.ok_or_else(senseless)?.made_on(board));
            }
        }
        Ok(learner)
    }

    /// `is_fresh` keeps the last tournament's file beside the new one.
    pub fn save(&self, file: &MemoryFile, is_fresh: bool) -> Result<(), InputError> {
        let pairs = |moves: Vec<(PawnMove, bool)>| {
            moves
                .into_iter()
                .filter(|(_, is_struck)| *is_struck)
                .map(|(next, _)| (next.from.number(), next.to.number()))
                .collect()
        };
        let saved = SavedTournament {
            version: VERSION,
            learner: Game::Hexapawn,
            won: self.won,
            lost: self.lost,
            results: self.results.iter().map(|&has_won| if has_won { 'W' } else { 'L' }).collect(),
            positions: self.positions().map(|(board, moves)| (board.to_string(), pairs(moves))).collect(),
        };
        file.save(&saved, is_fresh)
    }

    /// Each position met, with its moves and whether each is struck out.
    pub fn positions(&self) -> impl Iterator<Item = (Board, Vec<(PawnMove, bool)>)> {
        let marked = |board: Board| {
            moves(board, Mark::X).map(|next| (next, self.is_struck(board, next.made_on(board)))).collect()
        };
        self.struck.keys().map(move |&board| (board, marked(board)))
    }

    /// The moves that it has left. With none it has as good as lost, and plays any.
    pub fn choices(&self, board: Board) -> Vec<Board> {
        Some(self.left(board)).filter(|left| !left.is_empty()).unwrap_or_else(|| (DUEL.successors)(board))
    }

    pub fn keep_score(&mut self, has_won: bool) {
        self.won = self.won.saturating_add(has_won.into());
        self.lost = self.lost.saturating_add((!has_won).into());
        self.results.push(has_won);
        self.results.drain(..self.results.len().saturating_sub(RESULTS_KEPT));
    }

    pub fn learn(&mut self, line: &Line, has_won: bool) {
        let mut led_to_defeat = !has_won;
        for &(before, after) in line.iter().rev() {
            self.struck.entry(filed(before, before).0).or_default();
            if led_to_defeat {
                self.strike(before, after);
            }
            // A position with no move left counts as a defeat.
            led_to_defeat = self.left(before).is_empty();
        }
    }

    fn left(&self, board: Board) -> Vec<Board> {
        (DUEL.successors)(board).into_iter().filter(|&after| !self.is_struck(board, after)).collect()
    }

    fn is_struck(&self, before: Board, after: Board) -> bool {
        let (before, after) = filed(before, after);
        self.struck.get(&before).is_some_and(|struck| struck.contains(&after))
    }

    fn strike(&mut self, before: Board, after: Board) {
        let (before, after) = filed(before, after);
        let struck = self.struck.entry(before).or_default();
        if let Err(place) = struck.binary_search(&after) {
            struck.insert(place, after);
        }
    }
}
