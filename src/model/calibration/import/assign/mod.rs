//! The second step of an import: assign rows to slots, and columns to joints. Where there are several ways, geometry
//! rules out those that fit no board. What is left unclear becomes a question, with our best guess at its answer.

mod columns;
mod geometry;
mod reading;
mod rows;
mod shape;

use std::collections::BTreeSet;

use columns::Legend;
use geometry::Geometry;
use reading::{TableReader, TableReading};

use super::{
    ImportOptions, TableUnit, TableView,
    convert::Converter,
    find::{FoundTables, lines},
    positions::{ImportedPosition, Positions},
    problem::{Page, Problem},
    wanted::{Wanted, words_of},
};
use crate::{base::document::InputError, games::Slot};

const MAX_TABLES: usize = 500;
/// Words for a pose over a slot, which is not the one to import.
const ABOVE: [&str; 11] = ["hover", "hovers", "up", "above", "over", "high", "safe", "approach", "lift", "pre", "post"];
const OUT_OF_CALLS: &str = "copy them into a table with a row for each slot, or take them from a run of the sketch, as `docs/sketches.md` shows";

/// The ways in which something about a table may be meant, the most usual first.
struct Choice<T> {
    ways: Vec<T>,
    /// What is unclear, unless there is only one way.
    doubt: Option<Problem>,
    /// Geometry may rank the ways, but only the owner can settle it.
    must_ask: bool,
    /// The table's names or its size say that it holds positions, whatever its values are.
    is_likely: bool,
    /// The first row whose key names no slot, where others do.
    unknown_row: Option<Problem>,
}

impl<T> Choice<T> {
    fn only(way: T) -> Self {
        Self { ways: vec![way], doubt: None, must_ask: false, is_likely: true, unknown_row: None }
    }

    fn between(ways: Vec<T>, doubt: Problem) -> Self {
        Self { ways, doubt: Some(doubt), must_ask: false, is_likely: true, unknown_row: None }
    }
}

#[derive(Default)]
pub(super) struct Assignment {
    pub positions: Positions,
    /// Where each slot was found, and what was left out or assumed, each as a sentence.
    pub sources: Vec<String>,
    pub remarks: Vec<String>,
    pub questions: Vec<Problem>,
    /// The options, with our best guess at each answer.
    pub proposal: ImportOptions,
    pub views: Vec<TableView>,
}

pub(super) fn assign(
    findings: &FoundTables,
    pages: &[Page],
    converter: &Converter,
    (wanted, options): (&Wanted, &ImportOptions),
) -> Result<Assignment, InputError> {
    columns::require_sound(&options.columns, wanted)?;
    let tables = shape::shape(findings.tables.clone(), wanted, options);
    if tables.len() > MAX_TABLES {
        let problem = format!("it has {} tables of numbers, and the limit is {MAX_TABLES}", tables.len());
        return Err(InputError::new(problem, "copy the positions into a file of their own"));
    }
    for given in &options.arrays {
        let is_a_sheet = pages.iter().any(|page| page.sheet.as_ref() == Some(&given.name));
        if !is_a_sheet && !tables.iter().any(|shaped| shaped.table.names.contains(&given.name)) {
            return Err(InputError::unknown("array", &given.name, tables.iter().map(|shaped| shaped.table.name())));
        }
        wanted.read_slots(&given.slots)?;
    }
    let comments = &findings.comments;
    let in_comments = comments.iter().filter_map(|(&line, comment)| Legend::of(line, comment, wanted));
    let legends = in_comments.chain(Legend::of_writes(&findings.servo_calls.writes, wanted)).collect();
    let reader = TableReader { wanted, options, comments, legends, geometry: Geometry::new(converter) };

    let mut order: Vec<TableReading> = tables.iter().map(|shaped| reader.read(shaped, &Positions::new())).collect();
    order.sort_by_cached_key(precedence);
    let assignment = Assignment { proposal: options.clone(), remarks: findings.remarks.clone(), ..Default::default() };
    let mut assigner = Assigner { reader: &reader, pages, taken: Vec::new(), assignment };
    order.iter().for_each(|reading| assigner.offer(reading));
    Ok(assigner.finish(&order, findings))
}

/// The order in which tables get their slots: those that the owner names, then those that are surest, and of two
/// alike the lower one.
fn precedence(reading: &TableReading) -> impl Ord + use<> {
    let is_above = words_of(reading.name()).iter().any(|word| ABOVE.contains(&word.to_lowercase().as_str()));
    let fitness = reading.fitness;
    let is_unsure = !reading.is_likely || reading.coordinates.is_some() || !fitness.fits_a_board();
    let standing = (!reading.is_given, is_unsure, !reading.is_likely);
    (standing, is_above, !fitness.is_close(), reading.shaped.table.is_in_calls, fitness.height.0 as i64)
}

/// Gives the slots to one table after another.
struct Assigner<'a> {
    reader: &'a TableReader<'a>,
    pages: &'a [Page],
    taken: Vec<TableReading<'a>>,
    assignment: Assignment,
}

