//! The two files that an arm from a URDF is calibrated from: LeRobot's calibration, and a table of joint values.

use std::{collections::BTreeMap, f64::consts::TAU, path::Path};

use crate::{
    base::document::{InputError, columns::Columns, files},
    games::Slot,
    model::{
        bus::ServoRange,
        calibration::pose::Pose,
        scene::{Scene, UrdfArm},
        urdf::{JointMotion, label_of},
    },
};

const MAX_BYTES: u64 = 1 << 20;

pub(super) enum JointedFile {
    /// One for each of the scene's servos.
    Encoders(Vec<ServoRange>),
    /// The poses, and a sentence about their unit.
    Table(BTreeMap<Slot, Pose>, &'static str),
}

pub(super) fn read(path: &Path, scene: &Scene, arm: &UrdfArm) -> Result<JointedFile, InputError> {
    let text = files::read_text(path, MAX_BYTES)?;
    let name = path.display().to_string();
    if text.trim_start().starts_with('{') {
        encoders(&name, &text, scene).map(JointedFile::Encoders)
    } else {
        table(&name, &text, scene, arm)
    }
}

fn encoders(file: &str, text: &str, scene: &Scene) -> Result<Vec<ServoRange>, InputError> {
    if scene.bus().is_none() {
        let problem = "a LeRobot calibration is for bus servos, and this scene has hobby servos";
        return Err(InputError::new(problem, "name your servos as `servos.part`").at(file));
    }
    let motors: BTreeMap<String, ServoRange> = serde_json::from_str(text).map_err(|error| {
        let remedy = "give the file that `lerobot-calibrate` writes, with an `id` and a `range_min` for each motor";
        InputError::new(format!("this is not a LeRobot calibration: {}", error.to_string().escape_debug()), remedy)
            .at_line(file, text, error.line())
    })?;
    let names: Vec<&str> = scene.servo_channels.iter().map(|channel| channel.name).collect();
    if motors.len() != names.len() {
        let problem = format!("it has {} motors, and the scene has {}", motors.len(), names.len());
        return Err(InputError::new(problem, format!("give a calibration of {}", names.join(", "))).at(file));
    }
    // Motors with other names than the description's are taken in the order of their IDs.
    let ranges = names.iter().map(|&name| motors.get(name).copied()).collect::<Option<Vec<_>>>().unwrap_or_else(|| {
        let mut by_id: Vec<ServoRange> = motors.values().copied().collect();
        by_id.sort_by_key(|range| range.id);
        by_id
    });
    for (index, (range, name)) in ranges.iter().zip(names).enumerate() {
        let is_repeated = ranges[..index].iter().any(|other| other.id == range.id);
        if let Some(flaw) = range.flaw().or(is_repeated.then_some("another motor has the same `id`")) {
            return Err(
                InputError::new(format!("the motor for {name} is unsound: {flaw}"), "calibrate the arm again").at(file)
            );
        }
    }
    Ok(ranges)
}

fn table(file: &str, text: &str, scene: &Scene, arm: &UrdfArm) -> Result<JointedFile, InputError> {
    let names = scene.mechanism.channel_names();
    let layout = format!("write a line for each slot, under the heading slot,{}", names.join(","));
    let mut sheet = Columns::headed(file, text, names[0]);
    let columns: Vec<usize> = names.into_iter().map(|name| sheet.require(name, &layout)).collect::<Result<_, _>>()?;
    let slot_column = sheet.find("slot").unwrap_or(0);
    let mut poses = BTreeMap::new();
    while let Some(row) = sheet.next_row() {
        let slot_name = row.text(slot_column);
        let refuse = |error: InputError| sheet.locate(&row, error);
        let known = || scene.table.places.keys();
        let slot = known().find(|slot| slot.name().eq_ignore_ascii_case(slot_name));
        let slot =
            slot.ok_or_else(|| refuse(InputError::unknown("slot", label_of(slot_name), known().map(Slot::name))))?;
        let values: Option<_> = columns.iter().map(|&column| row.number(column)).collect();
        let values = values
            .ok_or_else(|| refuse(InputError::new("this line does not have one number for each joint", &layout)))?;
        if poses.insert(slot.clone(), Pose(values)).is_some() {
            return Err(refuse(InputError::new(
                format!("slot `{slot}` is here a second time"),
                "keep one line for it",
            )));
        }
    }
    if poses.is_empty() {
        return Err(InputError::new("the table has no positions", layout).at(file));
    }
    // No arm reaches its slots with every joint within seven degrees of zero.
    if poses.values().flat_map(|pose| pose.0).any(|value| value.abs() > TAU) {
        return Ok(JointedFile::Table(poses, "The values are the description's own, in degrees and millimetres."));
    }
    for pose in poses.values_mut() {
        let motions = arm.arm().joints().map(|joint| joint.motion);
        pose.0.iter_mut().zip(motions.map(JointMotion::per_si_unit)).for_each(|(value, factor)| *value *= factor);
    }
    Ok(JointedFile::Table(poses, "The values are the description's own, in radians and metres."))
}
