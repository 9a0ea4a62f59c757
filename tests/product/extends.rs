//! Scenes that extend other scenes.

use std::fs;

use crate::program::{Folder, repository};

/// The lines of a scene, without comments and blanks.
fn values(scene: &str) -> Vec<String> {
    let lines = scene.lines().map(|line| line.split("//").next().unwrap().replace(' ', ""));
    lines.filter(|line| !line.is_empty()).collect()
}

fn whole(folder: &Folder, scene: &str) -> String {
    let run = folder.run(&format!("scene new {scene}"));
    assert_eq!(run.status, Some(0));
    run.output
}

#[test]
fn one_line_is_a_whole_scene() {
    let folder = Folder::new();
    folder.write("my.ron", r#"(version: 2, extends: "tictactoe", motion: (order: "simultaneous"))"#);
    assert_eq!(whole(&folder, "my.ron"), whole(&folder, "tictactoe --set motion.order=simultaneous"));
    assert_eq!(folder.run("check my.ron --fail-fast --json").json(1)["order"], "simultaneous");
}

#[test]
fn a_parent_is_found_beside_its_child_and_the_nearest_value_wins() {
    let folder = Folder::new();
    fs::create_dir(folder.path("robots")).unwrap();
    folder.write("robots/base.ron", r#"(version: 2, extends: "hexapawn", arm: (upper_arm: 150, forearm: 158))"#);
    folder.write("robots/my.ron", "\u{feff}(\r\n version: 2,\r\n extends: \"base.ron\",\r\n arm: (forearm: 159)\r\n)");
    assert_eq!(
        whole(&folder, "robots/my.ron --set motion.settle=0.2"),
        whole(&folder, "hexapawn --set arm.upper_arm=150 --set arm.forearm=159 --set motion.settle=0.2")
    );
}

#[test]
fn maps_gain_entries_and_another_driver_replaces_the_old_one() {
    let folder = Folder::new();
    let driver = r#"StepDir(step: "D22", direction: "D23", enable: "", microsteps: 8)"#;
    let changes =
        format!(r#"orders: {{"wide": (clearance: Some(2), overshoot: 1)}}, wiring: (x: {driver}, y: (enable: "D9"))"#);
    folder.write("my.ron", format!(r#"(version: 2, extends: "chess", {changes})"#));
    let scene = whole(&folder, "my.ron");
    for kept in
        ["\"routed\": (", "\"wide\": (", driver, r#"y: Bridge(inputs: ("D26", "D27", "D28", "D29"), enable: "D9")"#]
    {
        assert!(scene.contains(kept), "{kept} in {scene}");
    }
    folder.write("whole.ron", &scene);
    assert_eq!(whole(&folder, "whole.ron"), scene);

    folder.write("only.ron", format!(r#"(version: 2, extends: "chess", replaces: ["orders"], {changes})"#));
    folder.run("check only.ron").fails(2, "no motion order `routed`");
}

#[test]
fn klondike_is_the_scene_that_was_first_released() {
    let released = fs::read_to_string(repository("tests/frozen/scene-klondike-v1.ron")).unwrap();
    let now = values(&whole(&Folder::new(), "klondike"));
    // The servos' loop is fitted to a real one's, and the order that Klondike does not use lands straight.
    let has_changed =
        |line: &String| ["version:", "response:", "approach:[Lift"].iter().any(|key| line.starts_with(key));
    for line in values(&released).into_iter().filter(|line| !has_changed(line)) {
        assert!(now.contains(&line), "{line}");
    }
}

#[test]
fn a_mistake_is_blamed_on_the_line_of_the_file_that_holds_it() {
    let folder = Folder::new();
    folder.write("child.ron", r#"(version: 2, extends: "my.ron", cup: (give: 3))"#);
    for (mistake, words) in [
        ("arm: (foraerm: 150)", "did you mean `forearm`"),
        ("arms: (forearm: 150)", "did you mean `arm`"),
        ("arm: (forearm: 5)", "out of range"),
        ("arm: (forearm: 156mm)", "without a unit"),
        ("arm: (forearm: 156 upper_arm: 150)", "comma"),
        ("arm: (forearm: 156,5)", "help: "),
        ("arm: (forearm: \"156\")", "expected a number"),
        ("arm: 5", "help: "),
        ("slots: {\"9\": (405, 40)}", "cannot reach slot `9`"),
        ("wiring: (pump: \"D40\")", "no pin D40"),
        ("arm: (base: (limits: (100, 80)))", "help: "),
        ("replaces: [\"slots\"]", "gives no `slots`"),
    ] {
        folder.write("my.ron", format!("// Mine.\n(\n version: 2,\n extends: \"tictactoe\",\n {mistake},\n)\n"));
        for scene in ["my.ron", "child.ron", "child.ron --set game=Hexapawn"] {
            let run = folder.run(&format!("check {scene}"));
            run.fails(2, "my.ron:5: ");
            run.fails(2, words);
        }
    }
    folder.write("my.ron", r#"(version: 2, extends: "tictactoe", arm: (forearm: 100))"#);
    folder.run("check my.ron").fails(2, "my.ron inherits this line");
}

#[test]
fn loops_missing_parents_and_endless_chains_are_named() {
    let folder = Folder::new();
    let extends = |name: &str, parent: &str| folder.write(name, format!("(version: 2, extends: \"{parent}\")"));
    fs::copy(repository("calibration/tictactoe.ron"), folder.path("taught.ron")).unwrap();
    extends("b.ron", "./a.ron");
    for (parent, words) in [
        ("b.ron", "loop: a.ron extends b.ron extends ./a.ron"),
        ("a.ron", "loop: a.ron extends a.ron"),
        ("gone.ron", "a.ron:1: it extends gone.ron, and there is no such file"),
        ("tictacto", "did you mean `tictactoe`?"),
        ("taught.ron", "not a scene"),
    ] {
        extends("a.ron", parent);
        folder.run("check a.ron").fails(2, words);
    }
    folder.write("a.ron", r#"(version: 1, extends: "chess")"#);
    folder.run("check a.ron").fails(2, "write `version: 4`");

    extends("1.ron", "chess");
    for index in 2..=9 {
        extends(&format!("{index}.ron"), &format!("{}.ron", index - 1));
    }
    assert_eq!(whole(&folder, "8.ron"), whole(&folder, "chess"));
    folder.run("check 9.ron").fails(2, "limit of 8");
}
