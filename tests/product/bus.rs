//! A servo bus over a pseudo-terminal. Its servos move in real time, so these tests take as long as the arm does.

use std::process::Command;

use serde_json::{Value, json};

use crate::{
    link::Robot,
    program::{has_tool, repository, run_in},
};

const DYNAMIXELS: &str = "tictactoe-so101 --set servos.part=XM430 --set bus.gains=(800,0,0)";
const GAME: &str = "play tictactoe-so101 --opponent random --seed 1 --yes";

fn each(truth: &Value, register: &str) -> Vec<Value> {
    truth["servos"].as_array().unwrap().iter().map(|servo| servo[register].clone()).collect()
}

fn steps(truth: &Value, register: &str) -> Vec<i64> {
    each(truth, register).iter().map(|step| step.as_i64().unwrap()).collect()
}

/// The arm is under power, no goal would take it anywhere, and no EEPROM was written.
#[track_caller]
fn assert_holds_its_pose(robot: &mut Robot) {
    let since = robot.truth()["sim_seconds"].as_f64().unwrap();
    robot.until_truth(|truth| truth["sim_seconds"].as_f64().unwrap() > since + 0.7);
    let first = robot.truth();
    robot.until_truth(|truth| truth["sim_seconds"].as_f64().unwrap() > since + 1.5);
    let last = robot.truth();
    assert_eq!(each(&last, "torque"), [true; 6]);
    assert_eq!(each(&last, "eeprom_writes"), [0; 6]);
    let moved = steps(&first, "position").into_iter().zip(steps(&last, "position")).map(|(a, b)| (a - b).abs()).max();
    assert!(moved < Some(6) && last["tool_mm"][2].as_f64().unwrap() > 3.0, "{first} {last}");
}

#[test]
fn the_makers_own_libraries_drive_the_virtual_bus() {
    let has_them = has_tool("python3")
        && Command::new("python3")
            .args(["-c", "import scservo_sdk, rustypot, dynamixel_sdk"])
            .status()
            .unwrap()
            .success();
    if !has_them {
        assert!(std::env::var_os("BOARDTWIN_TEST_ALL").is_none(), "the servo libraries are not installed");
        return;
    }
    for (library, scene, model) in
        [("feetech", "tictactoe-so101", 777), ("rustypot", "tictactoe-so101", 777), ("dynamixel", DYNAMIXELS, 1020)]
    {
        let mut robot = Robot::start(scene);
        let client = repository("tests/data/bus_clients.py");
        let ran = Command::new("python3").arg(client).args([library, &robot.port()]).output().unwrap();
        assert!(ran.status.success(), "{library}: {}", String::from_utf8_lossy(&ran.stderr));
        let told: Value = serde_json::from_slice(&ran.stdout).unwrap();
        assert_eq!(told["models"], json!([model; 6].to_vec()));
        assert!((told["position"].as_i64().unwrap() - 2300).abs() < 12, "{library}: {told}");
        // The base has really turned, from the left of the field to its right.
        assert!(robot.truth()["tool_mm"][1].as_f64().unwrap() < -40.0, "{library}");
    }
}

#[test]
fn a_bus_is_found_at_any_rate_and_a_missing_servo_is_named() {
    let mut robot = Robot::start("tictactoe-so101 --set bus.baud=115200");
    let found = robot.host("servos --json").finish(0);
    assert_eq!((&found["family"], &found["baud"]), (&json!("Feetech"), &json!(115200)));
    assert_eq!(each(&found, "id"), [1, 2, 3, 4, 5, 6]);
    robot.talker.type_line("unplug 3");
    robot.truth();
    let host = robot.host(GAME);
    host.until("no servo answers for elbow_flex (ID 3)");
    host.finish(3);
    assert_eq!(each(&robot.truth(), "torque"), [false; 6]);
}

#[test]
fn a_whole_game_of_chess_is_played_with_a_twentieth_of_the_packets_lost() {
    let mut robot = Robot::start("chess-so101 --loss 0.05");
    std::fs::write(robot.folder.path().join("game.pgn"), "1. e4 f6 2. d4 g5 3. Qh5#").unwrap();
    let report = robot.host("play chess-so101 --pgn game.pgn --json --yes").finish(0);
    assert_eq!(report["games"][0]["result"], "opponent");
    assert_eq!(robot.pieces_on(["e4", "f6", "d4", "g5", "h5", "d1"]), "PpPpQ.");
    assert_eq!(robot.truth()["faults"], json!([]));
    assert_holds_its_pose(&mut robot);
}

