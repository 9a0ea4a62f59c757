//! An arm's motion as C++, for an owner's own sketch to include.

use std::fmt::Display;

use super::config::list;
use crate::{
    base::{
        document::InputError,
        units::{Deg, Seconds},
    },
    control::{
        command::Millis,
        motion::{
            ArmPlanner,
            legs::{Leg, Pace, Routes, high_side},
        },
    },
    model::{
        calibration::Calibration,
        kinematics::{ArmModel, Joint, JointAngles, ServoAngles, ServoMount},
        scene::Scene,
    },
};

const INTERPRETER: &str = include_str!("../../../assets/motion.h");
const USAGE: &str = "\
// To move as the twin did, call boardtwin::begin(write, tool) once. Then, for each move, call
// boardtwin::transfer(from, to) with two rows of POSITIONS, and boardtwin::park().";

/// None for a gantry, and for a motion that depends on the pieces or on where the arm comes from.
pub fn motion(scene: &Scene, calibration: &Calibration, order: &str) -> Result<Option<String>, InputError> {
    let Some(belief) = calibration.linkage() else { return Ok(None) };
    let motion = &scene.motion;
    let slots = scene.table.taught_places();
    let routes = ArmPlanner::new(scene, belief.clone(), order)?.routes(&slots)?;
    let (Some(routes), false) = (routes, scene.table.has_piles()) else { return Ok(None) };
    let speeds =
        scene.servo_channels.iter().copied().map(|channel| channel.scale.per_degree().0 * motion.joint_speed.0);
    let parts = [
        format!("{USAGE}\n#if defined(Arduino_h) || defined(ARDUINO_H)\nnamespace boardtwin {{\n"),
        format!("const uint8_t JOINTS = {}, SERVOS = {};", scene.joints().len(), scene.servo_channels.len()),
        format!(
            "const uint16_t GRIP_WAIT_MS = {}, RELEASE_WAIT_MS = {};",
            ms(motion.grip_wait),
            ms(motion.release_wait)
        ),
        format!("const uint16_t SETTLE_MS = {};", ms(motion.settle)),
        format!("const float US_PER_SECOND[SERVOS] = {};", list(speeds.map(|speed| format!("{speed:.1}")))),
        linkage(&belief.arm, &routes),
        legs(&belief.arm, &routes, &slots),
        format!("{INTERPRETER}\n}}  // namespace boardtwin\n#endif"),
    ];
    Ok(Some(parts.join("\n")))
}

fn ms(time: Seconds) -> u16 {
    Millis::from(time).0
}

/// Not rounded to the servo's range, since the yielding joint may yet be turned back into it.
fn micros(mount: &ServoMount, angle: Deg) -> i32 {
    (mount.pulses.0.0 + mount.servo_angle(angle).0 * mount.scale().per_degree().0).round() as i32
}

/// The angle between the links is linear in the pulses.
fn linkage(arm: &ArmModel, routes: &Routes) -> String {
    let angle_with_one_micro_on = |raised: Option<Joint>| {
        let angle = |(joint, mount): (Joint, &ServoMount)| {
            Deg((f64::from(Some(joint) == raised) - mount.pulses.0.0) / mount.scale().per_degree().0)
        };
        arm.angle_between_links(arm.joint_angles(ServoAngles(arm.mounts().map(angle).collect()))).0
    };
    let (at_zero, JointAngles(parked)) = (angle_with_one_micro_on(None), routes.parked);
    let per_micro = arm.mounts().map(|(joint, _)| format!("{:.6}", angle_with_one_micro_on(Some(joint)) - at_zero));
    let yielding = arm.joints().iter().position(|&joint| joint == routes.yielding).unwrap_or(0);
    let (open, closed) = routes.fingers.unwrap_or_default();
    [
        format!(
            "const int16_t PARKED_US[JOINTS] = {};",
            list(arm.mounts().map(|(joint, mount)| micros(mount, parked[joint])))
        ),
        format!("const int16_t FINGERS_US[2] = {};  // a gripper, open and closed", list([open.0, closed.0])),
        format!(
            "const int8_t UPWARDS[JOINTS] = {};",
            list(arm.mounts().map(|(joint, mount)| high_side(joint) * mount.gain.0.signum()))
        ),
        "// Where a lift would open the links wider than a slot's WIDEST, one joint gives way.".to_owned(),
        format!("const uint8_t YIELDING = {yielding};"),
        format!("const float LINK_ANGLE_AT_ZERO = {at_zero:.3}, LINK_ANGLE_PER_US[JOINTS] = {};", list(per_micro)),
        format!(
            "const float WIDEST[] PROGMEM = {};\n",
            list(routes.taking.iter().chain(&routes.putting).map(|route| format!("{:.2}", route.widest.0)))
        ),
    ]
    .join("\n")
}

fn legs(arm: &ArmModel, routes: &Routes, slots: &[impl Display]) -> String {
    let row = |Leg { pace, to }: &Leg| {
        let (pace, time) = match *pace {
            Pace::SameSpeed => ("SAME_SPEED", 0),
            Pace::Lift => ("LIFT", 0),
            Pace::Together(least) => ("TOGETHER", ms(least)),
            Pace::Wait(time) => ("WAIT", ms(time)),
            Pace::Settle(time) => ("SETTLE", ms(time)),
        };
        let pulse = |(joint, mount)| {
            to.iter()
                .find(|(moved, _)| *moved == joint)
                .map_or("STAY".to_owned(), |&(_, angle)| micros(mount, angle).to_string())
        };
        format!("  {{{pace}, {time}, {}}},\n", list(arm.mounts().map(pulse)))
    };
    let mut rows = String::new();
    let mut starts = vec![0];
    let mut count = 0;
    for (slot, route) in slots.iter().cycle().zip(routes.taking.iter().chain(&routes.putting)) {
        for (way, legs) in [("to", &route.approach), ("from", &route.leave)] {
            rows += &format!("  // {way} {slot}\n");
            rows.extend(legs.iter().map(row));
            count += legs.len();
            starts.push(count);
        }
    }
    format!(
        "// LIFT moves only upwards. TOGETHER arrives at once, after at least `ms`. SETTLE waits if anything has moved.\n\
         enum Pace : uint8_t {{ SAME_SPEED, LIFT, TOGETHER, WAIT, SETTLE }};\n\
         const int16_t STAY = -32767;\n\
         struct Leg {{ Pace pace; uint16_t ms; int16_t us[JOINTS]; }};\n\
         const Leg LEGS[] PROGMEM = {{\n{rows}}};\n\
         const uint16_t FIRST_LEG[] PROGMEM = {};\n\
         // Where a gripper puts a token down lower than it takes it, the routes for that start here.\n\
         const uint8_t PUTTING = {};\n",
        list(starts),
        routes.putting.len()
    )
}
