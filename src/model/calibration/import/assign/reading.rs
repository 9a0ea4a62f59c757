//! The best way to read one table by itself.

use std::collections::BTreeMap;

use super::{
    Choice, ImportedPosition, OUT_OF_CALLS, Positions,
    columns::{
        Columns, Legend, {self},
    },
    geometry::{Fitness, Geometry, Test},
    rows::{
        Slots, has_only_zeros, why_spare, {self},
    },
    shape::Shaped,
};
use crate::{
    base::units::Mm,
    games::Slot,
    model::calibration::import::{ImportOptions, RowView, TableView, find::Row, problem::Problem, wanted::Wanted},
};

/// At most this many rows of a table are shown to be assigned by hand.
const MOST_ROWS_SHOWN: usize = 200;

#[derive(Clone)]
pub(super) struct TableReading<'a> {
    pub shaped: &'a Shaped,
    pub slots: Slots,
    pub columns: Columns,
    pub positions: Positions,
    pub fitness: Fitness,
    /// `--array` names it.
    pub is_given: bool,
    pub is_likely: bool,
    pub doubts: Vec<Problem>,
    pub is_unsure_of_rows: bool,
    pub is_unsure_of_columns: bool,
    pub unknown_row: Option<Problem>,
    /// Why it seems to hold places where angles are wanted.
    pub coordinates: Option<Problem>,
    /// Why it cannot be read in any way.
    pub flaw: Option<Problem>,
    pub remarks: Vec<String>,
}

impl TableReading<'_> {
    pub fn name(&self) -> &str {
        self.shaped.table.name()
    }

    pub fn has_free_slots(&self, taken: &Positions) -> bool {
        self.slots.iter().flatten().any(|slot| !taken.contains_key(slot))
    }

    fn rows_for_slots(&self) -> Vec<&Row> {
        self.shaped.table.rows.iter().zip(&self.slots).filter(|(_, slot)| slot.is_some()).map(|(row, _)| row).collect()
    }

    pub fn view(&self, wanted: &Wanted, is_read: bool) -> TableView {
        let rows = &self.shaped.table.rows;
        let widest = self.rows_for_slots().last().copied().unwrap_or(&rows[0]);
        let mut columns = self.columns.of_cells(widest, wanted);
        columns.resize(widest.cells.len(), None);
        let row_view = |(index, row): (usize, &Row)| RowView {
            line: row.line.number,
            key: row.key.clone(),
            values: row.cells.iter().map(|cell| cell.written.clone()).collect(),
            slot: if is_read { self.slots.get(index).cloned().flatten() } else { None },
        };
        TableView {
            name: self.name().to_owned(),
            columns: columns.into_iter().map(|column| Some(wanted.columns[column?])).collect(),
            rows: rows.iter().enumerate().take(MOST_ROWS_SHOWN).map(row_view).collect(),
        }
    }
}

pub(super) struct TableReader<'a> {
    pub wanted: &'a Wanted,
    pub options: &'a ImportOptions,
    pub comments: &'a BTreeMap<usize, String>,
    pub legends: Vec<Legend>,
    pub geometry: Geometry<'a>,
}

