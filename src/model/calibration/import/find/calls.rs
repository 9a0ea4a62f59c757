//! Makes tables of the poses that a program keeps inside its calls.

use std::collections::BTreeMap;

use super::{
    NumberTable, Row,
    program::{may_hold_positions, row_of},
    source::Routine,
};
use crate::model::calibration::import::{labels::tells_rows_apart, wanted::Wanted};

/// Fewer routines than a rack has slots are no table.
const FEWEST_ROUTINES: usize = 5;
/// The name of the table whose rows are functions. Any other is named for the function that its rows stand in.
const FUNCTIONS: &str = "functions";

/// A routine gives a row for each of its poses, such as over its slot and down on it.
pub(super) fn tables_in(routines: &[Routine], wanted: &Wanted) -> Vec<NumberTable> {
    let mut groups: Vec<(&str, Vec<Vec<Row>>)> = Vec::new();
    for routine in routines.iter().filter(|routine| tells_rows_apart(&routine.key, wanted)) {
        let name = routine.within.as_deref().unwrap_or(FUNCTIONS);
        // A key that comes again belongs to another `switch`.
        let lacks_key = |group: &[Vec<Row>]| group.iter().all(|poses| poses[0].key.as_ref() != Some(&routine.key));
        match groups.iter_mut().rfind(|(known, _)| *known == name) {
            Some((_, group)) if lacks_key(group) => group.push(poses_of(routine)),
            _ => groups.push((name, vec![poses_of(routine)])),
        }
    }
    let table = |(name, group): (&str, Vec<Vec<Row>>)| {
        let rows = without_shared_poses(group);
        NumberTable { names: vec![name.to_owned()], line: rows[0].line, rows, is_in_calls: true, ..Default::default() }
    };
    groups
        .into_iter()
        .filter(|(_, group)| group.len() >= FEWEST_ROUTINES)
        .map(table)
        .filter(may_hold_positions)
        .collect()
}

fn values_of(row: &Row) -> Vec<String> {
    row.cells.iter().map(|cell| cell.written.clone()).collect()
}

/// A routine's different poses, less those from before it had moved every servo.
fn poses_of(routine: &Routine) -> Vec<Row> {
    let rows: Vec<Row> = routine.poses.iter().map(row_of).collect();
    let width = rows.iter().map(|row| row.cells.len()).max();
    let mut poses: Vec<Row> = Vec::new();
    for row in rows.into_iter().filter(|row| Some(row.cells.len()) == width) {
        if poses.iter().all(|known| values_of(known) != values_of(&row)) {
            poses.push(Row { key: Some(routine.key.clone()), ..row });
        }
    }
    poses
}

/// A pose that most routines share is where the arm waits or takes its piece, unless a routine has no other.
fn without_shared_poses(group: Vec<Vec<Row>>) -> Vec<Row> {
    let (count, mut routines_with) = (group.len(), BTreeMap::<_, usize>::new());
    group.iter().flatten().for_each(|row| *routines_with.entry(values_of(row)).or_default() += 1);
    let own_poses = |poses: Vec<Row>| {
        let (own, shared): (Vec<Row>, Vec<Row>) =
            poses.into_iter().partition(|row| routines_with[&values_of(row)] * 2 <= count);
        if own.is_empty() { shared } else { own }
    };
    group.into_iter().flat_map(own_poses).collect()
}
