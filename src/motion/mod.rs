//! Turns transfers into programs, from the calibration alone.

mod arm;
mod gantry;

pub use arm::ArmSequencer;
pub use gantry::GantrySequencer;

use crate::{
    command::Command,
    document::InputError,
    games::{Layout, Transfer},
    units::Point,
};

/// The parts of a transfer, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Approach,
    Grip,
    Carry,
    Release,
    Leave,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub phase: Phase,
    /// What the step does, in an owner's words.
    pub label: String,
    pub command: Command,
    /// Where the planned route of a dragged piece has got to after this step.
    pub waypoint: Option<Point>,
}

impl Step {
    pub fn new(phase: Phase, label: &str, command: Command) -> Self {
        Self { phase, label: label.to_owned(), command, waypoint: None }
    }
}

pub type Program = Vec<Step>;

/// The sequencer of either robot.
#[derive(Clone, Debug)]
pub enum Sequencer {
    Arm(Box<ArmSequencer>),
    Gantry(Box<GantrySequencer>),
}

impl Sequencer {
    /// `layout` is where the pieces are believed to be.
    pub fn transfer(&mut self, transfer: &Transfer, layout: &Layout) -> Result<Program, InputError> {
        match self {
            Self::Arm(arm) => arm.transfer(transfer),
            Self::Gantry(gantry) => gantry.transfer(transfer, layout),
        }
    }

    /// Takes the robot out of the players' way.
    pub fn park(&mut self) -> Program {
        match self {
            Self::Arm(arm) => arm.park(),
            Self::Gantry(gantry) => gantry.park(),
        }
    }

    /// Makes a robot that counts steps find its position again before it next moves.
    pub fn forget_position(&mut self) {
        if let Self::Gantry(gantry) = self {
            gantry.forget_position();
        }
    }
}