impl<'a> Assigner<'a> {
    fn offer(&mut self, first: &TableReading<'a>) {
        if first.is_given && first.slots.iter().all(Option::is_none) && first.flaw.is_none() {
            return self.leave_out(first, "you have said so");
        }
        // Beside another table, only calls whose numbers lie on a board are worth a question.
        let is_stray = first.flaw.is_some() || !(first.fitness.is_like_a_board() || first.fitness.is_close());
        if first.shaped.table.is_in_calls && !first.is_given && is_stray && !self.taken.is_empty() {
            return;
        }
        // A table that could hold any slots is tried again on those that are still free.
        let reading = if first.is_likely && first.doubts.is_empty() { first.clone() } else { self.read_again(first) };
        let is_complete = self.assignment.positions.len() == self.reader.wanted.slots.len();
        let is_like_a_rack =
            !reading.positions.is_empty() && reading.positions.len() == self.reader.wanted.rack('X').len();
        let is_borne_out = reading.is_likely || reading.fitness.is_close() || reading.fitness.is_like_a_board();
        let is_credible = is_borne_out || is_like_a_rack;
        let why_not = reading.flaw.iter().chain(&reading.doubts).next().map(|problem| problem.text.clone());
        if let Some(rival) = if first.is_likely && !reading.has_free_slots(&self.assignment.positions) {
            self.rival_of(first)
        } else {
            None
        } {
            self.settle_rivalry(first, rival);
        } else if !is_credible || reading.slots.iter().all(Option::is_none) && reading.flaw.is_none() {
            self.leave_out(
                &reading,
                &why_not.map_or("none of its rows is for a slot".to_owned(), |why| why.to_string()),
            );
        } else if let Some(problem) = &reading.coordinates {
            if self.taken.is_empty() || reading.is_given {
                self.assignment.questions.push(problem.clone());
                self.assignment.proposal.unit = Some(TableUnit::Millimetres);
                self.taken.push(reading);
            } else {
                self.leave_out(&reading, &problem.text.to_string());
            }
        } else if let Some(flaw) = &reading.flaw {
            if reading.is_given || !is_complete {
                self.assignment.questions.push(flaw.clone());
                self.assignment.proposal.set_slots(reading.name(), "none".to_owned());
            }
            self.leave_out(&reading, &flaw.text.to_string());
        } else if !is_borne_out {
            // Only its size says that it is a rack, so the owner is asked, and our guess is that it is none.
            self.assignment.questions.extend(reading.doubts.first().cloned());
            self.assignment.proposal.set_slots(reading.name(), "none".to_owned());
            self.leave_out(&reading, "its rows lie on no rack");
        } else if let Some(rival) = self.rival_of(&reading) {
            self.settle_rivalry(&reading, rival);
        } else {
            self.take(reading);
        }
    }

