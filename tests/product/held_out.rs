//! What a fit of taught slots says of the slots that it has not seen.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde_json::Value;

use crate::program::{Folder, run_typing};

const SO101: &str = "chess-so101";
const TAUGHT: [&str; 8] = ["a1", "h1", "a8", "h8", "d3", "f6", "b5", "g3"];

/// Imports and fits the table that an owner would teach on the board of `lying`. The servos are off their zeros by
/// `zeros`, and the owner misses each joint by up to `roughness`.
fn fitted(scene: &str, lying: &str, zeros: [f64; 5], roughness: f64) -> (Value, Folder) {
    let (folder, mut dice) = (Folder::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    let exact = folder.succeeds(&format!("calibrate export {lying}")).output;
    let mut table = format!("{}\n", exact.lines().next().unwrap());
    for (slot, values) in
        exact.lines().filter_map(|line| line.split_once(',')).filter(|(slot, _)| TAUGHT.contains(slot))
    {
        let taught = |(value, zero): (&str, f64)| {
            format!(",{:.2}", value.parse::<f64>().unwrap() + zero + roughness * dice.random_range(-1.0..1.0))
        };
        table += &format!("{slot}{}\n", values.split(',').zip(zeros).map(taught).collect::<String>());
    }
    folder.write("table.csv", table);
    folder.succeeds(&format!("calibrate import {scene} table.csv -o mine.ron"));
    (folder.run(&format!("calibrate fit {scene} --calibration mine.ron --json")).json(0), folder)
}

fn held_out(report: &Value) -> f64 {
    report["held_out_mm"].as_f64().unwrap()
}

#[test]
fn a_rough_table_of_a_true_arm_keeps_the_drawing_and_asks_for_more() {
    let (report, folder) = fitted(SO101, SO101, [0.0; 5], 1.0);
    assert!(report["keeps_drawing"] == true && held_out(&report) > report["rms_mm"].as_f64().unwrap(), "{report}");
    let words = folder.succeeds(&format!("calibrate fit {SO101} --calibration mine.ron")).output;
    assert!(words.contains("has room for only 3.5 mm, so teach more slots"), "{words}");
}

#[test]
fn an_arm_that_is_off_its_drawing_is_fitted() {
    let (report, folder) = fitted(SO101, SO101, [0.0, 4.0, -6.0, 2.0, 0.0], 0.1);
    assert!(report["keeps_drawing"] == false && held_out(&report) < 1.5, "{report}");
    assert!(!folder.succeeds(&format!("calibrate fit {SO101} --calibration mine.ron")).output.contains("teach more"));
}

#[test]
fn a_board_is_found_wherever_it_lies() {
    let lying = format!("{SO101} --set board.square=28 --set board.centre=(200,-50) --set board.turn=-90");
    let scene = format!("{SO101} --set board.square=28");
    let (report, folder) = fitted(&scene, &lying, [0.0; 5], 0.05);
    let words = folder.succeeds(&format!("calibrate fit {scene} --calibration mine.ron")).output;
    assert!(words.contains("-18 mm along x and -50 mm along y") && words.contains("180°"), "{words}");
    assert!(held_out(&report) < 0.7 && report["suspects"] == Value::Array(Vec::new()), "{report}");
    assert!(report["positions"]["e4"].is_array(), "{report}");
}

#[test]
fn a_board_that_is_drawn_partly_out_of_reach_is_fitted_and_does_not_play() {
    let scene = format!("{SO101} --set board.centre=(330,0)");
    let (report, folder) = fitted(&scene, SO101, [0.0; 5], 0.05);
    assert!(held_out(&report) < 0.7, "{report}");
    folder.run(&format!("check {scene} --calibration mine.ron")).fails(2, "cannot reach slot");
}

#[test]
fn every_mechanism_reports_it() {
    for (scene, slots) in [("tictactoe", 8), ("chess", 5)] {
        let lesson = format!("calibrate teach {scene} -o mine.ron --simulated-owner {slots} --seed 1 --json");
        let report = Folder::new().run(&lesson).json(0);
        assert!((report["rms_mm"].as_f64().unwrap()..3.0).contains(&held_out(&report)), "{report}");
    }
}

#[test]
fn cells_that_are_numbered_backwards_are_not_taken_for_a_turned_field() {
    let folder = Folder::new();
    let exact = folder.succeeds("calibrate export tictactoe-so101").output;
    let backwards = |line: &str| {
        let (cell, values) = line.split_once(',')?;
        Some(format!("\n{},{values}", 10 - cell.parse::<u32>().ok()?))
    };
    folder.write(
        "table.csv",
        exact.lines().next().unwrap().to_owned() + &exact.lines().filter_map(backwards).collect::<String>(),
    );
    folder.run("calibrate import tictactoe-so101 table.csv -o mine.ron").fails(1, "cannot be trusted");
    assert!(folder.read("mine.ron").contains("turn: 0.0"));
}

#[test]
fn guiding_can_begin_in_the_middle_of_a_simulated_lesson() {
    let typed = format!("guide\n{}quit\n", "capture\n".repeat(8));
    let report = run_typing("calibrate teach tictactoe-so101 -o mine.ron --json", &typed).json(0);
    assert!(held_out(&report) < 1.0 && report["residuals_mm"]["X1"].as_f64().unwrap() < 1.0, "{report}");
}
