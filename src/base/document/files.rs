//! Reading users' files. `Destination` writes them.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::InputError;

pub fn open(path: &Path) -> Result<File, InputError> {
    File::open(path).map_err(|error| unreadable(path, &error))
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> InputError {
    InputError::new(format!("cannot read it: {error}"), "check the path and its permissions")
        .at(path.display().to_string())
}

pub fn unwritable(path: &Path, error: &dyn std::error::Error) -> InputError {
    InputError::new(format!("cannot write it: {error}"), "check that the folder exists and is writable")
        .at(path.display().to_string())
}

/// Reads a file of at most `limit` bytes.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, InputError> {
    let file = open(path)?;
    let mut bytes = Vec::new();
    // A pipe states no size, so it is known to be too long only once it has been read.
    let stated = file.metadata().map_or(0, |facts| facts.len());
    if stated <= limit {
        file.take(limit + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    }
    if stated.max(bytes.len() as u64) > limit {
        let problem = format!("the file is larger than the limit of {} KiB", limit / 1024);
        return Err(InputError::new(problem, "check that this is the right file").at(path.display().to_string()));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: u64) -> Result<String, InputError> {
    read_bytes(path, limit).map(|bytes| decode(&bytes))
}

/// UTF-8, or UTF-16 with a byte order mark. A byte that is neither becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

/// Like `decode`, for a file that is too long to hold.
pub fn decoding(bytes: impl Read) -> impl BufRead {
    BufReader::new(
        DecodeReaderBytesBuilder::new().encoding(Some(UTF_8)).bom_override(true).strip_bom(true).build(bytes),
    )
}

pub fn holds_data(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}
