//! Arms with other joints, tools and layouts than the first.

use serde_json::Value;

use crate::program::{Folder, run};

const SCENES: [&str; 4] = ["tictactoe-uarm", "tictactoe-mearm", "tictactoe-eezybot", "tictactoe-braccio"];
pub const MAGNET: &str = "tictactoe --set tool=Magnet --set wiring.magnet=D4";

/// Its slots lie on the one circle that it comes down on.
const TWO_SERVOS: &str = r#"(
    version: 2, extends: "tictactoe",
    arm: (linkage: Locked(40)),
    layout: (tokens: Feeds, person_places: true),
    motion: (park: (235, 0, 25)),
    wiring: (servos: ("D9", "D10")),
    slots: {SLOTS},
)"#;

fn two_servo_scene(radius: f64) -> String {
    let racks = ["X", "O"].into_iter().flat_map(|mark| (1..=5).map(move |number| format!("{mark}{number}")));
    let slot = |(index, name): (usize, String)| {
        let (y, x) = (index as f64 * 9.0 - 81.0).to_radians().sin_cos();
        format!("{name:?}: ({:.1}, {:.1})", x * radius, y * radius)
    };
    let slots: Vec<String> = (1..=9).map(|cell| cell.to_string()).chain(racks).enumerate().map(slot).collect();
    TWO_SERVOS.replace("SLOTS", &slots.join(", "))
}

#[track_caller]
fn assert_fault(robot: &str, kind: &str, words: &str) {
    let report = run(&format!("check {robot} --json")).json(1);
    let says = |fault: &&Value| fault["detail"].to_string().contains(words);
    let faults = report["faults"].as_array().unwrap();
    assert!(faults.iter().filter(says).any(|fault| fault["kind"] == kind), "{robot}: {}", faults[0]);
}

#[test]
fn each_arm_passes_plays_and_tidies_and_fails_with_its_field_shifted() {
    for scene in SCENES {
        assert!(run(&format!("check {scene} --json")).json(0)["transfers"].as_u64() > Some(180));
        let games = run(&format!("play {scene} --opponent random --games 10 --tidy --seed 1 --json")).json(0);
        assert!(games["games"].as_array().unwrap().iter().all(|game| game["result"] != "unfinished"));
        run(&format!("check {scene} --set flaws.field_shift=(0,15) --fail-fast --json")).json(1);
    }
}

#[test]
fn the_list_has_every_scene_with_a_line_about_it() {
    let list = run("scene list --json").json(0);
    let scenes = list["scenes"].as_array().unwrap();
    assert!(SCENES.iter().all(|name| scenes.iter().any(|scene| scene["name"] == *name)));
    assert!(scenes.iter().all(|scene| scene["description"].as_str().unwrap().ends_with('.')));
    assert_eq!(run("scene list").output.lines().count(), scenes.len());
}

#[test]
fn a_gripper_pushes_a_neighbour_closes_off_centre_slips_and_stalls() {
    let mearm = |changes: &str| format!("tictactoe-mearm --set {}", changes.replace(' ', " --set "));
    assert_fault(&mearm("gripper.clearance=24 slots.2=(146,-14)"), "collision", "a finger pushed it");
    assert_fault(&mearm("flaws.field_shift=(9,0)"), "missed_pick", "closed off-centre");
    assert_fault(&mearm("flaws.field_shift=(0,15)"), "collision", "the gripper was driven");
    assert_fault(&mearm("gripper.friction=0.02 tokens.mass=5"), "missed_pick", "it slipped");
    assert_fault(&mearm("gripper.squeeze=-1"), "missed_pick", "with no hold");
    assert_fault(&mearm("gripper.squeeze=14 gripper.stiffness=1"), "stall", "stalled at");
}

#[test]
fn flat_fingers_let_tokens_creep_and_the_check_fails() {
    let flat = r#"tictactoe-eezybot --set gripper.notched=false --set wiring.servos=("P1","P2","P3")"#;
    let report = run(&format!("check {flat} --json")).json(1);
    assert!(report["faults"][0]["during"].as_str().unwrap().contains("game"), "{report}");
    run(&format!("play {flat} --opponent random --games 60 --tidy --seed 1 --json")).json(1);
}

#[test]
fn a_magnet_keeps_a_light_token_and_takes_its_neighbour() {
    run(&format!("check {MAGNET} --json")).json(0);
    assert_fault(&format!("{MAGNET} --set magnet.residual=0.05"), "misplaced", "kept hold");
    assert_fault(
        &format!("{MAGNET} --set magnet.diameter=38 --set magnet.hold=20"),
        "collision",
        "the magnet pulled it",
    );
    assert_fault(&format!("{MAGNET} --set magnet.hold=0.01"), "missed_pick", "did not lift");
}

#[test]
fn a_cup_with_no_valve_needs_a_long_wait() {
    let valveless = "tictactoe --set vacuum.without_valve=Some(1)";
    assert_fault(valveless, "misplaced", "before the vacuum had gone");
    run(&format!("check {valveless} --set motion.release_wait=2 --json")).json(0);
}

