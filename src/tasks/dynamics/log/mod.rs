//! Logs of what an arm's servos were told, and of where they were.

mod episodes;
mod recorded;
mod sheet;
mod soundness;

use std::path::{Path, PathBuf};

use crate::{
    base::{
        Channels,
        document::InputError,
        units::{Deg, Seconds},
    },
    model::scene::Scene,
    run::Basis,
};

/// These two limits are for all the logs of one command together.
const MOST_ROWS: usize = 500_000;
const LONGEST: Seconds = Seconds(4.0 * 3600.0);
const FEWEST_ROWS: usize = 10;

/// The unit of a log's angles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogUnit {
    Degrees,
    Radians,
    /// LeRobot's share of the way from the middle of a joint to its stop.
    Percent,
}

/// The angles are those of the joints' servos. The command was sent once the measurement had been taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogRow {
    pub time: Seconds,
    pub commanded: Channels<Deg>,
    pub measured: Channels<Deg>,
}

/// One unbroken run under power. Its rows are in the order of their times.
#[derive(Clone, Debug)]
pub struct MotionLog {
    pub name: String,
    pub rows: Vec<LogRow>,
    /// It is known to be of a simulation, and not of a real arm.
    pub is_simulated: bool,
}

#[derive(Default)]
pub struct Logs {
    pub all: Vec<MotionLog>,
    /// How the files were understood, each as a sentence.
    pub notes: Vec<String>,
}

impl Logs {
    /// Each path is a CSV file, a recording, a Parquet file of LeRobot's, or the folder of one of its data sets.
    pub fn read(paths: &[PathBuf], unit: Option<LogUnit>, scene: &Scene) -> Result<Self, InputError> {
        if !scene.has_servo_joints() {
            let problem = "a log is held against the servos of an arm, and this scene has steppers";
            return Err(InputError::new(problem, "name the scene of the arm that made the log"));
        }
        let mut logs = Self::default();
        for path in paths {
            let has_ending = |ending| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending));
            let read = if path.is_dir() || has_ending("parquet") {
                episodes::read(path, unit, scene)?
            } else if has_ending("mcap") {
                recorded::read(path, scene)?
            } else {
                sheet::read(path, unit, scene)?
            };
            logs.take_in(read, path)?;
        }
        logs.all
            .iter()
            .try_for_each(|log| soundness::require_usable(log, scene).map_err(|error| error.at(&log.name)))?;
        Ok(logs)
    }

    pub fn duration(&self) -> Seconds {
        Seconds(self.all.iter().map(|log| log.duration().0).sum())
    }

    pub fn basis(&self) -> Basis {
        if self.all.iter().any(|log| log.is_simulated) { Basis::Simulated } else { Basis::Sensed }
    }

    fn take_in(&mut self, more: Self, path: &Path) -> Result<(), InputError> {
        for log in more.all {
            // A log that is held out of a fit must not be in it under another name.
            match self.all.iter().find(|known| known.rows == log.rows) {
                Some(known) => {
                    self.notes.push(format!("{} is left out, since it is the same as {}.", log.name, known.name))
                }
                None => self.all.push(log),
            }
        }
        for note in more.notes {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        require_few_rows(self.all.iter().map(|log| log.rows.len()).sum(), path)?;
        if self.duration() > LONGEST {
            let problem = format!("the logs last longer than the limit of {} hours", LONGEST.0 / 3600.0);
            let error = InputError::new(problem, "give fewer of them, and check that their times are in seconds");
            return Err(error.at(path.display().to_string()));
        }
        Ok(())
    }
}

fn require_few_rows(count: usize, path: &Path) -> Result<(), InputError> {
    if count <= MOST_ROWS {
        return Ok(());
    }
    let problem = format!("the logs have more rows than the limit of {MOST_ROWS}");
    Err(InputError::new(problem, "give fewer or shorter ones").at(path.display().to_string()))
}

impl MotionLog {
    pub fn duration(&self) -> Seconds {
        self.rows.first().zip(self.rows.last()).map_or(Seconds(0.0), |(first, last)| last.time - first.time)
    }
}

/// How far apart the least and the greatest of some angles are.
pub(super) fn span(angles: impl Iterator<Item = Deg> + Clone) -> Deg {
    angles.clone().fold(Deg(f64::MIN), Deg::max) + angles.map(|angle| angle * -1.0).fold(Deg(f64::MIN), Deg::max)
}
