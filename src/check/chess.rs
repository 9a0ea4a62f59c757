//! The gantry's trials: whole games, with the gantry moving both sides.

use super::Trial;
use crate::{
    document::InputError,
    games::chess::{Game, pgn},
    referee::{Hookup, Observer, Rig, RunError, Setup, chess::Table},
};

const HARD_CASES: &str = include_str!("../../assets/hard-cases.pgn");

pub(super) fn hard_cases() -> Result<Vec<Trial>, InputError> {
    let names = HARD_CASES.lines().filter_map(|line| line.strip_prefix("[Event \"")?.strip_suffix("\"]"));
    let games = pgn::Games::new("hard cases", HARD_CASES.as_bytes());
    games
        .zip(names)
        .map(|(game, name)| Ok(Trial::Game { name: name.to_owned(), game: Box::new(game?), tidies: true }))
        .collect()
}

/// After a fault a hand puts the board right, so that each move is judged on its own.
pub(super) fn replay(
    setup: &Setup,
    name: &str,
    game: &Game,
    tidies: bool,
    observer: &mut dyn Observer,
) -> Result<Rig, RunError> {
    let mut table = Table::new(game.start());
    name.clone_into(&mut table.name);
    let mut rig = setup.hook_up(&table.layout(), &Hookup::default())?;
    for &(_, legal) in game.history() {
        let faults_before = rig.faults().len();
        table.carry_out(legal, &mut rig, observer)?;
        if rig.faults().len() > faults_before {
            table.put_right_by_hand(&mut rig, observer)?;
        }
    }
    if tidies {
        table.tidy(&mut rig, observer)?;
    }
    Ok(rig)
}
