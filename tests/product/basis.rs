//! Every result says whether it was simulated, estimated or sensed.

use crate::program::Folder;

#[test]
fn each_result_with_no_real_robot_says_that_it_is_simulated() {
    let folder = Folder::new();
    for arguments in [
        "check tictactoe",
        "play tictactoe --opponent random --seed 1",
        "arena tictactoe --games 5 --seed 1",
        "calibrate teach tictactoe -o mine.ron --simulated-owner 3 --seed 1",
    ] {
        assert_eq!(folder.run(&format!("{arguments} --json")).json(0)["basis"], "simulated", "{arguments}");
        assert!(folder.succeeds(arguments).output.contains("Basis: simulated"), "{arguments}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_real_arm_that_senses_nothing_does_not_vouch_for_its_board() {
    use crate::{link::Robot, program::run_in};

    let mut robot = Robot::start("tictactoe --speed 20 --set vacuum.vent_flow=3");
    let game = "play tictactoe --opponent random --seed 1 --port port --record game.mcap";
    let words = run_in(robot.folder.path(), game).output;
    assert!(!robot.truth()["faults"].as_array().unwrap().is_empty());
    assert!(words.contains("Basis: estimated. No sensor confirms this") && !words.contains("Faults: 0"), "{words}");
    assert_eq!(run_in(robot.folder.path(), "replay game.mcap --json").json(0)["basis"], "estimated");
}

#[cfg(target_os = "linux")]
#[test]
fn a_real_gantry_is_sensed_only_as_far_as_its_reeds_agree() {
    for (flaw, status, basis) in [("", 0, "sensed"), ("--set flaws.pull=0.1", 1, "estimated")] {
        let robot = crate::link::Robot::start(&format!("chess --speed 15 {flaw}"));
        std::fs::write(robot.folder.path().join("game.pgn"), "1. e4").unwrap();
        assert_eq!(robot.host("play chess --pgn game.pgn --json").finish(status)["basis"], basis);
    }
}
