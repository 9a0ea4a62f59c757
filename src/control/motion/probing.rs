//! The moves of a calibration by sight. They follow the game's own order, so the gears end on the same side.

use super::{ArmPlanner, Phase, Planner, Program};
use crate::{
    base::{Term, document::InputError},
    control::command::{Command, Outputs},
    games::{Layout, Slot, Transfer},
    model::{
        calibration::{Calibration, Descent, Probe},
        kinematics::ServoAngles,
        scene::Scene,
    },
};

pub struct ProbeMoves {
    pub program: Program,
    /// As the servos get them, in whole microseconds.
    pub down_to_take: Descent,
    pub down_to_put: Descent,
}

impl ProbeMoves {
    /// From where `outputs` put the arm. Any probe but a hover ends parked, out of the camera's way.
    pub fn plan(
        probe: &Probe,
        scene: &Scene,
        belief: Calibration,
        order: &str,
        outputs: Outputs,
    ) -> Result<Self, InputError> {
        let Some(mut belief) = belief.linkage().cloned() else {
            return Err(InputError::new("only an arm is calibrated by sight", Term::NoCamera));
        };
        let (Probe::Hover(from @ to) | Probe::Nudge(from, to) | Probe::Pick(_, from, to)) = *probe;
        let transfer = Transfer { from: Slot::new("the token"), to: Slot::new("its next place") };
        belief.taught = [(transfer.from.clone(), from), (transfer.to.clone(), to)].into();
        let mut sequencer = ArmPlanner::new(scene, belief, order)?;
        sequencer.start_from(outputs);
        let program = match probe {
            Probe::Hover(_) => sequencer.approach(&transfer.from)?,
            Probe::Nudge(..) => [sequencer.nudge(&transfer)?, sequencer.park()].concat(),
            Probe::Pick(..) => [sequencer.transfer(&transfer, &Layout::new())?, sequencer.park()].concat(),
        };
        let down_before = |phase: Phase| {
            let pulses = program.iter().filter(|step| step.phase < phase).filter_map(|step| match step.command {
                Command::Servos { to, .. } => Some(to),
                _ => None,
            });
            let mut poses = pulses.rev().chain([outputs.servos; 2]).map(|pulses| {
                let channels = scene.servo_channels.iter().zip(pulses);
                ServoAngles(channels.map(|(channel, pulse)| channel.scale.angle(channel.delivered(pulse))).collect())
            });
            let last = poses.next().unwrap_or_default();
            Descent(poses.next().unwrap_or_default(), last)
        };
        Ok(Self { down_to_take: down_before(Phase::Grip), down_to_put: down_before(Phase::Release), program })
    }
}
