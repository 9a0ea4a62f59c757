//! Results go to standard output and messages to standard error.

use std::{
    fmt::Display,
    io::{
        Write, {self},
    },
    path::Path,
    sync::OnceLock,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{
    base::document::{Destination, FileKind, InputError},
    run::Fault,
    sim::warning::Warning,
};

/// How many faults of one kind a summary spells out.
const WORST_SHOWN: usize = 3;

/// The first write to standard output that failed.
static OUTPUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

pub fn print(result: impl Display) {
    note_output(writeln!(io::stdout(), "{result}"));
}

pub fn note_output(written: io::Result<()>) {
    if let Err(error) = written {
        OUTPUT_FAILURE.get_or_init(|| error);
    }
}

/// Whether there is no point in printing more.
pub fn is_output_gone() -> bool {
    OUTPUT_FAILURE.get().is_some()
}

/// A result that was lost is an error, unless its reader closed the pipe on purpose, as `head` does.
pub fn require_printed() -> Result<(), InputError> {
    match OUTPUT_FAILURE.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        Some(error) => Err(InputError::new(
            format!("cannot write to standard output: {error}"),
            "the result is incomplete; make room, or send it somewhere else",
        )),
        None => Ok(()),
    }
}

pub fn tell(message: impl Display) {
    writeln!(io::stderr(), "{message}").ok();
}

/// Writes a file, and says where its old contents went.
pub fn write(file: &mut Destination, contents: &[u8]) -> Result<(), InputError> {
    if let Some(backup) = file.write(contents)? {
        tell(format_args!("What {} held is kept as {}.", file.path().display(), backup.display()));
    }
    Ok(())
}

/// Refuses one name for two outputs.
pub fn require_apart(first: Option<&Path>, second: Option<&Path>) -> Result<(), InputError> {
    match first.zip(second) {
        Some((first, second)) if std::path::absolute(first).ok() == std::path::absolute(second).ok() => {
            Err(InputError::new(format!("{} is named for two outputs", first.display()), "give each its own file"))
        }
        _ => Ok(()),
    }
}

/// Where a command's product goes: a file, or else standard output.
pub struct Product(Option<Destination>);

impl Product {
    pub fn claim(path: Option<&Path>, kind: FileKind, is_forced: bool) -> Result<Self, InputError> {
        path.map(|path| Destination::claim_or_force(path, kind, is_forced)).transpose().map(Self)
    }

    pub fn deliver(self, text: &str) -> Result<(), InputError> {
        let Some(mut file) = self.0 else {
            print(text.trim_end());
            return Ok(());
        };
        write(&mut file, text.as_bytes())?;
        tell(format_args!("Wrote {}.", file.path().display()));
        Ok(())
    }
}

/// Words as they would be typed to a shell, so that a name in a suggested command stays a name.
pub fn command_line(words: &[impl AsRef<str>]) -> String {
    let quote = |word: &str| {
        if word.chars().all(|letter| letter.is_alphanumeric() || "-_./=".contains(letter)) {
            word.to_owned()
        } else if cfg!(windows) {
            format!("\"{word}\"")
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// A bar on standard error, drawn only if that is a terminal.
pub fn progress(length: usize, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:32} {pos}/{len} {msg}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length as u64).with_style(style).with_message(what).with_finish(ProgressFinish::AndClear)
}

/// The same for work of unknown length.
pub fn spinner(what: &'static str) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner} {pos} {msg}").unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::no_length().with_style(style).with_message(what).with_finish(ProgressFinish::AndClear)
}

/// Prints the count and the worst few of each kind.
pub fn print_faults<'a>(faults: impl IntoIterator<Item = &'a Fault>) {
    let mut faults: Vec<&Fault> = faults.into_iter().collect();
    faults.sort_by(|a, b| a.worst_first(b));
    let shared_hint =
        faults.first().map(|first| &first.hint).filter(|hint| faults.iter().all(|fault| fault.hint == **hint));
    for group in faults.chunk_by(|a, b| a.kind == b.kind) {
        let shown = &group[..group.len().min(WORST_SHOWN)];
        print(format_args!(
            "\n{}: {}{}",
            group[0].kind,
            group.len(),
            if shown.len() < group.len() { ", the worst being" } else { "" }
        ));
        for same_hint in shown.chunk_by(|a, b| a.hint == b.hint) {
            same_hint.iter().for_each(|fault| print(format_args!("  {fault}")));
            if shared_hint.is_none() {
                print(format_args!("    help: {}", same_hint[0].hint));
            }
        }
    }
    shared_hint.iter().for_each(|hint| print(format_args!("help: {hint}")));
    if !faults.is_empty() {
        print("");
    }
}

pub fn print_warnings(warnings: &[Warning]) {
    warnings.iter().for_each(|warning| print(format_args!("warning: {warning}\n")));
}
