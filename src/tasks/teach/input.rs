//! What an owner can ask of a lesson.

use glam::DVec3;

use crate::{
    control::{command::Keys, motion::JogAxis},
    games::Slot,
    model::{kinematics::Joint, scene::Scene},
};

#[derive(Clone, Debug, PartialEq)]
pub enum LessonInput {
    /// A jog by this many degrees or millimetres.
    Jog(JogAxis, f64),
    /// A jog by one step, up or down.
    Nudge(JogAxis, bool),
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
    /// Switches the servos off, so that the owner can put the tool on each slot by hand.
    Guide,
    /// The robot calibrates itself, by its sensors or its camera.
    Survey,
}

impl LessonInput {
    /// Whether it starts from where the arm stands.
    pub(super) fn needs_a_pose(&self) -> bool {
        matches!(self, Self::Jog(..) | Self::Shift(_) | Self::Print | Self::Capture | Self::Try)
    }

    /// The article's layout: a row for each servo or axis, whose first key raises it and whose last key lowers it. The
    /// fourth row prints. The middle keys change the step, capture and skip.
    pub fn for_key(legend: char, scene: &Scene) -> Option<Self> {
        let key = Keys::with_legend(legend)?;
        let axes = if scene.has_servo_joints() {
            [Joint::Base, Joint::Shoulder, Joint::Elbow].map(JogAxis::Joint)
        } else {
            [0, 1, 2].map(JogAxis::Straight)
        };
        let row = usize::from(key / 3);
        let column = key % 3;
        Some(match (row, column) {
            (3, _) => Self::Print,
            (0, 1) => Self::NextStep,
            (1, 1) => Self::Capture,
            (2, 1) => Self::Skip,
            _ => Self::Nudge(axes[row], column == 0),
        })
    }
}
