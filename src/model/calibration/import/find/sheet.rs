//! CSV and TSV as spreadsheets save them.

use super::{FoundTables, MAX_COLUMNS, MAX_ROWS, NumberTable, Row, TableCell, UNNAMED, count_numbers, too_many_rows};
use crate::model::calibration::import::{
    problem::{Page, Problem, SourceLine},
    wanted::Wanted,
};

/// The commonest separator that cannot be a decimal comma comes first.
const SEPARATORS: [u8; 5] = *b"\t;|, ";

/// What one line of a sheet is.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Empty,
    Header,
    /// A title or a note.
    Text,
    CommentedOut,
    Data,
}

fn separator_of(text: &str, wanted: &Wanted) -> u8 {
    let wide_lines = |separator: u8| {
        let is_wide =
            |line: &&str| line.trim().bytes().filter(|&byte| byte == separator).count() + 1 >= wanted.required;
        text.lines().filter(is_wide).filter(|line| line.contains(|c: char| c.is_ascii_digit())).count()
    };
    let counts = SEPARATORS.map(wide_lines);
    let most = counts.into_iter().max().unwrap_or(0);
    SEPARATORS.into_iter().zip(counts).find(|(_, count)| count * 2 > most).map_or(b',', |(separator, _)| separator)
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let cells: Vec<String> = if line.contains('"') {
        let mut builder = csv::ReaderBuilder::new();
        let mut reader = builder.has_headers(false).delimiter(separator).from_reader(line.as_bytes());
        reader.records().next().and_then(Result::ok).unwrap_or_default().iter().map(str::to_owned).collect()
    } else {
        line.split(char::from(separator)).map(str::to_owned).collect()
    };
    let trimmed = cells.iter().map(|cell| cell.trim().trim_matches(['"', '\'']).to_owned());
    trimmed.filter(|cell| separator != b' ' || !cell.is_empty()).collect()
}

fn classify(cells: &[String], wanted: &Wanted) -> Kind {
    let filled: Vec<&String> = cells.iter().filter(|cell| !cell.is_empty()).collect();
    let Some(first) = filled.first() else { return Kind::Empty };
    let is_number = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit() || c == '-') && count_numbers(cell) > 0;
    let numbers = filled.iter().filter(|cell| is_number(cell)).count();
    let names_column = |column| filled.iter().any(|cell| wanted.column_in(cell) == Some(column));
    match first.strip_prefix('#') {
        // A row's notes may name the joints too.
        _ if numbers < wanted.required && (0..wanted.required).all(names_column) => Kind::Header,
        // `#1` is the name of cell 1.
        Some(rest) if rest.starts_with(|c: char| c.is_ascii_digit()) && wanted.slot_called(first).is_some() => {
            Kind::Data
        }
        Some(_) => Kind::CommentedOut,
        None if numbers >= 2 => Kind::Data,
        None => Kind::Text,
    }
}

