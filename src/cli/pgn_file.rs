//! Opens `--pgn`.

use std::{io::BufReader, path::Path};

use cozy_chess::Board;

use crate::{
    document::{InputError, files},
    games::chess::{Game, pgn::Games},
};

pub struct PgnFile {
    /// Unknown for a pipe, which can be read only once.
    pub count: Option<usize>,
    pub first_position: Board,
    pub games: Box<dyn Iterator<Item = Result<Game, InputError>>>,
}

/// Reads a file through once first, so that a bad move late in it is reported before anything runs.
pub fn open(path: &Path) -> Result<PgnFile, InputError> {
    let name = path.display().to_string();
    let read = || files::open(path).map(|file| Games::new(&name, BufReader::new(file)));
    let count = if path.is_file() { Some(read()?.try_fold(0, |count, game| game.map(|_| count + 1))?) } else { None };
    let mut games = read()?.peekable();
    let empty = || InputError::new("it holds no game", "give a PGN file with moves such as `1. e4 e5`").at(&name);
    let first_position = games.peek().cloned().ok_or_else(empty)??.start().clone();
    Ok(PgnFile { count, first_position, games: Box::new(games) })
}
