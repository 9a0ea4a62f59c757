//! The ways in which an owner can move a robot a little at a time.

use crate::model::{
    kinematics::{AXIS_NAMES, Joint},
    scene::Scene,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JogAxis {
    Joint(Joint),
    /// x, y or z.
    Straight(usize),
}

impl JogAxis {
    pub const ALL: [Self; 8] = [
        Self::Joint(Joint::Base),
        Self::Joint(Joint::Shoulder),
        Self::Joint(Joint::Elbow),
        Self::Joint(Joint::Wrist),
        Self::Joint(Joint::Roll),
        Self::Straight(0),
        Self::Straight(1),
        Self::Straight(2),
    ];

    /// The directions in which a robot's tool can be moved.
    pub fn straight_ones(scene: &Scene) -> Vec<Self> {
        (0..if scene.tool.lifts_pieces() { 3 } else { 2 }).map(Self::Straight).collect()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Joint(joint) => joint.name(),
            Self::Straight(index) => AXIS_NAMES[index],
        }
    }
}
