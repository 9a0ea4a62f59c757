//! Plays a log's commands through the twin's arm.

use super::log::LogRow;
use crate::{
    base::{Channels, units::Deg},
    model::{Pulse, scene::Scene},
    sim::plant::{JointLoad, Rig},
};

/// Where the twin's servos are at each row. It is shown only the first measurement.
pub(super) fn predict(scene: &Scene, rows: &[LogRow]) -> Vec<Channels<Deg>> {
    play(scene, rows, |rig, goals, _| rig.step(goals), Rig::angles)
}

/// The loads on the servos at each row, in the pose that was measured.
pub(super) fn measured_loads(scene: &Scene, rows: &[LogRow]) -> Vec<Channels<JointLoad>> {
    let step = |rig: &mut Rig, goals, row: usize| {
        rig.hold_at(rows[row + 1].measured);
        rig.step(goals);
    };
    play(scene, rows, step, Rig::loads)
}

/// Like `predict`, with the loads of `measured_loads`. That is quick, and good for fitting, but it is no fair score.
pub(super) fn predict_under(scene: &Scene, rows: &[LogRow], loads: &[Channels<JointLoad>]) -> Vec<Channels<Deg>> {
    play(scene, rows, |rig, goals, row| rig.step_under(goals, &loads[row]), Rig::angles)
}

/// `step` is given the goals and the number of the row that is in force. `look` is called at the time of each row.
fn play<Seen>(
    scene: &Scene,
    rows: &[LogRow],
    step: impl Fn(&mut Rig, Channels<Pulse>, usize),
    look: impl Fn(&mut Rig) -> Seen,
) -> Vec<Seen> {
    let Some(first) = rows.first() else { return Vec::new() };
    let goals_of = |row: &LogRow| -> Channels<Pulse> {
        scene.servo_channels.iter().zip(row.commanded).map(|(channel, angle)| channel.scale.pulse(angle)).collect()
    };
    let steps_until = |row: &LogRow| ((row.time - first.time).0 / scene.physics.step().0).round() as u64;
    let mut rig = Rig::new(scene, first.measured, goals_of(first));
    let mut seen = vec![look(&mut rig)];
    for (number, pair) in rows.windows(2).enumerate() {
        let goals = goals_of(&pair[0]);
        for _ in steps_until(&pair[0])..steps_until(&pair[1]) {
            step(&mut rig, goals, number);
        }
        seen.push(look(&mut rig));
    }
    seen
}
