//! Text pasted from a serial monitor, with each value after its name.

use std::sync::LazyLock;

use regex::Regex;

use super::{Row, Table};
use crate::document::InputError;

static NAMED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(\p{L}+)[ \t]*(?:[:=][ \t]*|[ \t])(-?\d+(?:[.,]\d+)?)").ok());

/// None if the text is not of this kind.
pub(super) fn rows(table: &Table) -> Result<Option<Vec<Row>>, InputError> {
    let (mut rows, mut slot, mut values) = (Vec::new(), None, vec![None::<String>; table.columns.len()]);
    let mut last_line = 0;
    for (line, text) in (1..).zip(table.text.lines()) {
        let all = NAMED.iter().flat_map(|named| named.captures_iter(text));
        let found: Vec<_> = all
            .filter_map(|found| Some((found.get(0)?.range(), table.column_called(&found[1])?, found[2].to_owned())))
            .collect();
        let before = &text[..found.first().map_or(text.len(), |first| first.0.start)];
        if let Some(named) = table.slot_called(before).or_else(|| table.slot_called(&text[found.last()?.0.end..])) {
            slot = Some(named);
        }
        for (_, column, value) in found {
            last_line = line;
            if values[column].replace(value.clone()).is_some_and(|earlier| earlier != value) {
                return Err(table.error(
                    line,
                    format!("{} comes again before {}", table.columns[column], first_missing(table, &values)),
                    "give each value once for each slot",
                ));
            }
            if values.iter().all(Option::is_some) {
                rows.push(Row {
                    line,
                    slot: slot.take(),
                    values: values.iter_mut().filter_map(Option::take).collect(),
                });
            }
        }
    }
    if !rows.is_empty() && values.iter().any(Option::is_some) {
        return Err(table.error(
            last_line,
            format!("the last position has no {}", first_missing(table, &values)),
            "add it",
        ));
    }
    Ok(Some(rows).filter(|rows| !rows.is_empty()))
}

fn first_missing(table: &Table, values: &[Option<String>]) -> &'static str {
    values.iter().position(Option::is_none).map_or("", |column| table.columns[column])
}
