//! Reading and writing users' files.

use std::{
    fs::File,
    io::{Read, Write},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;

use super::InputError;

pub fn open(path: &Path) -> Result<File, InputError> {
    File::open(path).map_err(|error| unreadable(path, &error))
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> InputError {
    InputError::new(format!("cannot read it: {error}"), "check the path and its permissions")
        .at(path.display().to_string())
}

/// Reads a text file of at most `limit` bytes.
pub fn read_text(path: &Path, limit: u64) -> Result<String, InputError> {
    let mut bytes = Vec::new();
    open(path)?.take(limit + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if bytes.len() as u64 > limit {
        let problem = format!("the file is larger than the limit of {} KiB", limit / 1024);
        return Err(InputError::new(problem, "check that this is the right file").at(path.display().to_string()));
    }
    Ok(decode(&bytes))
}

/// Decodes UTF-8, UTF-16 with a byte order mark (Notepad's "Unicode"), or else Latin-1.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            str::from_utf8(rest).map_or_else(|_| rest.iter().copied().map(char::from).collect(), str::to_owned)
        }
    }
}

pub fn unwritable(path: &Path, error: &dyn std::error::Error) -> InputError {
    InputError::new(format!("cannot write it: {error}"), "check that the folder exists and is writable")
        .at(path.display().to_string())
}

pub fn holds_data(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

/// Refuses a path that holds something already.
pub fn require_new(path: &Path) -> Result<(), InputError> {
    if holds_data(path) {
        return Err(InputError::new(
            format!("{} already exists", path.display()),
            "choose another name, or remove that file first",
        ));
    }
    Ok(())
}

/// For work that takes long, and would be lost at its end.
pub fn require_folder(path: &Path) -> Result<(), InputError> {
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(InputError::new(format!("there is no folder {}", folder.display()), "create it first")),
        None => Ok(()),
    }
}

/// Like `write`, and keeps what the file held beside it, with `.bak` added to the name.
pub fn replace(path: &Path, contents: &[u8]) -> Result<(), InputError> {
    if holds_data(path) {
        write(&backup_of(path), &std::fs::read(path).map_err(|error| unreadable(path, &error))?)?;
    }
    write(path, contents)
}

pub fn backup_of(path: &Path) -> PathBuf {
    path.with_added_extension("bak")
}

/// Writes the whole file or leaves it as it was.
pub fn write(path: &Path, contents: &[u8]) -> Result<(), InputError> {
    let attempt = || {
        // Renaming over a device such as /dev/stdout would replace it.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return std::fs::write(path, contents);
        }
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents)?;
        file.commit()
    };
    attempt().map_err(|error| unwritable(path, &error))
}
