//! Text pasted from a serial monitor, with each value after its name.

use std::sync::LazyLock;

use regex::Regex;

use super::{FoundTables, MAX_ROWS, NumberTable, Row, TableCell, UNNAMED, count_numbers, too_many_rows};
use crate::model::calibration::import::{
    problem::{Problem, SourceLine},
    wanted::Wanted,
};

static NAMED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(\p{L}+)[ \t]*(?:[:=][ \t]*|[ \t])(-?\d+(?:[.,]\d+)?)").ok());

/// Returns whether the text is of this kind.
pub(super) fn read(text: &str, wanted: &Wanted, findings: &mut FoundTables) -> Result<bool, Problem> {
    let lines = || (1..).zip(text.lines()).filter(|(_, text)| !text.trim_start().starts_with("# "));
    let values_in = |text| {
        let all = NAMED.iter().flat_map(move |named| named.captures_iter(text));
        all.filter_map(|found| Some((found.get_match().range(), wanted.column_called(&found[1])?, found[2].to_owned())))
    };
    // A row is whole once it has each column that the text names anywhere.
    let mut is_named = vec![false; wanted.columns.len()];
    lines().flat_map(|(_, text)| values_in(text)).for_each(|(_, column, _)| is_named[column] = true);
    if is_named.iter().filter(|&&is_named| is_named).count() < 2 {
        return Ok(false);
    }
    let missing = |row: &Row| {
        let needed =
            wanted.columns.iter().enumerate().filter(|&(column, _)| column < wanted.required || is_named[column]);
        needed.map(|(_, name)| *name).find(|name| row.cells.iter().all(|cell| cell.key != *name))
    };
    let mut table = NumberTable { names: vec![UNNAMED.to_owned()], is_sheet: true, ..NumberTable::default() };
    let mut row = Row::default();
    let mut remarks = Vec::new();
    for (number, text) in lines() {
        let line = SourceLine::of_text(number);
        let found = values_in(text).collect::<Vec<_>>();
        if found.is_empty() && (names_a_value(text, wanted) || count_numbers(text) >= wanted.required) {
            remarks.push(format!("Line {number} was left out: it has no named values."));
            let remedy = "give each value a name and a number, as the other lines do, or remove the line";
            let problem = "this line has numbers or names, but no position like the others";
            table.stray.get_or_insert(line.problem(problem, remedy));
        }
        let before = &text[..found.first().map_or(text.len(), |first| first.0.start)];
        if let Some(slot) = wanted.slot_called(before).or_else(|| wanted.slot_called(&text[found.last()?.0.end..])) {
            row.key = Some(slot.to_string());
        }
        for (_, column, value) in found {
            let name = wanted.columns[column];
            row.line = line;
            match row.cells.iter().find(|cell| cell.key == name) {
                None => row.cells.push(TableCell::typed(name, line, &value)),
                Some(earlier) if earlier.written == value => {}
                Some(_) => {
                    let problem = format!("{name} comes again before {}", missing(&row).unwrap_or_default());
                    return Err(line.problem(problem, "give each value once for each slot"));
                }
            }
            if missing(&row).is_none() {
                table.rows.push(std::mem::take(&mut row));
            }
            if table.rows.len() > MAX_ROWS {
                return Err(too_many_rows(line));
            }
        }
    }
    let Some(first) = table.rows.first() else { return Ok(false) };
    if let Some(name) = missing(&row)
        && !row.cells.is_empty()
    {
        return Err(row.line.problem(format!("the last position has no {name}"), "add it"));
    }
    table.line = first.line;
    findings.tables.push(table);
    findings.remarks = remarks;
    Ok(true)
}

/// Whether a column's name stands before a `=` or a `:`.
fn names_a_value(text: &str, wanted: &Wanted) -> bool {
    let before_signs = text.split_inclusive(['=', ':']).filter_map(|part| part.strip_suffix(['=', ':']));
    let mut last_words = before_signs.filter_map(|before| before.split_whitespace().next_back());
    last_words.any(|word| word.len() > 1 && wanted.column_called(word).is_some())
}
