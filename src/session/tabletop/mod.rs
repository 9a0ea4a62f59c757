//! The games that are played from twelve keys, and in which the robot moves every piece. A game brings only
//! its `Play`; starting, ending, tidying and minding the bodies are the same for all.

mod centring;
mod field_watch;
mod hexapawn;
mod klondike;
mod table;
#[cfg(test)]
mod tests;
mod tictactoe;

use crate::device::Estimate;
use std::sync::Arc;

pub use table::Input;
pub use table::Table;
pub(super) use table::read;

use crate::base::document::InputError;
use crate::games::GameResult;
use crate::games::Layout;
use crate::games::PieceKind;
use crate::games::Slot;
use crate::games::Transfer;
use crate::games::hexapawn::players::Learner;
use crate::games::klondike::Card;
use crate::games::klondike::Pile;
use crate::games::klondike::View;
use crate::games::stacks::carry;
use crate::games::stacks::height_of;
use crate::games::stacks::stacks;
use crate::games::tictactoe::Board;
use crate::games::tictactoe::Cell;
use crate::games::tictactoe::Mark;
use crate::games::tictactoe::players::Score;
use crate::run::Executor;
use crate::run::HandTask;
use crate::run::Job;
use crate::run::Observer;
use crate::run::RunError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// 1 to 9.
    Cell(Cell),
    /// The camera has seen the person put their token on this cell.
    Placed(Cell),
    EndGame,
    NewGame,
    Tidy,
    /// A card by name, for where a pile's number does not say enough.
    Card(Card),
    Draw,
    Hint,
    NewTournament,
}

impl Key {
    /// The key with this legend on a 4×3 keypad, or this letter on a keyboard.
    pub fn with_legend(legend: char) -> Option<Self> {
        match legend.to_ascii_lowercase() {
            '*' | 'e' => Some(Self::EndGame),
            '0' | 'n' => Some(Self::NewGame),
            '#' | 't' => Some(Self::Tidy),
            'd' => Some(Self::Draw),
            'h' => Some(Self::Hint),
            'w' => Self::with_legend('8'),
            'f' => Self::with_legend('9'),
            _ => Cell::numbered(legend.to_digit(10)?).map(Self::Cell),
        }
    }
}

/// A game as it is shown.
#[derive(Clone, Debug, PartialEq)]
pub enum Position {
    /// With the learner's score for each free cell.
    TicTacToe(Board, Vec<(Cell, Score)>),
    /// With the pawn that was chosen, and the tournament.
    Hexapawn(Board, Option<Cell>, Arc<Learner>),
    Klondike(Arc<View>, Option<Pile>),
}

/// Where the pieces were sent, which is all that a controller knows, and the robot that moves them.
struct Mover<'a> {
    layout: &'a mut Layout,
    executor: &'a mut Executor,
    observer: &'a mut dyn Observer,
}

