//! Holds every released scene to the commands and the verdicts that are on record in `tests/reference/`.
//!
//! A change that is meant to alter them rewrites the records: run these tests with `BOARDTWIN_RECORD=1`.

use std::{fmt::Write, fs};

use serde_json::Value;

use crate::program::{Folder, repository};

const BUILT_IN: [&str; 18] = [
    "chess",
    "chess-arm",
    "chess-corexy",
    "chess-corexy-grbl",
    "chess-grbl",
    "chess-lift",
    "chess-plotter",
    "chess-so101",
    "hexapawn",
    "hexapawn-gantry",
    "klondike",
    "tictactoe",
    "tictactoe-braccio",
    "tictactoe-eezybot",
    "tictactoe-mearm",
    "tictactoe-plotter",
    "tictactoe-so101",
    "tictactoe-uarm",
];

/// Each frozen scene, with the frozen calibration that belongs to it.
const FROZEN: [(&str, Option<&str>); 13] = [
    ("scene-arm-v1", Some("calibration-arm-v1")),
    ("scene-arm-v1-all-keys", None),
    ("scene-arm-v2", Some("calibration-arm-v2")),
    ("scene-chess-arm-v3", Some("calibration-arm-v4")),
    ("scene-corexy-v2", Some("calibration-gantry-v2")),
    ("scene-extends-v2", None),
    ("scene-gantry-v1", Some("calibration-gantry-v1")),
    ("scene-gantry-v1-all-keys", None),
    ("scene-klondike-v1", None),
    ("scene-lift-v2", None),
    ("scene-netlist-v2", None),
    ("scene-plotter-v3", Some("calibration-plotter-v4")),
    ("scene-urdf-v4", Some("calibration-urdf-v5")),
];

/// A knight's move out of a full rank, a capture by each side, and a castling.
const CHESS_GAME: &str = "1. Nf3 d5 2. e4 dxe4 3. Bb5+ c6 4. O-O cxb5 *";
/// So many stops are written out, and the rest only enter a checksum.
const STOPS_SHOWN: usize = 12;

fn checksum(text: &str) -> u32 {
    crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(text.as_bytes())
}

/// What the controller put out each time that it came to a stop, which does not depend on when it was sampled.
fn stops_in(recording: &[u8]) -> Vec<String> {
    let mut outputs = Vec::new();
    for message in mcap::MessageStream::new(recording).unwrap().map(Result::unwrap) {
        if message.channel.topic != "/controller" {
            continue;
        }
        let report: Value = serde_json::from_slice(&message.data).unwrap();
        let is_counting_blindly = report["homed"] == false && report["pulses_us"][0] == 0;
        if !is_counting_blindly {
            let values = ["pulses_us", "steps", "pump", "valve", "magnet"].map(|key| report[key].to_string());
            outputs.push(values.join(" "));
        }
    }
    let stops = outputs.chunk_by(|one, other| one == other).filter(|samples| samples.len() > 3);
    stops.map(|samples| samples[0].clone()).collect()
}

/// One game with the given arguments: its result, its faults, and its commands.
fn game(folder: &Folder, arguments: &str) -> String {
    let is_chess =
        folder.run(&format!("scene new {}", arguments.split(' ').next().unwrap())).output.contains("game: Chess");
    let players = if is_chess { "--pgn game.pgn" } else { "--opponent random" };
    fs::remove_file(folder.path("game.mcap")).ok();
    let run = folder.run(&format!("play {arguments} {players} --seed 1 --record game.mcap --json"));
    let report: Value = serde_json::from_str(&run.output).unwrap_or_else(|_| panic!("{}", run.messages));

    let mut text = format!("status {}\ngames {}\n", run.status.unwrap(), report["games"]);
    writeln!(text, "seconds {:.0}", report["sim_seconds"].as_f64().unwrap()).unwrap();
    // Once a piece has been knocked about, what follows is a matter of chance.
    for fault in report["faults"].as_array().unwrap().iter().take(1) {
        writeln!(text, "first fault {} from {} to {}", fault["kind"], fault["from"], fault["to"]).unwrap();
    }
    let stops = stops_in(&fs::read(folder.path("game.mcap")).unwrap());
    writeln!(text, "{} stops, checksum {:08X}", stops.len(), checksum(&stops.join("\n"))).unwrap();
    stops.iter().take(STOPS_SHOWN).for_each(|stop| writeln!(text, "  {stop}").unwrap());
    text
}

#[track_caller]
fn hold_to_record(name: &str, found: &str) {
    let path = repository(&format!("tests/reference/{name}.txt"));
    if std::env::var_os("BOARDTWIN_RECORD").is_some() {
        fs::write(&path, found).unwrap();
    }
    let recorded = fs::read_to_string(path).unwrap();
    for (number, (found, recorded)) in (1..).zip(found.lines().zip(recorded.lines())) {
        assert_eq!(found, recorded, "line {number} of {name}");
    }
    assert_eq!(found.lines().count(), recorded.lines().count(), "{name}");
}

fn folder_with_game() -> Folder {
    let folder = Folder::new();
    folder.write("game.pgn", CHESS_GAME);
    folder
}

#[test]
fn built_in_scenes_give_the_commands_and_verdicts_on_record() {
    let folder = folder_with_game();
    for scene in BUILT_IN {
        hold_to_record(scene, &game(&folder, scene));
    }
    for (scene, order) in [("tictactoe", "simultaneous"), ("tictactoe", "vertical"), ("chess", "straight")] {
        hold_to_record(&format!("{scene}.{order}"), &game(&folder, &format!("{scene} --order {order}")));
    }
}

/// Between them the game, the model for MuJoCo and the positions show the lengths, masses, speeds and calibrations.
#[test]
fn frozen_scenes_and_calibrations_give_the_commands_and_exports_on_record() {
    let folder = folder_with_game();
    for sample in fs::read_dir(repository("tests/frozen")).unwrap().map(Result::unwrap) {
        fs::copy(sample.path(), folder.path(&sample.file_name().to_string_lossy())).unwrap();
    }
    for (scene, calibration) in FROZEN {
        let calibration = calibration.map_or(String::new(), |name| format!("--calibration {name}.ron"));
        let arguments = format!("{scene}.ron {calibration}");
        let model = folder.succeeds(&format!("export {arguments} --format mjcf")).output;
        let positions = folder.run(&format!("calibrate export {arguments} --format csv")).output;
        let exports = format!("mjcf checksum {:08X}\n{positions}", checksum(&model));
        hold_to_record(scene, &(game(&folder, &arguments) + &exports));
    }
}

#[test]
fn frozen_recordings_replay_as_on_record() {
    let folder = Folder::new();
    for name in [
        "recording-arm-v1",
        "recording-arm-v2",
        "recording-arm-v3",
        "recording-gantry-v1",
        "recording-plotter-v3",
        "recording-so101-v4",
    ] {
        fs::copy(repository(&format!("tests/frozen/{name}.mcap")), folder.path("old.mcap")).unwrap();
        let replay = folder.run("replay old.mcap --steps --json").json(0);
        hold_to_record(name, &format!("{replay:#}\n"));
    }
}
