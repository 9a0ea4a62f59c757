//! Brings the variables of a program into one shape, tables with rows of numbers, however they are nested.

use std::collections::BTreeMap;

use super::{
    FoundTables, NumberTable, Row, TableCell, lines,
    source::{Item, SourceCode, Value},
};
use crate::model::calibration::import::{
    labels::{is_grid_axis, is_numbering, tells_rows_apart},
    problem::SourceLine,
    wanted::{Wanted, is_word_for_slot},
};

/// A table with nothing larger holds pins or cell numbers, such as the lines that win.
const LARGEST_INDEX: f64 = 20.0;
/// Fewer rows than a rack has are the poses of one slot, such as over it and down on it.
const SHORTEST_TABLE: usize = 5;
/// A program with fewer calls that are given plain numbers does not keep its positions in them.
const FEWEST_CALLS: usize = 5;

/// The route from a variable to one of its rows.
#[derive(Clone, Default)]
struct TablePath {
    /// The steps that name the table.
    table: Vec<String>,
    /// The step that names the row.
    key: Option<String>,
    /// A key or a place in a list has told the row from the others, so any further step tells tables apart.
    has_row: bool,
}

struct Gatherer<'a> {
    wanted: &'a Wanted,
    changed_on: Option<usize>,
    /// The line of the table's own name.
    line: usize,
    tables: BTreeMap<Vec<String>, NumberTable>,
}

pub(super) fn tables_in(source: SourceCode, wanted: &Wanted) -> FoundTables {
    let mut gatherer = Gatherer { wanted, changed_on: None, line: 0, tables: BTreeMap::new() };
    let mut times_seen: BTreeMap<&str, usize> = BTreeMap::new();
    for variable in source.variables.iter().filter(|variable| variable.item.value.is_compound()) {
        (gatherer.changed_on, gatherer.line) = (variable.changed_on, variable.line);
        let mut route = gatherer.step(&TablePath::default(), &variable.name, &variable.item);
        // Two branches of a program may each have a table of this name.
        let times = times_seen.entry(&variable.name).or_default();
        *times += 1;
        if let Some(name) = route.table.first_mut()
            && *times > 1
        {
            *name = format!("{name}@{}", variable.line);
        }
        gatherer.walk(&route, &variable.item);
    }
    let mut tables: Vec<NumberTable> = gatherer.tables.into_values().filter(may_hold_positions).collect();
    tables.sort_by_key(|table| table.line);
    for table in &mut tables {
        if table.rows.windows(2).all(|pair| pair[0].line < pair[1].line) {
            table.rows.iter_mut().for_each(|row| row.comment = source.comments.get(&row.line.number).cloned());
        }
    }
    let left_out = source.switched_off.iter().map(|range| {
        format!("{}: left out, as code that is switched off or replaced.", lines(*range.start(), *range.end()))
    });
    let has_many_calls = source.calls_with_numbers.len() >= FEWEST_CALLS;
    FoundTables {
        tables,
        remarks: left_out.collect(),
        comments: source.comments,
        numbers_in_calls: has_many_calls.then(|| SourceLine::of_text(source.calls_with_numbers[0])),
        servo_calls: source.servo_calls,
    }
}

/// Text, keys, pins and indices are small whole numbers, and hold no positions.
pub(super) fn may_hold_positions(table: &NumberTable) -> bool {
    let is_telling = |cell: &TableCell| {
        cell.number.map_or(table.rows.len() > 1, |number| number.abs() > LARGEST_INDEX || number.fract() != 0.0)
    };
    table.rows.iter().any(|row| row.cells.iter().any(is_telling))
}

fn count_rows(item: &Item) -> usize {
    let below: usize = item.value.parts().into_iter().map(count_rows).sum();
    below.max(item.value.is_compound().into())
}

