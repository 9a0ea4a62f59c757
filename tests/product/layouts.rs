//! A game asks for slots by name, and does not choose its robot.

use crate::program::{Folder, run};

#[test]
fn the_gantry_plays_the_hexapawn_games_that_the_arm_does() {
    let games = |scene| {
        run(&format!("play {scene} --opponent random --games 4 --tidy --seed 2 --json")).json(0)["games"].clone()
    };
    assert_eq!(games("hexapawn-gantry"), games("hexapawn"));
}

#[test]
fn hexapawn_on_the_gantry_passes_its_check_and_can_fail_it() {
    assert!(run("check hexapawn-gantry --json").json(0)["transfers"].as_u64().unwrap() > 50);
    assert_eq!(
        run("check hexapawn-gantry --order straight --fail-fast --json").json(1)["faults"][0]["kind"],
        "collision"
    );
}

#[test]
fn an_owners_scene_puts_tictactoe_on_the_gantry() {
    let folder = Folder::new();
    folder.write("mine.ron", r#"(version: 2, extends: "hexapawn-gantry", game: TicTacToe, slots: {"X1": "GW1"})"#);
    let report = folder.run("play mine.ron --opponent random --seed 1 --tidy --json").json(0);
    assert_ne!(report["games"][0]["result"], "unfinished");
}

#[test]
fn a_chess_calibration_serves_hexapawn_on_the_same_gantry() {
    let (folder, flaw) = (Folder::new(), "--set flaws.origin=(4,-3)");
    folder.succeeds(&format!("calibrate auto hexapawn-gantry {flaw} -o mine.ron"));
    let game = format!("play hexapawn-gantry {flaw} --opponent random --seed 1");
    folder.run(&game).fails(1, "misplaced");
    folder.succeeds(&format!("{game} --calibration mine.ron"));
    folder.succeeds(&format!("play chess {flaw} --opponent random --player classic --seed 1 --calibration mine.ron"));
}

#[test]
fn a_layout_that_cannot_work_is_refused_at_its_line() {
    let folder = Folder::new();
    for (parent, line, words) in [
        ("hexapawn-gantry", r#"slots: {"1": "z9"}"#, "there is no place `z9`"),
        ("hexapawn-gantry", r#"slots: {"2": "c5"}"#, "`1` is on c5 already"),
        ("hexapawn-gantry", r#"slots: {"10": "h8"}"#, "hexapawn has no slot `10`"),
        ("hexapawn-gantry", r#"replaces: ["slots"], slots: {"1": "c5"}"#, "slot `2` of hexapawn is on no square"),
        ("chess", "game: Klondike", "cannot lift them"),
    ] {
        folder.write("mine.ron", format!("(version: 2, extends: \"{parent}\",\n{line})"));
        let refused = folder.run("check mine.ron");
        refused.fails(2, words);
        refused.fails(2, "mine.ron:2");
    }
}
