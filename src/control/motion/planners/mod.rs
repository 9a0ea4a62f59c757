//! A planner for each way that a mechanism can bring its tool to a piece.

mod arm;
mod drag;
mod jointed;
mod overhead;

use std::fmt;

pub use arm::ArmPlanner;
use drag::DragPlanner;
use overhead::OverheadPlanner;

use super::{PieceLocation, Program};
use crate::{
    base::{document::InputError, units::Point},
    control::command::Outputs,
    games::{Layout, PieceKind, Slot, Transfer},
    model::{
        calibration::{Calibration, Pose},
        scene::Scene,
    },
};

/// How far a joint or an axis is moved so that an owner can confirm its pin and its direction.
#[cfg(feature = "window")]
const WIGGLE_TURN: crate::base::units::Deg = crate::base::units::Deg(8.0);
#[cfg(feature = "window")]
const WIGGLE_SHIFT: crate::base::units::Mm = crate::base::units::Mm(20.0);

/// Picks the planner for a scene's mechanism and tool.
pub(super) fn for_scene(scene: &Scene, calibration: &Calibration, order: &str) -> Result<Box<dyn Planner>, InputError> {
    if let (Some(_), Some(model)) = (scene.linkage(), calibration.linkage()) {
        return Ok(Box::new(ArmPlanner::new(scene, model.clone(), order)?));
    }
    if let (Some(_), Some(model)) = (scene.urdf_arm(), calibration.jointed()) {
        return Ok(Box::new(jointed::JointedPlanner::new(scene, model, order)?));
    }
    let (Some(gantry), Some(model)) = (scene.gantry(), calibration.gantry()) else {
        return Err(InputError::new("the calibration is for another robot", "pass the one that belongs to this scene"));
    };
    if scene.tool.lifts_pieces() {
        Ok(Box::new(OverheadPlanner::new(scene, gantry, model, order)?))
    } else {
        Ok(Box::new(DragPlanner::new(scene, gantry, model.clone(), order)?))
    }
}

/// Makes programs for one kind of robot. It remembers where its last program has left the robot.
pub trait Planner: fmt::Debug + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn Planner>;

    /// Refuses an order that cannot be followed everywhere, before anything moves.
    fn validate(&self) -> Result<(), InputError>;

    /// What a controller puts out from power-up.
    fn at_rest(&self) -> Outputs;

    /// Takes the robot to be where `outputs` put it. One that counts steps will home first.
    fn start_from(&mut self, outputs: Outputs);

    /// `layout` is where the pieces are believed to be.
    fn transfer(&mut self, transfer: &Transfer, layout: &Layout) -> Result<Program, InputError>;

    /// Like `transfer`, for a piece that is seen to lie `off_centre` from its slot.
    fn fetch(&mut self, transfer: &Transfer, layout: &Layout, off_centre: Point) -> Result<Program, InputError>;

    /// Takes the robot out of the players' way.
    fn park(&mut self) -> Program;

    /// Goes to a pose for teaching. `is_far` lifts the tool clear of the pieces on the way.
    fn jog(&mut self, pose: Pose, is_far: bool) -> Result<Program, InputError>;

    /// Moves one joint or axis a little, so that an owner can confirm its pin and its direction.
    #[cfg(feature = "window")]
    fn wiggle(&mut self, channel: usize) -> Program;

    /// Where a piece is if the controller was halted while the piece was on its way.
    fn piece_after_a_halt(&self, outputs: Outputs) -> PieceLocation;

    /// Frees a piece that the tool still holds after a halt.
    fn let_go(&mut self, outputs: Outputs) -> Program;

    /// Whether its commands are absolute positions, so that a halted program can simply be taken up again.
    fn can_resume_a_program(&self) -> bool {
        false
    }

    /// The rest of a transfer whose piece was left standing at `start`. None if the tool cannot take it there.
    fn transfer_from(&mut self, _start: Point, _: &Transfer, _: &Layout) -> Result<Option<Program>, InputError> {
        Ok(None)
    }

    /// The rest of a transfer whose piece is still on the tool after a halt. None if the robot cannot go on with it.
    fn carry_on(&mut self, _: &Transfer, _: &Layout) -> Result<Option<Program>, InputError> {
        Ok(None)
    }

    /// The transfers that make this one: itself, and any that move other pieces out of its way and back.
    fn with_way_cleared(&self, transfer: &Transfer, _: &Layout) -> Result<Vec<Transfer>, InputError> {
        Ok(vec![transfer.clone()])
    }

    /// One program that puts the live tool under a slot, where a sensor that works must feel it, and one that switches
    /// the tool off again. None if no sensor would feel this tool.
    fn probe(&mut self, _: &Slot, _: PieceKind) -> Option<[Program; 2]> {
        None
    }

    /// Pushes the piece on a slot to its middle. None for a robot that cannot, or has no need to.
    fn centre(&mut self, _: &Slot, _: &Layout) -> Option<Program> {
        None
    }
}
