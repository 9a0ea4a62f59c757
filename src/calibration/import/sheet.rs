//! CSV and TSV as spreadsheets save them.

use super::{Row, Table, is_word_for_slot};
use crate::document::InputError;

/// The commonest separator that cannot be a decimal comma comes first.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

/// Where each of the table's columns is in the sheet, and the slots' names if a heading says.
struct Header {
    values: Vec<usize>,
    width: usize,
    slot: Option<usize>,
    is_repeated: bool,
}

pub(super) fn rows(table: &Table) -> Result<Vec<Row>, InputError> {
    let wide_lines = |separator: u8| {
        table
            .text
            .lines()
            .filter(|line| {
                line.trim().bytes().filter(|&byte| byte == separator).count() + 1 >= table.columns.len()
                    && line.contains(|c: char| c.is_ascii_digit())
            })
            .count()
    };
    let most = SEPARATORS.into_iter().map(wide_lines).max().unwrap_or(0);
    let separator = SEPARATORS.into_iter().find(|&separator| wide_lines(separator) * 2 > most).unwrap_or(b',');
    let records: Vec<(usize, Vec<String>)> = (1..).zip(table.text.lines().map(|line| split(line, separator))).collect();
    let first_header = records.iter().position(|(_, cells)| header_in(table, cells).is_some());

    let (mut rows, mut header, mut unread_header) = (Vec::new(), None, None);
    for (line, cells) in &records[first_header.unwrap_or(0)..] {
        let filled: Vec<&String> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        let numbers = filled
            .iter()
            .filter(|cell| {
                cell.starts_with(|c: char| c.is_ascii_digit() || c == '-')
                    && cell.contains(|c: char| c.is_ascii_digit())
            })
            .count();
        let names_slot = filled.first().is_some_and(|first| table.slot_called(first).is_some());
        if let Some(found) = header_in(table, cells) {
            if found.is_repeated {
                return Err(table.error(
                    *line,
                    "this header names a column twice",
                    "put the tables one below the other",
                ));
            }
            header = Some(found);
        } else if filled.first().is_some_and(|first| first.starts_with('#')) || (numbers < 2 && !names_slot) {
            // A title, a note or an empty row; but one as wide as the data is a header that was not understood.
            if first_header.is_none()
                && filled.len() >= table.columns.len()
                && separator != b' '
                && !filled[0].starts_with('#')
            {
                unread_header = Some(*line);
            } else if !filled.is_empty() {
                unread_header = None;
            }
        } else if let Some(line) = unread_header {
            return Err(table.error(
                line,
                "this header does not name the columns",
                format!("call them {}", table.columns.join(", ")),
            ));
        } else if let Some(header) = &header {
            rows.push(row_under(table, header, *line, cells)?);
        } else {
            let width = table.columns.len();
            if filled.len() != width && filled.len() != width + 1
                || (filled.len() == width && cells.len() > width && names_slot)
            {
                return Err(table.error(
                    *line,
                    format!("this row has {} values, and no header says which is which", filled.len()),
                    format!("add a header: slot,{}", table.columns.join(",")),
                ));
            }
            let slot = (filled.len() > width).then(|| named(table, *line, filled[0])).transpose()?;
            rows.push(Row {
                line: *line,
                slot,
                values: filled[filled.len() - width..].iter().map(|&cell| cell.clone()).collect(),
            });
        }
    }
    Ok(rows)
}

fn split(line: &str, separator: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).delimiter(separator).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record
        .iter()
        .map(|cell| cell.trim().trim_matches(['"', '\'']).to_owned())
        .filter(|cell| separator != b' ' || !cell.is_empty())
        .collect()
}

fn header_in(table: &Table, cells: &[String]) -> Option<Header> {
    let names = |cell: &String, column| {
        // The s of "µs" or "(s)" is not the shoulder, so a single letter counts only at the start.
        let words = cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).enumerate();
        words
            .filter(|(index, word)| *index == 0 || word.len() > 1)
            .any(|(_, word)| table.column_called(word) == Some(column))
    };
    let values = (0..table.columns.len())
        .map(|column| cells.iter().position(|cell| names(cell, column)))
        .collect::<Option<Vec<_>>>()?;
    values.windows(2).all(|pair| pair[0] != pair[1]).then(|| {
        let slot = cells.iter().position(|cell| cell.split(|c: char| !c.is_alphabetic()).any(is_word_for_slot));
        let is_repeated =
            (0..table.columns.len()).any(|column| cells.iter().filter(|cell| names(cell, column)).count() > 1);
        Header { values, width: cells.len(), slot, is_repeated }
    })
}

fn row_under(table: &Table, header: &Header, line: usize, cells: &[String]) -> Result<Row, InputError> {
    if cells.iter().skip(header.width).any(|cell| !cell.is_empty()) {
        return Err(table.error(
            line,
            "this row has more values than the header",
            "with commas between values, write decimals with a point",
        ));
    }
    let value = |(column, &index): (&&str, &usize)| {
        let cell = cells.get(index).filter(|cell| !cell.is_empty()).cloned();
        cell.ok_or_else(|| table.error(line, format!("the {column} value is missing"), "fill it in, or remove the row"))
    };
    let values = table.columns.iter().zip(&header.values).map(value).collect::<Result<_, _>>()?;
    let others: Vec<&String> = match header.slot {
        Some(index) => cells.get(index).into_iter().collect(),
        None => {
            cells.iter().enumerate().filter(|(index, _)| !header.values.contains(index)).map(|(_, cell)| cell).collect()
        }
    };
    let mut slots: Vec<_> = others.iter().filter_map(|cell| table.slot_called(cell)).collect();
    slots.dedup();
    if slots.len() > 1 {
        return Err(table.error(line, "two cells of this row could name its slot", "head the right column `slot`"));
    }
    let slot = slots
        .pop()
        .map(Ok)
        .or(others.iter().find(|cell| !cell.is_empty()).map(|cell| named(table, line, cell)))
        .transpose()?;
    Ok(Row { line, slot, values })
}

fn named(table: &Table, line: usize, cell: &str) -> Result<crate::games::Slot, InputError> {
    let example = |index: usize| table.slots.get(index).map_or("", |slot| slot.name());
    table.slot_called(cell).ok_or_else(|| {
        table.error(
            line,
            format!("`{cell}` is not a slot"),
            format!("name it like {} or {}", example(0), example(table.slots.len() - 1)),
        )
    })
}
