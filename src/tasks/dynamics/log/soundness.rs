//! Refuses logs that would mislead a comparison or a fit.

use super::{FEWEST_ROWS, LogRow, MotionLog, span};
use crate::{
    base::{
        document::InputError,
        units::{Deg, Seconds},
    },
    model::{bus::STEP, scene::Scene},
};

/// Real stops are not where they are drawn, but they are not this far off. A command may lie further out, since the
/// servo cuts it off.
const MEASURED_PAST_STOPS: Deg = Deg(25.0);
const COMMANDED_PAST_STOPS: Deg = Deg(120.0);
/// No sound servo is this far off its command in more than this share of the rows.
const ASTRAY: Deg = Deg(10.0);
const ASTRAY_SHARE: f64 = 0.8;
/// A joint that stays within this, though its command moves by `ASTRAY`, is not following.
const STILL: Deg = Deg(1.0);
/// Commands are copies if this share of them is the measurement of a row that lies up to so many rows away.
const COPIED_SHARE: f64 = 0.9;
const FURTHEST_COPY: isize = 5;
/// The most that rows may usually be apart, and the longest gap between two of them.
const LONGEST_INTERVAL: Seconds = Seconds(0.5);
const LONGEST_GAP: Seconds = Seconds(2.0);

pub(super) fn require_usable(log: &MotionLog, scene: &Scene) -> Result<(), InputError> {
    if log.rows.len() < FEWEST_ROWS {
        let problem = format!("it has {} rows, and a log needs at least {FEWEST_ROWS}", log.rows.len());
        return Err(InputError::new(problem, "log the arm for some seconds while it moves"));
    }
    for joint in 0..scene.joint_mounts().len() {
        require_possible_angles(&log.rows, joint, scene)?;
        require_following(&log.rows, joint, scene)?;
    }
    if (-FURTHEST_COPY..=FURTHEST_COPY).any(|shift| are_commands_copied(&log.rows, shift)) {
        let problem =
            "its commands are only copies of its measurements, so it shows nothing of how the arm follows them";
        return Err(InputError::new(problem, "log the goals that are really sent to the servos"));
    }
    Ok(())
}

/// For a log that has a row at every beat of its clock. A recording has one only where something changes.
pub(super) fn require_steady_times(log: &MotionLog) -> Result<(), InputError> {
    let refuse = |problem: String, remedy| Err(InputError::new(problem, remedy).at(&log.name));
    let mut intervals: Vec<f64> = log.rows.windows(2).map(|pair| (pair[1].time - pair[0].time).0).collect();
    intervals.sort_by(f64::total_cmp);
    let Some(&usual) = intervals.get(intervals.len() / 2) else { return Ok(()) };
    if usual == 0.0 {
        return refuse("most of its rows have the time of the row before".to_owned(), "write `t` with three decimals");
    }
    if Seconds(usual) > LONGEST_INTERVAL {
        let problem = format!("its rows are {usual:.1} s apart, and the limit is {LONGEST_INTERVAL}");
        return refuse(problem, "write `t` in seconds, and log at least ten times a second");
    }
    match log.rows.windows(2).find(|pair| pair[1].time - pair[0].time > LONGEST_GAP) {
        Some(gap) => refuse(
            format!("it has no row from {} to {}, and the limit for a gap is {LONGEST_GAP}", gap[0].time, gap[1].time),
            "put each run into a file of its own",
        ),
        None => Ok(()),
    }
}

fn require_possible_angles(rows: &[LogRow], joint: usize, scene: &Scene) -> Result<(), InputError> {
    let (least, most) = scene.true_stops(joint);
    for row in rows {
        let angles = [
            ("measured at", row.measured[joint], MEASURED_PAST_STOPS),
            ("sent to", row.commanded[joint], COMMANDED_PAST_STOPS),
        ];
        for (verb, angle, allowance) in angles {
            if !(least - allowance..=most + allowance).contains(&angle) {
                let mount = scene.joint_mounts()[joint];
                let [found, least, most] = [angle, least, most].map(|angle| mount.joint_value(angle).clamp(-1e9, 1e9));
                let problem = format!(
                    "at {:.2}, {} is {verb} {found:.1}, and it goes only from {least:.1} to {most:.1}",
                    row.time, scene.servo_channels[joint].name
                );
                return Err(InputError::new(
                    problem,
                    "check that the log is of this arm, with the same zeros and units",
                ));
            }
        }
    }
    Ok(())
}

fn require_following(rows: &[LogRow], joint: usize, scene: &Scene) -> Result<(), InputError> {
    let name = scene.servo_channels[joint].name;
    let is_told_to_move = span(rows.iter().map(|row| row.commanded[joint])) > ASTRAY;
    if is_told_to_move && span(rows.iter().map(|row| row.measured[joint])) < STILL {
        let problem = format!("{name} never follows its commands");
        return Err(InputError::new(problem, "log the arm with its torque on, and with every servo answering"));
    }
    let astray = rows.iter().filter(|row| (row.commanded[joint] - row.measured[joint]).0.abs() > ASTRAY.0).count();
    if astray as f64 > ASTRAY_SHARE * rows.len() as f64 {
        let problem = format!("{name} is nearly always more than {ASTRAY:.0} off its command");
        return Err(InputError::new(problem, "write commands and measurements in one unit, and from one zero"));
    }
    Ok(())
}

/// Whether the commands, while the arm moves, are the measurements of `shift` rows later.
fn are_commands_copied(rows: &[LogRow], shift: isize) -> bool {
    let is_copy = |&index: &usize| {
        let Some(source) = index.checked_add_signed(shift).and_then(|source| rows.get(source)) else { return false };
        let mut pairs = rows[index].commanded.into_iter().zip(source.measured);
        pairs.all(|(command, measurement)| (command - measurement).0.abs() < STEP.0 / 2.0)
    };
    let moving = || (1..rows.len()).filter(|&index| rows[index].measured != rows[index - 1].measured);
    moving().filter(is_copy).count() as f64 > COPIED_SHARE * moving().count() as f64
}
