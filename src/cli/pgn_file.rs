//! Opens `--pgn`.

use std::path::Path;

use cozy_chess::Board;

use crate::{
    base::document::{InputError, files},
    games::chess::{ChessGame, Language, pgn::Games},
};

/// The games before the first move are held in memory.
const MOST_EMPTY_GAMES: usize = 1000;

pub struct PgnFile {
    /// Unknown for a pipe, which can be read only once.
    pub count: Option<usize>,
    pub first_position: Board,
    pub games: Box<dyn Iterator<Item = Result<ChessGame, InputError>>>,
}

/// Reads a file through once first, so that a bad move late in it is reported before anything runs.
/// One with no move at all is refused, since nothing could be learned from it.
pub fn open(path: &Path, language: Option<Language>) -> Result<PgnFile, InputError> {
    let name = path.display().to_string();
    let language = language.unwrap_or_default();
    let read = || files::open(path).map(|file| Games::new(&name, files::decoding(file)).written_in(language));
    let mut games = read()?;
    let mut first_games: Vec<ChessGame> = Vec::new();
    while first_games.last().is_none_or(|game| game.history().is_empty()) {
        let next = if first_games.len() < MOST_EMPTY_GAMES { games.next() } else { None };
        let Some(game) = next else {
            let problem = match first_games.len() {
                0 => "it holds no game".to_owned(),
                MOST_EMPTY_GAMES => format!("none of its first {MOST_EMPTY_GAMES} games has a move"),
                _ => "none of its games has a move".to_owned(),
            };
            return Err(InputError::new(problem, "give a PGN file with moves such as `1. e4 e5`").at(&name));
        };
        first_games.push(game?);
    }
    let count = if path.is_file() { Some(read()?.try_fold(0, |count, game| game.map(|_| count + 1))?) } else { None };
    let first_position = first_games[0].start().clone();
    Ok(PgnFile { count, first_position, games: Box::new(first_games.into_iter().map(Ok).chain(games)) })
}