impl TableReader<'_> {
    /// Where the rows could be any slots, those that are `taken` are not considered.
    pub fn read<'a>(&self, shaped: &'a Shaped, taken: &Positions) -> TableReading<'a> {
        let table = &shaped.table;
        let given = self.options.slots_for(&table.names).and_then(|list| self.wanted.read_slots(list).ok());
        let mut reading = TableReading {
            shaped,
            slots: vec![None; table.rows.len()],
            columns: Columns::ByKeys,
            positions: Positions::new(),
            fitness: self.geometry.fitness(&Positions::new()),
            is_given: given.is_some(),
            is_likely: true,
            doubts: Vec::new(),
            is_unsure_of_rows: false,
            is_unsure_of_columns: false,
            unknown_row: None,
            coordinates: None,
            flaw: None,
            remarks: Vec::new(),
        };
        if given.as_ref().is_none_or(|slots| !slots.is_empty()) {
            reading.flaw = self.fill_in(&mut reading, given, taken).err();
        }
        reading
    }

    fn fill_in(&self, reading: &mut TableReading, given: Option<Slots>, taken: &Positions) -> Result<(), Problem> {
        let shaped = reading.shaped;
        let context = (self.wanted, self.options);
        let mut rows = rows::choice(shaped, given, self.wanted)?;
        (reading.is_likely, reading.unknown_row) = (rows.is_likely, rows.unknown_row.clone());
        if rows.must_ask {
            rows.ways.retain(|slots| slots.iter().flatten().all(|slot| !taken.contains_key(slot)));
        }
        // A slot that was never taught keeps its place in the table, and has only zeros.
        for slots in &mut rows.ways {
            let untaught = slots.iter_mut().zip(&shaped.table.rows).filter(|(_, row)| has_only_zeros(row));
            if self.wanted.are_joints() {
                untaught.for_each(|(slot, _)| *slot = None);
            }
        }
        let Some(first) = rows.ways.first() else {
            reading.doubts.extend(rows.doubt);
            return Ok(());
        };
        reading.slots = first.clone();
        let for_slots = reading.rows_for_slots();
        let may_be_places = self.wanted.are_joints() && self.options.unit.is_none() && self.options.columns.is_empty();
        let coordinates = if may_be_places {
            columns::sign_of_coordinates(shaped, &for_slots, self.comments, self.wanted)
        } else {
            None
        };
        let columns = match columns::choice(shaped, &for_slots, &self.legends, context) {
            Err(_) if coordinates.is_some() => Choice::only(Columns::ByPlace(vec![Some(0), Some(1)])),
            choice => choice?,
        };
        reading.coordinates = coordinates;
        let Some(usual) = columns.ways.first() else { return columns.doubt.map_or(Ok(()), Err) };

        if shaped.table.is_in_calls && !reading.is_given {
            let problem = "this sketch keeps its positions inside calls, and only you know which of them reach a slot";
            reading.doubts.push(shaped.table.line.problem(problem, OUT_OF_CALLS));
        }
        let (slots, doubt) = self.choose(&rows, Test::OF_ROWS, |slots| self.positions(shaped, slots, usual));
        reading.doubts.extend(doubt);
        reading.is_unsure_of_rows = !reading.doubts.is_empty();
        let (chosen, doubt) = self.choose(&columns, Test::OF_COLUMNS, |columns| self.positions(shaped, slots, columns));
        reading.is_unsure_of_columns = doubt.is_some();
        reading.doubts.extend(doubt);
        (reading.slots, reading.columns) = (slots.clone(), chosen.clone());
        if shaped.table.is_in_calls {
            self.keep_lowest_of_each_slot(reading);
        }
        self.keep_last_of_each_slot(reading);
        reading.positions = self.positions(shaped, &reading.slots, chosen)?;
        reading.fitness = self.geometry.fitness(&reading.positions);

        let left_out = shaped.table.rows.iter().zip(&reading.slots).enumerate().filter(|(_, (_, slot))| slot.is_none());
        for (index, (row, _)) in left_out {
            if shaped.table.is_in_calls {
                break;
            }
            let why = match why_spare(index, row) {
                Some(why) => why,
                None if has_only_zeros(row) => "it has only zeros",
                None if reading.is_given => "you have said so",
                None => "it is for no slot",
            };
            reading.remarks.push(format!("A row on line {} was left out: {why}.", row.line.number));
        }
        shaped.table.flaw.clone().map_or(Ok(()), Err)
    }

    /// The best of a choice's ways, of which it has at least one, and the doubt that is left unless only one way
    /// is possible.
    fn choose<'c, T>(
        &self,
        choice: &'c Choice<T>,
        Test { is_possible, rank }: Test,
        positions: impl Fn(&T) -> Result<Positions, Problem>,
    ) -> (&'c T, Option<Problem>) {
        let judge = |way: &'c T| Some((way, self.geometry.fitness(&positions(way).ok()?)));
        let judged: Vec<(&T, Fitness)> = choice.ways.iter().filter_map(judge).collect();
        let best = judged.iter().min_by_key(|(_, fitness)| rank(*fitness));
        let Some(&(best, fitness)) = best else { return (&choice.ways[0], choice.doubt.clone()) };
        let count = |holds: fn(Fitness) -> bool| judged.iter().filter(|(_, other)| holds(*other)).count();
        let is_alone_in = |holds: fn(Fitness) -> bool| holds(fitness) && count(holds) == 1;
        let is_alone = is_alone_in(is_possible) || (fitness.has_shape && is_alone_in(Fitness::is_close));
        let is_settled = !choice.must_ask && fitness.fits_a_board() && is_alone;
        (best, if is_settled { None } else { choice.doubt.clone() })
    }

    fn positions(&self, shaped: &Shaped, slots: &Slots, columns: &Columns) -> Result<Positions, Problem> {
        let mut positions = Positions::new();
        for (row, slot) in shaped.table.rows.iter().zip(slots) {
            let Some(slot) = slot else { continue };
            let values = columns.read(shaped, row, (self.wanted, self.options))?;
            positions.insert(slot.clone(), ImportedPosition { line: row.line, values });
        }
        Ok(positions)
    }

    /// Of the poses that a program goes through for a slot, the lowest is our guess at where it takes the piece.
    fn keep_lowest_of_each_slot(&self, reading: &mut TableReading) {
        let mut lowest: BTreeMap<Slot, (usize, Mm)> = BTreeMap::new();
        for (index, row) in reading.shaped.table.rows.iter().enumerate() {
            let Some(slot) = &reading.slots[index] else { continue };
            let values = reading.columns.read(reading.shaped, row, (self.wanted, self.options));
            let height = values.map_or(Mm(f64::MAX), |values| {
                self.geometry.fitness(&[(slot.clone(), ImportedPosition { line: row.line, values })].into()).height
            });
            if lowest.get(slot).is_none_or(|&(_, least)| height < least) {
                lowest.insert(slot.clone(), (index, height));
            }
        }
        for (index, slot) in reading.slots.iter_mut().enumerate() {
            slot.take_if(|slot| lowest[&*slot].0 != index);
        }
    }

    /// Where a slot has two rows with other values, the later one is our guess, since it may have been taught again.
    fn keep_last_of_each_slot(&self, reading: &mut TableReading) {
        let rows = &reading.shaped.table.rows;
        let values =
            |index: usize| reading.columns.read(reading.shaped, &rows[index], (self.wanted, self.options)).ok();
        let mut latest = BTreeMap::new();
        let mut doubt = None;
        for (index, row) in rows.iter().enumerate() {
            let Some(slot) = reading.slots[index].clone() else { continue };
            let Some(earlier) = latest.insert(slot.clone(), index).filter(|&earlier| values(earlier) != values(index))
            else {
                continue;
            };
            let problem = format!("slot {slot} was given other values on line {}", rows[earlier].line.number);
            doubt.get_or_insert(row.line.problem(problem, "remove one of the two"));
        }
        if let Some(doubt) = doubt {
            for (index, slot) in reading.slots.iter_mut().enumerate() {
                slot.take_if(|slot| latest.get(slot) != Some(&index));
            }
            reading.is_unsure_of_rows = true;
            reading.doubts.push(doubt);
        }
    }

    /// The slots of a table's rows, where a row that has none gets the free slot that it lands on, if any.
    pub fn with_nearest_slots(&self, reading: &TableReading, taken: &Positions) -> Slots {
        let mut slots = reading.slots.clone();
        for (index, row) in reading.shaped.table.rows.iter().enumerate().take(MOST_ROWS_SHOWN) {
            let Ok(values) = reading.columns.read(reading.shaped, row, (self.wanted, self.options)) else { continue };
            let is_free = |slot: &&_| !taken.contains_key(*slot) && !slots.iter().flatten().any(|used| used == *slot);
            let fitness = |slot: &Slot| {
                self.geometry
                    .fitness(&[(slot.clone(), ImportedPosition { line: row.line, values: values.clone() })].into())
            };
            let nearest = self.wanted.slots.iter().filter(is_free).min_by_key(|slot| fitness(slot).rank());
            if slots[index].is_none() && why_spare(index, row).is_none() {
                slots[index] = nearest.filter(|slot| fitness(slot).is_close()).cloned();
            }
        }
        slots
    }
}
