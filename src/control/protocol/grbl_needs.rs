//! What must hold of a scene for Grbl to move as its twin does. The pins are those of Grbl 1.1 on an UNO.

use std::collections::BTreeMap;

use crate::{
    base::{document::InputError, units::MmPerS2},
    model::scene::{
        Scene,
        board::{Pin, pinout::GRBL},
        grbl::{GrblSpec, MagnetOutput},
    },
};

/// The steps per millimetre may differ from the drawing's by this share, which is 2 mm across a board.
const TRIMMED: f64 = 0.005;

pub const HOMING: u8 = 22;
pub const PULL_OFF: u8 = 27;
pub const LEAST_POWER: u8 = 31;
pub const LASER_MODE: u8 = 32;
const STEPS_PER_MM: [u8; 3] = [100, 101, 102];
pub const ACCELERATION: [u8; 2] = [120, 121];

/// Refuses a tool, a Z axis or an end stop on a pin that Grbl does not use for it.
pub fn require_its_pins(scene: &Scene) -> Result<(), InputError> {
    let wired = scene.connections()?;
    let tool_pins = match wired.servos.first() {
        Some(gripper) => Vec::from_iter(gripper.pin()),
        None => wired.tool_pins(),
    };
    let (job, pins): (_, &[Pin]) = match scene.grbl.magnet {
        _ if scene.tool.gripper().is_some() => ("puts out a servo's pulses", &[GRBL.spindle]),
        MagnetOutput::Coolant => ("switches the coolant", &[GRBL.coolant]),
        MagnetOutput::Spindle | MagnetOutput::Servo { .. } => ("switches the spindle", &[GRBL.spindle]),
        MagnetOutput::Z => ("drives Z", &GRBL.motors[2]),
    };
    if names(&tool_pins) != names(pins) {
        let tool = if wired.pump.is_some() { "pump" } else { scene.tool.name() };
        let problem = format!("Grbl 1.1 {job} on {}, but the {tool} is wired to {}", names(pins), names(&tool_pins));
        return Err(InputError::new(problem, "move the wire, or choose another `grbl.magnet`"));
    }
    if let Some(valve) = wired.valve {
        let problem = format!("Grbl has one output for the pump and the valve, but the valve is wired to {valve}");
        return Err(InputError::new(problem, "switch both from the pump's pin, and write valve: \"\""));
    }
    if let Some(z) = wired.motors.get(2)
        && names(&z.pins().0) != names(&GRBL.motors[2])
    {
        let problem =
            format!("Grbl 1.1 drives Z on {}, but it is wired to {}", names(&GRBL.motors[2]), names(&z.pins().0));
        return Err(InputError::new(problem, "correct `wiring.z`"));
    }
    let end_stops: Vec<Pin> = wired.end_stops.iter().flatten().copied().collect();
    let its_end_stops = names(&GRBL.end_stops[..wired.motors.len()]);
    let must_have_them = homes(&scene.grbl) || (!end_stops.is_empty() && !scene.grbl.zero_by_hand);
    if must_have_them && names(&end_stops) != its_end_stops {
        let problem = format!("Grbl 1.1 homes by end stops on {its_end_stops}, and the scene has none there");
        return Err(InputError::new(problem, "correct `wiring.end_stops`, or set `grbl.zero_by_hand`"));
    }
    Ok(())
}

/// Grbl's own settings say which level is on, so only the pins' names are compared.
fn names(pins: &[Pin]) -> String {
    pins.iter().map(Pin::to_string).collect::<Vec<_>>().join(" and ")
}

fn homes(spec: &GrblSpec) -> bool {
    !spec.zero_by_hand && spec.settings.get(&HOMING).is_some_and(|value| value.0 as u32 & 1 == 1)
}

/// Refuses settings under which no move can go right. `drawn` are those that follow from the drawing.
pub(super) fn require_sound_settings(spec: &GrblSpec, drawn: &BTreeMap<u8, f64>) -> Result<(), InputError> {
    for number in STEPS_PER_MM {
        let Some((&drawn, stated)) = drawn.get(&number).zip(spec.settings.get(&number)) else { continue };
        if (stated.0 / drawn - 1.0).abs() > TRIMMED {
            let problem = format!(
                "`grbl.settings` has ${number}={}, but the scene's `microsteps` and `travel_per_turn` make {drawn:.3} \
                 steps a millimetre, so Grbl would move {:.3} times as far as it should",
                stated.0,
                stated.0 / drawn
            );
            return Err(InputError::new(problem, "correct whichever of the three is not as on your robot"));
        }
    }
    let may_home = !spec.zero_by_hand && (homes(spec) || !spec.settings.contains_key(&HOMING));
    if may_home && spec.settings.get(&PULL_OFF).is_some_and(|pull_off| pull_off.0 == 0.0) {
        let problem = "`$27` is 0, so homing never backs off the end stops, and Grbl ends it with alarm 8";
        return Err(InputError::new(problem, "set 27 in `grbl.settings` to 1 mm or more"));
    }
    Ok(())
}

fn stated_accelerations(scene: &Scene) -> [f64; 2] {
    let of = |number| scene.grbl.settings.get(&number).map_or(0.0, |value| value.0);
    if scene.is_for_grbl() { ACCELERATION.map(of) } else { [0.0; 2] }
}

/// The highest `$120` and `$121` that the twin's moves vouch for.
pub(super) fn acceleration_of_a_motor(scene: &Scene) -> MmPerS2 {
    MmPerS2(stated_accelerations(scene).into_iter().fold(scene.motion.acceleration.0, f64::max))
}

/// The acceleration at which moves are tried. Grbl ramps by its own settings, so a gentler twin would vouch for nothing.
pub fn acceleration_to_try(scene: &Scene) -> MmPerS2 {
    let hardest = match stated_accelerations(scene) {
        [one, other] if scene.stepping().kinematics.is_coupled() => one.max(other),
        // Grbl limits each motor by itself, so along a diagonal both add up.
        [x, y] => x.hypot(y),
    };
    MmPerS2(hardest.max(scene.motion.acceleration.0))
}
