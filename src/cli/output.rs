//! Results go to standard output and messages to standard error. A closed pipe is no error.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{
    document::{InputError, files},
    referee::Fault,
};

/// How many faults of one kind a summary spells out.
const WORST_SHOWN: usize = 3;

pub fn print(result: impl Display) {
    writeln!(io::stdout(), "{result}").ok();
}

pub fn tell(message: impl Display) {
    writeln!(io::stderr(), "{message}").ok();
}

/// Writes a command's product to a file, or with none to standard output.
pub fn deliver(text: &str, path: Option<&Path>, replaces: bool) -> Result<(), InputError> {
    let Some(path) = path else {
        print(text.trim_end());
        return Ok(());
    };
    if !replaces {
        files::require_new(path).map_err(|error| error.also("--force replaces it"))?;
    }
    files::write(path, text.as_bytes()).inspect(|()| tell(format_args!("Wrote {}.", path.display())))
}

/// A bar on standard error, drawn only if that is a terminal.
pub fn progress(length: usize, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:32} {pos}/{len} {msg}, {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length as u64).with_style(style).with_message(what).with_finish(ProgressFinish::AndClear)
}

/// Prints the count and the worst few of each kind.
pub fn print_faults<'a>(faults: impl IntoIterator<Item = &'a Fault>) {
    let mut faults: Vec<&Fault> = faults.into_iter().collect();
    faults.sort_by(|a, b| a.worst_first(b));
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
            print(format_args!("    help: {}", same_hint[0].hint));
        }
    }
    if !faults.is_empty() {
        print("");
    }
}
