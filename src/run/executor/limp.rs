//! An arm whose servos can be switched off, so that a hand can move it.

use super::Executor;
use crate::{
    base::document::InputError,
    control::{
        command::Command,
        motion::{Phase, Step},
    },
    model::bus::ServoRange,
    run::{Observer, Question, RunError},
};

impl Executor {
    pub fn is_limp(&self) -> bool {
        self.report().outputs.is_limp
    }

    /// Switches the servos off, once a person has said that they hold the arm.
    pub fn go_limp(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        if !self.scene().can_go_limp() {
            let problem = "these servos cannot say where they are while they are off";
            return Err(
                InputError::new(problem, "that takes bus servos, or servos on pins with `wiring.feedback`").into()
            );
        }
        if self.is_limp() {
            return Ok(());
        }
        if self.truth().is_none() {
            observer.require(Question::Hand("Take hold of the arm, since it is about to go limp."))?;
        }
        self.drive(|_| Ok(vec![Step::new(Phase::Leave, "go limp", Command::Limp)]), observer).map(drop)
    }

    /// Brings a limp arm from wherever it lies to its parking place. That is not judged, since it lies on something.
    pub(super) fn wake(&mut self, observer: &mut dyn Observer) -> Result<(), RunError> {
        let mut has_arrived = !self.is_limp();
        while !has_arrived {
            has_arrived = self.drive(|sequencer| Ok(sequencer.park()), observer)?;
        }
        Ok(())
    }

    /// Has a person take their hand off a real arm that they have been guiding.
    pub fn ask_to_let_go(&self, observer: &mut dyn Observer) -> Result<(), RunError> {
        if self.is_limp() && self.truth().is_none() {
            observer.require(Question::Hand(
                "The servos are about to come on and move, so rest the arm and let go of it.",
            ))?;
        }
        Ok(())
    }

    pub fn held_encoders(&self) -> Vec<ServoRange> {
        self.device.held_encoders()
    }
}
