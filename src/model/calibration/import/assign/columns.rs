//! The ways in which a row's values may belong to joints. A comment can confirm an order or cast doubt on it, but sets
//! none.

use std::collections::BTreeMap;

use super::{Choice, shape::Shaped};
use crate::{
    base::{Term, document::InputError, message, units::Mm},
    model::{
        calibration::import::{
            ImportOptions, TableUnit,
            convert::HOW_TO_GIVE_PLACES,
            find::{NumberTable, Row, TableCell, Write},
            positions::Values,
            problem::{Problem, SourceLine},
            wanted::{LEFT_OUT, Wanted, is_word_for_slot, words_of},
        },
        kinematics::{Joint, is_gripper},
    },
};

/// Words that may stand between the names in a legend. Any other makes it a sentence, which says nothing.
const FILLERS: [&str; 14] =
    ["int", "float", "double", "byte", "uint", "t", "short", "unsigned", "angle", "deg", "us", "µs", "mm", "and"];
/// No arm reaches further, so a larger number is no coordinate.
const LONGEST_REACH: Mm = Mm(600.0);
/// In a wider row, the joints are looked for only side by side.
const WIDEST_SEARCHED: usize = 8;
/// So many rows show what kind of numbers a table has.
const ROWS_SAMPLED: usize = 20;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Columns {
    /// Each cell's heading or field says which column it is.
    ByKeys,
    /// The wanted column of each cell of a row.
    ByPlace(Vec<Option<usize>>),
}

/// A comment that lists the columns, or the order in which a sketch writes them to its servos.
pub(super) struct Legend {
    line: usize,
    order: Vec<usize>,
    /// The gripper's value comes after them.
    ends_with_gripper: bool,
    is_comment: bool,
}

impl Legend {
    /// From lines such as `elbow.write(cells[n][0])`. None unless they show every column that a table must have.
    pub fn of_writes(writes: &[Write], wanted: &Wanted) -> Option<Self> {
        let write_at =
            |place| writes.iter().find(|write| write.place == Some(place) && wanted.column_in(&write.servo).is_some());
        let found: Vec<&Write> = (0..wanted.columns.len()).map_while(write_at).collect();
        let order: Vec<usize> = found.iter().filter_map(|write| wanted.column_in(&write.servo)).collect();
        let line = found.first()?.line;
        (0..wanted.required).all(|column| order.contains(&column)).then_some(Self {
            line,
            order,
            ends_with_gripper: false,
            is_comment: false,
        })
    }

    /// None unless it names every column that a table must have, one after the other.
    pub fn of(line: usize, comment: &str, wanted: &Wanted) -> Option<Self> {
        let comment = comment.to_lowercase();
        let words =
            comment.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty() && !FILLERS.contains(word));
        // The s of "µs" or "(s)" is not the shoulder.
        let words: Vec<&str> = words.filter(|word| word.len() > 1 || !wanted.are_joints()).collect();
        (0..words.len()).find_map(|start| {
            let run = words[start..].iter().take(wanted.columns.len());
            let order: Vec<usize> = run.map_while(|word| wanted.column_called(word)).collect();
            let ends_with_gripper = words.get(start + order.len()).is_some_and(|word| is_gripper(word));
            (0..wanted.required).all(|column| order.contains(&column)).then_some(Self {
                line,
                order,
                ends_with_gripper,
                is_comment: true,
            })
        })
    }
}

/// Refuses a `--columns` that no table could follow.
pub(super) fn require_sound(given: &[String], wanted: &Wanted) -> Result<(), InputError> {
    let remedy = format!("name each of {} once, and any other column `_`", wanted.columns.join(", "));
    let is_known = |word: &str| {
        let is_spare =
            [LEFT_OUT, "-", "", "skip", "z"].contains(&word) || is_gripper(word) || Joint::called(word).is_some();
        is_spare || is_word_for_slot(word) || wanted.column_called(word).is_some()
    };
    if let Some(unknown) = given.iter().find(|word| !is_known(word.trim())) {
        return Err(InputError::new(
            message![Term::Columns, format!(" names `{unknown}`, which is no column")],
            remedy,
        ));
    }
    for (column, name) in wanted.columns.iter().enumerate() {
        let times = given.iter().filter(|word| wanted.column_called(word.trim()) == Some(column)).count();
        if times > 1 || (times == 0 && column < wanted.required && !given.is_empty()) {
            return Err(InputError::new(message![Term::Columns, format!(" names the {name} {times} times")], remedy));
        }
    }
    Ok(())
}

