//! Chess in the terminal.

mod human;

use cozy_chess::{Board, Color};

use super::Games;
use crate::{
    cli::{
        args::PlayArgs,
        output::tell,
        pgn_file::{self, PgnFile},
        terminal::Terminal,
    },
    document::{InputError, files},
    games::{
        Layout,
        chess::{Ending, Game, pgn},
    },
    referee::{
        First, GameRecord, Lineup, Observer, Rig, RunError,
        chess::{Player, Table},
    },
};

/// Where the moves come from.
enum Source {
    Script(PgnFile),
    /// The robot's player, and its opponent unless that is a human.
    Players(Box<Player>, Option<Box<Player>>),
}

pub(super) struct Match<'a> {
    args: &'a PlayArgs,
    side: Color,
    alternates: bool,
    start: Board,
    source: Source,
    table: Table,
    records: Vec<GameRecord>,
    /// The games before this one, for `--save`.
    saved: String,
}

impl<'a> Match<'a> {
    pub fn new(args: &'a PlayArgs, lineup: &Lineup) -> Result<Self, RunError> {
        args.save.iter().try_for_each(|path| files::require_new(path))?;
        let source = match &args.pgn {
            Some(path) => Source::Script(pgn_file::open(path)?),
            None => {
                let robot = Player::of_robot(lineup)?;
                let opponent = lineup.opponent.as_ref().map(|name| Player::named(name, lineup, 1)).transpose()?;
                if !lineup.engine_options.is_empty() && !opponent.iter().chain([&robot]).any(Player::is_engine) {
                    return Err(InputError::new(
                        "--engine-option is given, but no UCI engine plays",
                        "name one with --player or --opponent",
                    )
                    .into());
                }
                Source::Players(Box::new(robot), opponent.map(Box::new))
            }
        };
        let start = if let Source::Script(file) = &source { file.first_position.clone() } else { lineup.start.clone() };
        let side = if lineup.is_white { Color::White } else { Color::Black };
        Ok(Self {
            args,
            side,
            alternates: lineup.first == Some(First::Alternate),
            table: Table::new(&start),
            start,
            source,
            records: Vec::new(),
            saved: String::new(),
        })
    }

    fn play_one(&mut self, script: Option<&Game>, rig: &mut Rig, terminal: &mut Terminal) -> Result<(), RunError> {
        self.table.restart(script.map_or(&self.start, Game::start), rig, terminal)?;
        self.table.name = format!("game {}", self.records.len() + 1);
        self.table.game.tags = match &self.source {
            Source::Script(_) => script.map(|script| script.tags.clone()).unwrap_or_default(),
            Source::Players(robot, _) => {
                pgn::player_tags(self.side, &robot.name, self.args.opponent.as_deref().unwrap_or("human"))
            }
        };
        let outcome = self.make_moves(script, rig, terminal);
        self.save()?;
        if outcome.is_err() {
            let game = &self.table.game;
            tell(format_args!("The game so far:\n\n{}To go on, add --fen \"{}\"\n", pgn::write(game), game.board()));
        }
        outcome?;

        self.saved.extend(self.args.save.as_ref().map(|_| pgn::write(&self.table.game)));
        terminal.say(&human::draw(self.table.game.board(), !self.side));
        terminal.say(&self.table.game.ending().map_or("The game is unfinished".to_owned(), Ending::describe));
        self.records.push(self.table.record(self.side, rig.twin()));
        terminal.games_played(self.records.len());
        if self.args.tidy {
            if !self.table.is_in_order(rig) {
                self.table.put_right_by_hand(rig, terminal)?;
            }
            self.table.tidy(rig, terminal)?;
        }
        Ok(())
    }

    fn make_moves(&mut self, script: Option<&Game>, rig: &mut Rig, terminal: &mut Terminal) -> Result<(), RunError> {
        if rig.is_real() && !terminal.has_human && !self.table.confirm(rig, terminal) {
            return Ok(());
        }
        self.table.game.claims_draws = script.is_none();
        loop {
            let is_humans_turn = terminal.has_human && self.table.game.board().side_to_move() != self.side;
            let is_over = script.is_none() && self.table.game.ending().is_some();
            if terminal.has_human
                && !is_over
                && !is_humans_turn
                && !human::wait_until_right(&mut self.table, rig, terminal)?
            {
                return Ok(());
            }
            let game = &self.table.game;
            let next = match &mut self.source {
                Source::Script(_) => {
                    script.and_then(|script| script.history().get(game.history().len())).map(|&(_, legal)| legal)
                }
                _ if is_over => None,
                _ if is_humans_turn => {
                    self.save()?;
                    if human::take_turn(&mut self.table, rig, terminal)? { continue } else { None }
                }
                Source::Players(_, Some(opponent)) if game.board().side_to_move() != self.side => {
                    opponent.choose(game)?
                }
                Source::Players(robot, _) => robot.choose(game)?,
            };
            let Some(legal) = next else {
                self.table.game.declared = self.table.game.declared.or(script.and_then(|script| script.declared));
                return Ok(());
            };
            self.table.carry_out(legal, rig, terminal)?;
            if !terminal.has_human && !self.table.is_in_order(rig) {
                terminal.say("A piece is not where it belongs, so the game stops here.");
                return Ok(());
            }
        }
    }

    fn save(&self) -> Result<(), InputError> {
        self.args
            .save
            .iter()
            .try_for_each(|path| files::write(path, (self.saved.clone() + &pgn::write(&self.table.game)).as_bytes()))
    }
}

impl Games for Match<'_> {
    fn layout(&self) -> Layout {
        self.table.layout()
    }

    fn play(&mut self, rig: &mut Rig, terminal: &mut Terminal) -> Result<(), RunError> {
        let (wanted, expected) = match &self.source {
            Source::Script(file) => (self.args.games.unwrap_or(usize::MAX), file.count),
            Source::Players(..) => {
                (self.args.games.unwrap_or(1), Some(if terminal.has_human { 1 } else { usize::MAX }))
            }
        };
        terminal.expect_games(expected.map(|count| count.min(wanted)));
        while self.records.len() < wanted && !terminal.has_quit {
            let script = match &mut self.source {
                Source::Script(file) => Some(if let Some(game) = file.games.next() { game? } else { break }),
                Source::Players(..) => None,
            };
            self.play_one(script.as_ref(), rig, terminal)?;
            self.side = if self.alternates { !self.side } else { self.side };
        }
        Ok(())
    }

    fn records(&self) -> &[GameRecord] {
        &self.records
    }
}
