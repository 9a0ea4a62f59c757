//! The ways in which a table's rows may belong to slots. Keys and names come first, and the order of the file counts
//! only where there are none.

use std::collections::BTreeSet;

use super::{Choice, shape::Shaped};
use crate::{
    base::{Term, message},
    games::Slot,
    model::calibration::import::{
        find::Row,
        labels::Label,
        problem::Problem,
        wanted::{Wanted, is_resting_place, is_word_for_slot, words_of},
    },
};

/// The slot of each row, or none for a row that is left out.
pub(super) type Slots = Vec<Option<Slot>>;

const NAME_THEM: &str = "put each slot's name before its values";

pub(super) fn has_only_zeros(row: &Row) -> bool {
    row.cells.iter().all(|cell| cell.number == Some(0.0))
}

/// Why a row is for no slot, if that is plain.
pub(super) fn why_spare(index: usize, row: &Row) -> Option<&'static str> {
    if index == 0 && row.key.is_none() && has_only_zeros(row) {
        return Some("it has only zeros, so that the others count from 1");
    }
    is_resting_place(row.key.as_ref().or(row.comment.as_ref())?).then_some("the scene says where the arm parks")
}

/// The rows of one table that may be for slots.
struct Rows<'a> {
    shaped: &'a Shaped,
    wanted: &'a Wanted,
    rows: Vec<&'a Row>,
    labels: Vec<Option<Label>>,
}

pub(super) fn choice(shaped: &Shaped, given: Option<Slots>, wanted: &Wanted) -> Result<Choice<Slots>, Problem> {
    let all = &shaped.table.rows;
    let kept: Vec<usize> = (0..all.len()).filter(|&index| why_spare(index, &all[index]).is_none()).collect();
    let rows = Rows {
        shaped,
        wanted,
        rows: kept.iter().map(|&index| &all[index]).collect(),
        labels: kept.iter().map(|&index| shaped.labels[index].clone()).collect(),
    };
    let mut choice = match given {
        Some(given) if let Some(own) = rows.picked_by(&given) => Choice::only(own),
        Some(given) if given.len() == all.len() => return Ok(Choice::only(given)),
        Some(given) if given.len() == kept.len() => Choice::only(given),
        Some(given) => {
            let problem = message![
                format!("`{}` has {} rows, and ", rows.name(), all.len()),
                Term::Rows,
                format!(" names {} slots", given.len())
            ];
            return Err(shaped.table.line.problem(problem, "name a slot for each row, or `_` for one to leave out"));
        }
        None => rows.by_keys().or_else(|| rows.by_comments()).unwrap_or_else(|| rows.by_order()),
    };
    for slots in &mut choice.ways {
        let mut whole = vec![None; all.len()];
        kept.iter().zip(slots.drain(..)).for_each(|(&index, slot)| whole[index] = slot);
        *slots = whole;
    }
    Ok(choice)
}

