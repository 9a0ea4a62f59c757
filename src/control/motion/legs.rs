//! The parts of an arm's way to a slot, in a form that suits any pose that it starts from.

use crate::{
    base::units::{Deg, Seconds},
    model::{
        Pulse,
        kinematics::{Joint, JointAngles},
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Every joint at the same speed, so they arrive one after another.
    SameSpeed,
    /// The same, but only if that raises the tool.
    Lift,
    /// All joints arrive at once, after at least this long.
    Together(Seconds),
    Wait(Seconds),
    /// A wait, if anything has moved since the last.
    Settle(Seconds),
}

#[derive(Clone, Debug)]
pub struct Leg {
    pub pace: Pace,
    /// The other joints stay as they are.
    pub to: Vec<(Joint, Deg)>,
}

impl Leg {
    pub fn to(pace: Pace, target: JointAngles, joints: &[Joint]) -> Self {
        Self { pace, to: joints.iter().map(|&joint| (joint, target.0[joint])).collect() }
    }

    pub fn end_from(&self, mut pose: JointAngles) -> JointAngles {
        for &(joint, angle) in &self.to {
            if self.pace != Pace::Lift || (angle - pose.0[joint]).0 * high_side(joint) > 0.0 {
                pose.0[joint] = angle;
            }
        }
        pose
    }
}

pub struct Route {
    pub approach: Vec<Leg>,
    pub leave: Vec<Leg>,
    /// The widest that the links are opened on it.
    pub widest: Deg,
}

/// All that another program needs to move as the sequencer does.
pub struct Routes {
    /// The route that takes a piece, for each slot.
    pub taking: Vec<Route>,
    /// Empty if a piece is put down as it is taken.
    pub putting: Vec<Route>,
    pub parked: JointAngles,
    /// It turns by as much as the links would be opened too far.
    pub yielding: Joint,
    /// A gripper's pulses, open and closed.
    pub fingers: Option<(Pulse, Pulse)>,
}

/// The side of its goal that a joint arrives from: the one that keeps the tool higher.
pub fn high_side(joint: Joint) -> f64 {
    if matches!(joint, Joint::Elbow | Joint::Wrist) { -1.0 } else { 1.0 }
}
