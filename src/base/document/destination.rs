//! Writes users' files so that nothing is lost: not what a file held, and not what another program put there.

use std::{
    fs::{
        File, OpenOptions, {self},
    },
    io::{
        Seek, SeekFrom, Write, {self},
    },
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;

use super::{
    FileKind, InputError,
    files::{
        holds_data, unwritable, {self},
    },
};

/// No larger file is written over, since it is held in memory to be compared and backed up.
const MAX_BYTES: u64 = 256 << 20;
/// Linux gives up on a chain of links at this length too.
const MAX_LINKS: usize = 40;

/// A file that a command is going to write. It is claimed before the work, so that a mistake costs no work.
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
    /// What the file held when it was claimed or last written.
    contents: Vec<u8>,
    /// The file's size and date just after the last write.
    stamp: Option<fs::Metadata>,
    /// The next write keeps the old contents beside the file.
    pub keeps_old: bool,
}

impl Destination {
    /// Takes note of a file as it is, whatever its kind and whether or not it can be written.
    pub fn watch(path: &Path) -> Result<Self, InputError> {
        Ok(Self { path: path.to_owned(), contents: contents_of(path)?, stamp: None, keeps_old: false })
    }

    /// Claims a path that is free, or holds a file of this kind.
    pub fn claim(path: &Path, kind: FileKind) -> Result<Self, InputError> {
        Self::claim_with(path, kind, false, "choose another name, or remove that file first")
    }

    /// Like `claim`, for a command that has `--force`.
    pub fn claim_or_force(path: &Path, kind: FileKind, is_forced: bool) -> Result<Self, InputError> {
        Self::claim_with(path, kind, is_forced, "choose another name; --force replaces it, and keeps a backup")
    }

    fn claim_with(path: &Path, kind: FileKind, is_forced: bool, remedy: &str) -> Result<Self, InputError> {
        let mut destination = Self::watch(path)?;
        let found = FileKind::of(&destination.contents);
        let is_foreign = found != kind || found == FileKind::Other;
        if is_foreign && !destination.contents.is_empty() && !is_forced {
            let what = match (found, kind) {
                (_, FileKind::Other) => String::new(),
                (FileKind::Other, wanted) => format!(", and is not {}", wanted.name()),
                (found, _) => format!(", and is {}", found.name()),
            };
            return Err(InputError::new(format!("{} already exists{what}", path.display()), remedy));
        }
        destination.require_writable()?;
        destination.keeps_old = is_foreign || !kind.is_derived();
        Ok(destination)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn require_writable(&self) -> Result<(), InputError> {
        let refuse =
            |problem: String, remedy: &str| Err(InputError::new(problem, remedy).at(self.path.display().to_string()));
        match self.path.metadata() {
            Ok(found) if found.is_dir() => return refuse("this is a folder".to_owned(), "name a file in it"),
            Ok(found) if found.permissions().readonly() => {
                return refuse("the file is read-only".to_owned(), "choose another name, or make it writable");
            }
            Ok(found) if !found.is_file() => return Ok(()),
            Ok(_) => drop(OpenOptions::new().write(true).open(&self.path).map_err(|error| self.failed(&error))?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(self.failed(&error)),
        }
        let target = follow_links(&self.path);
        let folder = folder_of(&target);
        if !folder.is_dir() || self.path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            let missing = if folder.is_dir() { &self.path } else { folder };
            return refuse(format!("there is no folder {}", missing.display()), "create it first");
        }
        tempfile::tempfile_in(folder).map(drop).map_err(|error| self.failed(&error))
    }

    /// Writes the whole file or leaves it as it was. Returns where its old contents were kept, if they were.
    pub fn write(&mut self, contents: &[u8]) -> Result<Option<PathBuf>, InputError> {
        if self.is_device() {
            return fs::write(&self.path, contents).map(|()| None).map_err(|error| self.failed(&error));
        }
        self.require_writable()?;
        let target = follow_links(&self.path);
        let _turn = take_turn(folder_of(&target));
        let found = contents_of(&target)?;
        if found == contents && target.exists() {
            self.note_written(found);
            return Ok(None);
        }
        if found != self.contents && !found.is_empty() {
            return Err(self.step_aside(contents));
        }
        let backup = (self.keeps_old && !found.is_empty()).then(|| backup_path(&self.path, &found));
        if let Some(backup) = &backup {
            write_atomically(backup, &found).map_err(|error| unwritable(backup, &error))?;
            // Not every file system has permissions.
            target.metadata().and_then(|old| fs::set_permissions(backup, old.permissions())).ok();
        }
        write_atomically(&target, contents).map_err(|error| self.failed(&error))?;
        self.note_written(contents.to_vec());
        self.keeps_old = false;
        Ok(backup)
    }

    /// Keeps the first `kept` bytes that were written and replaces the rest, in time that grows only with `tail`.
    pub fn write_from(&mut self, kept: usize, tail: &[u8]) -> Result<(), InputError> {
        if self.is_device() {
            return self.write(tail).map(drop);
        }
        let is_untouched =
            self.path.metadata().ok().zip(self.stamp.as_ref()).is_some_and(|(found, stamp)| {
                found.len() == stamp.len() && found.modified().ok() == stamp.modified().ok()
            });
        if !is_untouched {
            return self.write(&[&self.contents[..kept], tail].concat()).map(drop);
        }
        let append = || {
            let mut file = OpenOptions::new().write(true).open(&self.path)?;
            file.seek(SeekFrom::Start(kept as u64))?;
            file.write_all(tail)?;
            file.set_len((kept + tail.len()) as u64)
        };
        append().map_err(|error| self.failed(&error))?;
        let mut contents = std::mem::take(&mut self.contents);
        contents.truncate(kept);
        contents.extend(tail);
        self.note_written(contents);
        Ok(())
    }

    /// Opens a new file to be written as a run goes on. No other boardtwin can have it meanwhile.
    pub fn into_stream(self) -> Result<File, InputError> {
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(&self.path);
        let file = file.map_err(|error| self.failed(&error))?;
        let is_taken = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) || holds_data(&self.path);
        if is_taken && !self.is_device() {
            let problem = format!("another program has begun to write {}", self.path.display());
            return Err(InputError::new(problem, "choose another name"));
        }
        Ok(file)
    }

