//! Where a real arm's joints stop, as far as logs show it.

use super::log::{LogRow, MotionLog};
use crate::{
    base::units::{Deg, Seconds},
    model::scene::Scene,
};

/// A joint is at a stop if it stays this near to the furthest that it ever went, for this long, while it is told to go
/// this much further. No sound servo is that far behind its goal for so long.
const AT_THE_STOP: Deg = Deg(1.0);
const HELD_FOR: Seconds = Seconds(0.5);
const TOLD_FURTHER: Deg = Deg(12.0);
/// A joint has been somewhere only if so many rows in a row say so, since one reading may be a glitch.
const ROWS_TO_COUNT: usize = 5;

/// The least and the greatest angle of each joint's servo. What the logs do not show stays as the scene has it.
pub(super) fn shown_by(logs: &[MotionLog], scene: &Scene) -> Vec<(Deg, Deg)> {
    // The twin's stops halt its motors, and a horn that is pushed trails its motor by half of the free play.
    let play = scene.servo_backlash() * 0.5;
    let stops_of = |joint| {
        let (least, most) = scene.true_stops(joint);
        let [lower, upper] = [(-1.0, least), (1.0, most)].map(|(side, known)| other_stop(logs, joint, side, known));
        let shown = (lower.map_or(least, |stop| stop - play), upper.map_or(most, |stop| stop + play));
        // A joint that is held on both sides of one place is jammed, and not at its stops.
        if shown.1 - shown.0 > TOLD_FURTHER { shown } else { (least, most) }
    };
    (0..scene.joint_mounts().len()).map(stops_of).collect()
}

/// Where a joint stops, if that is not at the `known` angle.
/// `side` is 1 for the stop towards larger angles, and -1 for the other.
fn other_stop(logs: &[MotionLog], joint: usize, side: f64, known: Deg) -> Option<Deg> {
    let outwards = |angle: Deg| angle * side;
    let kept_up =
        |rows: &[LogRow]| Deg(rows.iter().map(|row| outwards(row.measured[joint]).0).fold(f64::MAX, f64::min));
    let furthest = logs.iter().flat_map(|log| log.rows.windows(ROWS_TO_COUNT)).map(kept_up).reduce(Deg::max)?;
    let is_held_in = |log: &MotionLog| {
        let mut runs = log.rows.split(|row| {
            furthest - outwards(row.measured[joint]) > AT_THE_STOP
                || outwards(row.commanded[joint]) - furthest < TOLD_FURTHER
        });
        runs.any(|run| run.first().zip(run.last()).is_some_and(|(first, last)| last.time - first.time >= HELD_FOR))
    };
    let has_gone_past = furthest > outwards(known) + AT_THE_STOP;
    let stops_short = furthest < outwards(known) - AT_THE_STOP && logs.iter().any(is_held_in);
    (has_gone_past || stops_short).then(|| outwards(furthest))
}
