//! What is known not to work on the real robot does not pass, however well its twin moves.

use crate::program::{Folder, run};

#[test]
fn a_scene_that_its_controller_cannot_drive_is_refused_with_the_cause() {
    let multiplexers = r#"address: ["A3", "A2", "A1", "A0"], enables: ["D7", "D8", "D9", "D11"]"#;
    let nano = |end_stop: &str, signal: &str| {
        format!(
            r#"extends: "chess-corexy", wiring: (board: Nano, end_stops: ("{end_stop}", "D10"), clock: "",
               sensors: Multiplexers({multiplexers}, signals: ["{signal}"]))"#
        )
    };
    let grbl = |rest: &str| format!(r#"extends: "chess-grbl", {rest}"#);
    for (scene, cause) in [
        (grbl("grbl: (settings: {100: 80})"), "Grbl would move 4.000 times as far"),
        (grbl("grbl: (settings: {100: 20.9})"), "Grbl would move 1.045 times as far"),
        (grbl(r#"wiring: (magnet: "D12"), grbl: (magnet: Spindle)"#), "switches the spindle on D11"),
        (grbl(r#"wiring: (end_stops: ("D9", "D10")), grbl: (settings: {22: 1, 27: 0})"#), "`$27` is 0"),
        (nano("D12", "A6"), "A6 is analog only"),
        (nano("D13", "D12"), "LED holds D13 low"),
        (r#"extends: "tictactoe-mearm", slots: {"01": (146, -55)}"#.to_owned(), "did you mean `O1`?"),
    ] {
        let folder = Folder::new();
        folder.write("mine.ron", format!("(version: 2, {scene})"));
        folder.run("check mine.ron").fails(2, cause);
    }
}

#[test]
fn a_gantry_is_tried_as_hard_as_its_grbl_will_drive_it() {
    let report = run("check chess-grbl --set grbl.settings.121=90000 --fail-fast --json").json(1);
    assert_eq!(report["faults"][0]["kind"], "lost_steps");

    let folder = Folder::new();
    folder.write("game.pgn", "1. e4");
    assert!(folder.succeeds("export chess-grbl --format gcode --pgn game.pgn").output.contains("$121 to at most 560."));
    let on_a_mega = "check chess-grbl --pgn game.pgn --set wiring.board=Mega --set grbl.settings.100=80";
    assert!(folder.succeeds(on_a_mega).output.contains("This check is for our firmware. Grbl cannot drive it"));
}

#[test]
fn a_check_of_a_scene_with_a_line_says_that_the_sketch_was_not_run() {
    let folder = Folder::new();
    let sketch = r#"(line: "{base},{shoulder},{elbow},{pump}", unit: Microseconds)"#;
    folder.write("mine.ron", format!(r#"(version: 2, extends: "tictactoe", sketch: {sketch})"#));
    assert!(folder.run("check mine.ron").output.contains("Your sketch was not run"));
    assert!(!run("check tictactoe").output.contains("sketch"));
}