#[test]
fn every_way_out_of_a_move_leaves_the_arm_held_and_says_so() {
    for signal in ["INT", "TERM", "HUP", "KILL"] {
        let mut robot = Robot::start("tictactoe-so101");
        let parked = steps(&robot.truth(), "position");
        let host = robot.host(GAME);
        host.until("however the run ends, the torque stays on");
        robot.until_truth(|truth| (steps(truth, "position")[2] - parked[2]).abs() > 100);
        host.signal(signal);
        if signal != "KILL" {
            host.until("torque is left on");
        }
        assert_holds_its_pose(&mut robot);
    }
}

#[test]
fn a_servo_in_trouble_ends_the_run_with_its_name() {
    let mut robot = Robot::start("tictactoe-so101");
    let host = robot.host(GAME);
    robot.until_truth(|truth| each(truth, "torque") == [true; 6]);
    robot.talker.type_line("heat 6");
    host.until("the gripper servo (ID 6) is too hot");
    host.finish(3);
    assert_eq!(each(&robot.truth(), "torque")[..5], [true; 5]);
}

#[test]
fn the_mirror_follows_a_limp_arm_whose_offsets_wrap_round() {
    let folder = tempfile::tempdir().unwrap();
    let motor = |id: u8, offset: i32, least: i32, most: i32| json!({ "id": id, "drive_mode": 0, "homing_offset": offset, "range_min": least, "range_max": most });
    let file = json!({
        "shoulder_pan": motor(1, -1900, 750, 3400),
        "shoulder_lift": motor(2, 2010, 900, 3250),
        "elbow_flex": motor(3, 1400, 870, 3080),
        "wrist_flex": motor(4, -700, 880, 3200),
        "wrist_roll": motor(5, 300, 0, 4095),
        "gripper": motor(6, 1200, 2040, 3450),
    });
    std::fs::write(folder.path().join("arm.json"), file.to_string()).unwrap();
    run_in(folder.path(), "calibrate import tictactoe-so101 arm.json -o arm.ron").fails(0, "");
    let arm = format!("tictactoe-so101 --calibration {}", folder.path().join("arm.ron").display());
    let mut robot = Robot::start(&arm);
    robot.talker.type_line("guide 40,-20,15,60,-30");
    let since = robot.truth()["sim_seconds"].as_f64().unwrap();
    robot.until_truth(|truth| truth["sim_seconds"].as_f64().unwrap() > since + 2.5);
    let mirror = robot.host(&format!("mirror {arm} --duration 0.5 --json")).finish(0);
    assert_eq!(mirror["basis"], "sensed");
    for (joint, guided) in [40.0, -20.0, 15.0, 60.0, -30.0].into_iter().enumerate() {
        assert!((mirror["sensed"]["joint_positions"][joint].as_f64().unwrap() - guided).abs() < 0.2, "{mirror}");
    }
    let truth = robot.truth();
    for axis in 0..3 {
        let [twin, real] = [&mirror["estimated"]["cup_mm"], &truth["tool_mm"]].map(|tip| tip[axis].as_f64().unwrap());
        assert!((twin - real).abs() < 1.0, "{mirror} {truth}");
    }
    assert_eq!((each(&truth, "torque"), each(&truth, "eeprom_writes")), (vec![json!(false); 6], vec![json!(0); 6]));
}

#[test]
fn slots_that_are_taught_by_guiding_mend_a_misplaced_field() {
    const MISPLACED: &str = "tictactoe-so101 --set flaws.field_shift=(7,-6) --set flaws.zero=(2,-2,1.5,0,0)";
    let mut robot = Robot::start(&format!("{MISPLACED} --speed 5"));
    let mut host = robot.host("calibrate teach tictactoe-so101 --guide --yes -o taught.ron");
    for _ in 0..6 {
        let asked = host.until("guide the tool onto");
        let slot = asked.split([' ', ':']).nth(1).unwrap();
        robot.talker.type_line(&format!("guide {slot}"));
        let since = robot.truth()["sim_seconds"].as_f64().unwrap();
        robot.until_truth(|truth| truth["sim_seconds"].as_f64().unwrap() > since + 4.0);
        host.type_line("capture");
    }
    host.type_line("quit");
    host.finish(0);
    assert!(std::fs::read_to_string(robot.folder.path().join("taught.ron")).unwrap().contains("range_min"));
    let game = format!("play {MISPLACED} --opponent random --seed 1 --json");
    run_in(robot.folder.path(), &game).json(1);
    run_in(robot.folder.path(), &format!("{game} --calibration taught.ron")).json(0);
}