/// Why an arm's table seems to hold places. It would pass for angles, since both run from 0 to 180.
pub(super) fn sign_of_coordinates(
    shaped: &Shaped,
    rows: &[&Row],
    comments: &BTreeMap<usize, String>,
    wanted: &Wanted,
) -> Option<Problem> {
    let table = &shaped.table;
    let first = rows.first()?;
    let names_axes = |text: &str| {
        let words: Vec<String> = words_of(&text.to_lowercase()).into_iter().filter(|word| word != "mm").collect();
        words.iter().any(|word| word == "xyz") || words.windows(3).any(|three| three == ["x", "y", "z"])
    };
    let keys: Vec<&str> = first.cells.iter().map(|cell| cell.key.as_str()).collect();
    let names_joints = keys.iter().any(|key| wanted.column_in(key).is_some());
    // A comment above that names the joints outranks an earlier one that names the axes.
    let above = comments.range(..=first.line.number).rev();
    let mut above = above.take_while(|(line, comment)| Legend::of(**line, comment, wanted).is_none()).take(20);
    let says_mm =
        |cell: &&TableCell| cell.written.ends_with("mm") || words_of(&cell.key).iter().any(|word| word == "mm");
    let values = || first.cells.iter().filter(|cell| !names_joints || wanted.column_in(&cell.key).is_some());
    let is_level = |place: usize| {
        first.cells[place].number.is_some()
            && rows.iter().all(|row| row.cells.get(place).map(|cell| cell.number) == Some(first.cells[place].number))
    };
    let (line, sign) = if let Some(cell) = values().find(says_mm) {
        (cell.line, format!("`{}` says mm", if cell.written.ends_with("mm") { &cell.written } else { &cell.key }))
    } else if !names_joints && names_axes(&format!("{} {}", table.name(), keys.join(" "))) {
        (table.line, "they are called x, y and z".to_owned())
    } else if !names_joints && let Some((&number, _)) = above.find(|(_, comment)| names_axes(comment)) {
        (SourceLine { number, ..table.line }, "they are called x, y and z".to_owned())
    } else if rows.iter().all(|row| is_place_and_quaternion(row)) {
        (first.line, "each row has three values and then a rotation's four".to_owned())
    } else if first.cells.len() == 2
        && wanted.required > 2
        && first.cells.iter().all(|cell| cell.number < Some(LONGEST_REACH.0))
    {
        (table.line, format!("each row of `{}` has only two values", table.name()))
    } else if first.cells.len() == 3 && rows.len() > 5 && wanted.required == 3 && is_level(2) {
        // No joint in the arm's plane keeps its angle all over a field, but the height does.
        (first.line, format!("the last value is {} in every row, like a height", first.cells[2].written))
    } else {
        return None;
    };
    Some(line.problem(format!("these are coordinates, not servo angles: {sign}"), HOW_TO_GIVE_PLACES))
}

/// ROS writes the pose of a tool as x, y and z, and then a quaternion of length 1.
fn is_place_and_quaternion(row: &Row) -> bool {
    let squares = row.cells.iter().skip(3).map(|cell| cell.number.unwrap_or(0.0).powi(2));
    row.cells.len() == 7 && (squares.sum::<f64>() - 1.0).abs() < 0.01
}

