//! What an owner can ask of a lesson.

use glam::DVec3;

use crate::{
    control::{command::Keys, motion::Axis},
    games::Slot,
    model::kinematics::Joint,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// By this many degrees or millimetres.
    Jog(Axis, f64),
    /// By one step, up or down.
    Nudge(Axis, bool),
    Shift(DVec3),
    /// Coarse, medium, fine, and round again.
    NextStep,
    Print,
    Capture,
    Skip,
    Undo,
    Goto(Slot),
    /// Drops what was taught for one slot.
    Forget(Slot),
    Try,
    /// The robot calibrates itself, by its sensors or its camera.
    Survey,
}

impl Input {
    /// The article's layout: a row for each servo, whose first key raises the angle and last lowers it;
    /// the fourth row prints. The middle keys change the step, capture and skip.
    pub fn for_key(legend: char) -> Option<Self> {
        let key = (0..12).find(|&key| Keys::legend(key) == Some(legend))?;
        Some(match ([Joint::Base, Joint::Shoulder, Joint::Elbow].get(usize::from(key / 3)), key % 3) {
            (None, _) => Self::Print,
            (Some(Joint::Base), 1) => Self::NextStep,
            (Some(Joint::Shoulder), 1) => Self::Capture,
            (Some(Joint::Elbow), 1) => Self::Skip,
            (Some(&joint), column) => Self::Nudge(Axis::Joint(joint), column == 0),
        })
    }
}
