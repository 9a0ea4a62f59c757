//! Games of chess, one after another: whose turn it is, what a person may do, and how each game ended.

use std::collections::VecDeque;

use cozy_chess::Board;
use cozy_chess::Color;
use cozy_chess::Move;
use cozy_chess::Piece;

use super::Player;
use super::Table;
use super::human::Human;
use crate::base::units::Point;
use crate::games::GameResult;
use crate::games::Layout;
use crate::games::chess::Ending;
use crate::games::chess::Game;
use crate::games::chess::Place;
use crate::games::chess::Reading;
use crate::games::chess::Set;
use crate::games::chess::legal_moves;
use crate::games::chess::notation::landing;
use crate::games::chess::pgn;
use crate::run::Event;
use crate::run::Executor;
use crate::run::Observer;
use crate::run::RunError;
use crate::session::Activity;
use crate::session::First;
use crate::session::Lineup;
use crate::session::Results;
use crate::session::STOPS_HERE;
use crate::session::STRAYED;

pub enum Input {
    /// A move that is named. The simulated hand makes it, or else the robot.
    Move(Move),
    /// A move that a hand has made. A promotion is given as one to a queen, and waits for `Promote`.
    Made(Move),
    Promote(Piece),
    /// Lifts the body with this index.
    Lift(usize),
    CarryOver(Point),
    SetDown(Option<Place>),
    /// From the lineup's position, or to follow a game that was written down.
    NewGame(Option<Box<Game>>),
    /// Takes up the lineup's unfinished game, which stands on the board.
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

/// Who puts the board right when the reeds contradict the game.
#[derive(Clone, Copy, PartialEq)]
pub enum Helper {
    /// So the game stops.
    Nobody,
    Person,
    SimulatedHand,
}

/// What is left of a game that was written down. A turn with no move is a pass.
struct Script {
    turns: VecDeque<Option<Move>>,
    declared: Option<Ending>,
}

pub struct Series {
    pub table: Table,
    pub results: Results,
    lineup: Lineup,
    helper: Helper,
    side: Color,
    robot: Player,
    /// None while a person plays.
    opponent: Option<Player>,
    script: Option<Script>,
    human: Human,
    /// A move that was named, and waits for the board to be right.
    named: Option<Move>,
    promoting: Option<Move>,
    /// What the sensors showed when the board was last said to be right.
    vouched_for: Option<cozy_chess::BitBoard>,
    /// The robot's player failed or its move was refused, so it waits for something to be changed.
    is_halted: bool,
    is_over: bool,
}

impl Series {
    pub fn new(lineup: &Lineup, set: Set, helper: Helper) -> Result<Self, RunError> {
        let mut table =
            lineup.resumed.as_ref().map_or_else(|| Table::new(&lineup.start, set), |game| Table::resuming(game, set));
        table.doubts_sensors = true;
        Ok(Self {
            table,
            results: Results::default(),
            lineup: lineup.clone(),
            helper,
            side: if lineup.is_white { Color::White } else { Color::Black },
            robot: Player::of_robot(lineup)?,
            opponent: lineup.opponent.as_ref().map(|name| Player::named(name, lineup, 1)).transpose()?,
            script: None,
            human: Human::default(),
            named: None,
            promoting: None,
            vouched_for: None,
            is_halted: false,
            is_over: false,
        })
    }

    /// The robot's.
    pub fn side(&self) -> Color {
        self.side
    }

    pub fn player(&self) -> &str {
        &self.robot.name
    }

    pub fn has_engine(&self) -> bool {
        self.opponent.iter().chain([&self.robot]).any(Player::is_engine)
    }

    pub fn holding(&self) -> Option<Place> {
        self.human.holding()
    }

    pub fn is_promoting(&self) -> bool {
        self.promoting.is_some()
    }