    /// Such as /dev/stdout, which a rename would replace.
    pub fn is_device(&self) -> bool {
        self.path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    fn note_written(&mut self, contents: Vec<u8>) {
        self.contents = contents;
        self.stamp = self.path.metadata().ok();
    }

    /// Leaves the file to the other writer, and moves to a free name beside it for good.
    fn step_aside(&mut self, contents: &[u8]) -> InputError {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let extension = self.path.extension().unwrap_or_default();
        let beside = first_free(|number| {
            self.path.with_file_name(format!("{stem}-{}", number + 1)).with_added_extension(extension)
        });
        if let Err(error) = write_atomically(&beside, contents) {
            return unwritable(&beside, &error);
        }
        let problem = format!(
            "another program has changed {} meanwhile, so this was saved as {}",
            self.path.display(),
            beside.display()
        );
        self.path = beside;
        self.keeps_old = false;
        self.note_written(contents.to_vec());
        InputError::new(problem, "nothing is lost: compare the two, and keep the one that you want")
    }

    fn failed(&self, error: &io::Error) -> InputError {
        unwritable(&self.path, error)
    }
}

fn contents_of(path: &Path) -> Result<Vec<u8>, InputError> {
    if holds_data(path) { files::read_bytes(path, MAX_BYTES) } else { Ok(Vec::new()) }
}

/// The file that a path leads to, whether or not it exists yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = target.read_link() else { break };
        target = folder_of(&target).join(next);
    }
    target
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Keeps another boardtwin from writing between our comparison and our write, where folders can be locked.
fn take_turn(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

fn first_free(path_numbered: impl Fn(u32) -> PathBuf) -> PathBuf {
    (1..u32::MAX).map(path_numbered).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// `NAME.bak`. It gets a number rather than replace anything but an older version of a scene or a calibration.
fn backup_path(path: &Path, contents: &[u8]) -> PathBuf {
    let usual = path.with_added_extension("bak");
    let kind = FileKind::of(contents);
    let is_replaceable = match usual.symlink_metadata() {
        Err(_) => true,
        Ok(found) if !found.is_file() || found.permissions().readonly() => false,
        Ok(_) => kind.has_rolling_backup() && contents_of(&usual).is_ok_and(|old| FileKind::of(&old) == kind),
    };
    if is_replaceable { usual } else { first_free(|number| path.with_added_extension(format!("{}.bak", number + 1))) }
}

fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(contents)?;
    file.commit()
}
