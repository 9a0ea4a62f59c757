//! Chess in the terminal.

mod human;
mod saves;

use saves::Saves;

use super::TerminalMatch;
use crate::{
    base::document::InputError,
    cli::{
        args::PlayArgs,
        output::tell,
        pgn_file::{
            PgnFile, {self},
        },
        terminal::Terminal,
    },
    games::{
        chess::{ChessGame, Set, pgn},
        {self},
    },
    run::{Observer, RunError},
    session::{
        Lineup, Results, Session,
        chess::{ChessInput, ChessSeries, Helper, read_stock},
    },
};

pub(super) struct ChessMatch<'a> {
    args: &'a PlayArgs,
    /// The games to follow, where no players choose the moves.
    script: Option<PgnFile>,
    saves: Saves,
}

impl<'a> ChessMatch<'a> {
    pub fn new(args: &'a PlayArgs, lineup: &Lineup, set: Set) -> Result<(Self, ChessSeries), RunError> {
        let mut saves = Saves::new(lineup.resumed.as_ref());
        args.save.iter().try_for_each(|path| saves.claim(path))?;
        let script = args.pgn.as_ref().map(|path| pgn_file::open(path, args.language.pgn_language)).transpose()?;
        let start = script.as_ref().map_or(&lineup.start, |file| &file.first_position).clone();
        let helper = match args.game.link.port {
            _ if script.is_some() || !args.is_human(games::Game::Chess) => Helper::Nobody,
            Some(_) => Helper::Person,
            None => Helper::SimulatedHand,
        };
        let series = ChessSeries::new(&Lineup { start, ..lineup.clone() }, set, helper)?;
        if !lineup.engine_options.is_empty() && !series.play.has_engine() {
            let problem = "--engine-option is given, but no UCI engine plays";
            return Err(InputError::new(problem, "name one with --player or --opponent").into());
        }
        Ok((Self { args, script, saves }, series))
    }

    fn play_one(
        &mut self,
        written: Option<ChessGame>,
        session: &mut Session<ChessSeries>,
        terminal: &mut Terminal,
    ) -> Result<(), RunError> {
        let is_resumed = self.args.game.resume.is_some() && session.activity.results.records.is_empty();
        session
            .take(if is_resumed { ChessInput::Resume } else { ChessInput::NewGame(written.map(Box::new)) }, terminal)?;
        let outcome = self.take_turns(session, terminal);
        let game = session.activity.play.game();
        let saved = self.saves.write(game, true);
        if outcome.is_err() || saved.is_err() {
            let path = if saved.is_ok() { self.saves.first_path() } else { None };
            let resume =
                path.map_or(String::new(), |path| format!("--resume {}, or without its history ", path.display()));
            let moves = pgn::write(game);
            let board = game.board();
            tell(format_args!("The game so far:\n\n{moves}To go on, add {resume}--fen \"{board}\"\n"));
        }
        outcome.and(saved.map_err(RunError::from))?;

        session.say(
            &human::draw(
                &read_stock(session.executor.seen_by_onlooker()),
                !session.activity.play.table.rules.robots_side,
            ),
            terminal,
        );
        terminal.games_played(session.activity.results.records.len());
        if self.args.tidy { session.take(ChessInput::Tidy, terminal) } else { Ok(()) }
    }

    fn take_turns(&mut self, session: &mut Session<ChessSeries>, terminal: &mut Terminal) -> Result<(), RunError> {
        while session.activity.is_playing() {
            if !session.step(terminal)? {
                self.saves.write(session.activity.play.game(), false)?;
                if let Some(input) = human::ask(session, &mut self.saves, terminal)? {
                    session.take(input, terminal)?;
                }
            }
        }
        Ok(())
    }
}

impl TerminalMatch for ChessMatch<'_> {
    type Activity = ChessSeries;

    fn play(&mut self, session: &mut Session<ChessSeries>, terminal: &mut Terminal) -> Result<(), RunError> {
        let (wanted, expected) = match &self.script {
            Some(file) => (self.args.games.unwrap_or(usize::MAX), file.count),
            None => (self.args.games.unwrap_or(1), Some(if terminal.has_human { 1 } else { usize::MAX })),
        };
        if let Some((asked, held)) =
            self.args.games.zip(expected).filter(|(asked, held)| self.script.is_some() && asked > held)
        {
            terminal.warn(&format!("--games is {asked}, but the file holds only {held}."));
        }
        terminal.expect_games(expected.map(|count| count.min(wanted)));
        while session.activity.results.records.len() < wanted && !terminal.has_quit {
            let written = match self.script.as_mut().map(|file| file.games.next()) {
                Some(None) => break,
                next => next.flatten().transpose()?,
            };
            self.play_one(written, session, terminal)?;
        }
        Ok(())
    }

    fn results(series: &ChessSeries) -> &Results {
        &series.results
    }

    fn is_playing(series: &ChessSeries) -> bool {
        series.is_playing() && !series.play.game().history().is_empty()
    }
}
