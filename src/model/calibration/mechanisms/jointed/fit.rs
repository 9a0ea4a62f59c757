//! Fits the servos' zeros and gains, the base's height and the field's pose, with priors.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};

use super::belief::ArmBelief;
use crate::{
    base::{
        least_squares::{covariance, minimise, slopes},
        units::{Deg, Mm, Point, Ratio, rounded},
    },
    games::Slot,
    model::{
        calibration::{
            fit::{Fit, Suspects, worst_suspect},
            pose::Pose,
        },
        kinematics::{FieldPose, JointErrors},
        scene::Scene,
    },
};

/// How well an owner places the tool, along each axis.
const TEACHING_NOISE: Mm = Mm(0.7);
/// How far each unknown is expected to be from the drawing. An encoder's gain is as good as exact.
const ZERO: Deg = Deg(4.0);
const HOBBY_GAIN: f64 = 0.04;
const BUS_GAIN: f64 = 0.003;
const HEIGHT: Mm = Mm(4.0);
const FIELD_SHIFT: Mm = Mm(15.0);
const FIELD_TURN: Deg = Deg(4.0);
/// A field that was moved may lie this many times as far off.
const MOVED: f64 = 8.0;

#[derive(Clone)]
struct JointedProblem<'a> {
    belief: &'a ArmBelief,
    scene: &'a Scene,
    /// The arm and the field before the field was moved, if it was.
    known: Option<(JointErrors, FieldPose)>,
    samples: Vec<(&'a Slot, Pose)>,
    /// Each unknown's distance from the prior, in standard deviations.
    offsets: DVector<f64>,
}

impl JointedProblem<'_> {
    fn model(&self, offsets: &DVector<f64>) -> (ArmBelief, FieldPose) {
        let joints = self.belief.errors.zero.len();
        let (mut errors, mut field) = self.known.unwrap_or((JointErrors::none(joints), FieldPose::default()));
        let (of_arm, of_field) = if self.known.is_some() { (0.0, MOVED) } else { (1.0, 1.0) };
        let gain_spread = if self.scene.bus().is_some() { BUS_GAIN } else { HOBBY_GAIN };
        for joint in 0..joints {
            errors.zero[joint] = errors.zero[joint] + ZERO * (offsets[joint] * of_arm);
            errors.gain[joint] = errors.gain[joint] * (1.0 + gain_spread * offsets[joints + joint] * of_arm);
        }
        let rest = &offsets.as_slice()[2 * joints..];
        errors.height = errors.height + HEIGHT * rest[0];
        field.shift.0 = field.shift.0 + FIELD_SHIFT * (rest[1] * of_field);
        field.shift.1 = field.shift.1 + FIELD_SHIFT * (rest[2] * of_field);
        field.turn = field.turn + FIELD_TURN * (rest[3] * of_field);
        (self.belief.with_errors(errors), field)
    }

    /// Where a slot should be, and where this pose leads.
    fn ends(&self, (belief, field): &(ArmBelief, FieldPose), slot: &Slot, pose: Pose) -> (Point, Point) {
        let table = &self.scene.table;
        let drawn = table.places.get(slot).copied().unwrap_or_default();
        (field.place(table.centre(), drawn).raised(self.scene.taught_height()), belief.tip_at(pose))
    }

    fn miss(&self, model: &(ArmBelief, FieldPose), slot: &Slot, pose: Pose) -> [f64; 3] {
        let (wanted, reached) = self.ends(model, slot, pose);
        (reached.0 - wanted.0).to_array()
    }

    fn errors(&self, offsets: &DVector<f64>) -> Vec<f64> {
        let model = self.model(offsets);
        let misses = self.samples.iter().flat_map(|&(slot, pose)| self.miss(&model, slot, pose));
        misses.map(|miss| miss / TEACHING_NOISE.0).chain(offsets.iter().copied()).collect()
    }

    fn solved(self) -> Self {
        Self { offsets: minimise(|offsets| self.errors(offsets), self.offsets.clone()), ..self }
    }

    fn cost(&self) -> f64 {
        self.errors(&self.offsets).iter().map(|error| error * error).sum()
    }

    fn without(&self, index: usize) -> Self {
        let mut rest = self.clone();
        rest.samples.remove(index);
        rest.solved()
    }
}

pub(super) struct JointedFit {
    pub errors: JointErrors,
    pub field: FieldPose,
    pub fit: Fit,
    prior: (ArmBelief, Option<(JointErrors, FieldPose)>),
    offsets: DVector<f64>,
    covariance: DMatrix<f64>,
}

impl JointedFit {
    /// The one of these slots that the fit is least sure of, and one standard deviation there.
    pub fn least_sure_of(&self, poses: &BTreeMap<Slot, Pose>, scene: &Scene) -> Option<(Slot, Mm)> {
        let (belief, known) = (&self.prior.0, self.prior.1);
        let problem = JointedProblem { belief, scene, known, samples: Vec::new(), offsets: self.offsets.clone() };
        let doubt = |slot: Slot| {
            let pose = *poses.get(&slot)?;
            let slopes = slopes(|offsets| problem.miss(&problem.model(offsets), &slot, pose).to_vec(), &self.offsets);
            Some((slot, Mm((&slopes * &self.covariance * slopes.transpose()).trace().sqrt())))
        };
        scene.table.taught_places().into_iter().filter_map(doubt).max_by(|a, b| a.1.0.total_cmp(&b.1.0))
    }
}

pub(super) fn fit(
    belief: &ArmBelief,
    known: Option<(JointErrors, FieldPose)>,
    taught: &BTreeMap<Slot, Pose>,
    scene: &Scene,
    suspects: Suspects,
) -> JointedFit {
    let samples = taught.iter().map(|(slot, &pose)| (slot, pose)).collect();
    let offsets = DVector::zeros(2 * belief.errors.zero.len() + 4);
    let mut problem = JointedProblem { belief, scene, known, samples, offsets }.solved();
    let mut fit = Fit::default();
    while suspects == Suspects::LeftOut
        && let Some((index, rest)) =
            worst_suspect(problem.samples.len(), problem.cost(), |index| problem.without(index), JointedProblem::cost)
    {
        fit.suspects.push(problem.samples[index].0.clone());
        problem = rest;
    }
    let model = problem.model(&problem.offsets);
    fit.residuals = taught.iter().map(|(slot, &pose)| (slot.clone(), problem.ends(&model, slot, pose))).collect();
    let (errors, field) = (model.0.errors, model.1);
    let length = |length: Mm| Mm(rounded(length.0, 3));
    JointedFit {
        errors: JointErrors {
            zero: errors.zero.map(|zero| Deg(rounded(zero.0, 3))),
            gain: errors.gain.map(|gain| Ratio(rounded(gain.0, 5))),
            height: length(errors.height),
        },
        field: FieldPose { shift: (length(field.shift.0), length(field.shift.1)), turn: Deg(rounded(field.turn.0, 3)) },
        fit,
        prior: (belief.clone(), known),
        covariance: covariance(|offsets| problem.errors(offsets), &problem.offsets),
        offsets: problem.offsets,
    }
}
