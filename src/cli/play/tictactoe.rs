//! Tic-tac-toe in the terminal.

use std::collections::VecDeque;

use super::Terminal;
use crate::{
    cli::args::PlayArgs,
    document::InputError,
    games::tictactoe::{Board, Cell, start_layout},
    players::tictactoe::{Player, random_cell},
    referee::{
        GameRecord, Lineup, Observer, Rig, RunError, Setup,
        tictactoe::{Key, Table},
    },
    units::dice,
};

const KEYS: &str = "Keys: 1-9 a cell, * end game, 0 new game, # tidy, q quit.";

pub(super) fn play(
    args: &PlayArgs,
    setup: &Setup,
    lineup: &Lineup,
    terminal: &mut Terminal,
) -> Result<(Rig, Vec<GameRecord>), RunError> {
    if !args.is_human() && args.opponent != "random" {
        return Err(InputError::unknown("tic-tac-toe opponent", &args.opponent, ["human", "random"]).into());
    }
    let (seed, games) = (lineup.seed, args.games.unwrap_or(if args.is_human() { usize::MAX } else { 1 }));
    terminal.expect_games(Some(if args.is_human() { 1 } else { games }));
    let player = lineup.player.as_deref().map_or(Ok(Player::default()), Player::named)?;
    let (mut table, mut rig) = (Table::new(player, seed), setup.simulate(&start_layout()));
    let (mut opponent_dice, mut typed) = (dice(seed, 1), VecDeque::new());
    let mut key = Some(Key::NewGame);
    while let Some(pressed) = key {
        let (games_before, board_before, was_playing) = (table.records().len(), table.board(), table.is_playing());
        table.press(pressed, &mut rig, terminal)?;
        if table.board() != board_before || (table.is_playing() && !was_playing) {
            terminal.say(&draw(table.board()));
        }
        let played = table.records().len();
        terminal.games_played(played);
        if played > games_before && args.tidy {
            table.press(Key::Tidy, &mut rig, terminal)?;
        }
        key = match args.is_human() {
            _ if played >= games => None,
            true => next_typed(&mut typed, terminal),
            false if table.is_playing() => random_cell(table.board(), &mut opponent_dice).map(Key::Cell),
            false => {
                if !args.tidy {
                    table.tidy_by_hand(&mut rig);
                }
                Some(Key::NewGame)
            }
        };
    }
    if table.is_playing() {
        table.press(Key::EndGame, &mut rig, terminal)?;
    }
    Ok((rig, table.records().to_vec()))
}

fn next_typed(typed: &mut VecDeque<Key>, terminal: &mut Terminal) -> Option<Key> {
    while typed.is_empty() {
        let line = terminal.ask(KEYS)?;
        let key_for = |word: &str| match word {
            "end" | "e" => Some(Key::EndGame),
            "new" | "n" => Some(Key::NewGame),
            "tidy" | "t" => Some(Key::Tidy),
            _ => word.parse().ok().and_then(Key::with_legend),
        };
        let keys: Option<Vec<Key>> =
            line.to_lowercase().replace(" game", "").replace(',', " ").split_whitespace().map(key_for).collect();
        match keys {
            Some(keys) => typed.extend(keys),
            None => terminal.say(&format!("`{line}` is not on the keypad.")),
        }
    }
    typed.pop_front()
}

/// The field as the keypad shows it, with free cells numbered.
fn draw(board: Board) -> String {
    let signs: Vec<String> = Cell::all()
        .map(|cell| board.at(cell).map_or(cell.number().to_string(), |mark| mark.letter().to_string()))
        .collect();
    signs.chunks(3).map(|row| format!("   {}\n", row.join(" | "))).collect()
}
