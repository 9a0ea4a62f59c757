//! The PGN files that a run keeps up to date. Only the game under way is written again.

use std::path::Path;

use crate::{
    base::document::{Destination, FileKind, InputError},
    games::chess::{ChessGame, pgn},
};

struct SavedGames {
    file: Destination,
    /// The bytes of the games before it.
    finished: usize,
}

pub struct Saves {
    files: Vec<SavedGames>,
    /// The game that is resumed, as it was saved. A file that ends with it may be written again.
    resumed: Option<String>,
}

impl Saves {
    pub fn new(resumed: Option<&ChessGame>) -> Self {
        Self { files: Vec::new(), resumed: resumed.map(pgn::write) }
    }

    pub fn first_path(&self) -> Option<&Path> {
        self.files.iter().find(|save| !save.file.is_device()).map(|save| save.file.path())
    }

    pub fn claim(&mut self, path: &Path) -> Result<(), InputError> {
        if self.files.iter().any(|save| save.file.path() == path) {
            return Ok(());
        }
        let before_resumed = self.resumed.as_ref().and_then(|game| {
            // Reading a pipe would wait for ever.
            if !path.is_file() {
                return None;
            }
            std::fs::read(path).ok()?.strip_suffix(game.as_bytes()).map(<[u8]>::len)
        });
        let file = match before_resumed {
            Some(_) => Destination::watch(path).and_then(|file| file.require_writable().map(|()| file))?,
            None => Destination::claim(path, FileKind::Other)?,
        };
        self.files.push(SavedGames { file, finished: before_resumed.unwrap_or(0) });
        Ok(())
    }

    pub fn add(&mut self, path: &Path, game: &ChessGame) -> Result<(), InputError> {
        self.claim(path)?;
        self.write(game, false)
    }

    pub fn write(&mut self, game: &ChessGame, is_last_time: bool) -> Result<(), InputError> {
        // What went down a pipe cannot be written again.
        for save in self.files.iter_mut().filter(|save| is_last_time || !save.file.is_device()) {
            let text = pgn::write(game);
            save.file.write_from(save.finished, text.as_bytes())?;
            if is_last_time {
                save.finished += text.len();
            }
        }
        self.resumed.take_if(|_| is_last_time);
        Ok(())
    }
}
