//! The file in which a learner keeps what it knows.

use std::path::PathBuf;

use serde::{Serialize, de::DeserializeOwned};

use crate::{
    document::{Document, InputError, files},
    games::Game,
};

pub(super) const VERSION: u32 = 1;

/// With no path, nothing is kept.
#[derive(Clone, Debug, Default)]
pub struct MemoryFile(pub Option<PathBuf>);

impl MemoryFile {
    /// None if nothing has been saved yet. A damaged file is an error, so that nothing is written over it.
    pub(super) fn load<T: DeserializeOwned, Known>(
        &self,
        game: Game,
        check: impl FnOnce(T, &Document) -> Result<Known, InputError>,
    ) -> Result<Option<Known>, InputError> {
        let Some(path) = self.0.as_ref().filter(|path| path.exists()) else { return Ok(None) };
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
            error.also("The file is left as it is: to start afresh, move it away or name another with --memory")
        })
    }

    /// `keeps_old` leaves what the file held beside it.
    pub(super) fn save(&self, memory: &impl Serialize, keeps_old: bool) -> Result<(), InputError> {
        let Some(path) = &self.0 else { return Ok(()) };
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| files::unwritable(path, &error))?;
        let style = ron::ser::PrettyConfig::new().depth_limit(2).new_line("\n");
        let text = ron::ser::to_string_pretty(memory, style).map_err(|error| files::unwritable(path, &error))?;
        (if keeps_old { files::replace } else { files::write })(
            path,
            format!("// What a boardtwin learner knows.\n{text}\n").as_bytes(),
        )
    }
}
