//! Games of any kind, one after another: whose turn it is, when the robot parks, and how each game ended.

use super::{GameRecord, Results, mover::Mover};
use crate::{
    games::{GameResult, Layout},
    run::{Event, Executor, Observer, RunError},
};

/// The judge's word at the end of a game. The controller may never have noticed.
const STRAYED: &str = "Not every piece is where the robot believes it to be.";
const STOPS_HERE: &str = "The reeds do not show the position, so the game stops here.";

/// One game's `Rules` with its players.
pub trait Play: Send {
    /// Starts the game with this index, and has its pieces set out. The robot may do that only if `by_robot`.
    fn begin(&mut self, index: usize, by_robot: bool, mover: &mut Mover) -> Result<(), RunError>;

    fn is_robots_turn(&self) -> bool;

    /// Whether the next move is one that a person has still to choose.
    fn awaits_person(&self) -> bool {
        !self.is_robots_turn()
    }

    /// Whether the next move may be made on the table as it is now.
    fn is_table_ready(&mut self, _mover: &mut Mover) -> Result<bool, RunError> {
        Ok(true)
    }

    /// Makes a move of the robot's, or of whoever stands in for the person.
    fn make_move(&mut self, mover: &mut Mover) -> Result<(), RunError>;

    /// Whether somebody puts the pieces right when the sensors contradict the game. If not, the game stops.
    fn has_helper(&self) -> bool {
        false
    }

    fn result(&self) -> GameResult;

    fn is_over(&self) -> bool {
        self.result() != GameResult::Unfinished
    }

    /// Takes note of a game that was played to a result, and returns what there is to say.
    fn conclude(&mut self) -> Result<String, RunError>;
}

pub struct Series<P: Play + ?Sized> {
    pub play: Box<P>,
    pub results: Results,
    /// Whether the robot sets the pieces out for each game. Otherwise a simulated hand does, where there is one.
    pub tidies: bool,
    /// Where the pieces were sent.
    pub(super) layout: Layout,
    /// Where the pieces were seen as the last game ended, if not where they were sent.
    pub(super) strayed: Option<Layout>,
    /// Whether a player of ours takes the person's turns too.
    pub plays_itself: bool,
    /// Whether a person has moved in this game, so that starting anew would lose something.
    pub has_persons_move: bool,
    is_playing: bool,
    /// The robot's player failed or its move was refused, so it waits for something to be changed.
    is_halted: bool,
}

impl<P: Play + ?Sized> Series<P> {
    pub(super) fn of(play: Box<P>, layout: Layout) -> Self {
        Self {
            play,
            results: Results::default(),
            tidies: false,
            layout,
            strayed: None,
            plays_itself: false,
            has_persons_move: false,
            is_playing: false,
            is_halted: false,
        }
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    #[cfg(feature = "window")]
    pub fn is_halted(&self) -> bool {
        self.is_halted
    }

    pub fn records(&self) -> &[GameRecord] {
        &self.results.records
    }

    /// Whether the robot has still to answer the last move.
    pub fn owes_reply(&self) -> bool {
        self.is_playing && self.play.is_robots_turn()
    }

    /// Gives `work` the game, and the robot that moves its pieces.
    pub(super) fn with_mover<T>(
        &mut self,
        executor: &mut Executor,
        observer: &mut dyn Observer,
        work: impl FnOnce(&mut P, &mut Mover) -> T,
    ) -> T {
        work(&mut self.play, &mut Mover::new(&mut self.layout, executor, observer))
    }

    pub(super) fn new_game(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        observer.notice(Event::Clearing);
        let index = self.results.records.len();
        let by_robot = self.tidies || executor.truth().is_none();
        self.with_mover(executor, observer, |play, mover| play.begin(index, by_robot, mover))?;
        self.take_up_game();
        self.review(executor, observer)
    }

    /// Goes on with the game that stands on the table.
    pub(super) fn take_up_game(&mut self) {
        self.strayed = None;
        self.is_playing = true;
        self.is_halted = false;
    }

    /// Goes on with a game in which moves were taken back. If it had ended, its result no longer stands.
    pub(super) fn reopen_game(&mut self) {
        if !self.is_playing {
            self.results.records.pop();
        }
        self.take_up_game();
    }

    /// Lets a robot that could not move try again.
    pub(super) fn retry(&mut self) {
        self.is_halted = false;
    }

    /// Makes the next move, unless that waits for a person. Returns whether it did.
    pub(super) fn take_turn(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<bool, RunError> {
        if !self.is_move_due() || self.is_halted || !self.with_mover(executor, observer, P::is_table_ready)? {
            return Ok(false);
        }
        if let Err(error) = self.with_mover(executor, observer, P::make_move) {
            self.is_halted = self.is_move_due();
            return Err(error);
        }
        self.review(executor, observer)?;
        if !self.owes_reply() && executor.has_carried_since_parking() {
            executor.park(observer)?;
        }
        Ok(true)
    }

    fn is_move_due(&self) -> bool {
        self.is_playing && (self.plays_itself || !self.play.awaits_person())
    }

    /// Looks at the game after anything has changed it, and ends it if it is over or cannot go on.
    pub(super) fn review(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        self.is_halted &= self.is_move_due();
        if !self.is_playing {
            return Ok(());
        }
        let must_stop =
            self.with_mover(executor, observer, |play, mover| !play.has_helper() && mover.complaint().is_some());
        if must_stop {
            observer.say(STOPS_HERE);
            self.results.has_broken_off = true;
            // Even a win does not stand if the sensors do not show it.
            return self.end_with(GameResult::Unfinished, executor, observer);
        }
        if self.play.is_over() { self.end_game(executor, observer) } else { Ok(()) }
    }

    /// Ends the game as it stands.
    pub(super) fn end_game(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if self.is_playing { self.end_with(self.play.result(), executor, observer) } else { Ok(()) }
    }

    /// A robot that cannot sense its pieces plays on past a miss, so a result stands only if the bodies show it.
    fn end_with(
        &mut self,
        result: GameResult,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        let is_in_order = self.with_mover(executor, observer, |_, mover| mover.are_in_order());
        let result = if is_in_order { result } else { GameResult::Unfinished };
        let bodies = executor.seen_by_onlooker();
        self.is_playing = false;
        self.has_persons_move = false;
        self.results.has_broken_off |= !is_in_order;
        self.results.records.push(GameRecord { result, ..GameRecord::read(bodies) });
        self.strayed = (!is_in_order).then(|| bodies.standing_layout());
        observer.say(&match result {
            _ if !is_in_order => format!("{STRAYED} The game counts as unfinished."),
            GameResult::Unfinished => "The game is unfinished.".to_owned(),
            _ => self.play.conclude()?,
        });
        Ok(())
    }
}
