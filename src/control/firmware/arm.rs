//! The arm's sketch.

use super::{
    Files,
    config::{list, name, wire},
};
use crate::{
    base::units::Volts,
    control::{command::Outputs, limits::TravelLimits},
    model::{
        pca9685,
        scene::{Scene, ServoChannel, netlist::Connections, wiring::ServoWire},
    },
};

pub(super) fn sources() -> Files {
    sources!("arm" "arm.ino", "arm" "servos.h", "arm" "feedback.h", "arm" "pca9685.h")
}

pub(super) fn settings(scene: &Scene, arm: &Connections, at_rest: Outputs) -> String {
    let wires = &arm.servos;
    let ranges = TravelLimits::of(scene).pulses;
    let (address, clock) = arm.pca9685.unwrap_or((0, pca9685::NOMINAL_CLOCK));
    let names: Vec<&str> = scene.servo_channels.iter().map(|channel| channel.name).collect();
    let channel = |wire: &ServoWire| wire.channel().map_or(name(None), |channel| channel.to_string());
    let (off, on) = arm.switch_pulses.unwrap_or_default();
    [
        format!("// The {}. Each is on a pin, or on a channel of a PCA9685.", names.join(", ")),
        format!("const uint8_t SERVOS = {};", wires.len()),
        format!("const uint8_t SERVO_PINS[SERVOS] = {};", list(wires.iter().map(|wire| name(wire.pin())))),
        format!("const uint8_t SERVO_CHANNELS[SERVOS] = {};", list(wires.iter().map(channel))),
        format!("const uint16_t PARKED_US[SERVOS] = {};", list(at_rest.servos.map(|pulse| pulse.0))),
        format!("const uint16_t LEAST_US[SERVOS] = {};", list(ranges.iter().map(|range| range.start()))),
        format!("const uint16_t MOST_US[SERVOS] = {};", list(ranges.iter().map(|range| range.end()))),
        format!("const uint8_t PCA9685_ADDRESS = {:#04X};  // 0 with none", address),
        format!("const uint32_t PCA9685_KHZ = {};", (clock.0 * 1000.0).round()),
        format!("const Wire SERVO_POWER = {};\n", wire(arm.servo_power)),
        feedback(scene),
        format!("const Wire PUMP = {}, VALVE = {}, COIL = {};", wire(arm.pump), wire(arm.valve), wire(arm.magnet)),
        "// Off and on, for a pump and a valve that take servo pulses; 0 for those that take a level.".to_owned(),
        format!("constexpr uint16_t SWITCH_US[2] = {};\n", list([off, on].map(|width| width.0.round()))),
    ]
    .join("\n")
}

/// A feedback wire's reading stands for a pulse that lies on the straight line through those of the travel's two ends.
fn feedback(scene: &Scene) -> String {
    const COUNTS_PER_VOLT: f64 = 1024.0 / 5.0;
    let wires = scene.feedback_wires();
    let counts = |volts: (Volts, Volts)| list([volts.0, volts.1].map(|end| (end.0 * COUNTS_PER_VOLT).round()));
    let ends = |channel: &ServoChannel| list([channel.scale.pulses.0, channel.scale.pulses.1].map(|end| end.0.round()));
    [
        "// The joints' feedback wires, with their readings and their pulses at the two ends of the travel.".to_owned(),
        format!("const uint8_t FEEDBACKS = {};", wires.len()),
        format!("const uint8_t FEEDBACK_PINS[SERVOS] = {};", list(wires.iter().map(|wire| name(Some(wire.pin))))),
        format!("const int16_t FEEDBACK_COUNTS[SERVOS][2] = {};", list(wires.iter().map(|wire| counts(wire.volts)))),
        format!(
            "const int16_t FEEDBACK_US[SERVOS][2] = {};\n",
            list(scene.servo_channels.iter().take(wires.len()).map(ends))
        ),
    ]
    .join("\n")
}
