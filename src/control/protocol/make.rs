//! What kind of controller a scene needs.

use crate::{
    control::command::Command,
    model::{
        MechanismName, PulseScale,
        scene::{Scene, sensors::Sensors},
    },
};

/// The servos that an arm has in version 1.
pub(super) const USUAL_SERVOS: usize = 3;
/// Our firmware drives no more than this.
const MOST_HOBBY_SERVOS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Make {
    pub robot: MechanismName,
    /// The oldest version of the protocol that can drive it.
    pub version: u16,
    pub servos: usize,
    pub axes: usize,
    pub has_valve: bool,
}

impl Make {
    pub fn of(scene: &Scene) -> Self {
        Self {
            robot: scene.mechanism.name(),
            version: oldest_version_for(scene),
            servos: scene.servo_channels.len(),
            axes: scene.gantry().map_or(0, |gantry| gantry.axes.count()),
            has_valve: scene.tool.cup().is_some(),
        }
    }
}

fn oldest_version_for(scene: &Scene) -> u16 {
    let Sensors { has_keypad, has_clock_button, .. } = scene.sensors;
    if let Some(gantry) = scene.gantry() {
        return if gantry.axes.z.is_some() || has_keypad { 3 } else { 1 };
    }
    if scene.senses_joints() {
        return 4;
    }
    if scene.sensors.has_grid() || has_clock_button {
        return 3;
    }
    let has_usual_pulses = scene.servo_channels.iter().all(|channel| {
        let (least, most) = channel.scale.pulses;
        PulseScale::ARDUINO.has_pulse(least) && PulseScale::ARDUINO.has_pulse(most)
    });
    if scene.servo_channels.len() == USUAL_SERVOS && has_usual_pulses && !scene.tool.has_coil() { 1 } else { 2 }
}

/// The first version of the protocol that has a command in this form. An older controller takes it for noise.
pub(super) fn version_of(command: Command) -> u16 {
    match command {
        Command::Limp => 4,
        Command::Servos { to, .. } if to.len() > MOST_HOBBY_SERVOS => 4,
        Command::Servos { to, .. } if to.len() == 1 => 3,
        Command::Servos { to, .. } if to.len() != USUAL_SERVOS => 2,
        Command::Steps { to, .. } if to.len() > 2 => 3,
        _ => 1,
    }
}
