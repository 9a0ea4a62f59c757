//! One game of chess on the robot's board: the robot's moves carried out, and a person's read from the reeds.

use cozy_chess::Board;
use cozy_chess::Color;
use cozy_chess::Move;

use super::bodies::finish;
use super::bodies::read_stock;
use super::jobs::jobs_for;
use crate::games::GameResult;
use crate::games::Layout;
use crate::games::chess::Action;
use crate::games::chess::Game;
use crate::games::chess::Place;
use crate::games::chess::Reader;
use crate::games::chess::Reading;
use crate::games::chess::Set;
use crate::games::chess::Stock;
use crate::games::chess::notation::numbered;
use crate::games::chess::notation::san;
use crate::run::Executor;
use crate::run::Observer;
use crate::run::Question;
use crate::run::RunError;
use crate::session::GameRecord;
use crate::sim::plant::Plant;

pub struct Table {
    pub game: Game,
    /// What faults are put down to, such as "game 3".
    pub name: String,
    /// Where the pieces were sent. The graveyards have no reeds, so there it is only belief.
    pub(super) stock: Stock,
    /// The stock before each move.
    earlier: Vec<Stock>,
    pub(super) set: Set,
    /// A sensor that has failed is found and played around. In a check it is a fault.
    pub(super) doubts_sensors: bool,
    pub(super) reader: Reader,
    reading: Reading,
}

impl Table {
    pub fn new(start: &Board, set: Set) -> Self {
        Self {
            game: Game::from_position(start.clone()),
            name: String::new(),
            stock: set.stock_for(start),
            earlier: Vec::new(),
            set,
            doubts_sensors: false,
            reader: Reader::new(start),
            reading: Reading::Still,
        }
    }

    /// A game that was broken off, with each captured piece where it was put then.
    pub(super) fn resuming(game: &Game, set: Set) -> Self {
        let mut table = Self::new(game.start(), set);
        for (board, legal) in game.history() {
            table.earlier.push(table.stock.clone());
            table.stock.plan_move(board, *legal).into_iter().for_each(|action| table.stock.apply(action));
        }
        table.game = game.clone();
        table.read_afresh();
        table
    }

    pub fn layout(&self) -> Layout {
        self.set.shown(&self.stock).layout()
    }

    /// What the reeds made of the board at the last `watch`.
    pub fn reading(&self) -> Reading {
        self.reading
    }

    /// Before a real robot's first game. Without reeds, only a person can tell that an unusual position is set out.
    pub(super) fn ask_for_start(&self, can_sense: bool, observer: &mut dyn Observer) -> Result<(), RunError> {
        let is_usual = self.stock == Stock::of(&Board::default());
        match (is_usual, can_sense) {
            (true, true) => Ok(()),
            (true, false) => {
                let rest = if self.set.has_graveyards { ", and empty the graveyards" } else { "" };
                observer.require(Question::Briefing(&format!("Set the pieces out for a new game{rest}.")))
            }
            (false, true) => observer.require(Question::Briefing(&self.setting_out())),
            (false, false) => observer.require(Question::Confirm(&format!("{} Is that done?", self.setting_out()))),
        }
    }

    fn setting_out(&self) -> String {
        if !self.set.has_graveyards {
            return format!("Set the pieces out as {}.", self.stock.placement());
        }
        let in_graveyards: Vec<String> = Place::all()
            .filter(|place| place.square().is_none())
            .filter_map(|place| Some(format!("{} on {}", self.stock.at(place)?.letter(), place.slot())))
            .collect();
        let graveyards = if in_graveyards.is_empty() { "nothing".to_owned() } else { in_graveyards.join(", ") };
        format!("Set the pieces out as {}, with {graveyards} in the graveyards.", self.stock.placement())
    }

    /// Makes one turn of a game that was written down; with none, the side passes.
    pub fn follow(
        &mut self,
        turn: Option<Move>,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        let Some(legal) = turn else {
            observer.say(&numbered(self.game.board(), "--"));
            self.game.pass();
            self.read_afresh();
            return Ok(());
        };
        self.carry_out(legal, executor, observer)
    }

    /// Begins another game. A hand sets the pieces out unless they already stand right.
    pub fn restart(
        &mut self,
        start: &Board,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        *self = Self { doubts_sensors: self.doubts_sensors, ..Self::new(start, self.set) };
        if self.bodies_agree(executor.seen_by_onlooker()) { Ok(()) } else { self.put_right_by_hand(executor, observer) }
    }

    /// The robot makes a legal move.
    pub fn carry_out(
        &mut self,
        legal: Move,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        let written = self.announce(legal, observer);
        executor.occasion = Some(if self.name.is_empty() { written } else { format!("{}, {written}", self.name) });
        let before = self.stock.clone();
        self.perform(&before.plan_move(self.game.board(), legal), executor, observer)?;
        self.earlier.push(before);
        self.game.play(legal);
        self.confirm(executor, observer).map(drop)
    }

    /// The robot undoes the last moves, if there are as many.
    pub(super) fn take_back(
        &mut self,
        count: usize,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        let Some(kept) = self.earlier.len().checked_sub(count) else {
            observer.say("There is no move of yours to take back.");
            return Ok(());
        };
        let written: Vec<String> =
            self.game.history()[kept..].iter().map(|(board, legal)| numbered(board, san(board, *legal))).collect();
        observer.say(&format!("Taking back {}.", written.join(" and ")));
        executor.occasion = Some(format!("taking back {}", written.join(" and ")));
        self.perform(&self.stock.plan_towards(&self.earlier[kept]), executor, observer)?;
        for _ in self.earlier.drain(kept..) {
            self.game.take_back();
        }
        self.confirm(executor, observer).map(drop)
    }

