//! The arena's tic-tac-toe and hexapawn.

use rand::seq::IndexedRandom;

use super::{Arena, Standing};
use crate::{
    base::units::dice,
    games::{
        Game, GameResult, MemoryFile,
        hexapawn::{
            players::{HexapawnLearner, HexapawnPlayer as PawnPlayer},
            {self},
        },
        tictactoe::{
            Board, Duel, Mark,
            players::TicTacToePlayer,
            {self},
        },
    },
    run::RunError,
    session::First,
};

impl Arena<'_> {
    pub(super) fn tictactoe(&self) -> Result<Standing, RunError> {
        let lineup = self.lineup;
        let memory = self.lineup.memory_file(Game::TicTacToe);
        let sides = [
            TicTacToePlayer::named(lineup.player.as_deref().unwrap_or("book"), &memory, &mut dice(lineup.seed, 0))?,
            TicTacToePlayer::named(
                lineup.opponent.as_deref().unwrap_or("random"),
                &MemoryFile::default(),
                &mut dice(lineup.seed, 1),
            )?,
        ];
        let standing = self.on_all_cores(|index| {
            let mut dice = dice(lineup.seed, Self::stream(index));
            let choose = |side: usize, board: Board| Some(board.with(sides[side].choose(board, &mut dice)?, Mark::X));
            Ok(tictactoe::DUEL.play(usize::from(!self.moves_first(index)), choose).0)
        })?;
        let choices =
            |board: Board| sides[0].choices(board).into_iter().map(|(cell, _)| board.with(cell, Mark::X)).collect();
        let training_games = if let TicTacToePlayer::Learner(learner) = &sides[0] { Some(learner.games) } else { None };
        Ok(Standing {
            can_lose: self.can_lose(&tictactoe::DUEL, &choices, First::Alternate),
            training_games,
            ..standing
        })
    }

    pub(super) fn hexapawn(&self) -> Result<Standing, RunError> {
        let lineup = self.lineup;
        let file = self.lineup.memory_file(Game::Hexapawn);
        let sides = [
            PawnPlayer::named(lineup.player.as_deref().unwrap_or("learner"))?,
            PawnPlayer::named(lineup.opponent.as_deref().unwrap_or("random"))?,
        ];
        let play = |index: usize, memories: &[HexapawnLearner; 2]| {
            let mut dice = dice(lineup.seed, Self::stream(index));
            let is_first = lineup.first.unwrap_or(First::Opponent).is_player(index);
            hexapawn::DUEL.play(usize::from(!is_first), |side, board| {
                sides[side].choices(board, &memories[side]).choose(&mut dice).copied()
            })
        };
        let mut memories = [HexapawnLearner::load(&file)?, HexapawnLearner::default()];
        if sides[0] == PawnPlayer::Learner {
            file.require_writable()?;
        }
        // A learner takes each game into the next, so its games cannot run side by side.
        let standing = if sides.contains(&PawnPlayer::Learner) {
            (0..self.games).try_fold(Standing::default(), |standing, index| {
                let game = self.timed(|| {
                    let (result, lines) = play(index, &memories);
                    for (side, has_won) in
                        [result == GameResult::Robot, result == GameResult::Opponent].into_iter().enumerate()
                    {
                        memories[side].learn(&lines[side], has_won);
                        memories[side].keep_score(has_won);
                    }
                    Ok(result)
                });
                game.map(|game| standing.and(game))
            })?
        } else {
            self.on_all_cores(|index| Ok(play(index, &memories).0))?
        };
        if sides[0] == PawnPlayer::Learner {
            memories[0].save(&file, false)?;
        }
        let choices = |board| sides[0].choices(board, &memories[0]);
        Ok(Standing { can_lose: self.can_lose(&hexapawn::DUEL, &choices, First::Opponent), ..standing })
    }

    fn can_lose(&self, duel: &Duel, choices: &dyn Fn(Board) -> Vec<Board>, usual: First) -> Option<bool> {
        Some((0..2).any(|index| duel.can_lose(choices, self.lineup.first.unwrap_or(usual).is_player(index))))
    }
}
