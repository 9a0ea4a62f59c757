//! The source of our sketches, with a `config.h` written from a scene.

/// A sketch's files by name, with its `.ino` first.
pub type Files = Vec<(&'static str, String)>;

macro_rules! sources {
    ($($folder:literal $name:literal),*) => {
        vec![$(($name, include_str!(concat!("../../../firmware/", $folder, "/", $name)).to_owned())),*]
    };
}

mod arm;
mod config;
mod gantry;
mod motion;
mod sensors;

pub use motion::motion;

use super::protocol::Make;
use crate::{
    base::document::InputError,
    control::command::Outputs,
    model::scene::{Scene, board::ControllerBoard, wiring::LiftWiring},
};

pub const EXAMPLES: [&str; 2] = ["all_at_once", "elbow_last"];

const PREAMBLE: &str = "\
// This robot's pins and limits. `boardtwin firmware write` makes this file from a scene's `wiring`.
// A wire is {pin, whether it is inverted}.
#pragma once
";

/// Our controller, with the scene's pins and limits and the parked pose of `at_rest`.
pub fn controller(scene: &Scene, at_rest: Outputs) -> Result<Files, InputError> {
    let wired = scene.connections()?;
    let board = wired.board;
    let led = wired.board.pinout().led;
    let lift_enable = if let LiftWiring::Stepper { enable, .. } = wired.lift { enable.0 } else { None };
    if wired.tool_pins().into_iter().chain(wired.magnet_flip).chain(lift_enable).any(|pin| pin == led) {
        return Err(InputError::new(
            format!("the bootloader blinks {led}, which would switch the pump or the magnet"),
            "choose another pin",
        ));
    }
    let sensors = sensors::settings(scene, &wired)?;
    let (mut files, mechanism) = match scene.gantry() {
        Some(gantry) => (gantry::sources(), gantry::settings(scene, gantry, &wired, at_rest)?),
        None => (arm::sources(), arm::settings(scene, &wired, at_rest)),
    };
    files.extend(sources!("arm" "link.h", "arm" "keypad.h", "arm" "button.h", "arm" "sensors.h"));
    let settings = format!("const uint8_t PROTOCOL = {};\n\n{mechanism}\n{sensors}", Make::of(scene).version);
    let chip = board.chip().replace("atm", "ATm").replace('p', "P");
    let guard = format!(
        "#ifndef __AVR_{chip}__\n#error \"These pins are for the {board}. Choose it under Tools > Board.\"\n#endif"
    );
    files.push(("config.h", format!("{PREAMBLE}\n{guard}\n\n{settings}")));
    Ok(files)
}

/// A sketch that plays on its own.
pub fn example(name: &str, scene: &Scene) -> Result<Files, InputError> {
    if !scene.has_servo_joints() || scene.netlist()?.board == ControllerBoard::Mega {
        return Err(InputError::new("the examples are for the built-in arm on an UNO", "use the scene `tictactoe`"));
    }
    let mut files = match name {
        "all_at_once" => sources!("examples/all_at_once" "all_at_once.ino"),
        "elbow_last" => sources!("examples/elbow_last" "elbow_last.ino"),
        _ => return Err(InputError::unknown("example", name, EXAMPLES)),
    };
    files.extend(sources!("examples/all_at_once" "game.h"));
    Ok(files)
}
