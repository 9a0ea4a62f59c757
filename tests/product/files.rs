use std::fs;

use crate::program::{repository, run, run_in};

const ONE_GAME: &str = "--opponent random --seed 1 --json";

#[test]
fn a_new_scene_survives_a_windows_editor_and_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, file) = (folder.path(), folder.path().join("my.ron"));
    assert_eq!(run_in(folder, "scene new tictactoe -o my.ron").status, Some(0));
    let edited =
        format!("\u{feff}{}", fs::read_to_string(&file).unwrap().replace("148,", "148.0,").replace('\n', "\r\n"));
    fs::write(&file, &edited).unwrap();
    let play = |scene: &str| run_in(folder, &format!("play {scene} {ONE_GAME}")).json(0)["games"].clone();
    assert_eq!(play("my.ron"), play("tictactoe"));
    run_in(folder, "scene new tictactoe -o my.ron").fails(2, "already exists");
    assert_eq!(fs::read_to_string(&file).unwrap(), edited);
}

#[test]
fn bad_input_exits_2_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("huge.ron"), vec![b' '; 2 << 20]).unwrap();
    fs::write(folder.path().join("empty.ron"), "").unwrap();
    run_in(folder.path(), "check huge.ron").fails(2, "larger than the limit");
    run_in(folder.path(), "check empty.ron").fails(2, "not a scene");
    run("check no-such.ron").fails(2, "cannot read it");
    run("check tictacto").fails(2, "did you mean `tictactoe`?");
    run("check tictactoe --order diagonal").fails(2, "choose from sequenced, simultaneous, vertical");
    run("play tictactoe --order vertical --set orders.vertical.approach.0=Hover(400)").fails(2, "cannot be planned");
    run("play tictactoe --player best").fails(2, "choose from book, perfect");
    run_in(&repository(""), "check calibration/tictactoe.ron").fails(2, "a calibration, not a scene");
    run_in(&repository(""), "check tictactoe --calibration scenes/tictactoe.ron").fails(2, "not a calibration");
}

#[test]
fn files_of_every_format_version_still_open() {
    let frozen = repository("tests/frozen");
    for robot in ["arm", "gantry"] {
        let report =
            run_in(&frozen, &format!("play scene-{robot}-v1.ron --calibration calibration-{robot}-v1.ron {ONE_GAME}"))
                .json(0);
        assert_ne!(report["games"][0]["result"], "unfinished");
    }
    let line = format!("play scene-corexy-v2.ron --calibration calibration-gantry-v2.ron {ONE_GAME}");
    assert_eq!(run_in(&frozen, &line).json(0)["faulty_sensors"][0], "e7");
    run_in(&frozen, "check scene-arm-v2.ron --calibration calibration-arm-v2.ron --json").json(0);
    run_in(&frozen, "check chess --calibration calibration-arm-v1.ron").fails(2, "for the robot `Arm`");
}