/// `rows` are those that are for slots.
pub(super) fn choice(
    shaped: &Shaped,
    rows: &[&Row],
    legends: &[Legend],
    (wanted, options): (&Wanted, &ImportOptions),
) -> Result<Choice<Columns>, Problem> {
    let name = shaped.table.name();
    let line = shaped.table.line;
    let Some(last) = rows.last() else { return Ok(Choice::only(Columns::ByKeys)) };
    if !options.columns.is_empty() {
        return Ok(Choice::only(as_given(shaped, last.cells.len(), wanted, &options.columns)));
    }
    let named: Vec<Option<usize>> = last.cells.iter().map(|cell| wanted.column_in(&cell.key)).collect();
    let times_named = |column: usize| named.iter().filter(|&&found| found == Some(column)).count();
    if (0..wanted.required).all(|column| times_named(column) > 0) {
        if (0..wanted.columns.len()).any(|column| times_named(column) > 1) {
            return Err(line.problem("this header names a column twice", "put the tables one below the other"));
        }
        let unheaded = rows.iter().find(|row| row.cells.iter().all(|cell| cell.key.is_empty()));
        if let Some(row) = unheaded
            && !named.iter().flatten().is_sorted()
        {
            let problem = "this row stands above the header, so its order is unclear";
            return Err(row.line.problem(problem, "move the header to the top, or remove this row"));
        }
        return Ok(Choice::only(Columns::ByKeys));
    }
    let width = last.cells.len();
    let names = wanted.columns.join(", ");
    if width < wanted.required {
        let problem = format!("a row of `{name}` has {width} values, not {}", wanted.columns.len());
        return Err(last.line.problem(problem, format!("give a row for each slot, with {names}")));
    }
    let ask = |way: Vec<Option<usize>>, line: SourceLine, problem: String| {
        let doubt = line.problem(problem, format!("call them {names}"));
        Ok(Choice { must_ask: true, ..Choice::between(vec![Columns::ByPlace(way)], doubt) })
    };
    let in_order = |order: &[usize]| (0..width).map(|place| order.get(place).copied()).collect::<Vec<_>>();
    let usual: Vec<usize> = (0..wanted.columns.len()).collect();
    let by_code = legends.iter().find(|legend| !legend.is_comment && !legend.order.is_sorted());
    let legend = by_code.or(legends.iter().rfind(|legend| legend.is_comment && legend.line <= rows[0].line.number));
    if let Some(legend) = legend.filter(|legend| !legend.order.is_sorted()) {
        let problem = if legend.is_comment {
            format!(
                "this comment lists the columns of `{name}` in another order than {names}, and a comment may be out of date"
            )
        } else {
            format!("this line takes the columns of `{name}` in another order than {names}")
        };
        return ask(in_order(&legend.order), SourceLine { number: legend.line, ..line }, problem);
    }
    let is_misplaced =
        |&place: &usize| last.cells[place].key.len() > 1 && named[place].is_some_and(|column| column != place);
    if let Some(place) = (0..width).find(is_misplaced) {
        let key = &last.cells[place].key;
        let mut unnamed = usual.iter().copied().filter(|&column| times_named(column) == 0);
        let way = named.iter().map(|column| column.or_else(|| unnamed.next())).collect();
        return ask(way, line, format!("`{name}` has `{key}` out of its usual place, and does not name every column"));
    }
    let is_constant = |place: usize| {
        rows.len() > 2
            && rows.iter().all(|row| row.cells.get(place).map(|cell| cell.number) == Some(last.cells[place].number))
    };
    let has_header = shaped.table.is_sheet && last.cells.iter().any(|cell| !cell.key.is_empty());
    // Fields such as `servo1` or `a` only count, but `lift` and `reach` may stand in any order.
    let is_unknown_word = |(cell, column): (&TableCell, &Option<usize>)| {
        column.is_none() && cell.key.len() > 1 && !cell.key.ends_with(|c: char| c.is_ascii_digit())
    };
    let has_unknown_fields = last.cells.iter().zip(&named).take(wanted.required).any(is_unknown_word);
    let lacks_a_wrist = wanted.columns[width.min(wanted.columns.len())..].contains(&Joint::Wrist.name());
    match legend {
        _ if has_header || lacks_a_wrist => {}
        None if has_unknown_fields => {}
        Some(legend) if legend.ends_with_gripper && width == legend.order.len() + 1 => {
            return Ok(Choice::only(Columns::ByPlace(in_order(&legend.order))));
        }
        _ if (wanted.columns.len()..width).all(is_constant) => {
            return Ok(Choice::only(Columns::ByPlace(in_order(&usual))));
        }
        _ => {}
    }
    let problem = if has_header {
        line.problem("this header does not name the columns", format!("call them {names}"))
    } else {
        let problem = format!("a row of `{name}` has {width} values, and nothing says which are {names}");
        rows[0].line.problem(problem, format!("name its columns {names}"))
    };
    let numeric: Vec<usize> = (0..width).filter(|&place| last.cells[place].number.is_some()).collect();
    let mut ways = in_order_of(&numeric, width, wanted);
    // A gripper stays the same from slot to slot, so a row that begins with its value runs from the tip to the base.
    if is_constant(0) && !is_constant(width - 1) {
        let backwards: Vec<usize> = numeric.iter().rev().copied().collect();
        ways.splice(0..0, in_order_of(&backwards, width, wanted).into_iter().take(1));
    }
    // The base turns from slot to slot.
    ways.sort_by_key(|way| way.iter().position(|&column| column == Some(0)).is_some_and(is_constant));
    let ways = ways.into_iter().map(Columns::ByPlace).collect();
    Ok(Choice { must_ask: has_header || lacks_a_wrist, ..Choice::between(ways, problem) })
}