pub(super) fn read(index: usize, page: &Page, wanted: &Wanted, findings: &mut FoundTables) -> Result<(), Problem> {
    if page.text.lines().count() > MAX_ROWS {
        return Err(too_many_rows(SourceLine { page: index, number: MAX_ROWS + 1 }));
    }
    let separator = if page.sheet.is_some() { b'\t' } else { separator_of(&page.text, wanted) };
    let records: Vec<Vec<String>> = page.text.lines().map(|line| split(line, separator)).collect();
    if let Some(wide) = records.iter().position(|cells| cells.iter().skip(MAX_COLUMNS).any(|cell| !cell.is_empty())) {
        let problem = format!("this row has over {MAX_COLUMNS} columns");
        return Err(SourceLine { page: index, number: wide + 1 }.problem(problem, "give each slot a row of its own"));
    }
    let mut kinds: Vec<Kind> = records.iter().map(|cells| classify(cells, wanted)).collect();
    if separator != b' ' && !kinds.contains(&Kind::Header) {
        mark_unknown_header(&records, &mut kinds, wanted);
    }
    let first_header = kinds.iter().position(|&kind| kind == Kind::Header);
    let name = page.sheet.clone().unwrap_or(UNNAMED.to_owned());
    let mut table = NumberTable { names: vec![name], is_sheet: true, ..NumberTable::default() };
    let (mut header, mut remarks): (Option<&[String]>, _) = (None, Vec::new());
    for (number, (cells, kind)) in (1..).zip(records.iter().zip(kinds)) {
        let line = SourceLine { page: index, number };
        let text = cells.join(" ");
        let is_above_header = first_header.is_some() && header.is_none();
        let first = cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str);
        match kind {
            Kind::Empty => {}
            Kind::Header => header = Some(&cells[..cells.len().min(MAX_COLUMNS)]),
            Kind::Data if is_above_header && !first.contains(|c: char| c.is_ascii_digit()) => {
                remarks.push(format!("Line {number} was left out: it stands above the header, and names no slot."));
            }
            Kind::Data => add_row(&mut table, line, header, cells),
            // A slot whose values are still to be filled in.
            Kind::Text if header.is_some() && wanted.slot_called(first).is_some() => {
                add_row(&mut table, line, header, cells)
            }
            Kind::Text | Kind::CommentedOut if count_numbers(&text) == 0 => {}
            Kind::CommentedOut => remarks.push(format!("Line {number} was left out: it starts with #.")),
            Kind::Text => {
                remarks.push(format!("Line {number} was left out: it is no row of the table."));
                if count_numbers(&text) > wanted.required && !(is_above_header && table.rows.is_empty()) {
                    let remedy = "part its values as in the other rows, or start it with # to leave it out";
                    table
                        .stray
                        .get_or_insert(line.problem("this line has numbers, but is no row like the others", remedy));
                }
            }
        }
    }
    if let Some(first) = table.rows.first() {
        table.line =
            first_header.map_or(first.line, |header| first.line.min(SourceLine { page: index, number: header + 1 }));
        let of_sheet = |remark| page.sheet.iter().map(|sheet| format!("Sheet `{sheet}`. ")).chain([remark]).collect();
        findings.remarks.extend(remarks.into_iter().map(of_sheet));
        findings.tables.push(table);
    } else if let Some(sheet) = page.sheet.as_ref()
        && !page.text.is_empty()
    {
        findings.remarks.push(format!("The sheet `{sheet}` was left out."));
    }
    Ok(())
}

/// A line of several words straight above the first row is a header, though it names no column that we know.
fn mark_unknown_header(records: &[Vec<String>], kinds: &mut [Kind], wanted: &Wanted) {
    let Some(first_row) = kinds.iter().position(|&kind| kind == Kind::Data) else { return };
    let Some(above) = kinds[..first_row].iter().rposition(|&kind| kind != Kind::Empty) else { return };
    let width = records[above].iter().filter(|cell| !cell.is_empty()).count();
    if kinds[above] == Kind::Text && width >= wanted.required {
        kinds[above] = Kind::Header;
    }
}

fn add_row(table: &mut NumberTable, line: SourceLine, header: Option<&[String]>, cells: &[String]) {
    let end = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    let cells: Vec<TableCell> = match header {
        Some(header) => {
            if end > header.len() {
                let remedy = "with commas between values, write decimals with a point";
                table.flaw.get_or_insert(line.problem("this row has more values than the header", remedy));
            }
            let cell = |(index, heading): (usize, &String)| {
                TableCell::typed(heading, line, cells.get(index).map_or("", String::as_str))
            };
            let is_blank = |cell: &TableCell| cell.key.is_empty() && cell.written.is_empty();
            header.iter().enumerate().map(cell).filter(|cell| !is_blank(cell)).collect()
        }
        None => cells[..end]
            .iter()
            .skip_while(|cell| cell.is_empty())
            .map(|cell| TableCell::typed("", line, cell))
            .collect(),
    };
    table.rows.push(Row { line, cells, ..Row::default() });
}