    pub fn is_halted(&self) -> bool {
        self.is_halted
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub fn awaits_move(&self) -> bool {
        let is_persons_turn = self.board().side_to_move() != self.side && self.opponent.is_none();
        is_persons_turn && self.script.is_none() && self.named.is_none() && !self.is_over
    }

    fn board(&self) -> &Board {
        self.table.game.board()
    }

    fn new_game(
        &mut self,
        written: Option<&Game>,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        observer.notice(Event::Clearing);
        let played = self.results.records.len();
        if self.lineup.first == Some(First::Alternate) && played > 0 {
            self.side = !self.side;
        }
        self.start_afresh();
        self.table.restart(written.map_or(&self.lineup.start, Game::start), executor, observer)?;
        self.table.name = format!("game {}", played + 1);
        self.table.game.claims_draws = written.is_none();
        let opponent = self.opponent.as_ref().map_or("human", |opponent| &opponent.name);
        self.table.game.tags =
            written.map_or_else(|| pgn::player_tags(self.side, &self.robot.name, opponent), |game| game.tags.clone());
        self.script = written.map(|game| Script { turns: game.turns().into(), declared: game.declared });
        self.confirm_start(executor, observer)
    }

    fn confirm_start(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if self.helper == Helper::Nobody && !self.table.confirm(executor, observer)? {
            self.break_off(executor, observer);
        }
        Ok(())
    }

    fn start_afresh(&mut self) {
        self.named = None;
        self.promoting = None;
        self.is_halted = false;
        self.is_over = false;
    }

    fn conclude(&mut self, executor: &Executor, observer: &mut dyn Observer) {
        if std::mem::replace(&mut self.is_over, true) {
            return;
        }
        let ending = self.table.game.ending().map_or("The game is unfinished".to_owned(), Ending::describe);
        observer.say(&format!("{ending}."));
        self.results.records.push(self.table.record(self.side, executor.seen_by_onlooker()));
        if !self.table.bodies_agree(executor.seen_by_onlooker()) {
            self.results.has_broken_off = true;
            observer.say(STRAYED);
        }
    }

    fn break_off(&mut self, executor: &Executor, observer: &mut dyn Observer) {
        self.results.has_broken_off = true;
        observer.say(STOPS_HERE);
        self.conclude(executor, observer);
        // Even a mate does not stand if the sensors do not show it.
        self.results.records.last_mut().into_iter().for_each(|record| record.result = GameResult::Unfinished);
    }

    /// Whether the next move may be made on the board as it is now.
    fn is_board_ready(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<bool, RunError> {
        match self.helper {
            Helper::Nobody => {}
            Helper::SimulatedHand => {
                self.table.put_strays_right(executor, observer)?;
                self.vouch(executor, observer);
            }
            Helper::Person if self.table.reading() != Reading::Still || self.table.complaint(executor).is_some() => {
                return Ok(false);
            }
            Helper::Person => self.table.correct_estimate(executor, observer),
        }
        Ok(true)
    }

    /// A move that was made and not read looks like two faulty sensors, so then it must be said twice.
    fn hear_vouch(&mut self, executor: &mut Executor, observer: &mut dyn Observer) {
        if self.table.complaint(executor).is_none() {
            return observer.say("The sensors already agree about which squares hold a piece.");
        }
        let sensed = executor.sensed().reeds;
        let may_have_moved =
            self.awaits_move() && legal_moves(self.board()).into_iter().any(|legal| self.table.reader.bears_out(legal));
        if may_have_moved && std::mem::replace(&mut self.vouched_for, sensed) != sensed {
            return observer.say(
                "If you have made a move, type it or make it on the screen. If nothing has moved, say again that the board is right.",
            );
        }
        self.vouch(executor, observer);
    }

    fn vouch(&mut self, executor: &mut Executor, observer: &mut dyn Observer) {
        if self.table.complaint(executor).is_some() && executor.overrule_sensors(self.board().occupied(), observer) {
            self.table.read_afresh();
        }
    }

    fn take_back(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if !self.is_board_ready(executor, observer)? {
            observer.say("Put the board right first, so that the robot knows where the pieces are.");
            return Ok(());
        }
        let count = if self.board().side_to_move() == self.side { 1 } else { 2 };
        self.table.take_back(count, executor, observer)?;
        if self.is_over && self.table.game.ending().is_none() {
            self.results.records.pop();
            self.start_afresh();
        }
        self.is_halted = false;
        Ok(())
    }

    fn move_by_robot(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        let turn = if let Some(script) = &mut self.script {
            let Some(turn) = script.turns.pop_front() else {
                self.table.game.declared = script.declared;
                self.conclude(executor, observer);
                return Ok(());
            };
            turn
        } else {
            let is_robots_turn = self.board().side_to_move() == self.side;
            let player = self.opponent.as_mut().filter(|_| !is_robots_turn).unwrap_or(&mut self.robot);
            let Some(legal) = player.choose(&self.table.game)? else {
                self.conclude(executor, observer);
                return Ok(());
            };
            Some(legal)
        };
        self.table.follow(turn, executor, observer)?;
        if self.helper == Helper::Nobody && self.table.complaint(executor).is_some() {
            self.break_off(executor, observer);
        }
        Ok(())
    }

    fn make_named(
        &mut self,
        legal: Move,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        if executor.truth().is_none() {
            return self.table.carry_out(legal, executor, observer);
        }
        let reading = self.human.play(legal, &mut self.table, executor, observer)?;
        let is_read = matches!(reading, Reading::Moved(read) if (read.from, read.to) == (legal.from, legal.to));
        let squares = legal.from.bitboard() | landing(self.board(), legal).bitboard();
        let known_before = executor.faulty_sensors;
        self.table.accept(legal, executor, observer);
        if !executor.can_sense_pieces() || is_read {
            return Ok(());
        }
        if self.table.bodies_agree(executor.seen_by_onlooker()) {
            self.vouch(executor, observer);
        }
        if executor.faulty_sensors == known_before && squares.is_disjoint(known_before) {
            let sensors = executor.scene().sensors.grid_in_words();
            let detail = format!("the {sensors} did not show the move from {} to {}", legal.from, legal.to);
            executor.occasion = Some(self.table.name.clone());
            executor.reed_fault(detail, "look at the sensors' offset, sensitivity and diodes".into(), observer);
        }
        Ok(())
    }

    /// A move that is named after it was made on a real board, whose sensors could not tell.
    fn accept_unseen(
        &mut self,
        legal: Move,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        self.table.accept(legal, executor, observer);
        self.table.confirm(executor, observer).map(drop)
    }

    fn accept_made(
        &mut self,
        legal: Move,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        // A real board that senses nothing was not touched: the move was made on its twin.
        if executor.truth().is_none() && !executor.can_sense_pieces() {
            self.table.undo_in_twin(legal, executor);
            return self.table.carry_out(legal, executor, observer);
        }
        self.table.accept(legal, executor, observer);
        Ok(())
    }

    fn set_down(
        &mut self,
        place: Option<Place>,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        let Some(from) = self.human.holding() else { return Ok(()) };
        let is_faulty = |place: Place| place.square().is_some_and(|square| executor.faulty_sensors.has(square));
        if executor.can_sense_pieces() && !is_faulty(from) && !place.is_some_and(is_faulty) {
            return self.human.set_down(place, &mut self.table, executor, observer).map(drop);
        }
        // With no sensors to go by, where the piece is put names the move. A stray may be put back, and nothing else.
        let leads_there = |legal: &Move| {
            let ends = (legal.from.into(), Some(landing(self.board(), *legal).into()));
            ends == (from, place) && legal.promotion.is_none_or(|piece| piece == Piece::Queen)
        };
        let legal = legal_moves(self.board()).into_iter().find(leads_there).filter(|_| self.awaits_move());
        let is_stray = self.table.stock.at(from).is_none();
        if legal.is_none() && !is_stray && place.is_some_and(|place| place != from) {
            observer.say("That is no legal move.");
        }
        let place = place.filter(|_| legal.is_some() || is_stray);
        match self.human.set_down(place, &mut self.table, executor, observer)?.and(legal) {
            Some(legal) => self.take(Input::Made(legal), executor, observer),
            None => Ok(()),
        }
    }

    fn tidy(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if self.table.complaint(executor).is_some() {
            executor.note_strays();
            self.table.put_right_by_hand(executor, observer)?;
        }
        self.table.tidy(executor, observer)?;
        self.start_afresh();
        Ok(())
    }
}

impl Activity for Series {
    type Input = Input;

    fn layout(&self) -> Layout {
        self.table.layout()
    }

    fn begin(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if executor.truth().is_none() {
            self.table.ask_for_start(executor.can_sense_pieces(), observer)?;
        }
        executor.await_sensors(observer)
    }

    fn take(&mut self, input: Input, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if matches!(input, Input::NewGame(_) | Input::TakeBack | Input::Resign | Input::Tidy | Input::PutRight) {
            self.set_down(None, executor, observer)?;
        }
        match input {
            Input::Move(legal) if executor.truth().is_none() && self.table.reader.bears_out(legal) => {
                self.accept_unseen(legal, executor, observer)?;
            }
            Input::Move(legal) => self.named = Some(legal),
            Input::Made(legal) if legal.promotion.is_some() => self.promoting = Some(legal),
            Input::Made(legal) => self.accept_made(legal, executor, observer)?,
            Input::Promote(piece) => {
                let chosen = self.promoting.map(|to_queen| Move { promotion: Some(piece), ..to_queen });
                if let Some(legal) = chosen.filter(|&chosen| self.board().is_legal(chosen)) {
                    self.promoting = None;
                    self.accept_made(legal, executor, observer)?;
                }
            }
            Input::Lift(piece) => self.human.lift(piece, &mut self.table, executor, observer)?,
            Input::CarryOver(point) => executor.by_hand(|hand, plant| hand.carry_over(point, plant)),
            Input::SetDown(place) => self.set_down(place, executor, observer)?,
            Input::NewGame(written) => self.new_game(written.as_deref(), executor, observer)?,
            Input::Resume => {
                "game 1".clone_into(&mut self.table.name);
                self.table.game.seat_human(!self.side);
                self.confirm_start(executor, observer)?;
            }
            Input::PressClock => self.table.reader.press_clock(executor.now()),
            Input::TakeBack => self.take_back(executor, observer)?,
            Input::Vouch => self.hear_vouch(executor, observer),
            Input::Resign => {
                self.table.game.declared = Some(Ending::Resignation { winner: self.side });
                self.conclude(executor, observer);
            }
            Input::Abandon => self.conclude(executor, observer),
            Input::Tidy => self.tidy(executor, observer)?,
            Input::PutRight => {
                self.promoting = None;
                self.table.put_right_by_hand(executor, observer)?;
            }
            Input::Retry => self.is_halted = false,
            Input::Seat(name) => {
                self.robot = Player::named(&name, &self.lineup, 0)?;
                self.is_halted = false;
            }
            Input::StandIn(is_on) => {
                self.opponent = is_on.then(|| Player::named("random", &self.lineup, 1)).transpose()?;
            }
        }
        Ok(())
    }

    fn step(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<bool, RunError> {
        if self.is_over || self.is_halted || self.holding().is_some() {
            return Ok(false);
        }
        if self.script.is_none() && self.table.game.ending().is_some() {
            self.conclude(executor, observer);
            return Ok(true);
        }
        if self.awaits_move() || self.is_promoting() || !self.is_board_ready(executor, observer)? {
            return Ok(false);
        }
        match self.named.take() {
            Some(legal) => self.make_named(legal, executor, observer)?,
            None => self.move_by_robot(executor, observer).inspect_err(|_| self.is_halted = true)?,
        }
        Ok(true)
    }

    fn watch(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<Option<Input>, RunError> {
        self.table.reader.waits_for_clock = self.lineup.uses_clock && self.awaits_move();
        let made = match self.table.watch(executor, observer)? {
            Reading::Moved(legal) if self.awaits_move() => Some(legal),
            _ => None,
        };
        if executor.can_sense_pieces() && self.promoting != made {
            self.promoting = None;
            return Ok(made.map(Input::Made));
        }
        Ok(None)
    }
}
