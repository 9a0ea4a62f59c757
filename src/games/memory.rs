//! The file in which a learner keeps what it knows.

use std::{
    cell::RefCell,
    path::{Path, PathBuf},
};

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    base::{
        Term,
        document::{Destination, Document, InputError, files},
        message,
    },
    games::Game,
};

pub(super) const VERSION: u32 = 1;

/// The file in which a learner keeps what it knows. With no path, nothing is kept.
#[derive(Debug, Default)]
pub struct MemoryFile {
    path: Option<PathBuf>,
    /// The file as it was last loaded or saved, so that a save notices another writer.
    seen: RefCell<Option<Destination>>,
}

impl MemoryFile {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self { path, seen: RefCell::default() }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// For a learner that is going to save, before it has learned anything that could be lost.
    pub fn require_writable(&self) -> Result<(), InputError> {
        let Some(path) = &self.path else { return Ok(()) };
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| files::unwritable(path, &error))?;
        Destination::watch(path)?.require_writable()
    }

    /// None if nothing has been saved yet. A damaged file is an error, so that nothing is written over it.
    pub(super) fn load<T: DeserializeOwned, Known>(
        &self,
        game: Game,
        check: impl FnOnce(T, &Document) -> Result<Known, InputError>,
    ) -> Result<Option<Known>, InputError> {
        let Some(path) = &self.path else { return Ok(None) };
        self.seen.replace(Some(Destination::watch(path)?));
        if !path.exists() {
            return Ok(None);
        }
        let read = || {
            let file = Document::read(path)?;
            file.require_version("learner's memory", VERSION)?;
            if file.get("learner") != Some(&format!("{game:?}")) {
                return Err(file.error(
                    "learner",
                    format!("this is not the memory of a {game} learner"),
                    "name another file",
                ));
            }
            check(file.parse()?, &file)
        };
        read().map(Some).map_err(|error| {
            error.also(message!["The file is left as it is: to start afresh, move it away", Term::OtherMemory])
        })
    }

    /// `keeps_old` leaves what the file held beside it.
    pub(super) fn save(&self, memory: &impl Serialize, keeps_old: bool) -> Result<(), InputError> {
        let Some(path) = &self.path else { return Ok(()) };
        self.require_writable()?;
        let style = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n");
        let text = ron::ser::to_string_pretty(memory, style).map_err(|error| files::unwritable(path, &error))?;
        let mut file = self.seen.take().map_or_else(|| Destination::watch(path), Ok)?;
        file.keeps_old = keeps_old;
        let written = file.write(format!("// What a boardtwin learner knows.\n{text}\n").as_bytes());
        self.seen.replace(Some(file));
        written.map(drop)
    }
}
