//! Finds the figures with which the twin's servos move as logged ones did.

use nalgebra::DVector;
use rayon::prelude::*;

use super::{
    log::{LogRow, MotionLog, span},
    replay::{measured_loads, predict_under},
};
use crate::{
    base::{
        Channels,
        least_squares::{minimise_roughly, rough_covariance},
        units::{Deg, Seconds},
    },
    model::scene::{DynamicFigure, Scene},
    sim::plant::JointLoad,
};

/// Logs are cut into stretches of this length, and no more than this many are used. Some of those are the
/// quickest, which alone tell how hard a servo can speed up. The rest are spread evenly over the logs.
const STRETCH: Seconds = Seconds(10.0);
const MOST_STRETCHES: usize = 60;
const QUICKEST_STRETCHES: usize = 8;
/// A joint whose command changes by less than this within a stretch counts as standing still there.
const LEAST_MOVE: Deg = Deg(0.5);
/// A stretch may start in the middle of a move, which the twin starts from rest. This much of it does not count.
const GETTING_GOING: Seconds = Seconds(0.3);
/// A joint's error stays much the same for about this long, so rows that are closer are not new evidence.
const ERRORS_LAST: Seconds = Seconds(1.0);
/// What the model lacks does not average out. So logs of any length count as no more independent errors than this.
const MOST_EVIDENCE: f64 = 600.0;
/// The error that the first pass expects, and the least that the second does, which is about one step of an encoder.
const USUAL_ERROR: Deg = Deg(0.5);
const LEAST_ERROR: Deg = Deg(0.1);
/// An error that is much larger than this is likely of a joint that has met something, and counts for less.
const OUTLIER: Deg = Deg(2.0);
/// The share of the joints' mean change in stiffness that the fit may make at no cost; see `surprises`.
const SHARED_STIFFNESS: f64 = 0.7;
/// No figure is moved by more standard deviations than this. One that would go further is making up for something else.
const FURTHEST: f64 = 5.0;
/// The logs tell a figure only if they leave less than this share of the doubt that there was about it.
const TOLD: f64 = 0.6;

/// A figure that the logs tell.
#[derive(Clone, Copy, Debug)]
pub struct FittedFigure {
    pub figure: DynamicFigure,
    pub was: f64,
    pub value: f64,
    /// Two standard deviations to either side.
    pub range: [f64; 2],
}

impl FittedFigure {
    /// Widens the range to hold that of another fit, if that is of the same figure.
    pub(super) fn allow_for(&mut self, other: &Self) {
        if other.figure == self.figure {
            self.range = [self.range[0].min(other.range[0]), self.range[1].max(other.range[1])];
        }
    }
}

/// Part of a log, with the loads of its measured poses.
struct Stretch<'a> {
    rows: &'a [LogRow],
    loads: Vec<Channels<JointLoad>>,
    /// The joints that are told to move. One that stands still shows only where an earlier move has left it.
    moving: Vec<usize>,
}

struct DynamicsProblem<'a> {
    scene: &'a Scene,
    stretches: Vec<Stretch<'a>>,
    figures: Vec<DynamicFigure>,
    expected_error: Deg,
}

/// Fits all figures, and then once more only those that the logs tell. The others keep the scene's values.
pub(super) fn fit(scene: &Scene, logs: &[MotionLog]) -> Vec<FittedFigure> {
    let figures = DynamicFigure::all_in(scene);
    let mut problem =
        DynamicsProblem { scene, stretches: stretches_of(logs, scene), figures, expected_error: USUAL_ERROR };
    let offsets = minimise_roughly(|offsets| problem.errors(offsets), DVector::zeros(problem.figures.len()));

    let misses = problem.misses(&offsets);
    let rms = Deg((misses.iter().map(|&miss| tempered(miss).powi(2)).sum::<f64>() / misses.len().max(1) as f64).sqrt());
    problem.expected_error = rms.max(LEAST_ERROR);
    let covariance = rough_covariance(|offsets| problem.errors(offsets), &offsets);
    let doubt = |index: usize| covariance[(index, index)].sqrt();
    let told: Vec<usize> = (0..offsets.len()).filter(|&index| doubt(index) < TOLD).collect();
    if told.is_empty() {
        return Vec::new();
    }
    problem.figures = told.iter().map(|&index| problem.figures[index]).collect();
    let offsets = minimise_roughly(|offsets| problem.errors(offsets), offsets.select_rows(&told));

    // A range comes from the first pass, since the figures that were then fixed are not known any better for that.
    let found = problem.scene_at(&offsets);
    let fitted = |(&figure, &index): (&DynamicFigure, &usize)| FittedFigure {
        figure,
        was: figure.value_in(scene),
        value: figure.value_in(&found),
        range: [-2.0, 2.0].map(|deviations| figure.value_off(&found, deviations * doubt(index))),
    };
    problem.figures.iter().zip(&told).map(fitted).collect()
}

