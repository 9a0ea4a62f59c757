//! LeRobot's episodes. Each is a log, with `action` as its commands and `observation.state` as its measurements.
//!
//! LeRobot counts from the middle of each joint's range, either in degrees or in percent of the way to its stops. A data
//! set says neither which, nor where the stops were. But a measurement moves in whole steps of the encoder, and the size
//! of those tells the scale.

mod frames;

use std::path::{Path, PathBuf};

use serde_json::Value;

use self::frames::Frame;
use super::{FEWEST_ROWS, LogRow, LogUnit, Logs, MotionLog, soundness::require_steady_times};
use crate::{
    base::{
        Channels,
        document::{InputError, files},
        units::{Deg, Seconds},
    },
    model::{bus::STEP, scene::Scene},
};

const MAX_INFO_BYTES: u64 = 1 << 20;
/// The least and the most that one percent can be, on a joint with a range of 60° to 360°.
const DEGREES_PER_PERCENT: std::ops::RangeInclusive<f64> = 0.3..=1.81;
/// A joint that was measured at fewer places may never have moved by a single step.
const FEWEST_PLACES: usize = 8;
/// LeRobot divides a turn by 4095, and the encoder by 4096.
const SAME_SCALE: f64 = 0.001;

pub(super) fn read(path: &Path, unit: Option<LogUnit>, scene: &Scene) -> Result<Logs, InputError> {
    let name = path.display().to_string();
    if scene.bus().is_none() {
        let problem = "LeRobot's episodes are of bus servos, and this scene has hobby servos";
        return Err(InputError::new(problem, "name a scene such as tictactoe-so101").at(name));
    }
    let mut frames = Vec::new();
    data_files(path)?.iter().try_for_each(|file| frames::read(file, &mut frames))?;
    let motors = motor_places(path, &frames, scene).map_err(|error| error.at(&name))?;
    let (scales, note) = degrees_per_unit(&frames, motors, unit, scene).map_err(|error| error.at(&name))?;
    let middles: Channels<Deg> =
        scene.mechanism.servos().iter().map(|servo| (servo.limits.0 + servo.limits.1) * 0.5).collect();
    let angles = |values: &[f64]| {
        (0..motors.len()).map(|joint| middles[joint] + Deg(values[motors[joint]] * scales[joint])).collect()
    };
    let row = |frame: &Frame| LogRow {
        time: Seconds(frame.timestamp),
        commanded: angles(&frame.action),
        measured: angles(&frame.state),
    };
    let log = |episode: &[Frame]| MotionLog {
        name: format!("{name}, episode {}", episode[0].episode),
        rows: episode.iter().map(row).collect(),
        is_simulated: false,
    };
    let episodes = frames.chunk_by(|one, next| one.episode == next.episode && one.timestamp <= next.timestamp);
    let all: Vec<MotionLog> = episodes.filter(|episode| episode.len() >= FEWEST_ROWS).map(log).collect();
    if all.is_empty() {
        let problem = format!("it has no episode of at least {FEWEST_ROWS} frames");
        return Err(
            InputError::new(problem, "give a LeRobot data set, or a Parquet file from its folder `data`").at(name)
        );
    }
    all.iter().try_for_each(require_steady_times)?;
    Ok(Logs { all, notes: vec![note] })
}

/// A data set keeps its files in `data/chunk-000` and so on.
fn data_files(path: &Path) -> Result<Vec<PathBuf>, InputError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = |folder: &Path| {
        let found = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        found.map_err(|error| files::unreadable(folder, &error))
    };
    let chunks: Vec<PathBuf> = entries(&path.join("data"))
        .map_err(|error| error.also("A folder must be a LeRobot data set; name other logs one by one"))?;
    let mut found = Vec::new();
    for chunk in chunks.iter().filter(|chunk| chunk.is_dir()) {
        found.extend(
            entries(chunk)?.into_iter().filter(|file| file.extension().is_some_and(|ending| ending == "parquet")),
        );
    }
    found.sort();
    Ok(found)
}

