//! The logs in one of our recordings: one for each time that the servos were under power.

use std::path::Path;

use super::{FEWEST_ROWS, LogRow, Logs, MOST_ROWS, MotionLog, require_few_rows};
use crate::{
    base::{
        Channels,
        document::InputError,
        units::{Deg, Seconds},
    },
    model::{Pulse, scene::Scene},
    tasks::recording::{RecordedServos, Recording},
};

pub(super) fn read(path: &Path, scene: &Scene) -> Result<Logs, InputError> {
    let name = path.display().to_string();
    let channels = scene.mechanism.servos();
    let angles = |pulses: &[u16]| {
        let angles = channels.iter().zip(pulses).map(|(channel, &pulse)| channel.scale.angle(Pulse(pulse)));
        Some(angles.collect::<Channels<Deg>>()).filter(|angles| angles.len() == channels.len())
    };
    let row_of = |time: Seconds, servos: RecordedServos| {
        if servos.limp {
            return None;
        }
        Some(LogRow { time, commanded: angles(servos.sent())?, measured: angles(&servos.measured)? })
    };
    let mut rows: Vec<Option<LogRow>> = Vec::new();
    let recording = Recording::read_servos(path, |time, servos| {
        if rows.len() <= MOST_ROWS {
            rows.push(row_of(time, servos));
        }
    })?;
    recording.require_undamaged(path)?;
    require_few_rows(rows.len(), path)?;
    let recorded = Scene::from_document(&recording.document("scene")?)?.mechanism.servos();
    if !recorded
        .iter()
        .map(|servo| (servo.name, servo.scale))
        .eq(channels.iter().map(|servo| (servo.name, servo.scale)))
    {
        return Err(
            InputError::new("it is a recording of another robot", "name the scene that it was made with").at(name)
        );
    }

    let is_same_run =
        |one: &Option<LogRow>, next: &Option<LogRow>| one.zip(*next).is_some_and(|(one, next)| one.time <= next.time);
    let runs: Vec<_> = rows.chunk_by(is_same_run).filter(|run| run.len() >= FEWEST_ROWS).collect();
    if runs.is_empty() {
        let problem = "it has no measurements of the joints under power";
        return Err(InputError::new(problem, "record an arm with bus servos or feedback wires while it moves").at(name));
    }
    let is_simulated = recording.fact("port").is_empty();
    let log = |(index, run): (usize, &&[Option<LogRow>])| MotionLog {
        name: if runs.len() > 1 { format!("{name}, run {}", index + 1) } else { name.clone() },
        rows: run.iter().flatten().copied().collect(),
        is_simulated,
    };
    let mut notes = Vec::new();
    if is_simulated {
        notes.push(format!("{name} is a recording of a simulation, and not of a real robot."));
    }
    Ok(Logs { all: runs.iter().enumerate().map(log).collect(), notes })
}
