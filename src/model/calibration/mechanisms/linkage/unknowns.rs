//! The ways in which a built arm and its field are expected to differ from their drawing.

use nalgebra::DMatrix;

use crate::{
    base::units::{Deg, rounded},
    model::kinematics::{ArmModel, FieldPose, Joint},
};

/// Each one, how far it is expected to be from the drawing, and the same once the arm is known.
const ALL: [(&str, f64, f64); 15] = [
    ("base.zero", 4.0, 0.0),
    ("shoulder.zero", 4.0, 0.0),
    ("elbow.zero", 4.0, 0.0),
    ("base.gain", 0.04, 0.0),
    ("shoulder.gain", 0.04, 0.0),
    ("elbow.gain", 0.04, 0.0),
    ("upper_arm", 1.5, 0.0),
    ("forearm", 1.5, 0.0),
    ("shoulder_height", 1.0, 1.0),
    ("field.x", 6.0, 100.0),
    ("field.y", 6.0, 100.0),
    ("field.turn", 2.0, 30.0),
    ("wrist.zero", 4.0, 0.0),
    ("wrist.gain", 0.04, 0.0),
    ("cup_drop", 2.0, 0.0),
];
const SHOULDER_HEIGHT: usize = 8;
/// An arm with no wrist has only the first of them.
const WITHOUT_WRIST: usize = 12;
/// One whose uncertainty has not shrunk below this share of its prior's is undetermined.
const UNDETERMINED: f64 = 0.5;

#[derive(Clone)]
pub(in crate::model::calibration) struct Unknowns {
    pub prior: (ArmModel, FieldPose),
    spreads: Vec<f64>,
}

impl Unknowns {
    pub fn new(prior: (ArmModel, FieldPose), is_arm_known: bool) -> Self {
        let count = if prior.0.wrist.is_some() { ALL.len() } else { WITHOUT_WRIST };
        let spread = |&(name, fresh, known): &(&str, f64, f64)| match name {
            "elbow.zero" | "elbow.gain" if prior.0.is_locked() => 0.0,
            _ if is_arm_known => known,
            _ => fresh,
        };
        Self { spreads: ALL[..count].iter().map(spread).collect(), prior }
    }

    pub fn by_sight(drawing: &ArmModel) -> Self {
        let mut unknowns = Self::new((drawing.clone(), FieldPose::default()), false);
        // A field on a thick board is a common mistake, and feeling for the height tells it from the zeros.
        unknowns.spreads[SHOULDER_HEIGHT] *= 6.0;
        unknowns
    }

    pub fn count(&self) -> usize {
        self.spreads.len()
    }

    /// `offsets` are in standard deviations from the prior.
    pub fn model(&self, offsets: &[f64]) -> (ArmModel, FieldPose) {
        let (mut arm, mut field) = self.prior.clone();
        let by = |index: usize| offsets[index] * self.spreads[index];
        for (joint, mount) in arm.mounts_mut() {
            let (zero, gain) = match joint {
                Joint::Base => (0, 3),
                Joint::Shoulder => (1, 4),
                Joint::Elbow => (2, 5),
                Joint::Wrist => (12, 13),
                // It moves no tip.
                Joint::Roll => continue,
            };
            mount.zero = mount.zero + Deg(by(zero));
            mount.gain = mount.gain * (1.0 + by(gain));
        }
        if arm.wrist.is_some() {
            arm.cup_drop.0 += by(14);
        }
        let lengths =
            [&mut arm.upper_arm, &mut arm.forearm, &mut arm.shoulder_height, &mut field.shift.0, &mut field.shift.1];
        lengths.into_iter().enumerate().for_each(|(index, length)| length.0 += by(6 + index));
        field.turn.0 += by(11);
        (arm, field)
    }

    /// By the covariance of a fit whose first parameters these are.
    pub fn undetermined(&self, covariance: &DMatrix<f64>) -> Vec<&'static str> {
        let is_loose = |&index: &usize| self.spreads[index] > 0.0 && covariance[(index, index)].sqrt() > UNDETERMINED;
        (0..self.count()).filter(is_loose).map(|index| ALL[index].0).collect()
    }

    /// Drops digits that mean nothing.
    pub fn rounded_off((mut arm, mut field): (ArmModel, FieldPose)) -> (ArmModel, FieldPose) {
        for (_, mount) in arm.mounts_mut() {
            mount.zero.0 = rounded(mount.zero.0, 3);
            mount.gain.0 = rounded(mount.gain.0, 5);
        }
        for value in [
            &mut arm.upper_arm.0,
            &mut arm.forearm.0,
            &mut arm.shoulder_height.0,
            &mut arm.cup_drop.0,
            &mut field.shift.0.0,
            &mut field.shift.1.0,
            &mut field.turn.0,
        ] {
            *value = rounded(*value, 3);
        }
        (arm, field)
    }
}