impl Mover<'_> {
    fn say(&mut self, message: &str) {
        self.observer.say(message);
    }

    fn carry(&mut self, transfers: Vec<Transfer>) -> Result<(), RunError> {
        if self.executor.can_see() {
            return transfers.iter().try_for_each(|transfer| {
                self.executor.carry_by_sight(transfer, self.layout, self.observer)?;
                carry(self.layout, transfer);
                Ok(())
            });
        }
        let mut layout = self.layout.clone();
        let job = |transfer: Transfer| {
            let before = layout.clone();
            carry(&mut layout, &transfer);
            Job::Carry(transfer, before)
        };
        let mut jobs: Vec<Job> = transfers.into_iter().map(job).collect();
        // The reeds can be believed only once the magnet has gone.
        jobs.extend(self.executor.can_sense_pieces().then_some(Job::Park));
        self.executor.perform(&jobs, self.observer)?;
        self.executor.doubt_sensors(&layout, self.observer)?;
        self.executor.confirm(self.executor.squares_of(&layout), self.observer);
        *self.layout = layout;
        Ok(())
    }

    /// A person puts a piece on the table. With no `request`, they have done so already.
    fn have_brought(&mut self, slot: &Slot, piece: PieceKind, request: Option<String>) -> Result<(), RunError> {
        match request {
            Some(request) => self
                .executor
                .perform(&[Job::Park, Job::ByHand(HandTask::Bring(slot.clone(), piece), request)], self.observer)?,
            None => self.executor.by_hand(|hand, plant| hand.bring(slot, piece, plant)),
        }
        self.layout.push((slot.clone(), piece));
        Ok(())
    }

    /// The camera shows a person's token on a cell. It came from the slot that is now empty, or from off the table.
    fn note_placed(&mut self, to: &Slot, mark: Mark) {
        let (token, reading) = (PieceKind::Token(mark), self.executor.last_reading().cloned().unwrap_or_default());
        let is_gone = |slot: &Slot| reading.by_slots().all(|seen| seen.slot != *slot);
        let racked = mark.rack().filter(|slot| height_of(self.layout, slot) > 0);
        // One less on a pile does not show.
        let from = racked.into_iter().find(|slot| is_gone(slot) || height_of(self.layout, slot) > 1);
        match &from {
            Some(from) => carry(self.layout, &Transfer { from: from.clone(), to: to.clone() }),
            None => self.layout.push((to.clone(), token)),
        }
        if self.executor.truth().is_none() {
            self.executor.by_hand(|hand, plant| {
                from.and_then(|from| plant.piece_on(&from)).into_iter().for_each(|piece| hand.take_away(piece, plant));
                hand.bring(to, token, plant);
            });
        }
    }

    /// Whether the robot's own sensors find a piece missing, or one too many.
    fn senses_trouble(&self) -> bool {
        self.executor.compare(self.executor.squares_of(self.layout)).complaint().is_some()
    }

    /// Whether the robot can tell that a piece is astray: by its sensors, or on a real robot by its estimate.
    fn has_reason_to_doubt(&self) -> bool {
        let is_estimate_astray = |estimate: Estimate| stacks(self.layout) != stacks(&estimate.layout());
        self.senses_trouble() || self.executor.estimate().is_some_and(is_estimate_astray)
    }

    /// Whether a person at the table would find every piece where it was sent.
    fn are_in_order(&self) -> bool {
        stacks(self.layout) == stacks(&self.executor.seen_by_onlooker().layout())
    }
}

/// One game's rules and players.
trait Play: Send {
    /// Starts the game with this index, and returns how its pieces are set out.
    fn begin(&mut self, index: usize) -> Layout;

    /// What is said once they are.
    fn greeting(&self, can_see: bool) -> String;

    fn is_robots_turn(&self) -> bool;

    /// A move of the robot's, or of whoever stands in for the human.
    fn make_move(&mut self, mover: &mut Mover) -> Result<(), RunError>;

    /// A part of the human's move.
    fn enter(&mut self, key: Key, mover: &mut Mover) -> Result<(), RunError>;

    fn hint(&mut self) -> String {
        "There are no hints in this game.".to_owned()
    }

    fn result(&self) -> GameResult;

    /// Takes note of a game that was played to its end, and returns what there is to say.
    fn conclude(&mut self) -> Result<String, InputError>;

    fn new_tournament(&mut self) -> Result<String, InputError> {
        Ok(String::new())
    }

    /// Changes the robot's player, and returns what there is to say about it.
    fn seat(&mut self, name: &str) -> Result<Option<String>, InputError>;

    /// The robot's player, and those that it could be.
    fn players(&self) -> (&'static str, &'static [&'static str]);

    fn position(&self, layout: &Layout) -> Position;
}

fn board_of(layout: &Layout) -> Board {
    Board::from_fn(|cell| match layout.iter().find(|(slot, _)| *slot == cell.slot())?.1 {
        PieceKind::Token(mark) | PieceKind::Pawn(mark) => Some(mark),
        PieceKind::Card(_) | PieceKind::Chess(_) => None,
    })
}
