//! Tic-tac-toe on the robot's thread.

use super::{GameView, Host, Pacer, Position, Request};
use crate::{
    document::InputError,
    games::{GameResult, Layout, tictactoe::start_layout},
    players::tictactoe::{Player, random_cell},
    referee::{
        Lineup, Rig, RunError,
        tictactoe::{Key, Table},
    },
    units::{Dice, dice},
};

pub(super) struct TicTacToe {
    table: Table,
    opponent_dice: Dice,
    has_begun: bool,
}

impl TicTacToe {
    pub fn new(lineup: &Lineup) -> Result<Self, InputError> {
        let player = Player::named_or_default(lineup.player.as_deref())?;
        Ok(Self { table: Table::new(player, lineup.seed), opponent_dice: dice(lineup.seed, 1), has_begun: false })
    }
}

impl Host for TicTacToe {
    fn handle(&mut self, request: Request, rig: &mut Rig, pacer: &mut Pacer) -> Result<(), RunError> {
        match request {
            Request::Key(key) => {
                if matches!(key, Key::NewGame | Key::Tidy) && !self.table.is_playing() {
                    pacer.live().traces.trails.clear();
                }
                self.table.press(key, rig, pacer)?;
            }
            Request::Player(name) => self.table.player = Player::named(&name)?,
            _ => {}
        }
        Ok(())
    }

    fn carry_on(&mut self, plays_itself: bool, rig: &mut Rig, pacer: &mut Pacer) -> Result<(), RunError> {
        // A real robot does not start moving until it is asked to.
        if (std::mem::replace(&mut self.has_begun, true) || rig.is_real()) && !plays_itself {
            rig.idle(pacer)?;
            return rig
                .pressed_key()
                .and_then(Key::with_legend)
                .map_or(Ok(()), |key| self.handle(Request::Key(key), rig, pacer));
        }
        let cell = random_cell(self.table.board(), &mut self.opponent_dice).filter(|_| self.table.is_playing());
        self.handle(Request::Key(cell.map_or(Key::NewGame, Key::Cell)), rig, pacer)
    }

    fn layout(&self) -> Layout {
        start_layout()
    }

    fn view(&self) -> GameView {
        let status = match self.table.board().result() {
            _ if self.table.is_playing() => "Your turn: click a cell",
            GameResult::Robot => "The robot wins",
            GameResult::Opponent => "You win",
            GameResult::Draw => "A draw",
            GameResult::Unfinished => "Press New game",
        };
        GameView {
            position: Position::TicTacToe(self.table.board()),
            status: status.to_owned(),
            player: self.table.player.name().to_owned(),
            players: Player::ALL.map(|player| player.name().to_owned()).to_vec(),
            awaits_human: self.table.is_playing(),
        }
    }
}