/// Where each joint stands in a frame's lists. Motors with other names than the scene's are taken in their order.
fn motor_places(path: &Path, frames: &[Frame], scene: &Scene) -> Result<Channels<usize>, InputError> {
    let joints = scene.mechanism.channel_names();
    let names = motor_names(path);
    let count = frames.first().map_or(joints.len(), |frame| frame.state.len());
    let place_of = |joint: &str| {
        names.iter().position(|name| name.trim_end_matches(".pos") == joint).filter(|&place| place < count)
    };
    let by_name: Option<Channels<usize>> = joints.into_iter().map(place_of).collect();
    let is_one_arm = (joints.len()..=scene.servo_channels.len()).contains(&count);
    let is_even = frames.iter().all(|frame| frame.state.len() == count && frame.action.len() == count);
    if !is_even {
        let problem = "its actions and its states are not of the same motors";
        return Err(InputError::new(problem, "give a data set whose actions are the joints' positions"));
    }
    by_name.or(is_one_arm.then(|| (0..joints.len()).collect())).ok_or_else(|| {
        let problem = format!("it has {count} motors, and the scene has {}", scene.servo_channels.len());
        InputError::new(problem, format!("give a data set of one arm with the joints {}", joints.join(", ")))
    })
}

/// The names in the data set's `meta/info.json`. A file on its own has none.
fn motor_names(path: &Path) -> Vec<String> {
    let names_in = |folder: &Path| {
        let info: Value =
            serde_json::from_str(&files::read_text(&folder.join("meta/info.json"), MAX_INFO_BYTES).ok()?).ok()?;
        serde_json::from_value(info["features"]["observation.state"]["names"].clone()).ok()
    };
    path.ancestors().take(4).find_map(names_in).unwrap_or_default()
}

/// The scale of each joint, and a sentence about them.
fn degrees_per_unit(
    frames: &[Frame],
    motors: Channels<usize>,
    unit: Option<LogUnit>,
    scene: &Scene,
) -> Result<(Channels<f64>, String), InputError> {
    let shown = motors.map(|motor| scale_by_steps(frames.iter().map(|frame| frame.state[motor]).collect()));
    if unit.is_none() && !frames.is_empty() && shown.iter().all(Option::is_none) {
        let problem = "its measurements show no steps of an encoder, so their unit cannot be told";
        return Err(InputError::new(problem, "add --unit degrees, --unit percent or --unit radians"));
    }
    let looks_like_degrees = shown.iter().flatten().all(|scale| (scale - 1.0).abs() < SAME_SCALE);
    let taken_as = |name: &str| format!("LeRobot's values are taken as {name}.");
    match unit.unwrap_or(if looks_like_degrees { LogUnit::Degrees } else { LogUnit::Percent }) {
        LogUnit::Degrees => return Ok((motors.map(|_| 1.0), taken_as("degrees"))),
        LogUnit::Radians => return Ok((motors.map(|_| 1.0_f64.to_degrees()), taken_as("radians"))),
        LogUnit::Percent => {}
    }
    let servos = scene.mechanism.servos();
    let scales: Channels<f64> = servos
        .iter()
        .zip(shown)
        .map(|(servo, shown)| shown.unwrap_or((servo.limits.1 - servo.limits.0).0 / 200.0))
        .collect();
    let ranges: Vec<String> = scales.iter().map(|scale| format!("{:.0}°", scale * 200.0)).collect();
    Ok((scales, taken_as(&format!("percent of the joints' ranges, which are {}", ranges.join(", ")))))
}

/// The degrees in one unit of these measurements, if they show a single step of the encoder.
fn scale_by_steps(mut places: Vec<f64>) -> Option<f64> {
    places.sort_by(f64::total_cmp);
    places.dedup();
    // A value is cut off at the ends of its range, and so lies between two steps there.
    let inner = places.get(1..places.len().checked_sub(1)?).filter(|inner| inner.len() >= FEWEST_PLACES)?;
    let step = inner.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::MAX, f64::min);
    Some(STEP.0 / step).filter(|scale| DEGREES_PER_PERCENT.contains(scale))
}
