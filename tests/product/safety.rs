//! Stopping, rebooting and asking, on a robot at the far end of a port.

use std::fs;

use crate::{
    firmware::build,
    link::Robot,
    program::{Folder, finish, has_tool},
};

const MEGA_BOOTLOADER: &str = "/usr/share/arduino/hardware/arduino/avr/bootloaders/stk500v2/stk500boot_v2_mega2560.hex";

#[test]
fn every_signal_leaves_the_pins_of_pump_valve_and_magnet_off() {
    if !has_tool("arduino-builder") {
        return;
    }
    let folder = Folder::new();
    for (scene, tool) in [("tictactoe", "valve"), ("chess", "magnet")] {
        let hex = build(&folder.path(""), scene);
        for signal in ["INT", "TERM", "HUP"] {
            let mut robot = Robot::start(&format!("{scene} --firmware {hex} --speed 2"));
            let host = robot.host(&format!("play {scene} --player random --opponent random --seed 1"));
            robot.until_truth(|truth| truth[tool] == true);
            host.signal(signal);
            host.finish(130);
            let pins = robot.truth();
            assert!(["pump", "valve", "magnet"].iter().all(|pin| pins[pin] == false), "{scene}, {signal}: {pins}");
        }
    }
}

#[test]
fn a_mega_that_reboots_into_its_bootloader_comes_back_and_finishes_the_game() {
    if !has_tool("arduino-builder") {
        return;
    }
    let folder = Folder::new();
    let sketch = fs::read_to_string(build(&folder.path(""), "chess")).unwrap();
    folder.write("both.hex", sketch.replace(":00000001FF", &fs::read_to_string(MEGA_BOOTLOADER).unwrap()));
    let mut robot = Robot::start(&format!("chess --firmware {}", folder.path("both.hex").display()));
    fs::write(robot.folder.path().join("game.pgn"), "1. Nf3 e5").unwrap();
    let host = robot.host("play chess --pgn game.pgn --json --yes");
    robot.until_truth(|truth| !truth["pieces"]["g1"].is_string());
    robot.talker.type_line("reboot");
    let rebooted_at = robot.truth()["sim_seconds"].as_f64().unwrap();
    host.until("fell silent");
    host.until("It is back");
    // The host cannot help sending it a byte, which the bootloader answers with a long wait.
    assert!(robot.truth()["sim_seconds"].as_f64().unwrap() - rebooted_at > 5.0);
    host.finish(0);
    assert_eq!(robot.pieces_on(["g1", "f3", "e7", "e5"]), ".N.p");
}

#[test]
fn after_a_reboot_a_script_moves_nothing_without_a_yes() {
    let mut robot = Robot::start("chess");
    fs::write(robot.folder.path().join("game.pgn"), "1. Nf3").unwrap();
    let host = robot.host("play chess --pgn game.pgn");
    robot.until_truth(|truth| !truth["pieces"]["g1"].is_string());
    robot.talker.type_line("reboot");
    host.until("rebooted");
    host.until("nobody said that it may move again");
    host.finish(3);
    assert_eq!(robot.pieces_on(["f3"]), ".");
}

#[test]
fn a_promotion_that_nobody_chooses_is_not_made() {
    let folder = Folder::new();
    let game = finish(folder.command("play chess --player classic --json --fen").arg("8/P7/8/8/7k/8/7P/K7 w"), "a8\n");
    assert!(game.json(0)["games"][0]["placement"].as_str().unwrap().starts_with("8/P7/"));
}