impl Gatherer<'_> {
    /// Goes on by a variable's name or a key to `item`.
    fn step(&self, route: &TablePath, name: &str, item: &Item) -> TablePath {
        let mut route = route.clone();
        let is_one_row = count_rows(item) < SHORTEST_TABLE || self.wanted.column_in(name).is_some();
        if !route.has_row && is_one_row && tells_rows_apart(name, self.wanted) {
            (route.key, route.has_row) = (Some(name.to_owned()), true);
            if route.table.is_empty() {
                route.table.push(String::new());
            }
        } else {
            route.table.push(name.to_owned());
        }
        route
    }

    fn walk(&mut self, route: &TablePath, item: &Item) {
        let lists: Vec<&Item> = item.value.parts().into_iter().filter(|part| part.value.is_compound()).collect();
        let is_column = route.key.as_ref().is_some_and(|key| self.wanted.column_in(key).is_some());
        match &item.value {
            _ if lists.is_empty() || is_column => self.add_row(route, item),
            Value::Record(fields) => {
                let own = row_of(&Item { line: item.line, value: Value::Record(plain_fields(fields)) });
                let mut route = route.clone();
                // Beside a whole table, a text is a description, and names no row.
                if let Some(key) = own.key.clone()
                    && count_rows(item) < SHORTEST_TABLE
                {
                    (route.key, route.has_row) = (Some(key), true);
                }
                if own.cells.len() >= self.wanted.required {
                    self.add(&route, own);
                }
                for (key, part) in fields.iter().filter(|(_, part)| part.value.is_compound()) {
                    if !route.has_row {
                        self.line = part.line;
                    }
                    self.walk(&self.step(&route, key, part), part);
                }
            }
            // A row with a list inside, such as `("X1", (116, 83, 90))`.
            Value::List(items) if lists.len() == 1 && items.len() > 1 => self.add_row(route, item),
            _ => self.walk_list(route, item, &lists),
        }
    }

    /// Of two nested lists the longer one holds the slots, and the other their poses. A square is the board itself.
    fn walk_list(&mut self, route: &TablePath, item: &Item, lists: &[&Item]) {
        let inner = count_rows(lists[0]);
        let label = item.value.parts().into_iter().find(|part| matches!(part.value, Value::Text(_)));
        let are_poses = lists.len() > 1 && (route.has_row || label.is_some() || inner > lists.len());
        for (index, part) in lists.iter().enumerate() {
            let mut route = route.clone();
            route.key = label.and_then(|label| label.value.word()).or(route.key);
            if are_poses {
                route.table.push(format!("[{index}]"));
            }
            route.has_row |= label.is_some() || (!are_poses && inner < lists.len()) || inner == 1;
            self.walk(&route, part);
        }
    }

    fn add_row(&mut self, route: &TablePath, item: &Item) {
        self.add(route, row_of(item));
    }

    fn add(&mut self, route: &TablePath, mut row: Row) {
        let mut steps = route.table.clone();
        // The last key names the row if nothing has yet, as `home` does in a dictionary of positions.
        let last_key = if !route.has_row && steps.len() > 1 { steps.pop() } else { None };
        row.key = route.key.clone().or(last_key).or(row.key);
        if row.cells.is_empty() {
            return;
        }
        let first_line = SourceLine::of_text(self.line.min(row.line.number));
        let names = names_of(&steps);
        let table = self.tables.entry(steps).or_insert(NumberTable { names, line: first_line, ..Default::default() });
        if let Some(changed_on) = self.changed_on {
            let name = if table.name().is_empty() { row.key.as_deref().unwrap_or_default() } else { table.name() };
            let problem = format!("this line changes `{name}`, so its first values may not be those in use");
            table.flaw =
                Some(SourceLine::of_text(changed_on).problem(problem, "put the values in use into the array itself"));
        }
        table.rows.push(row);
    }
}

/// The whole route, and then its last step, which is all that `--array` needs to say.
fn names_of(steps: &[String]) -> Vec<String> {
    let whole = steps.join(".").replace(".[", "[");
    [whole.trim_start_matches('.').to_owned()].into_iter().chain(steps.last().cloned()).collect()
}

fn plain_fields(fields: &[(String, Item)]) -> Vec<(String, Item)> {
    fields.iter().filter(|(_, item)| !item.value.is_compound()).cloned().collect()
}

pub(super) fn row_of(item: &Item) -> Row {
    let mut row = Row { line: SourceLine::of_text(item.line), ..Row::default() };
    add_to(&mut row, "", item);
    row
}

fn add_to(row: &mut Row, key: &str, item: &Item) {
    let cell = |written: String, number| TableCell {
        key: key.to_owned(),
        line: SourceLine::of_text(item.line),
        written,
        number,
    };
    match &item.value {
        Value::List(items) => items.iter().for_each(|item| add_to(row, "", item)),
        Value::Record(fields) => fields.iter().for_each(|(key, item)| add_to(row, key, item)),
        value if is_word_for_slot(key) => row.key = value.word(),
        value if is_numbering(key) => row.key = row.key.take().or(value.word()),
        value if is_grid_axis(key) => {
            row.key = Some(row.key.take().into_iter().chain(value.word()).collect::<Vec<_>>().join(" "));
        }
        Value::Text(text) => match text.parse::<f64>() {
            Ok(number) if !row.cells.is_empty() || row.key.is_some() || text.len() > 1 => {
                row.cells.push(cell(text.clone(), Some(number)));
            }
            _ if row.key.is_none() || key.is_empty() && row.cells.is_empty() => row.key = Some(text.clone()),
            _ => {}
        },
        Value::Unknown(written) => row.cells.push(cell(written.clone(), None)),
        value => row.cells.push(cell(value.word().unwrap_or_default(), value.number())),
    }
}
