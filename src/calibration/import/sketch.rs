//! C arrays inside a whole sketch.

use std::sync::LazyLock;

use regex::Regex;

use super::{Row, Table};
use crate::{document::InputError, games::Slot};

static PATTERNS: LazyLock<Option<[Regex; 3]>> = LazyLock::new(|| {
    let comment = Regex::new(r"(?s)//[^\n]*|/\*.*?\*/").ok()?;
    let array = Regex::new(r"(\w+)\s*(?:\[[^\]]*\]\s*)+\w*\s*=\s*(\{[^;]*\})\s*;").ok()?;
    Some([comment, array, Regex::new(r"\{([^{}]*)\}").ok()?])
});

pub(super) fn is_sketch(text: &str) -> bool {
    PATTERNS.as_ref().is_some_and(|[_, array, _]| array.is_match(text)) || text.contains("void setup")
}

pub(super) fn rows(table: &Table) -> Result<Vec<Row>, InputError> {
    let Some([comment, array, braces]) = &*PATTERNS else { return Ok(Vec::new()) };
    // Comments become blanks of the same length, so that places stay what they were.
    let code = comment.replace_all(&table.text, |found: &regex::Captures| {
        found[0].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect::<String>()
    });
    let line_at = |offset: usize| 1 + code[..offset].matches('\n').count();
    let (mut rows, mut order) = (Vec::<Row>::new(), Vec::from_iter(0..table.columns.len()));
    for found in array.captures_iter(&code) {
        let (Some(name), Some(body)) = (found.get(1), found.get(2)) else { continue };
        let cells = |inner: regex::Match| -> Vec<String> {
            inner
                .as_str()
                .split(',')
                .map(|cell| cell.trim().trim_end_matches('f').to_owned())
                .filter(|cell| !cell.is_empty())
                .collect()
        };
        let entries: Vec<_> = braces
            .captures_iter(body.as_str())
            .filter_map(|inner| inner.get(1))
            .map(|inner| (line_at(body.start() + inner.start()), cells(inner)))
            .collect();
        let is_like_positions = |(_, cells): &(usize, Vec<String>)| {
            cells.len() == order.len() && cells.iter().all(|cell| cell.parse::<f64>().is_ok())
        };
        if entries.len() < 5 || entries.iter().filter(|entry| is_like_positions(entry)).count() * 2 < entries.len() {
            continue;
        }
        let line = line_at(name.start());
        if let Some((line, _)) = entries.iter().find(|(_, cells)| cells.len() != order.len()) {
            return Err(table.error(
                *line,
                format!("this row does not have {} values", order.len()),
                format!("give {}", table.columns.join(", ")),
            ));
        }
        // The last comment or struct so far that names every column gives their order.
        let above = &table.text[..body.start() + body.as_str().find(|c: char| c.is_ascii_digit()).unwrap_or(0)];
        let structs =
            braces.find_iter(above).filter(|fields| fields.as_str().contains(';') && !fields.as_str().contains('('));
        let mut legends: Vec<_> = comment.find_iter(above).chain(structs).collect();
        legends.sort_by_key(regex::Match::start);
        let columns_in = |legend: &regex::Match| -> Vec<usize> {
            let words =
                legend.as_str().split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1 || order.len() == 2);
            words.filter_map(|word| table.column_called(word)).collect()
        };
        let mut orders = legends.iter().map(columns_in);
        order = orders
            .rfind(|named| named.len() == order.len() && order.iter().all(|column| named.contains(column)))
            .unwrap_or(order.clone());

        // Names in the rows' own comments count for more than the array's shape, unless they only number a rack.
        let label = |(line, _): &(usize, Vec<String>)| {
            table.slot_called(table.text.lines().nth(line - 1)?.split_once("//")?.1.split(':').next()?)
        };
        let is_telling = |labels: &Vec<Slot>| entries.len() != 5 || labels.iter().all(|slot| slot.name().len() > 1);
        let slots = match entries.iter().map(label).collect::<Option<Vec<Slot>>>().filter(is_telling) {
            Some(labels) => labels,
            None => slots_of(table, name.as_str(), entries.len())
                .map_err(|(problem, remedy)| table.error(line, problem, remedy))?
                .to_vec(),
        };
        for (slot, (line, cells)) in slots.iter().zip(entries) {
            let values = (0..order.len())
                .filter_map(|column| cells.get(order.iter().position(|&placed| placed == column)?).cloned())
                .collect();
            rows.push(Row { line, slot: Some(slot.clone()), values });
        }
    }
    Ok(rows)
}

/// Which slots an array holds, going by its length and, for a rack, by the X or O in its name.
fn slots_of<'a>(table: &'a Table, name: &str, count: usize) -> Result<&'a [Slot], (String, &'static str)> {
    let has = |letter: char| {
        let is_word = name.split('_').any(|word| word.eq_ignore_ascii_case(&letter.to_string()));
        let is_mixed_case = name.contains(char::is_lowercase);
        is_word
            || (is_mixed_case
                && (name.ends_with(letter)
                    || name
                        .strip_prefix(letter.to_ascii_lowercase())
                        .is_some_and(|rest| rest.starts_with(char::is_uppercase))))
    };
    match (table.slots.len(), count, has('X'), has('O')) {
        (all, count, ..) if all == count => Ok(&table.slots),
        (96, 64, ..) | (19, 9, ..) => Ok(&table.slots[..count]),
        (19, 5, true, false) => Ok(&table.slots[9..14]),
        (19, 5, false, true) => Ok(&table.slots[14..]),
        (19, 5, ..) => Err((
            format!("`{name}` has five rows, but its name does not say which rack it is"),
            "end its name with X or O",
        )),
        _ => Err((
            format!("`{name}` has {count} rows, so it is unclear which slots they are"),
            "give 9 cells, 5 slots of a rack, or every slot; or comment the array out",
        )),
    }
}