fn stretches_of<'a>(logs: &'a [MotionLog], scene: &Scene) -> Vec<Stretch<'a>> {
    let cut = |log: &'a MotionLog| {
        let number = |row: &LogRow| ((row.time - log.rows[0].time).0 / STRETCH.0) as usize;
        log.rows.chunk_by(move |one, next| number(one) == number(next)).collect::<Vec<_>>()
    };
    let mut all: Vec<&[LogRow]> = logs.iter().flat_map(cut).filter(|rows| !joints_moved_in(rows).is_empty()).collect();
    all.sort_by(|one, other| briskness(other).total_cmp(&briskness(one)));
    let (quickest, rest) = all.split_at(QUICKEST_STRETCHES.min(all.len()));
    let count = rest.len().min(MOST_STRETCHES - QUICKEST_STRETCHES);
    let spread = (0..count).map(|index| rest[index * rest.len() / count]);
    let chosen = quickest.iter().copied().chain(spread).collect::<Vec<_>>().into_par_iter();
    chosen.map(|rows| Stretch { rows, loads: measured_loads(scene, rows), moving: joints_moved_in(rows) }).collect()
}

/// How quick the motion in some rows is: the sum of the squares of the commands' steps from row to row.
fn briskness(rows: &[LogRow]) -> f64 {
    let steps = rows.windows(2).flat_map(|pair| pair[0].commanded.into_iter().zip(pair[1].commanded));
    steps.map(|(from, to)| (to - from).0.powi(2)).sum()
}

fn joints_moved_in(rows: &[LogRow]) -> Vec<usize> {
    let joints = 0..rows[0].commanded.len();
    joints.filter(|&joint| span(rows.iter().map(|row| row.commanded[joint])) > LEAST_MOVE).collect()
}

impl DynamicsProblem<'_> {
    /// `offsets` has each figure's distance from the scene's value, in standard deviations.
    fn scene_at(&self, offsets: &DVector<f64>) -> Scene {
        let mut scene = self.scene.clone();
        for (figure, &offset) in self.figures.iter().zip(offsets) {
            figure.set(&mut scene, figure.value_off(self.scene, offset.clamp(-FURTHEST, FURTHEST)));
        }
        scene
    }

    /// The twin's angle less the measured one, in degrees, for each row and joint.
    fn misses(&self, offsets: &DVector<f64>) -> Vec<f64> {
        let scene = self.scene_at(offsets);
        let misses_in = |Stretch { rows, loads, moving }: &Stretch| {
            let mut misses = Vec::new();
            for (row, twin) in rows.iter().zip(predict_under(&scene, rows, loads)) {
                if row.time - rows[0].time >= GETTING_GOING {
                    misses.extend(moving.iter().map(|&joint| (twin[joint] - row.measured[joint]).0));
                }
            }
            misses
        };
        self.stretches.par_iter().map(misses_in).collect::<Vec<Vec<f64>>>().concat()
    }

    /// The misses and the offsets together, all in standard deviations.
    fn errors(&self, offsets: &DVector<f64>) -> Vec<f64> {
        let misses = self.misses(offsets);
        let duration = |stretch: &Stretch| stretch.rows[stretch.rows.len() - 1].time - stretch.rows[0].time;
        let seconds: f64 = self.stretches.iter().map(|stretch| duration(stretch).0 * stretch.moving.len() as f64).sum();
        let evidence = (seconds / ERRORS_LAST.0).min(MOST_EVIDENCE);
        let weight = (evidence / misses.len().max(1) as f64).sqrt() / self.expected_error.0;
        misses.into_iter().map(|miss| tempered(miss) * weight).chain(self.surprises(offsets)).collect()
    }

    /// How unexpected each offset is. An arm's servos are of one make, so it is no surprise if all are stiffer alike.
    fn surprises(&self, offsets: &DVector<f64>) -> Vec<f64> {
        let is_stiffness = |index: &usize| matches!(self.figures[*index], DynamicFigure::JointStiffness(_));
        let stiffnesses: Vec<usize> = (0..offsets.len()).filter(is_stiffness).collect();
        let mean = stiffnesses.iter().map(|&index| offsets[index]).sum::<f64>() / stiffnesses.len().max(1) as f64;
        let mut surprises = offsets.as_slice().to_vec();
        stiffnesses.iter().for_each(|&index| surprises[index] -= SHARED_STIFFNESS * mean);
        surprises
    }
}

/// Shrinks a miss that is larger than `OUTLIER`, so that a strike on the table does not decide the whole fit.
fn tempered(miss: f64) -> f64 {
    miss / (1.0 + (miss / OUTLIER.0).powi(2)).sqrt().sqrt()
}
