//! Tic-tac-toe in the terminal.

use std::collections::VecDeque;

use super::Games;
use crate::{
    cli::{
        args::PlayArgs,
        terminal::{Answer, Terminal},
    },
    document::InputError,
    games::{
        Layout,
        tictactoe::{Board, Cell, start_layout},
    },
    players::tictactoe::{Player, random_cell},
    referee::{
        GameRecord, Lineup, Observer, Rig, RunError,
        tictactoe::{Key, Table},
    },
    units::{Dice, dice},
};

const KEYS: &str = "Keys: 1-9 a cell, * end game, 0 new game, # tidy, q quit.";

pub(super) struct Match<'a> {
    args: &'a PlayArgs,
    table: Table,
    opponent_dice: Dice,
    typed: VecDeque<Key>,
}

impl<'a> Match<'a> {
    pub fn new(args: &'a PlayArgs, lineup: &Lineup) -> Result<Self, InputError> {
        if !args.is_human() && args.opponent != "random" {
            return Err(InputError::unknown("tic-tac-toe opponent", &args.opponent, ["human", "random"]));
        }
        let player = Player::named_or_default(lineup.player.as_deref())?;
        Ok(Self {
            args,
            table: Table::new(player, lineup.seed),
            opponent_dice: dice(lineup.seed, 1),
            typed: VecDeque::new(),
        })
    }

    /// None once the human has quit.
    fn next_key(&mut self, rig: &mut Rig, terminal: &mut Terminal) -> Result<Option<Key>, RunError> {
        if !self.args.is_human() {
            if self.table.is_playing() {
                return Ok(random_cell(self.table.board(), &mut self.opponent_dice).map(Key::Cell));
            }
            if !self.args.tidy && !rig.is_real() {
                self.table.tidy_by_hand(rig, terminal)?;
            }
            return Ok(Some(Key::NewGame));
        }
        while self.typed.is_empty() {
            match terminal.ask(KEYS, |terminal| rig.idle(terminal).map(|()| rig.pressed_key()))? {
                Answer::Quit => return Ok(None),
                Answer::FromRobot(legend) => self.typed.extend(Key::with_legend(legend)),
                Answer::Line(line) => match keys_in(&line) {
                    Some(keys) => self.typed.extend(keys),
                    None => terminal.say(&format!("`{line}` is not on the keypad.")),
                },
            }
        }
        Ok(self.typed.pop_front())
    }
}

impl Games for Match<'_> {
    fn layout(&self) -> Layout {
        start_layout()
    }

    fn play(&mut self, rig: &mut Rig, terminal: &mut Terminal) -> Result<(), RunError> {
        let games = self.args.games.unwrap_or(if self.args.is_human() { usize::MAX } else { 1 });
        terminal.expect_games(Some(if self.args.is_human() { 1 } else { games }));
        let mut key = Some(Key::NewGame);
        while let Some(pressed) = key {
            let table = &mut self.table;
            let (games_before, board_before, was_playing) = (table.records().len(), table.board(), table.is_playing());
            table.press(pressed, rig, terminal)?;
            if table.board() != board_before || (table.is_playing() && !was_playing) {
                terminal.say(&draw(table.board()));
            }
            let played = table.records().len();
            terminal.games_played(played);
            if played > games_before && self.args.tidy {
                table.press(Key::Tidy, rig, terminal)?;
            }
            key = if played >= games { None } else { self.next_key(rig, terminal)? };
        }
        if self.table.is_playing() {
            self.table.press(Key::EndGame, rig, terminal)?;
        }
        Ok(())
    }

    fn records(&self) -> &[GameRecord] {
        self.table.records()
    }
}

fn keys_in(line: &str) -> Option<Vec<Key>> {
    let key_for = |word: &str| match word {
        "end" | "e" => Some(Key::EndGame),
        "new" | "n" => Some(Key::NewGame),
        "tidy" | "t" => Some(Key::Tidy),
        _ => word.parse().ok().and_then(Key::with_legend),
    };
    line.to_lowercase().replace(" game", "").replace(',', " ").split_whitespace().map(key_for).collect()
}

/// The field as the keypad shows it, with free cells numbered.
fn draw(board: Board) -> String {
    let signs: Vec<String> = Cell::all()
        .map(|cell| board.at(cell).map_or(cell.number().to_string(), |mark| mark.letter().to_string()))
        .collect();
    signs.chunks(3).map(|row| format!("   {}\n", row.join(" | "))).collect()
}
