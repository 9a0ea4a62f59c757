//! Tic-tac-toe as the article's robot plays it: twelve keys, and the arm moves both sides' tokens.

#[cfg(test)]
mod tests;

use rand::RngExt;

use super::{GameRecord, Job, Observer, Rig, RunError};
use crate::{
    games::{
        GameResult, Layout, PieceKind, Slot, Transfer,
        tictactoe::{self, Board, Cell, Mark},
    },
    plant::Plant,
    players::tictactoe::Player,
    units::{Dice, dice},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Cell(Cell),
    EndGame,
    NewGame,
    Tidy,
}

impl Key {
    /// The key with this legend on a 4×3 keypad.
    pub fn with_legend(legend: char) -> Option<Self> {
        match legend {
            '*' => Some(Self::EndGame),
            '0' => Some(Self::NewGame),
            '#' => Some(Self::Tidy),
            _ => Cell::numbered(legend.to_digit(10)?).map(Self::Cell),
        }
    }
}

pub struct Table {
    pub player: Player,
    dice: Dice,
    /// Where the tokens were sent, which is all that a controller knows.
    board: Board,
    is_playing: bool,
    is_robots_turn: bool,
    /// A token is not where it was sent, so the arm cannot be trusted to tidy.
    needs_hand: bool,
    records: Vec<GameRecord>,
}

impl Table {
    pub fn new(player: Player, seed: u64) -> Self {
        Self {
            player,
            dice: dice(seed, 0),
            board: Board::default(),
            is_playing: false,
            is_robots_turn: false,
            needs_hand: false,
            records: Vec::new(),
        }
    }

    pub fn board(&self) -> Board {
        self.board
    }

    /// Whether a game is waiting for the opponent's cell.
    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub fn records(&self) -> &[GameRecord] {
        &self.records
    }

    /// Does all that a key asks for, the robot's reply included.
    pub fn press(&mut self, key: Key, rig: &mut Rig, observer: &mut dyn Observer) -> Result<(), RunError> {
        if let Some(refusal) = self.refusal(key) {
            observer.say(&refusal);
            return Ok(());
        }
        match key {
            Key::Cell(cell) => {
                // If the robot's last move was refused, it still owes that move.
                if !self.is_robots_turn {
                    self.place(Mark::O, cell, rig, observer)?;
                }
                self.reply(rig, observer)?;
            }
            Key::EndGame => self.end_game(rig.twin(), observer),
            Key::Tidy => self.tidy(rig, observer)?,
            Key::NewGame => {
                if self.board != Board::default() {
                    self.tidy(rig, observer)?;
                }
                (self.is_playing, self.is_robots_turn) = (true, self.dice.random());
                if self.is_robots_turn {
                    observer.say("New game. The robot starts.");
                    self.reply(rig, observer)?;
                } else {
                    observer.say("New game. O starts.");
                }
            }
        }
        rig.park(observer)
    }

    /// A person puts every token back in its rack.
    pub fn tidy_by_hand(&mut self, rig: &mut Rig, observer: &mut dyn Observer) -> Result<(), RunError> {
        rig.set_out_by_hand(&tictactoe::start_layout(), "Put every token back in its rack.", observer)?;
        (self.board, self.needs_hand) = (Board::default(), false);
        Ok(())
    }

    fn refusal(&self, key: Key) -> Option<String> {
        let reason = match (key, self.is_playing) {
            (Key::Cell(cell), true) if self.board.at(cell).is_some() => {
                return Some(format!("Cell {} is taken. Choose a free one.", cell.number()));
            }
            (Key::Cell(_) | Key::EndGame, false) => "No game is in progress. Press new game (0).",
            (Key::NewGame | Key::Tidy, true) => "A game is in progress. Finish it, or press end game (*) first.",
            (Key::Tidy, false) if self.board == Board::default() => "The tokens are already in their racks.",
            _ => return None,
        };
        Some(reason.to_owned())
    }

    /// A rack is emptied from its first slot and filled towards it, so this is also its number of gaps.
    fn on_field(&self, mark: Mark) -> usize {
        Cell::all().filter(|&cell| self.board.at(cell) == Some(mark)).count()
    }

    fn reply(&mut self, rig: &mut Rig, observer: &mut dyn Observer) -> Result<(), RunError> {
        match self.is_playing.then(|| self.player.choose(self.board, &mut self.dice)).flatten() {
            Some(cell) => self.place(Mark::X, cell, rig, observer),
            None => Ok(()),
        }
    }

    fn place(&mut self, mark: Mark, cell: Cell, rig: &mut Rig, observer: &mut dyn Observer) -> Result<(), RunError> {
        let Some(from) = mark.rack().nth(self.on_field(mark)) else { return Ok(()) };
        observer.say(&format!("{} takes cell {}.", mark.letter(), cell.number()));
        rig.perform(&[carry(from, cell.slot())], observer)?;
        (self.board, self.is_robots_turn) = (self.board.with(cell, mark), mark == Mark::O);
        self.needs_hand = read_board(rig.twin()) != self.board;
        if self.needs_hand || self.board.is_over() {
            self.end_game(rig.twin(), observer);
        }
        Ok(())
    }

    fn end_game(&mut self, twin: &Plant, observer: &mut dyn Observer) {
        let seen = read_board(twin);
        let result = if self.needs_hand { GameResult::Unfinished } else { seen.result() };
        observer.say(match result {
            GameResult::Robot => "The robot wins.",
            GameResult::Opponent => "O wins.",
            GameResult::Draw => "It is a draw.",
            GameResult::Unfinished if self.needs_hand => "A token is not where it belongs, so the game stops here.",
            GameResult::Unfinished => "The game was ended.",
        });
        self.is_playing = false;
        self.records.push(GameRecord { result, placement: seen.to_string() });
    }

    fn tidy(&mut self, rig: &mut Rig, observer: &mut dyn Observer) -> Result<(), RunError> {
        if !self.needs_hand {
            observer.say("Tidying.");

            for cell in Cell::all() {
                if let Some(to) = self.board.at(cell).and_then(|mark| mark.rack().nth(self.on_field(mark) - 1)) {
                    rig.perform(&[carry(cell.slot(), to)], observer)?;
                    self.board = Board::from_fn(|other| self.board.at(other).filter(|_| other != cell));
                }
            }
        }
        if Mark::BOTH.into_iter().all(|mark| mark.rack().all(|slot| mark_on(rig.twin(), &slot) == Some(mark))) {
            (self.board, self.needs_hand) = (Board::default(), false);
            observer.say("The tokens are back in their racks.");
        } else {
            self.tidy_by_hand(rig, observer)?;
            observer.say("Some tokens had strayed, so a hand put them back in their racks.");
        }
        Ok(())
    }
}

/// The arm goes over the other tokens, so it needs no layout.
fn carry(from: Slot, to: Slot) -> Job {
    Job::Carry(Transfer { from, to }, Layout::new())
}

fn mark_on(twin: &Plant, slot: &Slot) -> Option<Mark> {
    if let PieceKind::Token(mark) = twin.snapshot().pieces[twin.piece_on(slot)?].kind { Some(mark) } else { None }
}

pub(super) fn read_board(twin: &Plant) -> Board {
    Board::from_fn(|cell| mark_on(twin, &cell.slot()))
}
