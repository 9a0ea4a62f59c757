//! The arm's sketch.

use super::{
    Files,
    config::{list, name, wire},
};
use crate::{
    control::{command::Outputs, limits::TravelLimits},
    model::{
        pca9685,
        scene::{Scene, netlist::Connections, wiring::ServoWire},
    },
};

pub(super) fn sources() -> Files {
    sources!("arm" "arm.ino", "arm" "servos.h", "arm" "pca9685.h")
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
        format!("const Wire PUMP = {}, VALVE = {}, COIL = {};", wire(arm.pump), wire(arm.valve), wire(arm.magnet)),
        "// Off and on, for a pump and a valve that take servo pulses; 0 for those that take a level.".to_owned(),
        format!("constexpr uint16_t SWITCH_US[2] = {};\n", list([off, on].map(|width| width.0.round()))),
    ]
    .join("\n")
}
