//! Other arms on the emulated chip: under our firmware, under an owner's own sketch, and with the exported header.

use serde_json::Value;

use crate::{
    arms::MAGNET,
    firmware::build,
    link::Robot,
    program::{Folder, has_tool, run},
};

const GAME: &str = "--opponent random --seed 1 --json";
const CELLS: [&str; 9] = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// Servos as any sketch might drive them. The Servo library is not part of the core.
const PULSES: &str = r#"
const byte PINS[4] = {11, 10, 9, 6};
volatile unsigned width[4];
ISR(TIMER1_COMPA_vect) {
  static byte edge;
  byte servo = edge / 2;
  digitalWrite(PINS[servo], edge % 2 == 0 && width[servo]);
  OCR1A += edge % 2 ? 10000 - 2 * width[servo] : max(2 * width[servo], 200);
  edge = (edge + 1) % 8;
}
void writeServo(uint8_t servo, uint16_t microseconds) { noInterrupts(); width[servo] = microseconds; interrupts(); }
void startServos() {
  for (byte pin : PINS) pinMode(pin, OUTPUT);
  TCCR1A = 0; TCCR1B = _BV(CS11); TIMSK1 = _BV(OCIE1A);
}
"#;

const READS_LINES: &str = r#"
void setup() { startServos(); Serial.begin(9600); }
void loop() {
  if (Serial.read() != '<') return;
  for (byte servo = 0; servo < 4; servo++) writeServo(servo, 544 + Serial.parseFloat() * 1856 / 180 + 0.5);
  Serial.println("done");
}
"#;

fn build_sketch(folder: &Folder, scene: &str, source: &str) -> String {
    std::fs::create_dir_all(folder.path("own")).unwrap();
    folder.write("own/own.ino", source);
    build(&folder.path(""), &format!("{scene} --sketch own"))
}

fn placement(report: &Value) -> String {
    report["games"][0]["placement"].as_str().unwrap().replace('/', "")
}

#[test]
fn our_firmware_plays_with_a_gripper_over_a_pseudo_terminal() {
    if !has_tool("arduino-builder") {
        return;
    }
    let folder = Folder::new();
    let hex = build(&folder.path(""), "tictactoe-braccio");
    let mut robot = Robot::start(&format!("tictactoe-braccio --firmware {hex} --speed 4"));
    robot.host(&format!("play tictactoe-mearm {GAME}")).until("drives 6 servos, and the scene has 4");
    let played = robot.host(&format!("play tictactoe-braccio {GAME}")).finish(0);
    assert_eq!(played["games"], run(&format!("play tictactoe-braccio {GAME}")).json(0)["games"]);
    assert_eq!(robot.pieces_on(CELLS), placement(&played));
}

#[test]
fn our_firmware_drives_a_pca9685_pulsed_switches_wide_pulses_and_a_magnet() {
    if !has_tool("arduino-builder") {
        return;
    }
    let expected = run(&format!("play tictactoe {GAME}")).json(0)["games"].clone();
    let wide = "--set arm.base=(zero:135,gain:1,limits:(0,270),pulses:(500,2500),travel:270)";
    let pca = r#"tictactoe-eezybot --set wiring.servos=("P1","P2","P3") --set wiring.gripper=P0"#;
    for (robot, miswired) in [
        (pca, "--set wiring.pca9685=0x41"),
        (&format!("{pca} --set wiring.pca9685_mhz=27"), "--set wiring.pca9685_mhz=25"),
        (
            &format!("tictactoe-uarm {wide} --set wiring.switch_pulses=Some((1000,2000))"),
            "--set wiring.switch_pulses=None",
        ),
        (MAGNET, "--set wiring.magnet=D5"),
    ] {
        let folder = Folder::new();
        let play = format!("play {robot} --firmware {} {GAME}", build(&folder.path(""), robot));
        assert_eq!(run(&play).json(0)["games"], expected, "{robot}");
        assert_ne!(run(&format!("{play} {miswired}")).status, Some(0), "{robot}");
    }
}