impl Rows<'_> {
    fn name(&self) -> &str {
        self.shaped.table.name()
    }

    /// The rack whose letter is a word of the table's name.
    fn rack(&self) -> Option<Vec<Slot>> {
        let words = words_of(self.name());
        let has = |letter: &char| {
            let spellings = [letter.to_string(), format!("rack{letter}")];
            words.iter().any(|word| spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(word)))
        };
        match ['X', 'O'].into_iter().filter(has).collect::<Vec<_>>()[..] {
            [letter] => Some(self.wanted.rack(letter)).filter(|slots| !slots.is_empty()),
            _ => None,
        }
    }

    /// Slots in their usual order only pick the table, if its rows name the same ones.
    fn picked_by(&self, given: &Slots) -> Option<Slots> {
        let given: Vec<&Slot> = given.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let own = |label: &Option<Label>| match label {
            Some(Label::Slot(slot)) => Some(slot.clone()),
            Some(Label::Number(number)) => self.wanted.slot_called(&number.to_string()),
            _ => None,
        };
        let own: Slots = self.labels.iter().map(|label| own(label).filter(|slot| given.contains(&slot))).collect();
        let is_usual = given.is_sorted_by_key(|slot| self.wanted.slots.iter().position(|known| known == *slot));
        let are_all_named = given.iter().all(|&slot| own.iter().flatten().any(|named| named == slot));
        (is_usual && are_all_named).then_some(own)
    }

    fn by_keys(&self) -> Option<Choice<Slots>> {
        let first = self.labels.iter().position(Option::is_some)?;
        if let Some(choice) = self.by_labels(&self.labels) {
            return Some(choice);
        }
        let by_order = self.by_order();
        let is_likely = by_order.is_likely || (self.shaped.table.is_sheet && self.shaped.table.line.page == 0);
        Some(Choice { doubt: Some(self.not_a_slot(first)), must_ask: true, is_likely, ..by_order })
    }

    fn not_a_slot(&self, index: usize) -> Problem {
        let row = self.rows[index];
        let slots = &self.wanted.slots;
        let remedy = format!("name it like {} or {}", slots[0], slots[slots.len() - 1]);
        match &row.key {
            Some(key) if self.shaped.table.is_sheet => row.line.problem(format!("`{key}` is not a slot"), remedy),
            Some(key) => row.line.problem(format!("`{key}` in `{}` is not a slot", self.name()), remedy),
            None => row.line.problem("this position names no slot, though others do", remedy),
        }
    }

    /// Labels at the start of the rows' comments, if every row has one.
    fn by_comments(&self) -> Option<Choice<Slots>> {
        let label = |row: &&Row| {
            let start = row.comment.as_ref()?.split([':', '(', ',', '=']).next()?;
            // Older values that were commented out name no slot.
            if start.contains(['{', '[']) {
                return None;
            }
            let words: Vec<String> = words_of(start).into_iter().skip_while(|word| is_word_for_slot(word)).collect();
            match &words[..] {
                [only] if let Ok(number) = only.parse() => Some(Some(Label::Number(number))),
                _ => Some(Some(Label::Slot(self.wanted.slot_called(start)?))),
            }
        };
        let labels: Vec<Option<Label>> = self.rows.iter().map(label).collect::<Option<_>>()?;
        if labels.len() < 5 {
            return None;
        }
        self.by_labels(&labels)
    }

    /// None if the labels say nothing that we understand.
    fn by_labels(&self, labels: &[Option<Label>]) -> Option<Choice<Slots>> {
        let named = |label: &Option<Label>| if let Some(Label::Slot(slot)) = label { Some(slot.clone()) } else { None };
        let named: Slots = labels.iter().map(named).collect();
        let mut choice =
            self.by_grid(labels).or_else(|| self.by_numbers(labels)).unwrap_or(Choice::only(named.clone()));
        for slots in &mut choice.ways {
            slots.iter_mut().zip(&named).for_each(|(slot, named)| *slot = named.clone().or(slot.take()));
        }
        if choice.ways.iter().flatten().all(Option::is_none) {
            return None;
        }
        let is_unknown = |&index: &usize| {
            labels[index] != Some(Label::Number(0)) && choice.ways.iter().all(|slots| slots[index].is_none())
        };
        choice.unknown_row = (0..labels.len()).find(is_unknown).map(|index| self.not_a_slot(index));
        Some(choice)
    }

    fn by_numbers(&self, labels: &[Option<Label>]) -> Option<Choice<Slots>> {
        let number = |label: &Option<Label>| if let Some(Label::Number(number)) = label { Some(*number) } else { None };
        let numbers: BTreeSet<usize> = labels.iter().filter_map(number).collect();
        let largest = *numbers.last()?;
        let field = self.wanted.field();
        let rack = self.rack();
        let rack_size = self.wanted.rack('X').len();
        let is_like_a_rack =
            self.shaped.has_unknown_stem || (numbers.len() == rack_size && !self.shaped.table.is_sheet);
        if rack.is_none()
            && largest <= rack_size
            && is_like_a_rack
            && labels.iter().all(|label| number(label).is_some())
        {
            return None;
        }
        let group = match rack {
            Some(rack) if largest <= rack.len() => rack,
            _ if numbers.len() >= self.wanted.slots.len() => self.wanted.slots.clone(),
            _ => field,
        };
        let counting_from = |first: usize| -> Slots {
            labels.iter().map(|label| group.get(number(label)?.checked_sub(first)?).cloned()).collect()
        };
        let counts_whole_group = numbers.len() == group.len() && largest + 1 == group.len();
        if !numbers.contains(&0) {
            return Some(Choice::only(counting_from(1)));
        }
        let problem = format!("the rows of `{}` may count from 0, or row 0 may be for no slot", self.name());
        let doubt = self.shaped.table.line.problem(problem, NAME_THEM);
        Some(match counts_whole_group {
            true if group.len() <= rack_size => Choice::only(counting_from(0)),
            true => Choice::between(vec![counting_from(0), counting_from(1)], doubt),
            false => Choice::between(vec![counting_from(1), counting_from(0)], doubt),
        })
    }

    /// Rows and columns fit the board in eight ways, turned and mirrored.
    fn by_grid(&self, labels: &[Option<Label>]) -> Option<Choice<Slots>> {
        let field = self.wanted.field();
        let side = field.len().isqrt();
        let place = |label: &Option<Label>| match *label {
            Some(Label::Grid(row, column)) => Some((row, column)),
            // As in `cell00` to `cell22`.
            Some(Label::Number(number)) => Some((number / 10, number % 10)),
            _ => None,
        };
        let places: Vec<Option<(usize, usize)>> = labels.iter().map(place).collect();
        let (rows, columns): (BTreeSet<usize>, BTreeSet<usize>) = places.iter().flatten().copied().unzip();
        if side == 0 || rows.len() != side || columns.len() != side {
            return None;
        }
        let way = |way: u8| -> Slots {
            let slot = |place: &Option<(usize, usize)>| {
                let (row, column) = (*place)?;
                let row = rows.range(..row).count();
                let column = columns.range(..column).count();
                let row = if way & 1 == 0 { row } else { side - 1 - row };
                let column = if way & 2 == 0 { column } else { side - 1 - column };
                field.get(if way & 4 == 0 { row * side + column } else { column * side + row }).cloned()
            };
            places.iter().map(slot).collect()
        };
        let first = self.rows[places.iter().position(Option::is_some)?];
        let problem = format!(
            "`{}` names its rows by their places on the board, and only you know which corner is which, beginning with `{}`",
            self.name(),
            first.key.as_ref().or(first.comment.as_ref())?
        );
        let doubt = first.line.problem(problem, NAME_THEM);
        Some(Choice { must_ask: true, ..Choice::between((0..8).map(way).collect(), doubt) })
    }

    /// From the number of rows and the table's name.
    fn by_order(&self) -> Choice<Slots> {
        let name = self.name();
        let count = self.rows.len();
        let all = &self.wanted.slots;
        let (field, racks) = (self.wanted.field(), ['X', 'O'].map(|letter| self.wanted.rack(letter)));
        let whole = |slots: &[Slot]| -> Slots { slots.iter().cloned().map(Some).collect() };
        let unclear = |ways: Vec<Slots>, problem: String| Choice {
            must_ask: true,
            ..Choice::between(ways, self.shaped.table.line.problem(problem, NAME_THEM))
        };
        let group = match self.rack() {
            _ if count == all.len() => all.clone(),
            Some(rack) if count == rack.len() => rack,
            Some(rack) if count > 1 => {
                let problem = format!("`{name}` has {count} rows, but its rack has {} slots", rack.len());
                return unclear(runs(count, &rack), problem);
            }
            _ if count == field.len() => field,
            _ if count == racks[0].len() => {
                let problem = format!("`{name}` has {count} rows, but its name does not say which rack it is");
                return Choice { is_likely: false, ..unclear(racks.iter().map(|rack| whole(rack)).collect(), problem) };
            }
            _ => {
                let ways = [runs(count, &field), runs(count, all)].concat();
                let problem = match count {
                    1 => format!("`{name}` has one row, and does not say which slot it is"),
                    _ => format!("`{name}` has {count} rows, so it is unclear which slots they are"),
                };
                return Choice { is_likely: false, ..unclear(ways, problem) };
            }
        };
        match self.contradiction(&group) {
            Some(doubt) => Choice { must_ask: true, ..Choice::between(vec![whole(&group)], doubt) },
            None => Choice::only(whole(&group)),
        }
    }

    /// The first comment that names another slot than its row's place gives.
    fn contradiction(&self, slots: &[Slot]) -> Option<Problem> {
        let first_word = |row: &Row| {
            let comment = row.comment.as_ref()?.trim_start_matches(['/', '*', '#', ' ', '\t']);
            // Older values that were commented out name no slot.
            if comment.starts_with(['{', '[', '(']) {
                return None;
            }
            let words = comment.split(|c: char| !c.is_alphanumeric());
            words.map(str::to_owned).find(|word| !word.is_empty() && !is_word_for_slot(word))
        };
        let counts_from_zero = first_word(self.rows.first()?).as_deref() == Some("0");
        self.rows.iter().zip(slots).enumerate().find_map(|(index, (row, slot))| {
            let said = self.wanted.slot_called(&first_word(row)?)?;
            let agrees = slot.name().ends_with(said.name()) || (counts_from_zero && said.name() == index.to_string());
            let problem =
                format!("by its place this row of `{}` is slot {slot}, but its comment says {said}", self.name());
            (!agrees).then(|| row.line.problem(problem, "correct the comment or the order"))
        })
    }
}

/// The ways to lay so many rows along a group of slots, in order: with rows left over, or with slots left over.
fn runs(count: usize, group: &[Slot]) -> Vec<Slots> {
    let slots = || group.iter().cloned().map(Some);
    let nothing = |count: usize| std::iter::repeat_n(None, count);
    match count.checked_sub(group.len()) {
        _ if count == 0 || group.is_empty() => Vec::new(),
        Some(spare) if spare > group.len() * 2 => Vec::new(),
        Some(spare) => {
            (0..=spare).map(|before| nothing(before).chain(slots()).chain(nothing(spare - before)).collect()).collect()
        }
        None if count + 1 == group.len() => {
            let without =
                |gap: usize| slots().enumerate().filter(|(index, _)| *index != gap).map(|(_, slot)| slot).collect();
            (0..group.len()).rev().map(without).collect()
        }
        None => (0..=group.len() - count).map(|first| slots().skip(first).take(count).collect()).collect(),
    }
}
