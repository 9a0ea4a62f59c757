//! The planner of any robot, and how it goes on with a transfer that was broken off.

use std::ops::{Deref, DerefMut};

use super::{Interruption, Phase, PieceLocation, Planner, Program, planners};
use crate::{
    base::document::InputError,
    control::command::Command,
    games::{Layout, Transfer},
    model::{calibration::Calibration, scene::Scene},
};
#[derive(Debug)]
pub struct Sequencer(Box<dyn Planner>);

impl Clone for Sequencer {
    fn clone(&self) -> Self {
        Self(self.0.boxed_clone())
    }
}

impl Deref for Sequencer {
    type Target = dyn Planner;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl DerefMut for Sequencer {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.0
    }
}

impl Sequencer {
    pub fn new(scene: &Scene, calibration: &Calibration, order: &str) -> Result<Self, InputError> {
        planners::for_scene(scene, calibration, order).map(Self)
    }

    /// Where the commands alone put a piece that was at `before` when the program began.
    pub fn locate_piece(&self, before: PieceLocation, stop: &Interruption) -> PieceLocation {
        match stop.program.get(stop.steps_done).map_or(Phase::Leave, |step| step.phase) {
            Phase::Centre | Phase::Approach | Phase::Grip => before,
            Phase::Carry if stop.has_rebooted => PieceLocation::Unknown,
            Phase::Carry => self.piece_after_a_halt(stop.outputs),
            Phase::Release | Phase::Leave => PieceLocation::AtGoal,
        }
    }

    /// What is left of a transfer. None if the robot cannot be trusted to find the piece.
    pub fn resume(
        &mut self,
        transfer: &Transfer,
        layout: &Layout,
        piece: PieceLocation,
        stop: &Interruption,
    ) -> Result<Option<Program>, InputError> {
        if self.can_resume_a_program() && !stop.has_rebooted && piece != PieceLocation::Unknown {
            let (done, rest) = stop.program.split_at(stop.steps_done);
            // The halt has switched the pump or the magnet off.
            let switch = done.iter().rfind(|step| matches!(step.command, Command::Suction { .. } | Command::Magnet(_)));
            return Ok(Some(switch.into_iter().chain(rest).cloned().collect()));
        }
        self.start_from(stop.outputs);
        match piece {
            PieceLocation::AtGoal => Ok(Some(Program::new())),
            PieceLocation::AtStart => self.transfer(transfer, layout).map(Some),
            PieceLocation::At(place) => self.transfer_from(place, transfer, layout),
            PieceLocation::OnTool => self.carry_on(transfer, layout),
            PieceLocation::Unknown => Ok(None),
        }
    }
}
