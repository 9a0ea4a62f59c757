use crate::program::{run, run_typing};

#[test]
fn check_passes_the_two_careful_orders() {
    for order in ["sequenced", "vertical"] {
        let report = run(&format!("check tictactoe --json --order {order}")).json(0);
        assert!(report["transfers"].as_u64() > Some(180) && report["play"]["games"].as_u64() > Some(1), "{report}");
        assert!(report["max_drag_mm"].as_f64().unwrap() < 2.0);
        assert!(report["min_clearance_mm"].as_f64().unwrap() > 0.0);
        assert!(report["max_placement_error_mm"].as_f64().unwrap() < 2.0);
    }
}

#[test]
fn check_catches_the_simultaneous_order_dragging_and_sums_it_up() {
    let report = run("check tictactoe --json --order simultaneous").json(1);
    let drags: Vec<_> = report["faults"].as_array().unwrap().iter().filter(|fault| fault["kind"] == "drag").collect();
    assert!(drags.len() > 40);
    for fault in drags {
        assert!(fault["amount_mm"].as_f64().unwrap() > 2.0 && fault["at_s"].as_f64().unwrap() > 0.0);
        assert!(
            ["from", "to", "step", "hint"].iter().all(|key| fault[key].as_str().is_some_and(|text| !text.is_empty()))
        );
    }
    let summary = run("check tictactoe --order simultaneous").output;
    assert!(summary.lines().count() < 30 && summary.contains("Failed: "), "{summary}");
}

#[test]
fn games_with_tidying_have_no_loss_and_no_fault() {
    let report = run("play tictactoe --opponent random --player perfect --games 5 --tidy --seed 1 --json").json(0);
    let games = report["games"].as_array().unwrap();
    assert_eq!(games.len(), 5);
    for game in games {
        assert!(game["result"] == "robot" || game["result"] == "draw");
        assert!(game["placement"].as_str().unwrap().matches('X').count() >= 3);
    }
}

#[test]
fn a_human_plays_from_standard_input() {
    let game = run_typing("play tictactoe --seed 3 --json", "hello\n5\n5\n*\n");
    let record = &game.json(0)["games"][0];
    assert_eq!(
        (record["result"].as_str(), record["placement"].as_str().map(|text| &text[5..6])),
        (Some("unfinished"), Some("O"))
    );
    assert!(game.messages.contains("not on the keypad") && game.messages.contains("Cell 5 is taken"));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_it_says_so_and_plays_in_the_terminal() {
    let demonstration = run("");
    assert_eq!(demonstration.status, Some(0));
    assert!(demonstration.messages.contains("No window") && demonstration.output.contains("opponent 0"));
    assert_eq!(run("view tictactoe").status, Some(2));
}
