//! Starts, ends and tidies any of these games, and keeps their results.

use super::Key;
use super::Mover;
use super::Play;
use super::Position;
use super::board_of;
use super::centring::Which;
use super::field_watch::Change;
use super::field_watch::FieldWatch;
use super::hexapawn;
use super::klondike;
use super::tictactoe;
use crate::base::document::InputError;
use crate::games::Game;
use crate::games::GameResult;
use crate::games::Layout;
use crate::games::PieceKind;
use crate::games::Slot;
use crate::games::stacks::rearrange;
use crate::games::stacks::stacks;
use crate::games::tictactoe::Store;
use crate::games::tictactoe::Supply;
use crate::model::scene::Scene;
use crate::run::Event;
use crate::run::Executor;
use crate::run::Observer;
use crate::run::RunError;
use crate::session::Activity;
use crate::session::GameRecord;
use crate::session::Lineup;
use crate::session::Results;
use crate::session::STOPS_HERE;
use crate::session::STRAYED;
use crate::sim::plant::Plant;

pub enum Input {
    Keys(Vec<Key>),
    /// Changes the robot's player.
    Seat(String),
    /// Whether the lineup's opponent takes the person's turns, and starts game after game.
    StandIn(bool),
}

pub struct Table {
    game: Game,
    supply: Supply,
    play: Box<dyn Play>,
    layout: Layout,
    /// Where the pieces were seen as a game ended, if not where they were sent.
    strayed: Option<Layout>,
    is_playing: bool,
    /// A person has moved in this game.
    has_moves: bool,
    plays_itself: bool,
    pub results: Results,
    news: Option<String>,
    field_watch: FieldWatch,
    /// The robot sets the pieces out for each game. Otherwise a simulated hand does, where there is one.
    pub tidies: bool,
    /// Since all tokens were last centred.
    tidyings: u32,
}

impl Table {
    pub fn new(scene: &Scene, lineup: &Lineup) -> Result<Self, InputError> {
        let (game, supply) = (scene.game, scene.table.supply);
        let mut play: Box<dyn Play> = match game {
            Game::Hexapawn => Box::new(hexapawn::Hexapawn::new(lineup)?),
            Game::Klondike => Box::new(klondike::Klondike::new(lineup)?),
            Game::TicTacToe | Game::Chess => Box::new(tictactoe::TicTacToe::new(lineup, supply)?),
        };
        let news = play.seat(lineup.player.as_deref().unwrap_or(play.players().0))?;
        Ok(Self {
            game,
            play,
            supply,
            layout: supply.start_layout(game),
            strayed: None,
            is_playing: false,
            has_moves: false,
            plays_itself: false,
            results: Results::default(),
            news,
            field_watch: FieldWatch::default(),
            tidies: false,
            tidyings: 0,
        })
    }

    pub fn is_playing(&self) -> bool {
        self.is_playing
    }

    pub fn game(&self) -> Game {
        self.game
    }

    /// Whether there is a game of a person's that starting anew would lose.
    pub fn has_moves(&self) -> bool {
        self.has_moves
    }

    pub fn records(&self) -> &[GameRecord] {
        &self.results.records
    }

    pub fn position(&self) -> Position {
        self.play.position(self.strayed.as_ref().unwrap_or(&self.layout))
    }