    fn read_again(&self, first: &TableReading<'a>) -> TableReading<'a> {
        self.reader.read(first.shaped, &self.assignment.positions)
    }

    /// The index of a table that was taken and has other values for one of the same slots, and that slot.
    fn rival_of(&self, reading: &TableReading) -> Option<(usize, Slot)> {
        self.taken.iter().enumerate().find_map(|(index, taken)| {
            let differs = |(slot, own): &(&Slot, &ImportedPosition)| {
                taken.positions.get(slot).is_some_and(|its| its.values != own.values)
            };
            Some((index, reading.positions.iter().find(differs)?.0.clone()))
        })
    }

    fn settle_rivalry(&mut self, reading: &TableReading, (index, slot): (usize, Slot)) {
        let rival = &self.taken[index];
        let name = reading.name();
        let other = rival.name().to_owned();
        if rival.is_given && !reading.is_given {
            return self.leave_out(reading, "you have given its slots to another");
        }
        if let Some(problem) = &reading.coordinates {
            return self.leave_out(reading, &problem.text.to_string());
        }
        if rival.fitness.is_like_a_board() && !reading.fitness.fits_a_board() && !reading.is_given {
            return self.leave_out(reading, &format!("its rows fit no board, and those of `{other}` do"));
        }
        let problem = format!("slot {slot} has values in `{other}`, and others here in `{name}`");
        self.assignment.questions.push(
            reading.positions[&slot].line.problem(problem, "give only the poses at which the tool takes a piece"),
        );
        if !reading.is_given {
            self.assignment.proposal.set_slots(name, "none".to_owned());
        }
        self.leave_out(reading, &format!("`{other}` has its slots"));
    }

    fn take(&mut self, reading: TableReading<'a>) {
        let wanted = self.reader.wanted;
        if reading.is_unsure_of_rows {
            self.assignment.proposal.set_slots(reading.name(), wanted.write_slots(&reading.slots));
        }
        if reading.is_unsure_of_columns && self.assignment.proposal.columns.is_empty() {
            self.assignment.proposal.columns = reading.columns.names(wanted);
        }
        self.assignment.questions.extend(reading.doubts.iter().cloned());
        self.assignment.positions.extend(reading.positions.clone());
        self.taken.push(reading);
    }

    fn leave_out(&mut self, reading: &TableReading, why: &str) {
        let line = reading.shaped.table.line;
        let what = match &self.pages[line.page].sheet {
            Some(sheet) if sheet == reading.name() => format!("The sheet `{sheet}`"),
            _ => format!("The array on line {}", line.number),
        };
        self.assignment.remarks.push(format!("{what} was left out: {why}."));
    }

    fn finish(mut self, all: &[TableReading], findings: &FoundTables) -> Assignment {
        let wanted = self.reader.wanted;
        self.taken.sort_by_key(|reading| reading.shaped.table.line);
        // What was passed over matters only if it may hold a slot that is missing.
        let is_complete = self.assignment.positions.len() == wanted.slots.len();
        for reading in &self.taken {
            let table = &reading.shaped.table;
            if let Some(problem) = reading.unknown_row.as_ref()
                && !is_complete
            {
                let slots = self.reader.with_nearest_slots(reading, &self.assignment.positions);
                self.assignment.questions.push(problem.clone());
                self.assignment.proposal.set_slots(reading.name(), wanted.write_slots(&slots));
            }
            if !is_complete {
                self.assignment.questions.extend(table.stray.clone());
            }
            self.assignment.remarks.extend(reading.remarks.iter().cloned());
            self.assignment.sources.push(self.describe(reading));
            if table.is_in_calls || reading.columns.are_reordered() {
                self.assignment.sources.extend(example_of(reading, wanted));
            }
        }
        let has_read_calls = self.taken.iter().any(|reading| reading.shaped.table.is_in_calls);
        if self.taken.is_empty() && self.assignment.questions.is_empty() {
            self.assignment.questions = why_nothing(all, findings);
        } else if let Some(line) = findings.numbers_in_calls
            && !is_complete
            && !has_read_calls
        {
            let remark = format!("Calls with plain numbers, as on line {}, were not read.", line.number);
            self.assignment.remarks.push(remark);
        }
        let is_taken = |reading: &&TableReading| self.taken.iter().any(|taken| taken.name() == reading.name());
        let left_out = all.iter().filter(|reading| !is_taken(reading)).map(|reading| reading.view(wanted, false));
        self.assignment.views = self.taken.iter().map(|reading| reading.view(wanted, true)).chain(left_out).collect();
        self.assignment
    }

    fn describe(&self, reading: &TableReading) -> String {
        let table = &reading.shaped.table;
        let wanted = self.reader.wanted;
        let mut in_file_order = reading.slots.clone();
        let mut seen = BTreeSet::new();
        in_file_order.retain(|slot| slot.clone().is_some_and(|slot| seen.insert(slot)));
        let slots = wanted.write_slots(&in_file_order);
        let first = if table.is_sheet { table.rows[0].line } else { table.line };
        let place = lines(first.number, table.last_line().number);
        let columns = reading.columns.of_cells(&table.rows[table.rows.len() - 1], wanted);
        let rest = match columns.iter().filter(|column| column.is_none()).count() {
            0 => String::new(),
            spare => format!(", leaving out {spare} more in each row"),
        };
        match &self.pages[table.line.page].sheet {
            Some(sheet) => format!("Sheet `{sheet}`. {place}: {slots}{rest}."),
            None if table.is_sheet => format!("{place}: {slots}{rest}."),
            None => format!("{place}, `{}`: {slots}{rest}.", table.name()),
        }
    }
}

/// One slot's values, by which an owner can tell whether the right numbers were taken.
fn example_of(reading: &TableReading, wanted: &Wanted) -> Option<String> {
    let (slot, ImportedPosition { line, values }) = reading.positions.first_key_value()?;
    let named = wanted.columns.iter().zip(values).filter_map(|(name, value)| Some(format!("{name} {}", (*value)?)));
    Some(format!("Slot {slot}, from line {}, has {}.", line.number, named.collect::<Vec<_>>().join(", ")))
}

/// What there is to say of a file from which nothing was read. Nothing, if it has no numbers that could be positions.
fn why_nothing(all: &[TableReading], findings: &FoundTables) -> Vec<Problem> {
    let in_calls = findings.numbers_in_calls.map(|line| {
        line.problem("this sketch keeps its positions inside calls, in a way that import cannot follow", OUT_OF_CALLS)
    });
    let of_table = |reading: &TableReading| {
        let table = &reading.shaped.table;
        let problem = format!(
            "`{}` has {} row{} of {} values, and {}",
            table.name(),
            table.rows.len(),
            if table.rows.len() == 1 { "" } else { "s" },
            table.rows[0].cells.len(),
            if reading.is_given { "is left out" } else { "nothing says that they are for this scene's slots" }
        );
        table.line.problem(problem, "put each slot's name before its values")
    };
    let mut largest_first: Vec<&TableReading> = all.iter().collect();
    largest_first.sort_by_key(|reading| std::cmp::Reverse(reading.shaped.table.rows.len()));
    in_calls.into_iter().chain(largest_first.into_iter().map(of_table)).collect()
}
