//! The first step of an import: find every table of numbers in a file, with its keys, its names and its lines.
//! Which row is which slot is not decided here.

mod calls;
mod monitor;
mod program;
mod sheet;
mod source;
mod workbook;

use std::{collections::BTreeMap, path::Path, sync::LazyLock};

use regex::Regex;

pub(super) use source::{PulseRange, ServoCalls, Write};

use super::{
    problem::{Page, Problem, SourceLine},
    wanted::Wanted,
};
use crate::base::document::{InputError, files};

const MAX_BYTES: u64 = 1 << 20;
/// The size of a sheet, and of any other table.
const MAX_ROWS: usize = 5000;
const MAX_COLUMNS: usize = 200;

/// What the Arduino IDE's monitor puts before each line.
static TIMESTAMP: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?m)^[ \t]*\d\d:\d\d:\d\d[.,]\d+ ->[ \t]?").ok());

#[derive(Clone, Debug)]
pub(super) struct TableCell {
    /// Its heading or its field's name, or empty.
    pub key: String,
    pub line: SourceLine,
    pub written: String,
    pub number: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    pub line: SourceLine,
    /// Its name, as the key of a dictionary or the name of a variable gives it.
    pub key: Option<String>,
    /// The comment on its line, if it has the line to itself.
    pub comment: Option<String>,
    pub cells: Vec<TableCell>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct NumberTable {
    /// The name that it is shown by, and then others that `--array` may call it. Variables that hold a row each, such
    /// as `cell1` and `cell2`, are gathered in a table whose name is empty.
    pub names: Vec<String>,
    pub line: SourceLine,
    pub rows: Vec<Row>,
    /// It was typed as text, so a number may have a thousands mark and a row's name is one of its cells.
    pub is_sheet: bool,
    /// Its rows were pieced together from a program's calls, which only the owner can confirm.
    pub is_in_calls: bool,
    /// Why its values cannot be trusted, such as a line of the program that changes them.
    pub flaw: Option<Problem>,
    /// The first line among its rows that has numbers and is no row.
    pub stray: Option<Problem>,
}

impl NumberTable {
    pub fn name(&self) -> &str {
        &self.names[0]
    }

    pub fn last_line(&self) -> SourceLine {
        self.rows.iter().flat_map(|row| &row.cells).map(|cell| cell.line).fold(self.line, SourceLine::max)
    }
}

#[derive(Default)]
pub(super) struct FoundTables {
    pub tables: Vec<NumberTable>,
    /// What was passed over, each as a sentence.
    pub remarks: Vec<String>,
    /// A program's comments, by the line that they start on.
    pub comments: BTreeMap<usize, String>,
    /// The first of a program's many calls that are given plain numbers.
    pub numbers_in_calls: Option<SourceLine>,
    pub servo_calls: ServoCalls,
}

fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub(super) fn read_pages(path: &Path) -> Result<Vec<Page>, InputError> {
    match extension(&path.to_string_lossy()).as_str() {
        "xlsx" | "xlsm" | "ods" => workbook::sheets(path, files::read_bytes(path, MAX_BYTES)?),
        // The size of an .xls sheet cannot be told before it has been read whole.
        "xls" => Err(InputError::new("the old .xls format is not read", "save it as .xlsx, .ods or CSV")
            .at(path.display().to_string())),
        _ => Ok(vec![page_of(&files::read_text(path, MAX_BYTES)?)]),
    }
}

pub(super) fn page_of(text: &str) -> Page {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let text = TIMESTAMP.as_ref().map_or(text.clone(), |timestamp| timestamp.replace_all(&text, "").into_owned());
    Page { sheet: None, text }
}

/// `wanted` only tells the names of columns from other words.
pub(super) fn find(file: &str, pages: &[Page], wanted: &Wanted) -> Result<FoundTables, Problem> {
    let mut findings = FoundTables::default();
    if let [Page { sheet: None, text }] = pages {
        if let Some(source) = source::read(&extension(file), text) {
            let flawed = |flaw: source::SourceFlaw| SourceLine::of_text(flaw.line).problem(flaw.problem, flaw.remedy);
            let source = source.map_err(flawed)?;
            let in_calls = calls::tables_in(&source.routines, wanted);
            findings = program::tables_in(source, wanted);
            findings.tables.extend(in_calls);
            return Ok(findings);
        }
        if monitor::read(text, wanted, &mut findings)? {
            return Ok(findings);
        }
    }
    for (index, page) in pages.iter().enumerate() {
        sheet::read(index, page, wanted, &mut findings)?;
    }
    Ok(findings)
}

fn too_many_rows(line: SourceLine) -> Problem {
    line.problem(format!("the table has over {MAX_ROWS} rows"), "copy the rows that you want into a new file")
}

/// How many numbers a text holds.
fn count_numbers(text: &str) -> usize {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '.');
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).count()
}

/// Units that may follow a value. One that was saved in another encoding has U+FFFD for its first sign.
const UNITS: [&str; 11] = ["mm", "°", "º", "degrees", "deg", "gradi", "µs", "μs", "us", "\u{FFFD}s", "\u{FFFD}"];

impl TableCell {
    /// A cell as a person types it, with a unit or a decimal comma.
    fn typed(key: &str, line: SourceLine, written: &str) -> Self {
        let lower = written.trim().to_lowercase();
        let digits = UNITS.iter().fold(lower.as_str(), |rest, unit| rest.trim_end_matches(unit));
        let number = digits.trim().replace(',', ".").parse().ok().filter(|value: &f64| value.is_finite());
        Self { key: key.to_owned(), line, written: written.trim().to_owned(), number }
    }
}

/// The name of a sheet that has none.
const UNNAMED: &str = "table";

pub(super) fn lines(first: usize, last: usize) -> String {
    if first >= last { format!("Line {first}") } else { format!("Lines {first} to {last}") }
}
