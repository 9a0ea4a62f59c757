//! Turns transfers into programs, from the calibration alone.

mod arm;

pub use arm::ArmSequencer;

use crate::{command::Command, document::InputError, games::Transfer};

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
}

pub type Program = Vec<Step>;

/// The sequencer of either robot.
#[derive(Clone, Debug)]
pub enum Sequencer {
    Arm(ArmSequencer),
}

impl Sequencer {
    pub fn transfer(&mut self, transfer: &Transfer) -> Result<Program, InputError> {
        match self {
            Self::Arm(arm) => arm.transfer(transfer),
        }
    }

    /// Takes the robot out of the players' way.
    pub fn park(&mut self) -> Program {
        match self {
            Self::Arm(arm) => arm.park(),
        }
    }
}