#[test]
fn our_firmware_clocks_an_i2c_bus_that_is_held_low() {
    if !has_tool("arduino-builder") {
        return;
    }
    let folder = Folder::new();
    let clearing_pulses = |parts: &str| {
        let wiring = r#"wiring: (servos: ("P0", "P1", "P2"), keypad_rows: [], keypad_columns: [])"#;
        let netlist = format!("netlist: (board: Uno, keeps_wiring: true, parts: {{{parts}}})");
        folder.write("arm.ron", format!(r#"(version: 2, extends: "tictactoe", {wiring}, {netlist})"#));
        folder.succeeds("firmware build arm.ron -o arm.hex");
        folder.run("play arm.ron --firmware arm.hex --vcd pins.vcd --opponent random");
        let trace = folder.read("pins.vcd");
        let clock = trace.lines().find(|line| line.contains(" A5 ")).unwrap().split(' ').nth(3).unwrap();
        let levels: String =
            trace.lines().filter_map(|line| line.strip_suffix(clock).filter(|level| level.len() == 1)).collect();
        // Only a pin that is worked by hand floats for a moment between high and low.
        levels.matches("1z0").count()
    };
    assert_eq!(clearing_pulses(""), 0);
    assert_eq!(clearing_pulses(r#""stuck": Resistor(pin: "A4", to: "GND")"#), 9);
}

#[test]
fn an_owners_sketch_plays_through_a_template_and_a_wrong_reply_is_named() {
    if !has_tool("arduino-builder") {
        return;
    }
    let folder = Folder::new();
    let hex = build_sketch(&folder, "tictactoe-mearm", &format!("{PULSES}{READS_LINES}"));
    let mut robot = Robot::start(&format!("tictactoe-mearm --firmware {hex}"));
    let scene = r#"(version: 2, extends: "tictactoe-mearm",
        sketch: (line: "<{base},{shoulder},{elbow},{gripper}>", decimals: 1, reply: "done", boot: 0.5))"#;
    std::fs::write(robot.folder.path().join("mine.ron"), scene).unwrap();

    let deaf = robot.host("mirror mine.ron --set sketch.reply=OK");
    deaf.until(r#"with "OK" at 9600 baud; it said "done""#);
    deaf.finish(3);
    let host = robot.host(&format!("play mine.ron {GAME}"));
    host.until("The link has no watchdog");
    let played = host.finish(0);
    assert_ne!(played["games"][0]["result"], "unfinished");
    assert_eq!(robot.pieces_on(CELLS), placement(&played));
}

#[test]
fn a_sketch_that_includes_the_exported_header_moves_as_the_twin_did() {
    if !has_tool("arduino-builder") {
        return;
    }
    let plays = r#"
#include "positions.h"
void tool(bool isOn) { digitalWrite(7, isOn); digitalWrite(8, isOn); }
void setup() {
  pinMode(7, OUTPUT); pinMode(8, OUTPUT);
  boardtwin::begin(writeServo, tool);
  startServos();
  for (byte move = 0; move < 3; move++) { boardtwin::transfer(9 + 2 * move, 4 * move); boardtwin::park(); }
}
void loop() {}
"#;
    let suction = r#"tictactoe --set wiring.servos=("D11","D10","D9")"#;
    for (scene, order, status) in
        [("tictactoe-mearm", "vertical", 0), (suction, "sequenced", 0), (suction, "simultaneous", 1)]
    {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("own")).unwrap();
        let export =
            folder.run(&format!("calibrate export {scene} --order {order} --format arduino -o own/positions.h"));
        export.fails(status, "Wrote own/positions.h");
        assert_eq!(folder.read("own/positions.h").contains("waits: Passed"), status == 0);
        assert_eq!(export.messages.contains("warning"), status == 1);
        let hex = build_sketch(&folder, scene, &format!("{PULSES}{plays}"));
        let report = run(&format!("check {scene} --firmware {hex} --rest 1 --json")).json(status);
        assert!(status == 1 || report["transfers"] == 3, "{report}");
        folder.succeeds(&format!("calibrate import {scene} own/positions.h -o again.ron"));
    }
}

#[test]
fn our_firmware_reports_feedback_wires_and_the_mirror_follows_the_limp_arm() {
    if !has_tool("arduino-builder") {
        return;
    }
    const WIRED: &str = r#"tictactoe --set wiring.feedback=["A0","A1","A2"] --set wiring.keypad_rows=[] --set wiring.keypad_columns=[]"#;
    let folder = Folder::new();
    let hex = build(&folder.path(""), WIRED);
    let mut robot = Robot::start(&format!("{WIRED} --firmware {hex}"));
    let parked = robot.truth()["tool_mm"].clone();
    let distance = |one: &Value, other: &Value| {
        (0..3).map(|axis| (one[axis].as_f64().unwrap() - other[axis].as_f64().unwrap()).powi(2)).sum::<f64>().sqrt()
    };
    // Opening the port again would restart the sketch and park the arm, so one mirror watches throughout.
    let mut host = robot.host(&format!("mirror {WIRED} --limp --yes --json"));
    host.until("Take hold of the arm");
    host.type_line("");
    for _ in 0..3 {
        robot.talker.type_line("guide 60,100,70");
        let since = robot.truth()["sim_seconds"].as_f64().unwrap();
        robot.until_truth(|truth| truth["sim_seconds"].as_f64().unwrap() > since + 1.5);
    }
    let guided = robot.truth()["tool_mm"].clone();
    host.signal("INT");
    let mirror = host.finish(0);
    assert!(distance(&parked, &guided) > 40.0, "{guided}");
    assert!(
        mirror["basis"] == "sensed" && distance(&mirror["estimated"]["cup_mm"], &guided) < 6.0,
        "{mirror} {guided}"
    );
}
