//! Who plays, and from where.

use std::path::{Path, PathBuf};

use crate::{
    base::{
        document::{InputError, files},
        units::Seconds,
    },
    games::{
        Game, MemoryFile,
        chess::{
            Language, pgn, {self},
        },
        klondike::Draw,
    },
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum First {
    Player,
    Opponent,
    #[default]
    Alternate,
}

impl First {
    /// Whether the player starts the game with this index.
    pub fn is_player(self, game: usize) -> bool {
        self == Self::Player || (self == Self::Alternate && game.is_multiple_of(2))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Lineup {
    pub player: Option<String>,
    /// Who stands in for the human.
    pub opponent: Option<String>,
    pub seed: u64,
    pub first: Option<First>,
    /// The learner's file, or else the folder in which each game has one.
    pub memory: Option<PathBuf>,
    pub memory_folder: Option<PathBuf>,
    pub draw: Draw,
    /// The robot takes White.
    pub is_white: bool,
    pub start: cozy_chess::Board,
    /// A game to go on with, in place of the first.
    pub resumed: Option<chess::ChessGame>,
    /// Only the clock button ends a person's move.
    pub uses_clock: bool,
    pub move_time: Option<Seconds>,
    /// `NAME=VALUE` settings for a UCI engine.
    pub engine_options: Vec<String>,
}

impl Lineup {
    /// Goes on with the last game of a PGN file. Unless the sides are chosen, a person keeps the one tagged `human`.
    pub fn resume(&mut self, path: &Path, language: Language) -> Result<(), InputError> {
        let name = path.display().to_string();
        let mut games = pgn::Games::new(&name, files::decoding(files::open(path)?)).written_in(language);
        let refuse = |problem: String| InputError::new(problem, "give a file whose last game is unfinished").at(&name);
        let mut game =
            games.try_fold(None, |_, game| game.map(Some))?.ok_or_else(|| refuse("it holds no game".to_owned()))?;
        game.claims_draws = true;
        if let Some(ending) = game.ending() {
            return Err(refuse(format!("its last game is over ({})", ending.describe())));
        }
        if self.first.is_none() {
            let is_human = |side: &str| game.tags.iter().any(|(tag, name)| tag == side && name == "human");
            self.is_white = is_human("Black") && !is_human("White");
        }
        self.resumed = Some(game);
        Ok(())
    }

    pub fn memory_file(&self, game: Game) -> MemoryFile {
        let usual = self.memory_folder.as_ref().map(|folder| folder.join(format!("{}-learner.ron", game.name())));
        MemoryFile::new(self.memory.clone().or(usual))
    }
}