/// Every way to take the joints from these places without changing their order, the earliest places first.
fn in_order_of(places: &[usize], width: usize, wanted: &Wanted) -> Vec<Vec<Option<usize>>> {
    let count = wanted.columns.len().min(places.len()).max(wanted.required);
    let picks: Vec<Vec<usize>> = if places.len() <= WIDEST_SEARCHED {
        let pick = |bits: u32| {
            places.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, &place)| place).collect()
        };
        (0..1_u32 << places.len()).filter(|bits| bits.count_ones() as usize == count).map(pick).collect()
    } else {
        places.windows(count).take(2 * WIDEST_SEARCHED).map(<[usize]>::to_vec).collect()
    };
    let way = |pick: &Vec<usize>| (0..width).map(|place| pick.iter().position(|&picked| picked == place)).collect();
    picks.iter().map(way).collect()
}

/// `--columns` names every cell of a row, and may or may not count the one that holds its key.
fn as_given(shaped: &Shaped, width: usize, wanted: &Wanted, given: &[String]) -> Columns {
    let mut way: Vec<Option<usize>> = given.iter().map(|word| wanted.column_called(word.trim())).collect();
    let key = given.iter().position(|word| is_word_for_slot(word.trim())).or(shaped.key_column);
    if let Some(place) = key.filter(|&place| given.len() == width + 1 && way.get(place) == Some(&None)) {
        way.remove(place);
    }
    Columns::ByPlace(way)
}

impl Columns {
    /// The wanted column of each of a row's cells.
    pub fn of_cells(&self, row: &Row, wanted: &Wanted) -> Vec<Option<usize>> {
        match self {
            Self::ByPlace(columns) => columns.clone(),
            Self::ByKeys if row.cells.iter().all(|cell| cell.key.is_empty()) => {
                (0..row.cells.len().clamp(wanted.required, wanted.columns.len())).map(Some).collect()
            }
            Self::ByKeys => row.cells.iter().map(|cell| wanted.column_in(&cell.key)).collect(),
        }
    }

    pub fn are_reordered(&self) -> bool {
        matches!(self, Self::ByPlace(columns) if !columns.iter().flatten().is_sorted())
    }

    /// The columns' names as `--columns` takes them.
    pub fn names(&self, wanted: &Wanted) -> Vec<String> {
        let Self::ByPlace(columns) = self else { return Vec::new() };
        columns.iter().map(|column| column.map_or(LEFT_OUT, |column| wanted.columns[column]).to_owned()).collect()
    }

    pub fn read(
        &self,
        shaped: &Shaped,
        row: &Row,
        (wanted, options): (&Wanted, &ImportOptions),
    ) -> Result<Values, Problem> {
        let table = &shaped.table;
        let columns = self.of_cells(row, wanted);
        if columns.len() != row.cells.len() {
            let problem = format!("a row of `{}` has {} values, not {}", table.name(), row.cells.len(), columns.len());
            return Err(row.line.problem(problem, format!("give each row {}", wanted.columns.join(", "))));
        }
        let value = |(column, name): (usize, &&str)| {
            let cell = columns.iter().position(|&found| found == Some(column)).map(|place| &row.cells[place]);
            match cell.filter(|cell| !cell.written.is_empty()) {
                None if column >= wanted.required => Ok(None),
                None => Err(row.line.problem(format!("the {name} value is missing"), "fill it in, or remove the row")),
                Some(cell) if table.is_sheet => typed_number(cell, table, options).map(Some),
                Some(TableCell { number: Some(number), .. }) => Ok(Some(*number)),
                Some(cell) => Err(cell.line.problem(
                    format!("`{}` in `{}` is not a plain number", cell.written, table.name()),
                    "define it in this file, or write its value: with no leading 0, and within its type",
                )),
            }
        };
        wanted.columns.iter().enumerate().map(value).collect()
    }
}

fn typed_number(cell: &TableCell, table: &NumberTable, options: &ImportOptions) -> Result<f64, Problem> {
    let TableCell { line, written, .. } = cell;
    let number =
        cell.number.ok_or_else(|| line.problem(format!("`{written}` is not a number"), "write one such as 79.9"))?;
    let decimals =
        written.split_once(['.', ',']).map(|(_, rest)| rest.chars().take_while(char::is_ascii_digit).count());
    // Only radians have fractions below 1, or signs, beside numbers of this size.
    let is_like_radians = |cell: &TableCell| cell.number.is_some_and(|number| number < 1.0 && number.fract() != 0.0);
    let may_be_microseconds = || match options.unit() {
        Some(unit) => matches!(unit, TableUnit::Microseconds | TableUnit::Steps),
        None => !table.rows.iter().take(ROWS_SAMPLED).flat_map(|row| &row.cells).any(is_like_radians),
    };
    if (1.0..3.0).contains(&number) && decimals == Some(3) && may_be_microseconds() {
        let problem = format!("`{written}` could be degrees or radians, or microseconds with a thousands mark");
        return Err(line.problem(problem, "remove the mark, or round the angles to two decimals"));
    }
    Ok(number)
}