#[test]
fn stacks_feeds_and_a_person_who_places_play_the_same_games_as_racks() {
    let games = |layout: &str| {
        run(&format!("play tictactoe {layout} --opponent random --games 3 --tidy --seed 2 --json")).json(0)["games"]
            .clone()
    };
    let usual = games("");
    for (tokens, person_places, single_transfers) in
        [("Stacks", false, 72), ("Stacks", true, 36), ("Feeds", false, 36), ("Racks", true, 90)]
    {
        let layout = format!("--set layout.tokens={tokens} --set layout.person_places={person_places}");
        assert_eq!(games(&layout), usual, "{layout}");
        let report = run(&format!("check tictactoe {layout} --json")).json(0);
        let runs = format!("all {} of the runs", single_transfers + 1);
        assert!(report["covered"].as_str().unwrap().starts_with(&runs), "{report}");
    }
    let low = "tictactoe --set layout.tokens=Stacks --set orders.sequenced.leave.0=Lift(1) --set orders.sequenced.approach.0=Lift(1)";
    assert_fault(low, "collision", "");
}

#[test]
fn a_gripper_goes_over_a_stack_on_its_way_from_one_transfer_to_the_next() {
    let robot = "tictactoe-eezybot --set layout.tokens=Stacks";
    run(&format!("play {robot} --opponent perfect --games 2 --tidy --seed 3 --json")).json(0);
    run(&format!("check {robot} --json")).json(0);
    // A lift of the elbow knows nothing of stacks.
    let lifting = format!("{robot} --order sequenced --set orders.sequenced.approach.3=Land(2)");
    run(&format!("play {lifting} --opponent perfect --games 2 --tidy --seed 3 --json")).json(1);
    run(&format!("check {lifting} --fail-fast --json")).json(1);
}

#[test]
fn an_arm_of_two_servos_plays_on_its_circle_and_is_told_when_a_slot_is_off_it() {
    let folder = Folder::new();
    folder.write("off.ron", two_servo_scene(300.0));
    let refusal = folder.run("check off.ron");
    refusal.fails(2, "comes down on one circle");
    let radius = refusal.messages.split("put every slot ").nth(1).unwrap().split(' ').next().unwrap();
    folder.write("two.ron", two_servo_scene(radius.parse().unwrap()));
    folder.succeeds("check two.ron");
    folder.succeeds("play two.ron --opponent random --seed 1");
    assert!(folder.succeeds("calibrate export two.ron").output.starts_with("slot,base,shoulder\n"));
}

#[test]
fn a_slot_out_of_reach_or_a_clash_of_channels_is_refused_with_its_place_and_a_remedy() {
    let folder = Folder::new();
    for (change, words) in [
        (r#"slots: {"7": (260, 0)}"#, "cannot reach slot `7`: it lies 32.2 mm beyond"),
        (r#"wiring: (gripper: "D9")"#, "D9 is already used in `servos`"),
        (r#"wiring: (servos: ("P1", "P2", "P1"))"#, "P1 is already used"),
        (r#"wiring: (servos: ("P1", "P2", "A4"))"#, "A4 is already used in `pca9685`"),
        (r#"wiring: (servos: ("P1", "P2"))"#, "the arm has 3 joints"),
        (r#"sketch: (line: "<{base},{shoulder},{elbow}>")"#, "the line has no {gripper}"),
        (r#"sketch: (line: "<{base},{shoulder},{elbow},{gripper},{wrist_rot}>")"#, "there is no value `wrist_rot`"),
    ] {
        folder.write("mine.ron", format!("(\n version: 2, extends: \"tictactoe-mearm\",\n {change},\n)"));
        let check = folder.run("check mine.ron");
        [words, "mine.ron:3", "help:"].iter().for_each(|words| check.fails(2, words));
    }
}

#[test]
fn a_few_taught_slots_mend_each_flawed_arm() {
    for (scene, slots) in SCENES.into_iter().zip([6, 6, 6, 10]) {
        let (folder, arm) =
            (Folder::new(), format!("{scene} --set flaws.zero=(4,-3,2) --set flaws.field_shift=(5,-6)"));
        folder.run(&format!("check {arm} --fail-fast --json")).json(1);
        folder.succeeds(&format!("calibrate teach {arm} -o a.ron --simulated-owner {slots} --seed 1"));
        folder.succeeds(&format!("calibrate fit {scene} --calibration a.ron --replace all -o a.ron"));
        let report = folder.run(&format!("check {arm} --calibration a.ron --json")).json(0);
        assert!(report["max_aim_error_mm"].as_f64() < Some(1.5), "{scene}: {}", report["max_aim_error_mm"]);
    }
}

#[test]
fn tuning_keeps_the_lift_that_clears_the_tokens() {
    let folder = Folder::new();
    folder.succeeds("check tictactoe-mearm --tune --trials 16 --seed 1");
    let [before, after] = ["tictactoe-mearm", "tictactoe-mearm-tuned.ron"]
        .map(|scene| folder.run(&format!("check {scene} --json")).json(0));
    assert!(after["sim_seconds"].as_f64() < before["sim_seconds"].as_f64());
    assert!(after["min_clearance_mm"].as_f64() > Some(4.5), "{}", after["min_clearance_mm"]);
}

#[test]
fn an_inherited_slot_that_the_layout_does_not_use_need_not_be_in_reach() {
    let far = "check tictactoe --set slots.O5=(900,0) --fail-fast";
    run(far).fails(2, "cannot reach slot `O5`");
    run(&format!("{far} --set layout.person_places=true")).fails(0, "");
}
