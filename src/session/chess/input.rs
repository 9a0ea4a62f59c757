//! What a person can ask of a series of chess games.

use cozy_chess::{Move, Piece};

use super::{ChessPlay, ChessPlayer, Helper};
use crate::{
    base::units::Point,
    games::{
        Layout, Rules,
        chess::{BoardReading, ChessGame, Ending, Place, Set},
    },
    run::{Executor, Observer, RunError},
    session::{
        Activity, Lineup,
        mover::Mover,
        series::{Play, Series},
    },
};

pub enum ChessInput {
    /// A move that is named. The simulated hand makes it, or else the robot.
    Move(Move),
    /// A move that a hand has made. A promotion is given as one to a queen, and waits for `Promote`.
    Made(Move),
    Promote(Piece),
    /// Lifts the body with this index.
    Lift(usize),
    CarryOver(Point),
    SetDown(Option<Place>),
    /// Starts from the lineup's position, or follows a game that was written down.
    NewGame(Option<Box<ChessGame>>),
    /// Takes up the lineup's game, which stands on the board.
    Resume,
    /// The move on the board is complete.
    PressClock,
    /// Undoes the person's last move, and the robot's reply.
    TakeBack,
    /// The board is as the game has it, whatever the sensors show.
    Vouch,
    Resign,
    /// Ends the game unfinished.
    Abandon,
    Tidy,
    PutRight,
    /// Lets a robot that could not move try again.
    Retry,
    /// Changes the robot's player.
    Seat(String),
    /// Whether a random player takes the person's turns.
    StandIn(bool),
}

pub type ChessSeries = Series<ChessPlay>;

impl ChessSeries {
    pub fn new(lineup: &Lineup, set: Set, helper: Helper) -> Result<Self, RunError> {
        let play = ChessPlay::new(lineup, set, helper)?;
        let layout = play.table.rules.layout();
        Ok(Self::of(Box::new(play), layout))
    }
}

impl Activity for ChessSeries {
    type Input = ChessInput;

    fn layout(&self) -> Layout {
        self.layout.clone()
    }

    fn begin(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if executor.truth().is_none() {
            self.play.table.ask_for_start(executor.can_sense_pieces(), observer)?;
        }
        executor.await_sensors(observer)
    }

    fn take(
        &mut self,
        input: ChessInput,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        use ChessInput::*;
        let play = &mut *self.play;
        let mover = &mut Mover::new(&mut self.layout, executor, observer);
        if matches!(input, NewGame(_) | TakeBack | Resign | Tidy | PutRight) {
            play.set_down(None, mover)?;
        }
        match input {
            Move(legal) => play.name_move(legal, mover)?,
            Made(legal) => play.notice_made(legal, mover)?,
            Promote(piece) => play.promote(piece, mover)?,
            Lift(piece) => play.human.lift(piece, &mut play.table, executor, observer)?,
            CarryOver(point) => executor.by_hand(|hand, plant| hand.carry_over(point, plant)),
            SetDown(place) => play.set_down(place, mover)?,
            PressClock => play.table.reader.press_clock(executor.now()),
            Vouch => play.hear_vouch(mover),
            NewGame(written) => {
                play.written = written;
                self.new_game(executor, observer)?;
            }
            Resume => {
                "game 1".clone_into(&mut play.table.name);
                play.table.rules.game.seat_human(!play.table.rules.robots_side);
                if !play.has_helper() {
                    mover.confirm()?;
                }
                self.take_up_game();
            }
            TakeBack => {
                let moves_before = play.game().history().len();
                play.take_back(mover)?;
                if play.game().history().len() < moves_before {
                    play.start_afresh();
                    self.reopen_game();
                }
            }
            Resign => {
                play.table.rules.game.declared = Some(Ending::Resignation { winner: play.table.rules.robots_side })
            }
            Abandon => self.end_game(executor, observer)?,
            Tidy => {
                if mover.complaint().is_some() {
                    mover.executor.note_strays();
                    mover.put_right_by_hand(&play.table.rules.setting_out())?;
                }
                play.table.tidy(mover)?;
                play.start_afresh();
                // A person may simply make the first move. With none there, the next game waits to be asked for.
                if play.has_helper() {
                    self.take_up_game();
                }
            }
            PutRight => {
                play.promoting = None;
                mover.put_right_by_hand(&play.table.rules.setting_out())?;
            }
            Retry => self.retry(),
            Seat(name) => {
                play.robot = ChessPlayer::named(&name, &play.lineup, 0)?;
                self.retry();
            }
            StandIn(is_on) => {
                play.opponent = is_on.then(|| ChessPlayer::named("random", &play.lineup, 1)).transpose()?;
            }
        }
        self.review(executor, observer)
    }

    fn step(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<bool, RunError> {
        self.take_turn(executor, observer)
    }

    fn watch(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<Option<ChessInput>, RunError> {
        let awaits_move = self.is_playing() && self.play.awaits_person();
        let play = &mut self.play;
        play.table.reader.waits_for_clock = play.lineup.uses_clock && awaits_move;
        let made = match play.table.watch(executor, observer)? {
            BoardReading::Moved(legal) if awaits_move => Some(legal),
            _ => None,
        };
        if executor.can_sense_pieces() && play.promoting != made {
            play.promoting = None;
            return Ok(made.map(ChessInput::Made));
        }
        Ok(None)
    }
}
