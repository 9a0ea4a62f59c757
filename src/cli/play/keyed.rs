//! The games that are played by keys, in the terminal.

use std::collections::VecDeque;

use super::TerminalMatch;
use crate::{
    base::document::InputError,
    cli::{
        args::PlayArgs,
        terminal::{Reply, Terminal},
    },
    games::{
        Game, PieceKind,
        klondike::{Card, Pile, VisibleCards},
        tictactoe::{Board, Cell},
    },
    model::scene::Scene,
    run::{Basis, Observer, RunError},
    session::{
        Lineup, Results, Session,
        keyed::{Key, KeyedInput, KeyedPosition, KeyedSeries},
    },
};

pub(super) struct KeyedMatch<'a> {
    args: &'a PlayArgs,
    game: Game,
    typed: VecDeque<Key>,
}

impl<'a> KeyedMatch<'a> {
    pub fn new(args: &'a PlayArgs, scene: &Scene, lineup: &Lineup) -> Result<(Self, KeyedSeries), InputError> {
        let game = scene.game;
        let mut series = KeyedSeries::new(scene, lineup)?;
        series.tidies = args.tidy || (args.is_human(game) && game != Game::Klondike);
        Ok((Self { args, game, typed: VecDeque::new() }, series))
    }

    /// None once the human has quit.
    fn next_key(
        &mut self,
        session: &mut Session<KeyedSeries>,
        terminal: &mut Terminal,
    ) -> Result<Option<Key>, RunError> {
        let help = match self.game {
            Game::Hexapawn => {
                "Keys: two cells (8 5), * end game, 0 new game, # tidy, tournament to start afresh, q quit."
            }
            Game::Klondike => {
                "Keys: a pile or a card and its goal (3 5, w 2, 4 f, 7H 6), d draw, h hint, * end game, 0 new deal, q quit."
            }
            _ => "Keys: 1-9 a cell, * end game, 0 new game, # tidy, q quit.",
        };
        let is_halfway = matches!(
            session.activity.position(),
            KeyedPosition::Hexapawn(_, Some(_), _) | KeyedPosition::Klondike(_, Some(_))
        );
        let help = if is_halfway { "Where to?" } else { help };
        while self.typed.is_empty() {
            match terminal.ask(help, session)? {
                Reply::Quit => return Ok(None),
                Reply::FromRobot(KeyedInput::Keys(keys)) => self.typed.extend(keys),
                Reply::FromRobot(_) | Reply::MovedOn => {}
                Reply::Line(line) => match keys_in(&line, self.game) {
                    Some(keys) => self.typed.extend(keys),
                    None => terminal.say(&format!("`{line}` is not on the keypad.")),
                },
            }
        }
        Ok(self.typed.pop_front())
    }
}

impl TerminalMatch for KeyedMatch<'_> {
    type Activity = KeyedSeries;

    fn play(&mut self, session: &mut Session<KeyedSeries>, terminal: &mut Terminal) -> Result<(), RunError> {
        let is_human = self.args.is_human(self.game);
        let games = self.args.games.unwrap_or(if is_human { usize::MAX } else { 1 });
        terminal.expect_games(Some(if is_human { 1 } else { games }));
        session.take(KeyedInput::StandIn(!is_human), terminal)?;
        if self.args.new_tournament {
            press(Key::NewTournament, session, terminal)?;
        }
        let mut key = Some(Key::NewGame);
        loop {
            let series = &session.activity;
            let games_before = series.records().len();
            let shown = draw(&series.position());
            let was_playing = series.is_playing();
            match key {
                Some(key) => press(key, session, terminal)?,
                None => _ = session.step(terminal)?,
            }
            let series = &session.activity;
            let picture = draw(&series.position());
            let played = series.records().len();
            if (picture != shown || (series.is_playing() && !was_playing))
                && (is_human || self.game != Game::Klondike || !was_playing)
            {
                let is_a_guess = session.executor.basis() == Basis::Estimated;
                let remark = if is_a_guess { "   (estimated: no sensor confirms it)\n" } else { "" };
                session.say(&format!("{picture}{remark}"), terminal);
            }
            terminal.games_played(played);
            if played > games_before && self.args.tidy {
                press(Key::Tidy, session, terminal)?;
            }
            key = if is_human && played < games { self.next_key(session, terminal)? } else { None };
            if played >= games || (is_human && key.is_none()) {
                break;
            }
        }
        if session.activity.is_playing() {
            press(Key::EndGame, session, terminal)?;
            if self.args.tidy {
                press(Key::Tidy, session, terminal)?;
            }
        }
        Ok(())
    }

    fn results(series: &KeyedSeries) -> &Results {
        &series.results
    }

    fn is_playing(series: &KeyedSeries) -> bool {
        series.is_playing()
    }
}

fn press(key: Key, session: &mut Session<KeyedSeries>, terminal: &mut Terminal) -> Result<(), RunError> {
    session.take(KeyedInput::Keys(vec![key]), terminal)
}

fn keys_in(line: &str, game: Game) -> Option<Vec<Key>> {
    let keys_for = |word: &str| match word {
        "tournament" => Some(vec![Key::NewTournament]),
        "draw" | "end" | "new" | "tidy" | "hint" | "waste" | "foundation" => {
            word.chars().take(1).map(Key::with_legend).collect()
        }
        _ if game != Game::Klondike && word.contains(['w', 'f', 'd']) => None,
        _ if let Some(PieceKind::Card(card)) = PieceKind::named(&word.to_uppercase()) => Some(vec![Key::Card(card)]),
        _ if word.len() > if game == Game::TicTacToe { 1 } else { 2 } => None,
        _ => word.chars().map(Key::with_legend).collect(),
    };
    let line =
        line.to_lowercase().replace("new tournament", "tournament").replace(" game", "").replace([',', '-'], " ");
    Some(line.split_whitespace().map(keys_for).collect::<Option<Vec<Vec<Key>>>>()?.concat())
}

fn draw(position: &KeyedPosition) -> String {
    match position {
        KeyedPosition::TicTacToe(board, _) => draw_cells(*board, false),
        KeyedPosition::Hexapawn(board, ..) => draw_cells(*board, true),
        KeyedPosition::Klondike(view, _) => draw_cards(view),
    }
}

/// The field as the keypad shows it, with free cells numbered, or all.
fn draw_cells(board: Board, numbers_all: bool) -> String {
    let sign = |cell: Cell| match board.at(cell) {
        mark if numbers_all => format!("{}{}", cell.number(), mark.map_or(' ', |mark| mark.letter())),
        mark => mark.map_or(cell.number().to_string(), |mark| mark.letter().to_string()),
    };
    Cell::all().map(sign).collect::<Vec<_>>().chunks(3).map(|row| format!("   {}\n", row.join(" | "))).collect()
}

fn draw_cards(view: &VisibleCards) -> String {
    let names = |cards: &[Card]| cards.iter().map(|card| format!(" {card}")).collect::<String>();
    let column =
        |index: usize| format!("   {}:{}{}\n", index + 1, " #".repeat(view.hidden[index]), names(&view.open[index]));
    format!(
        "{}   w:{} ({} in the stock)\n   f:{}\n",
        (0..view.open.len()).map(column).collect::<String>(),
        names(&view.movable(Pile::Waste)),
        view.talon.len() - view.turned,
        names(&view.movable(Pile::Foundation))
    )
}
