//! What a controller refuses to do.

use std::ops::RangeInclusive;

use crate::{
    base::{
        Channels,
        units::{Deg, Seconds},
    },
    control::command::Command,
    model::scene::{Scene, ServoChannel},
};

/// An electromagnet overheats, and no drag takes this long.
pub const MAGNET_LIMIT: Seconds = Seconds(60.0);
/// A servo's stops are known only roughly, so a controller lets a pulse go this far past them.
const SERVO_SLACK: Deg = Deg(5.0);

#[derive(Clone, Debug)]
pub struct TravelLimits {
    /// The pulses that each servo may be given, in microseconds.
    pub pulses: Vec<RangeInclusive<u16>>,
    /// The length of each axis, in half-steps.
    pub lengths: Channels<i32>,
    has_pump: bool,
    has_magnet: bool,
    can_flip: bool,
    can_go_limp: bool,
}

impl TravelLimits {
    pub fn of(scene: &Scene) -> Self {
        let range = |&ServoChannel { scale, limits, .. }: &ServoChannel| {
            let pulse = |angle: Deg| scale.pulse(Deg(angle.0.clamp(0.0, scale.travel.0))).0;
            pulse(limits.0 - SERVO_SLACK)..=pulse(limits.1 + SERVO_SLACK)
        };
        Self {
            pulses: scene.servo_channels.iter().map(range).collect(),
            lengths: scene.gantry().map(|gantry| gantry.axes.most_half_steps()).unwrap_or_default(),
            has_pump: scene.tool.cup().is_some(),
            can_go_limp: scene.can_go_limp(),
            has_magnet: scene.tool.is_switched_like_a_magnet(),
            can_flip: scene.tool.magnet_below().is_some() && scene.table.pieces.opposite_poles,
        }
    }

    pub fn allow(&self, command: Command, is_homed: bool) -> bool {
        match command {
            Command::Wait(_) | Command::Suction { pump: false, valve: false } => true,
            Command::Suction { .. } => self.has_pump,
            Command::Magnet(_) => self.has_magnet,
            Command::FlippedMagnet => self.can_flip,
            Command::Limp => self.can_go_limp,
            Command::Home { .. } => !self.lengths.is_empty(),
            Command::Servos { to, .. } => {
                self.pulses.len() == to.len()
                    && self.pulses.iter().zip(to).all(|(range, pulse)| range.contains(&pulse.0))
            }
            Command::Steps { to, .. } => {
                let is_within_travel =
                    self.lengths.iter().zip(to).all(|(&length, count)| (0..=length).contains(&count));
                is_homed && self.lengths.len() == to.len() && is_within_travel
            }
        }
    }
}
