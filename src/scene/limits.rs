//! What a controller refuses to do.

use std::ops::RangeInclusive;

use super::Scene;
use crate::{
    command::{Command, Pulse},
    units::{Deg, Seconds},
};

/// An electromagnet overheats, and no drag takes this long.
pub const MAGNET_LIMIT: Seconds = Seconds(60.0);
/// A servo's stops are known only roughly, so a controller lets a pulse go this far past them.
const SERVO_SLACK: Deg = Deg(5.0);

#[derive(Clone, Debug)]
pub enum TravelLimits {
    /// In microseconds.
    Servos([RangeInclusive<u16>; 3]),
    /// The length of each axis in half-steps.
    Axes([i32; 2]),
}

impl Scene {
    pub fn travel_limits(&self) -> TravelLimits {
        let pulse = |angle: Deg| Pulse::for_angle(Deg(angle.0.clamp(0.0, 180.0))).0;
        match self {
            Self::Arm(scene) => TravelLimits::Servos(
                scene
                    .arm
                    .mounts()
                    .map(|mount| pulse(mount.limits.0 - SERVO_SLACK)..=pulse(mount.limits.1 + SERVO_SLACK)),
            ),
            Self::Gantry(scene) => {
                TravelLimits::Axes((scene.full_travel().0 / scene.gantry.half_step().0).round().as_ivec2().into())
            }
        }
    }
}

impl TravelLimits {
    pub fn allow(&self, command: Command, is_homed: bool) -> bool {
        match (self, command) {
            (_, Command::Wait(_))
            | (Self::Servos(_), Command::Suction { .. })
            | (Self::Axes(_), Command::Magnet(_) | Command::Home { .. }) => true,
            (Self::Servos(ranges), Command::Servos { to, .. }) => {
                ranges.iter().zip(to).all(|(range, pulse)| range.contains(&pulse.0))
            }
            (Self::Axes(travel), Command::Steps { to, .. }) => {
                is_homed && (0..2).all(|axis| (0..=travel[axis]).contains(&to[axis]))
            }
            _ => false,
        }
    }
}
