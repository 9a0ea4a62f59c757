//! Learns tic-tac-toe from games between random players, with a score for each of the 765 states.
//!
//! The article adds each game's result to every state on its way, which rewards traps that random play
//! seldom springs. Here a state learns from the best state that can follow the reply, and is marked as
//! losing once any reply has been seen to force that.

use std::{collections::BTreeMap, sync::LazyLock};

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::{
    base::{
        Term,
        document::{Document, InputError},
        message,
        units::Dice,
    },
    games::{
        Game, GameResult,
        memory::{MemoryFile, VERSION},
        tictactoe::{Board, Cell, DUEL, Mark, Symmetry},
    },
};

const FIRST_LESSON: u32 = 100_000;
const FURTHER_LESSON: u32 = 10_000;
/// Makes a win now worth more than the same win later.
const HASTE: f64 = 0.999;

/// Each state with X having just moved, and for each board the number of its state.
static STATES: LazyLock<(Vec<Board>, Vec<u16>)> = LazyLock::new(|| {
    let (mut states, mut numbers, mut open) = (Vec::new(), vec![u16::MAX; Board::COUNT], vec![Board::default()]);
    while let Some(board) = open.pop() {
        if numbers[board.index()] == u16::MAX {
            Symmetry::all().for_each(|turn| numbers[turn.board(board).index()] = states.len() as u16);
            states.extend(Symmetry::all().map(|turn| turn.board(board)).min());
            if !board.is_over() {
                open.extend((DUEL.successors)(board.swapped()));
            }
        }
    }
    (states, numbers)
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Score {
    visits: u32,
    /// The chance of beating a random opponent from here.
    pub wins: f64,
    pub loses: bool,
}

impl Score {
    fn rank(self) -> f64 {
        self.wins - 2.0 * f64::from(self.loses)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    version: u32,
    learner: Game,
    games: u32,
    states: BTreeMap<String, Score>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Learner {
    pub games: u32,
    scores: Vec<Score>,
}

impl Learner {
    pub fn after(games: u32, dice: &mut Dice) -> Self {
        let mut learner = Self { games: 0, scores: vec![Score::default(); STATES.0.len()] };
        learner.train(games, dice);
        learner
    }

    /// What the file holds, or a fresh learner; either way trained until no line beats it.
    pub fn unbeatable(file: &MemoryFile, dice: &mut Dice) -> Result<Self, InputError> {
        let saved = file.load(Game::TicTacToe, Self::from_saved)?;
        if saved.is_none() {
            file.require_writable()?;
        }
        let mut learner = saved.clone().unwrap_or_else(|| Self::after(FIRST_LESSON, dice));
        for _ in 0..100 {
            if learner.can_lose() {
                learner.train(FURTHER_LESSON, dice);
            }
        }
        // A memory that was edited by hand may never get there.
        if let Some(path) = file.path()
            && saved.is_some()
            && learner.can_lose()
        {
            let remedy = message!["the file is left as it is: to start afresh, move it away", Term::OtherMemory];
            return Err(InputError::new("this memory is damaged, for no training makes it safe", remedy)
                .at(path.display().to_string()));
        }
        if saved.as_ref() != Some(&learner) {
            let states = STATES.0.iter().map(Board::to_string).zip(learner.scores.iter().copied()).collect();
            file.save(&Saved { version: VERSION, learner: Game::TicTacToe, games: learner.games, states }, false)?;
        }
        Ok(learner)
    }

    fn from_saved(saved: Saved, file: &Document) -> Result<Self, InputError> {
        let score = |board: &Board| {
            let score = saved.states.get(&board.to_string()).copied().filter(|score| (0.0..=1.0).contains(&score.wins));
            score.ok_or_else(|| {
                file.error("states", format!("the state `{board}` has no score from 0 to 1"), "restore it")
            })
        };
        let scores = STATES.0.iter().map(score).collect::<Result<_, _>>()?;
        Ok(Self { games: saved.games, scores })
    }

    pub fn can_lose(&self) -> bool {
        let choices = |board: Board| self.best_cells(board).into_iter().map(|cell| board.with(cell, Mark::X)).collect();
        [true, false].into_iter().any(|moves_first| DUEL.can_lose(&choices, moves_first))
    }

    /// What it thinks of X taking a free cell.
    pub fn score(&self, board: Board, cell: Cell) -> Score {
        self.scores.get(usize::from(STATES.1[board.with(cell, Mark::X).index()])).copied().unwrap_or_default()
    }

    pub fn best_cells(&self, board: Board) -> Vec<Cell> {
        let best = self.best(board).rank();
        board.free_cells().filter(|&cell| self.score(board, cell).rank() == best).collect()
    }

    fn best(&self, board: Board) -> Score {
        board
            .free_cells()
            .map(|cell| self.score(board, cell))
            .max_by(|a, b| a.rank().total_cmp(&b.rank()))
            .unwrap_or_default()
    }

    fn train(&mut self, games: u32, dice: &mut Dice) {
        for _ in 0..games {
            let mut line = Vec::with_capacity(9);
            DUEL.play(0, |_, board| (DUEL.successors)(board).choose(dice).copied().inspect(|&next| line.push(next)));
            let mut reply = None;
            for &state in line.iter().rev() {
                self.learn(state, reply.replace(state).map(Board::swapped));
            }
        }
        self.games = self.games.saturating_add(games);
    }

    /// `next` is the position after the reply, if there was one.
    fn learn(&mut self, state: Board, next: Option<Board>) {
        let (wins, loses) = match next.map_or(state.result(), Board::result) {
            GameResult::Unfinished => {
                next.map(|next| self.best(next)).map_or((0.0, false), |best| (HASTE * best.wins, best.loses))
            }
            result => (f64::from(result == GameResult::Robot), result == GameResult::Opponent),
        };
        let score = &mut self.scores[usize::from(STATES.1[state.index()])];
        score.visits = score.visits.saturating_add(1);
        // Later visits weigh more, since the states that follow are better known by then.
        score.wins += (wins - score.wins) * 2.0 / (f64::from(score.visits) + 1.0);
        score.loses |= loses;
    }
}
