//! How far the twin is from what a log measured.

use rayon::prelude::*;

use super::{log::MotionLog, replay::predict};
use crate::{
    base::{
        Channels,
        units::{Deg, rounded},
    },
    model::scene::Scene,
};

/// The differences between two courses of an arm's servos.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deviation {
    rows: usize,
    squares: Channels<f64>,
    pub worst: Channels<Deg>,
}

impl Deviation {
    fn of_row(one: Channels<Deg>, other: Channels<Deg>) -> Self {
        let worst: Channels<Deg> = one.into_iter().zip(other).map(|(one, other)| Deg((one - other).0.abs())).collect();
        Self { rows: 1, squares: worst.map(|error| error.0 * error.0), worst }
    }

    pub fn total(parts: impl IntoIterator<Item = Self>) -> Self {
        let add = |sum: Self, more: Self| Self {
            rows: sum.rows + more.rows,
            squares: sum.squares.into_iter().zip(more.squares).map(|(sum, more)| sum + more).collect(),
            worst: sum.worst.into_iter().zip(more.worst).map(|(worst, more)| worst.max(more)).collect(),
        };
        parts.into_iter().reduce(add).unwrap_or_default()
    }

    /// The root mean square over all rows and joints.
    pub fn rms(&self) -> Deg {
        Deg((self.squares.iter().sum::<f64>() / (self.rows * self.squares.len()).max(1) as f64).sqrt())
    }

    pub fn rms_of_joints(&self) -> Channels<Deg> {
        self.squares.map(|sum| Deg((sum / self.rows as f64).sqrt()))
    }
}

pub struct Comparison<'a> {
    pub log: &'a MotionLog,
    /// The angles of the twin's servos at each row of the log.
    pub twin: Vec<Channels<Deg>>,
    pub of_twin: Deviation,
    /// How far off one is who takes each servo to be where it is told.
    pub of_commands: Deviation,
}

impl<'a> Comparison<'a> {
    pub fn of_all(scene: &Scene, logs: &'a [MotionLog]) -> Vec<Self> {
        logs.par_iter().map(|log| Self::of(scene, log)).collect()
    }

    fn of(scene: &Scene, log: &'a MotionLog) -> Self {
        let twin = predict(scene, &log.rows);
        let of_twin = log.rows.iter().zip(&twin).map(|(row, &twin)| Deviation::of_row(twin, row.measured));
        let of_commands = log.rows.iter().map(|row| Deviation::of_row(row.commanded, row.measured));
        Self { log, of_twin: Deviation::total(of_twin), of_commands: Deviation::total(of_commands), twin }
    }

    pub fn overall(all: &[Self]) -> Deviation {
        Deviation::total(all.iter().map(|comparison| comparison.of_twin))
    }

    /// A CSV line for each row of each log, with the joints' values. The last column counts the logs from 1.
    pub fn trace(all: &[Self], scene: &Scene) -> Result<Vec<u8>, csv::Error> {
        let (joints, mounts) = (scene.mechanism.channel_names(), scene.joint_mounts());
        let mut text = Vec::new();
        let mut sheet = csv::Writer::from_writer(&mut text);
        let headings = TRACED.iter().flat_map(|prefix| joints.iter().map(move |joint| format!("{prefix}_{joint}")));
        sheet.write_record(["t".to_owned()].into_iter().chain(headings).chain(["log".to_owned()]))?;
        for (index, comparison) in all.iter().enumerate() {
            for (row, &twin) in comparison.log.rows.iter().zip(&comparison.twin) {
                let angles =
                    [twin, row.commanded, row.measured].into_iter().flat_map(|angles| mounts.iter().zip(angles));
                let values = angles.map(|(mount, angle)| rounded(mount.joint_value(angle), 3));
                let cells = [rounded(row.time.0, 6)].into_iter().chain(values).chain([(index + 1) as f64]);
                sheet.write_record(cells.map(|cell| cell.to_string()))?;
            }
        }
        sheet.flush()?;
        drop(sheet);
        Ok(text)
    }
}

/// The trace's three groups of columns.
const TRACED: [&str; 3] = ["twin", "cmd", "pos"];
