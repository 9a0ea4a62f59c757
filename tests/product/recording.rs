use std::fs;

use crate::program::{repository, run_in};

#[test]
fn a_recording_holds_its_run_and_opens_up_to_any_cut() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| run_in(folder.path(), arguments);
    let played = run("play tictactoe --opponent random --seed 2 --order simultaneous --set motion.settle=0.11 --record a.mcap --json").json(1);
    let whole = run("replay a.mcap --json").json(1);
    assert_eq!(
        (&whole["faults"], &whole["seed"], &whole["complete"]),
        (&played["faults"], &played["seed"], &true.into())
    );
    assert!(run("replay a.mcap --extract scene").output.contains("settle: 0.11"));
    fs::write(folder.path().join("c.ron"), run("replay a.mcap --extract calibration").output).unwrap();
    run("play tictactoe --opponent random --calibration c.ron --json").json(0);
    run("play tictactoe --record a.mcap").fails(2, "already exists");

    let bytes = fs::read(folder.path().join("a.mcap")).unwrap();
    fs::write(folder.path().join("cut.mcap"), &bytes[..bytes.len() * 2 / 3]).unwrap();
    let cut = run("replay cut.mcap --json");
    let frames = |report: &serde_json::Value| report["frames"].as_u64().unwrap();
    assert!(
        cut.messages.contains("cut short")
            && (1..frames(&whole)).contains(&frames(&serde_json::from_str(&cut.output).unwrap()))
    );
    run("replay c.ron").fails(2, "not a boardtwin recording");
}

#[test]
fn recordings_of_every_format_version_still_open() {
    for (robot, said) in [("arm", "O takes cell 5."), ("gantry", "1. e4")] {
        let replay = run_in(&repository("tests/frozen"), &format!("replay recording-{robot}-v1.mcap --json")).json(0);
        assert!(replay["complete"] == true && replay["frames"].as_u64().unwrap() > 100);
        assert!(replay["messages"].as_array().unwrap().iter().any(|message| message["text"] == said));
    }
}