    /// The robot sets the board up for a new game.
    pub fn tidy(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        observer.say("Tidying.");
        executor.occasion =
            Some(format!("tidying after {}", if self.name.is_empty() { "the game" } else { &self.name }));
        self.perform(&self.stock.plan_towards(&self.set.stock_for(&Board::default())), executor, observer)?;
        self.game = Game::default();
        self.earlier.clear();
        self.confirm(executor, observer).map(drop)
    }

    /// Lets a tick pass, and tells what the reeds make of the board.
    pub fn watch(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<Reading, RunError> {
        executor.idle(observer)?;
        self.reader.ignored = executor.faulty_sensors;
        self.reader.black = executor.dark_squares();
        if executor.take_press() {
            self.reader.press_clock(executor.now());
        }
        let reading =
            executor.sensed().reeds.map_or(Reading::Still, |reeds| self.reader.observe(reeds, executor.now()));
        if std::mem::replace(&mut self.reading, reading) != reading
            && let Some(complaint) = reading.complaint()
        {
            observer.warn(&format!("The board shows no finished legal move: {complaint}."));
        }
        Ok(reading)
    }

    /// Takes in a legal move that a hand has made.
    pub fn accept(&mut self, legal: Move, executor: &mut Executor, observer: &mut dyn Observer) {
        self.announce(legal, observer);
        let actions = self.stock.plan_move(self.game.board(), legal);
        self.earlier.push(self.stock.clone());
        for &action in &actions {
            if let Action::Carry(from, to) = action
                && self.set.has_graveyards
                && let Some(man) = self.stock.at(from).filter(|_| executor.truth().is_none() && to.square().is_none())
            {
                observer.say(&format!("Put the {} on {}, where the robot will look for it.", man.name(), to.slot()));
            }
            self.stock.apply(action);
        }
        self.game.play(legal);
        self.read_afresh();
        executor.by_hand(|hand, plant| finish(&actions, &self.stock, hand, plant));
    }

    /// Undoes a legal move that a hand has made in the twin alone.
    pub(super) fn undo_in_twin(&self, legal: Move, executor: &mut Executor) {
        let actions = self.stock.plan_move(self.game.board(), legal);
        executor.by_hand(|hand, plant| finish(&actions, &self.stock, hand, plant));
    }

    /// A simulated person sees the board, and puts right what has strayed.
    pub(super) fn put_strays_right(
        &self,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        if executor.truth().is_none_or(|truth| self.bodies_agree(truth.in_sight())) {
            return Ok(());
        }
        observer.say("A simulated hand puts the board right.");
        executor.note_strays();
        executor.by_hand(|hand, plant| hand.set_out(&self.layout(), plant));
        executor.await_sensors(observer)
    }

    /// Reeds that show the position overrule an estimate that does not.
    pub(super) fn correct_estimate(&self, executor: &mut Executor, observer: &mut dyn Observer) {
        let is_sensed = executor.can_sense_pieces() && self.complaint(executor).is_none();
        if is_sensed && executor.estimate().is_some() && !self.bodies_agree(executor.seen_by_onlooker()) {
            observer.say("The reeds show the position, though the twin did not, so the twin is set to match.");
            executor.by_hand(|hand, plant| hand.set_out(&self.layout(), plant));
        }
    }

    /// What the controller's own sensors find wrong. Without reeds it notices nothing.
    pub fn complaint(&self, executor: &Executor) -> Option<String> {
        executor.compare(self.game.board().occupied()).complaint()
    }

    pub fn put_right_by_hand(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        executor.forget_position();
        executor.set_out_by_hand(&self.layout(), &self.setting_out(), observer)
    }

    /// The game's result for a robot that plays `side`. It stands only if the bodies show that position.
    pub fn record(&self, side: Color, twin: &Plant) -> GameRecord {
        let placement = read_stock(twin).placement();
        let result =
            if placement == self.stock.placement() { self.game.result_for(side) } else { GameResult::Unfinished };
        GameRecord { result, placement }
    }

    /// Whether every body stands on its place. That is for the judge and the hand to know, and not the controller.
    pub fn bodies_agree(&self, twin: &Plant) -> bool {
        read_stock(twin) == self.set.shown(&self.stock)
    }

    pub(super) fn read_afresh(&mut self) {
        self.reader = Reader::new(self.game.board());
        self.reading = Reading::Still;
    }

    fn announce(&self, legal: Move, observer: &mut dyn Observer) -> String {
        let written = numbered(self.game.board(), san(self.game.board(), legal));
        observer.say(&written);
        written
    }

    fn perform(
        &mut self,
        actions: &[Action],
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        let jobs = jobs_for(actions, &self.stock, self.set, executor.scene().table.drop_off());
        executor.perform(&jobs, observer)?;
        actions.iter().for_each(|&action| self.stock.apply(action));
        Ok(())
    }

    /// Returns false if the reeds contradict the position, which is a fault.
    pub(super) fn confirm(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<bool, RunError> {
        self.read_afresh();
        if self.doubts_sensors {
            executor.doubt_sensors(&self.layout(), observer)?;
        }
        self.correct_estimate(executor, observer);
        Ok(executor.confirm(self.game.board().occupied(), observer))
    }
}
