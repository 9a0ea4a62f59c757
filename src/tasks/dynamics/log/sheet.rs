//! A log as CSV: `t` in seconds, and `cmd_` and `pos_` for each joint.

use std::{f64::consts::TAU, path::Path};

use super::{LogRow, LogUnit, Logs, MotionLog, require_few_rows, soundness::require_steady_times};
use crate::{
    base::{
        Channels,
        document::{InputError, columns::Columns, files},
        units::Seconds,
    },
    model::scene::Scene,
};

const MAX_BYTES: u64 = 64 << 20;

/// A row in the file's own units.
struct WrittenRow {
    time: Seconds,
    commanded: Channels<f64>,
    measured: Channels<f64>,
}

pub(super) fn read(path: &Path, unit: Option<LogUnit>, scene: &Scene) -> Result<Logs, InputError> {
    let name = path.display().to_string();
    let written = written_rows(path, scene)?;
    if unit == Some(LogUnit::Percent) {
        return Err(InputError::new("only LeRobot's episodes can be in percent", "write this log in degrees").at(name));
    }
    let may_be_radians =
        !written.is_empty() && written.iter().flat_map(|row| row.measured).all(|value| value.abs() <= TAU);
    if unit.is_none() && may_be_radians {
        let problem = "its angles are so small that they may be radians";
        return Err(InputError::new(problem, "add --unit radians or --unit degrees").at(name));
    }
    let mounts = scene.joint_mounts();
    let factors: Channels<f64> = match (unit, scene.urdf_arm()) {
        (Some(LogUnit::Radians), Some(arm)) => arm.arm().joints().map(|joint| joint.motion.per_si_unit()).collect(),
        (Some(LogUnit::Radians), None) => mounts.iter().map(|_| 1.0_f64.to_degrees()).collect(),
        _ => mounts.iter().map(|_| 1.0).collect(),
    };
    let angles = |values: Channels<f64>| {
        mounts
            .iter()
            .zip(values)
            .zip(factors)
            .map(|((mount, value), factor)| mount.servo_angle(value * factor))
            .collect()
    };
    let row =
        |row: WrittenRow| LogRow { time: row.time, commanded: angles(row.commanded), measured: angles(row.measured) };
    let log = MotionLog { name, rows: written.into_iter().map(row).collect(), is_simulated: false };
    require_steady_times(&log)?;
    Ok(Logs { all: vec![log], notes: Vec::new() })
}

fn written_rows(path: &Path, scene: &Scene) -> Result<Vec<WrittenRow>, InputError> {
    let (name, text) = (path.display().to_string(), files::read_text(path, MAX_BYTES)?);
    let joints = scene.mechanism.channel_names();
    let headings = |prefix: &str| joints.iter().map(|joint| format!("{prefix}_{joint}")).collect::<Vec<_>>();
    let [of_commands, of_measurements] = ["cmd", "pos"].map(headings);
    let layout = format!("head the columns t,{},{}", of_commands.join(","), of_measurements.join(","));
    let mut sheet = Columns::headed(&name, &text, &of_commands[0]);
    let columns = |headings: &[String]| {
        headings.iter().map(|heading| sheet.require(heading, &layout)).collect::<Result<Vec<usize>, _>>()
    };
    let (commanded, measured, time) =
        (columns(&of_commands)?, columns(&of_measurements)?, sheet.require("t", &layout)?);

    let mut rows: Vec<WrittenRow> = Vec::new();
    while let Some(row) = sheet.next_row() {
        let numbers = |columns: &[usize]| columns.iter().map(|&column| row.number(column)).collect::<Option<_>>();
        let (Some(time), Some(commanded), Some(measured)) = (row.number(time), numbers(&commanded), numbers(&measured))
        else {
            let problem = "this line does not have one number under each heading";
            return Err(sheet.locate(&row, InputError::new(problem, "mend the line, or remove it")));
        };
        if rows.last().is_some_and(|last| Seconds(time) < last.time) {
            let error = InputError::new("the time goes back here", "put each run into a file of its own");
            return Err(sheet.locate(&row, error));
        }
        rows.push(WrittenRow { time: Seconds(time), commanded, measured });
        require_few_rows(rows.len(), path)?;
    }
    Ok(rows)
}
