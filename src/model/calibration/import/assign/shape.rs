//! Gives a table one row for each position, and each row its label.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::calibration::import::{
    ImportOptions,
    find::{NumberTable, Row, TableCell},
    labels::{Label, RowLabel, have_lettered_rows, is_grid_axis, is_numbering},
    wanted::{Wanted, is_word_for_slot, words_of},
};

/// No arm has more servos, so a longer row holds one joint of many slots.
const MOST_SERVOS: usize = 7;

pub(super) struct Shaped {
    pub table: NumberTable,
    /// Each row's label, or none if the row has no key.
    pub labels: Vec<Option<Label>>,
    /// Its keys have a word that we do not know, so their numbers may count through anything.
    pub has_unknown_stem: bool,
    /// Where in each row its key stood, if that was one of its cells.
    pub key_column: Option<usize>,
}

pub(super) fn shape(tables: Vec<NumberTable>, wanted: &Wanted, options: &ImportOptions) -> Vec<Shaped> {
    let mut all = Vec::new();
    for mut table in tables {
        let key_column = take_keys(&mut table, wanted, options);
        for mut part in split_by_stem(table, wanted, options) {
            part.key_column = key_column;
            lay_out(&mut part, wanted, options);
            align_fields(&mut part.table);
            all.push(part);
        }
    }
    all.sort_by_key(|shaped| shaped.table.line);
    // `--array` must be able to tell any two tables apart.
    let mut names = BTreeSet::new();
    for Shaped { table, .. } in &mut all {
        if !names.insert(table.name().to_owned()) {
            table.names.insert(0, format!("{}@{}", table.name(), table.line.number));
        }
    }
    all
}

/// Takes the cells that name the rows out of them.
fn take_keys(table: &mut NumberTable, wanted: &Wanted, options: &ImportOptions) -> Option<usize> {
    if table.rows.iter().any(|row| row.key.is_some()) {
        return None;
    }
    let width = table.rows.iter().map(|row| row.cells.len()).max()?;
    let given = if options.columns.len() == width { &options.columns[..] } else { &[] };
    let is_free = |place: &usize| given.get(*place).is_none_or(|name| wanted.column_called(name).is_none());
    let headings: Vec<String> = table.rows.last()?.cells.iter().map(|cell| cell.key.clone()).collect();
    let headed = |is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let is_key = |&place: &usize| wanted.column_in(&headings[place]).is_none() && is_it(&headings[place]);
        (0..headings.len()).filter(is_key).filter(is_free).collect()
    };
    let axes = headed(&is_grid_axis);
    let by_heading = headed(&|heading| words_of(heading).iter().any(|word| is_word_for_slot(word)));
    let unheaded = if headings.iter().all(String::is_empty) { vec![0] } else { headed(&|_| true) };
    let by_content = unheaded.into_iter().filter(is_free).filter(|&place| holds_keys(table, place, wanted));
    // Names say more than numbers, which may only count the rows.
    let by_content = by_content.min_by_key(|&place| table.rows.iter().all(|row| number_at(row, place).is_some()));
    let by_number = headed(&is_numbering);
    let one = given.iter().position(|name| is_word_for_slot(name)).or(by_heading.first().copied());
    let places = match one {
        None if axes.len() == 2 => axes,
        _ => vec![one.or(by_content).or(by_number.first().copied())?],
    };
    for row in &mut table.rows {
        // A row above the header has its name first.
        let is_headed = row.cells.iter().any(|cell| !cell.key.is_empty()) || !given.is_empty();
        let places = if is_headed { &places[..] } else { &[0] };
        let width = row.cells.len();
        let taken: Vec<TableCell> =
            places.iter().rev().filter(|&&place| place < width).map(|&place| row.cells.remove(place)).collect();
        let written =
            |cell: &TableCell| cell.number.filter(|number| number.fract() == 0.0).map(|number| number.to_string());
        let words: Vec<String> = taken.iter().rev().map(|cell| written(cell).unwrap_or(cell.written.clone())).collect();
        row.key = Some(words.join(" ")).filter(|key| !key.is_empty());
    }
    places.first().copied()
}

fn number_at(row: &Row, place: usize) -> Option<f64> {
    row.cells.get(place)?.number
}

/// Whether a column has only names and small whole numbers, and hardly any twice.
fn holds_keys(table: &NumberTable, place: usize, wanted: &Wanted) -> bool {
    let cells: Vec<&TableCell> = table.rows.iter().filter_map(|row| row.cells.get(place)).collect();
    let is_key = |cell: &&TableCell| match cell.number {
        Some(number) => number.fract() == 0.0 && (0.0..=wanted.slots.len() as f64).contains(&number),
        None => table.is_sheet && !cell.written.is_empty(),
    };
    let different: BTreeSet<&str> = cells.iter().map(|cell| cell.written.as_str()).collect();
    let has_names = cells.iter().any(|cell| cell.number.is_none());
    let is_wide = table.rows.iter().all(|row| row.cells.len() > wanted.required);
    let are_counted = cells.len() > 2 && different.len() == cells.len();
    let is_likely = if table.is_sheet { has_names || is_wide || are_counted } else { is_wide && are_counted };
    is_likely && cells.iter().all(is_key)
}