    pub fn players(&self) -> (&'static str, &'static [&'static str]) {
        self.play.players()
    }

    /// Does all that a key asks for, the robot's reply included.
    pub fn press(&mut self, key: Key, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        self.news.take().iter().for_each(|news| observer.say(news));
        let mut mover = Mover { layout: &mut self.layout, executor, observer };
        match (key, self.is_playing) {
            (Key::Cell(_) | Key::Placed(_) | Key::Card(_) | Key::Draw | Key::EndGame | Key::Hint, false) => {
                mover.say("No game is in progress. Press new game (0).")
            }
            (Key::Hint, true) => mover.say(&self.play.hint()),
            (Key::Tidy, true) if self.game.has_piles() => mover.say(&self.play.hint()),
            (Key::NewGame | Key::Tidy, true) => {
                mover.say("A game is in progress. Finish it, or press end game (*) first.")
            }
            (Key::NewTournament, _) if self.game != Game::Hexapawn => mover.say("Only hexapawn has tournaments."),
            (Key::NewTournament, _) => mover.say(&self.play.new_tournament()?),
            (Key::EndGame, true) => self.end_game(executor, observer)?,
            (Key::Tidy, false)
                if mover.are_in_order() && stacks(mover.layout) == stacks(&self.supply.start_layout(self.game)) =>
            {
                mover.say("The pieces are already in their places.")
            }
            (Key::Tidy, false) => {
                self.set_out(self.supply.start_layout(self.game), true, executor, observer)?;
                executor.park(observer)?;
            }
            (Key::NewGame, false) => {
                let layout = self.play.begin(self.results.records.len());
                self.set_out(layout, self.tidies || executor.truth().is_none(), executor, observer)?;
                self.is_playing = true;
                observer.say(&self.play.greeting(executor.can_see()));
                self.reply(executor, observer)?;
            }
            (Key::Cell(_) | Key::Placed(_) | Key::Card(_) | Key::Draw, true) => {
                self.has_moves = true;
                // If the robot's last move was refused, it still owes that move.
                if !self.play.is_robots_turn() {
                    self.play.enter(key, &mut mover)?;
                }
                self.reply(executor, observer)?;
            }
        }
        Ok(())
    }

    /// Centres all the tokens now, between games. Returns false if the robot does not do that.
    pub fn centre_tokens(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<bool, RunError> {
        if executor.scene().centres_every().is_none() || self.supply.tokens == Store::Feeds {
            return Ok(false);
        }
        self.tidyings = 0;
        Mover { layout: &mut self.layout, executor, observer }.centre_tokens(Which::All)
    }

    /// Has the stand-in take the human's turn, or starts a game.
    pub fn play_on(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if !self.is_playing {
            return self.press(Key::NewGame, executor, observer);
        }
        self.play.make_move(&mut Mover { layout: &mut self.layout, executor, observer })?;
        self.reply(executor, observer)
    }

    /// Makes the robot's move if one is due, ends a game that is over, and parks.
    fn reply(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        let mut mover = Mover { layout: &mut self.layout, executor, observer };
        if self.play.result() == GameResult::Unfinished && self.play.is_robots_turn() && !mover.senses_trouble() {
            self.play.make_move(&mut mover)?;
        }
        let must_stop = mover.senses_trouble();
        if must_stop {
            mover.say(STOPS_HERE);
            self.results.has_broken_off = true;
        }
        if must_stop || self.play.result() != GameResult::Unfinished {
            self.end_game(executor, observer)?;
        }
        executor.park(observer)
    }

    /// A robot that cannot sense its pieces plays on past a miss. The result stands only if the bodies show it,
    /// and no sensor contradicts it.
    fn end_game(&mut self, executor: &Executor, observer: &mut dyn Observer) -> Result<(), InputError> {
        let twin = executor.seen_by_onlooker();
        let is_in_order = stacks(&self.layout) == stacks(&twin.layout());
        let is_contradicted = executor.compare(executor.squares_of(&self.layout)).complaint().is_some();
        let result = if is_in_order && !is_contradicted { self.play.result() } else { GameResult::Unfinished };
        self.is_playing = false;
        self.has_moves = false;
        self.results.has_broken_off |= !is_in_order;
        self.results.records.push(GameRecord { result, placement: placement(self.game, twin) });
        self.strayed = (!is_in_order).then(|| twin.layout());
        observer.say(&match result {
            _ if !is_in_order => format!("{STRAYED} The game counts as unfinished."),
            GameResult::Unfinished => "The game was ended.".to_owned(),
            _ => self.play.conclude()?,
        });
        Ok(())
    }

    /// The robot goes by where it sent the pieces. What is astray after that is left to a hand.
    fn set_out(
        &mut self,
        goal: Layout,
        by_robot: bool,
        executor: &mut Executor,
        observer: &mut dyn Observer,
    ) -> Result<(), RunError> {
        observer.notice(Event::Clearing);
        let mut mover = Mover { layout: &mut self.layout, executor, observer };
        let transfers = rearrange(mover.layout, &goal, &self.supply.slots(self.game));
        // A feed holds one token, so the rest have nowhere to go.
        if by_robot && self.supply.tokens != Store::Feeds && !transfers.is_empty() && !mover.senses_trouble() {
            mover.say("Setting the pieces out.");
            mover.carry(transfers)?;
            self.tidyings += 1;
            if let Some(every) = mover.executor.scene().centres_every()
                && !mover.has_reason_to_doubt()
                && !mover.executor.can_see()
            {
                let is_time_for_all = self.tidyings >= every;
                mover.centre_tokens(if is_time_for_all { Which::All } else { Which::ThoseThatHaveCrept })?;
                if is_time_for_all {
                    self.tidyings = 0;
                }
            }
        }
        let has_strayed = mover.senses_trouble() || !mover.are_in_order();
        if has_strayed {
            observer.say("Some pieces have strayed.");
            executor.note_strays();
        }
        if has_strayed || stacks(&self.layout) != stacks(&goal) {
            executor.set_out_by_hand(&goal, &setting_out(&goal, executor.scene()), observer)?;
        }
        executor.doubt_sensors(&goal, observer)?;
        executor.confirm(executor.squares_of(&goal), observer);
        self.layout = goal;
        self.strayed = None;
        Ok(())
    }
}

impl Activity for Table {
    type Input = Input;

    fn layout(&self) -> Layout {
        self.supply.start_layout(self.game)
    }

    fn begin(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        if executor.can_sense_pieces() { executor.await_sensors(observer) } else { Ok(()) }
    }

    fn take(&mut self, input: Input, executor: &mut Executor, observer: &mut dyn Observer) -> Result<(), RunError> {
        match input {
            Input::Keys(keys) => keys.into_iter().try_for_each(|key| self.press(key, executor, observer))?,
            Input::Seat(name) => self.play.seat(&name)?.iter().for_each(|news| observer.say(news)),
            Input::StandIn(is_on) => self.plays_itself = is_on,
        }
        Ok(())
    }

    fn step(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<bool, RunError> {
        if self.plays_itself {
            self.play_on(executor, observer)?;
        }
        Ok(self.plays_itself)
    }

    fn watch(&mut self, executor: &mut Executor, observer: &mut dyn Observer) -> Result<Option<Input>, RunError> {
        executor.idle(observer)?;
        let reading = executor.glance(observer)?.filter(|_| executor.can_see());
        let seen = match reading
            .and_then(|reading| self.field_watch.follow(&reading, board_of(&self.layout), self.is_playing, observer))
        {
            Some(Change::Placed(cell)) => Some(Key::Placed(cell)),
            Some(Change::Cleared) => {
                self.layout = self.layout();
                if executor.truth().is_none() {
                    executor.by_hand(|hand, plant| hand.set_out(&self.layout, plant));
                }
                Some(Key::NewGame)
            }
            None => None,
        };
        Ok(seen.or(executor.pressed_key().and_then(Key::with_legend)).map(|key| Input::Keys(vec![key])))
    }
}

/// On a board that is marked with squares, it names those.
fn setting_out(goal: &Layout, scene: &Scene) -> String {
    let name = |slot: &Slot| scene.table.square_of(slot).map_or(slot.clone(), |square| Slot::new(square.to_string()));
    let named: Layout = goal.iter().map(|(slot, piece)| (name(slot), *piece)).collect();
    let how = if scene.table.has_piles() { "each pile from its bottom" } else { "with nothing anywhere else" };
    format!("Set the pieces out, {how}: {}.", describe(&named))
}

/// As in `1a: 7H 2C; stock: KD`.
fn describe(layout: &Layout) -> String {
    let pile = |(slot, pieces): (_, Vec<PieceKind>)| {
        format!("{slot}: {}", pieces.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(" "))
    };
    stacks(layout).into_iter().map(pile).collect::<Vec<_>>().join("; ")
}

/// The position, read from the bodies.
fn placement(game: Game, plant: &Plant) -> String {
    if game.has_piles() { describe(&plant.layout()) } else { board_of(&plant.layout()).to_string() }
}

/// What the bodies show of a game whose moves nobody followed.
pub fn read(game: Game, plant: &Plant) -> GameRecord {
    let result = if game == Game::TicTacToe { board_of(&plant.layout()).result() } else { GameResult::Unfinished };
    GameRecord { result, placement: placement(game, plant) }
}
