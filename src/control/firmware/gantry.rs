//! The gantry's sketch.

use glam::DVec2;

use super::{
    Files,
    config::{list, wire},
};
use crate::{
    base::document::InputError,
    control::{
        command::Outputs,
        limits::{MAGNET_LIMIT, TravelLimits},
    },
    model::scene::{
        Gantry, Scene, Stepping,
        netlist::Connections,
        tools::MagnetKind,
        wiring::{LiftWiring, MotorWiring},
    },
};

/// The sketch's timer makes no more steps than this in a second.
const STEPPER_HZ: f64 = 10_000.0;
/// Its loop steps a lift, and may be late.
const LIFT_HZ: f64 = 800.0;

pub(super) fn sources() -> Files {
    sources!("gantry" "gantry.ino", "gantry" "motor.h", "gantry" "carriage.h", "gantry" "magnet.h", "gantry" "servo.h")
}

pub(super) fn settings(
    scene: &Scene,
    gantry: &Gantry,
    wired: &Connections,
    at_rest: Outputs,
) -> Result<String, InputError> {
    Ok([drive(scene, gantry, wired)?, magnet(scene, wired)?, air_and_gripper(scene, wired, at_rest)?].join("\n"))
}

fn drive(scene: &Scene, gantry: &Gantry, wired: &Connections) -> Result<String, InputError> {
    let Stepping { kinematics, has_end_stops: [x_stop, y_stop, _], .. } = scene.stepping();
    if kinematics.is_coupled() && x_stop != y_stop {
        let problem = "where both motors move both axes, boardtwin's firmware needs two end stops or none";
        return Err(InputError::new(problem, "change `wiring.end_stops`"));
    }
    let level_speed = scene.motion.travel_speed.0.max(scene.motion.speed.0) * kinematics.most_motor_speed();
    let half_steps_per_s = DVec2::splat(level_speed).extend(scene.motion.line_speed.0) / gantry.axes.half_steps();
    let mut motors = String::new();
    for (&wiring, rate) in wired.motors.iter().zip(half_steps_per_s.to_array()) {
        motors += &format!("    {},\n", motor(wiring, rate)?);
    }
    Ok(format!(
        "const uint8_t AXES = {};\n\
         // For each axis: {{0, {{IN1, IN2, IN3, IN4}}, enable}} on an L298N, or {{microsteps, {{step, direction}}, enable}}.\n\
         const MotorWiring MOTORS[AXES] = {{\n{motors}}};\n\
         // An H-bot moves as a CoreXY does.\n\
         const bool IS_COREXY = {};\n\
         // In half-steps from the end stops.\n\
         const int32_t TRAVEL[AXES] = {};\n\
         // Switches to ground; inverted ones open at the stop.\n\
         const Wire END_STOPS[AXES] = {};\n",
        gantry.axes.count(),
        kinematics.is_coupled(),
        list(gantry.axes.most_half_steps()),
        list(wired.end_stops.iter().copied().map(wire)),
    ))
}

fn air_and_gripper(scene: &Scene, wired: &Connections, at_rest: Outputs) -> Result<String, InputError> {
    if wired.switch_pulses.is_some() || wired.pca9685.is_some() {
        let problem = "a gantry's firmware makes the pulses of one servo, on a pin of its own";
        return Err(InputError::new(problem, "put the gripper on a pin, and switch a pump and a valve by levels"));
    }
    let range = TravelLimits::of(scene).pulses.pop().unwrap_or(0..=0);
    Ok(format!(
        "const Wire PUMP = {}, VALVE = {};\n\
         // A gripper's servo, with its pulse at power-up and the least and the greatest that it may get.\n\
         const Wire GRIPPER = {};\n\
         const uint16_t OPEN_US = {}, LEAST_US = {}, MOST_US = {};\n",
        wire(wired.pump),
        wire(wired.valve),
        wire(wired.servos.first().and_then(|servo| servo.pin())),
        at_rest.servos.first().map_or(0, |pulse| pulse.0),
        range.start(),
        range.end(),
    ))
}

fn motor(wiring: MotorWiring, half_steps_per_s: f64) -> Result<String, InputError> {
    let microsteps = match wiring {
        MotorWiring::Bridge { .. } => 0,
        MotorWiring::StepDir { microsteps, .. } => microsteps,
    };
    if half_steps_per_s * f64::from(microsteps) / 2.0 > STEPPER_HZ {
        let problem = format!(
            "at {microsteps} microsteps the scene's speed needs more than the firmware's {STEPPER_HZ} steps a second"
        );
        let share = STEPPER_HZ * 2.0 / (half_steps_per_s * f64::from(microsteps));
        let remedy =
            format!("set the drivers and `microsteps` lower, or the speeds to {:.0}%", (share * 100.0).floor());
        return Err(InputError::new(problem, remedy));
    }
    let (pins, enable) = wiring.pins();
    Ok(list([microsteps.to_string(), list(pins.into_iter().map(Some).map(wire)), wire(enable.0)]))
}

fn magnet(scene: &Scene, wiring: &Connections) -> Result<String, InputError> {
    let kind = scene.tool.magnet_below().map_or(MagnetKind::Coil, |magnet| magnet.spec.kind);
    let (servo, pulses) = match wiring.lift {
        LiftWiring::Servo { pin, down, up, flipped } => {
            (Some(pin), [down, up, flipped.unwrap_or(up)].map(|pulse| pulse.0.round()))
        }
        _ => (None, [0.0; 3]),
    };
    let ([step, direction, enable], steps, rate) = match (wiring.lift, kind) {
        (LiftWiring::Stepper { step, direction, enable, steps_per_mm }, MagnetKind::Lifted { drop, speed }) => {
            let pins = [Some(step), Some(direction), enable.0];
            (pins, (drop.0 * steps_per_mm.0).ceil(), (speed.0 * steps_per_mm.0).ceil())
        }
        _ => ([None; 3], 0.0, 0.0),
    };
    if rate > LIFT_HZ {
        let problem = format!("the lift needs {rate} steps a second, and the firmware gives it at most {LIFT_HZ}");
        return Err(InputError::new(problem, "set its driver to fewer microsteps, or lower `magnet.kind.speed`"));
    }
    let [on, flip] = [wiring.magnet, wiring.magnet_flip].map(wire);
    Ok(format!(
        "const Wire MAGNET_WIRE = {on}, FLIP_WIRE = {flip};\n\
         const bool CAN_FLIP = {};\n\
         const int32_t MAGNET_LIMIT_MS = {};\n\
         // A servo's pulses for down, up, and up with the other pole.\n\
         const Wire LIFT_SERVO = {};\n\
         const uint16_t LIFT_US[3] = {};\n\
         // A stepper that lifts it, whose direction is on for up.\n\
         const Wire LIFT_STEP = {}, LIFT_DIRECTION = {}, LIFT_ENABLE = {};\n\
         const uint16_t LIFT_STEPS = {steps}, LIFT_STEPS_PER_S = {rate};\n",
        scene.tool.magnet_below().is_some() && scene.table.pieces.opposite_poles,
        MAGNET_LIMIT.0 * 1000.0,
        wire(servo),
        list(pulses),
        wire(step),
        wire(direction),
        wire(enable),
    ))
}