/// Rows whose keys have other words beside their labels, such as `cell_1_hover` and `cell_1_down`, are other tables.
fn split_by_stem(mut table: NumberTable, wanted: &Wanted, options: &ImportOptions) -> Vec<Shaped> {
    let rows = std::mem::take(&mut table.rows);
    let letters_are_rows = have_lettered_rows(rows.iter().filter_map(|row| row.key.as_deref()));
    let mut parts: BTreeMap<String, Shaped> = BTreeMap::new();
    for row in rows {
        let key = row.key.as_deref().map(|key| RowLabel::of(key, wanted, letters_are_rows));
        let mut stem = key.iter().flat_map(|key| key.stem.clone()).collect::<Vec<_>>();
        if !table.name().is_empty() {
            stem.retain(|word| !is_word_for_slot(word));
        }
        let is_column = key.as_ref().is_some_and(|key| matches!(key.label, Label::Column(_)));
        let is_named_alone = |variable: &&String| options.arrays.iter().any(|given| given.name == **variable);
        let alone = if table.name().is_empty() && !is_column { row.key.as_ref().filter(is_named_alone) } else { None };
        let name = alone.cloned().unwrap_or(stem.join("_"));
        let part = parts.entry(name.clone()).or_insert_with(|| {
            let is_whole = name.is_empty() && !table.name().is_empty();
            let names = names_of_part(&table, &name, &row, options);
            let table = NumberTable { names, line: if is_whole { table.line } else { row.line }, ..table.clone() };
            Shaped { table, labels: Vec::new(), has_unknown_stem: false, key_column: None }
        });
        if is_column {
            part.table.names.extend(row.key.clone());
        }
        part.has_unknown_stem |= key.as_ref().is_some_and(RowLabel::has_unknown_stem);
        part.labels.push(key.map(|key| key.label));
        part.table.rows.push(row);
    }
    parts.into_values().collect()
}

fn names_of_part(whole: &NumberTable, stem: &str, first: &Row, options: &ImportOptions) -> Vec<String> {
    let own = [stem.replace('_', ""), stem.to_owned()];
    match (whole.name(), stem) {
        ("", "") => vec![first.key.clone().unwrap_or_default()],
        (_, "") => whole.names.clone(),
        ("", _) => own.into(),
        (name, _) => {
            // To leave a sheet out is to leave out all that is on it.
            let is_left_out = whole.is_sheet && options.slots_for(&whole.names) == Some("none");
            [format!("{name}.{stem}")].into_iter().chain(own).chain(is_left_out.then(|| name.to_owned())).collect()
        }
    }
}

/// Cuts one long row into many, and turns a table that has a row for each joint.
fn lay_out(shaped: &mut Shaped, wanted: &Wanted, options: &ImportOptions) {
    let table = &mut shaped.table;
    let given = options.slots_for(&table.names).and_then(|list| wanted.read_slots(list).ok());
    let sizes = [wanted.field().len(), wanted.rack('X').len(), wanted.slots.len()];
    let is_a_size =
        |count: usize| count > 1 && given.as_ref().map_or(sizes.contains(&count), |slots| slots.len() == count);
    let width = if options.columns.is_empty() { wanted.columns.len() } else { options.columns.len() };
    let count = table.rows.len();
    let length = table.rows[0].cells.len();
    let has_own_keys = shaped.labels.iter().any(Option::is_some) && !shaped.has_unknown_stem;
    let columns = shaped.labels.iter().filter(|label| matches!(label, Some(Label::Column(_)))).count();
    // A list for one joint may end or begin with where the arm waits.
    let is_about_a_size = is_a_size(length) || is_a_size(length.saturating_sub(1));
    let is_for_each_joint = columns >= wanted.required
        || (is_about_a_size && (2..=MOST_SERVOS).contains(&count) && length > MOST_SERVOS)
        || (is_a_size(length) && count == width && !is_a_size(count) && !has_own_keys);

    if count == 1 && length.is_multiple_of(width) && is_a_size(length / width) {
        let row = |cells: &[TableCell]| Row { line: cells[0].line, cells: cells.to_vec(), ..Row::default() };
        table.rows = table.rows[0].cells.chunks(width).map(row).collect();
    } else if is_for_each_joint && length > 0 && table.rows.iter().all(|row| row.cells.len() == length) {
        let mut joints: Vec<(&Row, &Option<Label>)> = table.rows.iter().zip(&shaped.labels).collect();
        joints.sort_by_key(|(_, label)| if let Some(Label::Number(number)) = label { *number } else { 0 });
        let turned = |place: usize| {
            let first = &joints[0].0.cells[place];
            let cell = |(row, _): &(&Row, _)| TableCell {
                key: row.key.clone().unwrap_or_default(),
                ..row.cells[place].clone()
            };
            let key = Some(first.key.clone()).filter(|key| !key.is_empty());
            Row { line: first.line, key, comment: None, cells: joints.iter().map(cell).collect() }
        };
        table.rows = (0..length).map(turned).collect();
    } else {
        return;
    }
    let label = |row: &Row| Some(RowLabel::of(row.key.as_ref()?, wanted, false).label);
    (shaped.labels, shaped.has_unknown_stem) = (table.rows.iter().map(label).collect(), false);
}

/// Puts the fields of a program's rows in one order: that of their numbers, as in `servo1`, or else of the first row.
fn align_fields(table: &mut NumberTable) {
    let keys: Vec<String> = table.rows[0].cells.iter().map(|cell| cell.key.clone()).collect();
    if table.is_sheet || keys.len() > 2 * MOST_SERVOS || keys.iter().any(String::is_empty) {
        return;
    }
    let number_in = |key: &str| words_of(key).last()?.parse::<usize>().ok();
    let are_numbered = keys.iter().all(|key| number_in(key).is_some());
    let place = |cell: &TableCell| {
        if are_numbered { number_in(&cell.key) } else { keys.iter().position(|key| *key == cell.key) }
    };
    table.rows.iter_mut().for_each(|row| row.cells.sort_by_key(|cell| place(cell).unwrap_or(usize::MAX)));
}
