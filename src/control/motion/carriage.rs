//! The commands that move a gantry's carriage, whichever tool it has.

use std::collections::BTreeMap;

use crate::{
    base::{
        document::InputError,
        units::{Mm, MmPerS, MmPerS2, Point},
    },
    control::{
        command::{Command, Ramp},
        protocol::grbl_needs::acceleration_to_try,
    },
    games::Slot,
    model::{
        kinematics::{Axes, BoardMap, Travel},
        scene::{Gantry, Scene},
    },
};
#[derive(Clone, Debug)]
pub struct Carriage {
    pub axes: Axes,
    pub map: BoardMap,
    pub acceleration: MmPerS2,
    homing_speed: MmPerS,
}

impl Carriage {
    pub fn new(scene: &Scene, gantry: &Gantry, map: BoardMap) -> Self {
        Self {
            axes: gantry.axes,
            map,
            acceleration: acceleration_to_try(scene),
            homing_speed: scene.motion.homing_speed,
        }
    }

    pub(super) fn can_reach(&self, place: Point) -> bool {
        let travel = self.map.travel_to(place);
        travel.0.distance(self.axes.clamp(travel).0) < 1e-6
    }

    pub(super) fn require_reach(&self, slots: &BTreeMap<Slot, Point>) -> Result<(), InputError> {
        let Some((slot, _)) = slots.iter().find(|(_, centre)| !self.can_reach(**centre)) else { return Ok(()) };
        Err(InputError::new(
            format!("by this calibration {slot} lies outside the gantry's travel"),
            "correct `map` in the calibration, or raise `gantry.margin` or `gantry.travel`",
        ))
    }

    /// Every axis homes at the same rate of half-steps, so the one with the longest sets it.
    pub fn home(&self) -> Command {
        let half_steps = self.axes.half_steps();
        let limit = (self.axes.all_lengths() * 1.2 / half_steps).max_element() as u32;
        Command::Home { ramp: self.ramp(self.homing_speed, MmPerS(0.0), Mm(half_steps.max_element())), limit }
    }

    /// A move along x and y to a place in the travel, with Z so far below its end stop.
    pub fn level_move(&self, to: Travel, depth: Mm, cruise: MmPerS, exit: MmPerS) -> Command {
        Command::Steps { to: self.axes.half_steps_to(to, depth), ramp: self.ramp(cruise, exit, self.axes.half_step) }
    }

    /// A move of Z alone, for a carriage that is at `travel` already.
    pub(super) fn upright_move(&self, travel: Travel, depth: Mm, cruise: MmPerS) -> Command {
        let ramp = self.ramp(cruise, MmPerS(0.0), Mm(self.axes.half_steps().z));
        Command::Steps { to: self.axes.half_steps_to(travel, depth), ramp }
    }

    fn ramp(&self, cruise: MmPerS, exit: MmPerS, half_step: Mm) -> Ramp {
        let steps = |length: f64| (length / half_step.0).round();
        Ramp {
            cruise: steps(cruise.0) as u16,
            exit: steps(exit.0) as u16,
            acceleration: steps(self.acceleration.0) as u32,
        }
    }
}
