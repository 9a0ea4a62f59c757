//! Tables whose rows or columns could be meant in several ways.

use super::*;

const CELLS: [[u8; 3]; 9] = [
    [80, 76, 85],
    [90, 77, 86],
    [100, 76, 85],
    [81, 65, 76],
    [90, 66, 77],
    [99, 65, 76],
    [83, 52, 65],
    [90, 53, 66],
    [97, 52, 65],
];

/// A text for each cell. In `pattern`, `#` is its number from 1 and `@` from 0, `^` its row and `~` its column, `$` its
/// angles, and `%` the angles over it.
fn each_cell(pattern: &str) -> String {
    let text = |(index, [base, shoulder, elbow]): (usize, [u8; 3])| {
        let numbers = [('#', index + 1), ('@', index), ('^', index / 3), ('~', index % 3)];
        let text =
            numbers.iter().fold(pattern.to_owned(), |text, (sign, number)| text.replace(*sign, &number.to_string()));
        text.replace('$', &format!("{base}, {shoulder}, {elbow}"))
            .replace('%', &format!("{base}, {shoulder}, {}", elbow - 15))
    };
    CELLS.into_iter().enumerate().map(text).collect()
}

fn expected_cells() -> Rows {
    (1..).zip(CELLS).map(|(number, angles)| (format!("{number}"), angles.map(f64::from))).collect()
}

fn tried(file: &str, text: &str) -> ImportAttempt {
    attempt_on("tictactoe", file, text, &ImportOptions::default()).unwrap_or_else(|why| panic!("{text}\n{why}"))
}

fn backwards(lines: String) -> String {
    lines.split_inclusive('\n').rev().collect()
}

#[test]
fn keys_and_geometry_settle_a_table_with_no_question() {
    for (file, text) in [
        ("t.py", format!("P = {{0: (90, 109, 60),\n{}}}", backwards(each_cell("#: ($),\n")))),
        ("t.py", format!("P = {{{}}}", backwards(each_cell("@: ($),\n")))),
        ("t.py", format!("P = {{{}9: (90, 109, 60)}}", each_cell("@: ($),\n"))),
        ("t.py", format!("green = [40, 80, 80]\n{}", backwards(each_cell("spot#angles = [$]\n")))),
        ("t.py", format!("P = [{}]", backwards(each_cell("{'name': 'cell #', 'angles': [$]},\n")))),
        ("t.py", format!("P = [{}]", each_cell("[3#, $],").replace("[35", "[170").replace("[37", "[20"))),
        (
            "t.py",
            format!(
                "colours = [{}]\nP = [{}]",
                "(255, 0, 0), (0, 0, 255), (0, 255, 0), (9, 9, 9),".repeat(2) + "(1, 1, 1)",
                each_cell("[$],")
            ),
        ),
        ("t.json", format!("[{}]", CELLS.map(|[b, s, e]| format!(r#"{{"m3": {e}, "m1": {b}, "m2": {s}}}"#)).join(","))),
        ("t.ino", format!("int P[19][3] = {{{}{}}};", each_cell("{$},"), "{0, 0, 0},".repeat(10))),
        ("t.yaml", format!("speed: 30\ncells:\n{}", backwards(each_cell("  cell_#: [$]\n")))),
        ("t.yml", format!("cells:\n{}", each_cell("  - id: #\n    joints: [$]\n"))),
        (
            "t.java",
            format!("class A {{ private static final int[][] P = new int[][] {{{}}}; }}", each_cell("new int[]{$},")),
        ),
        ("t.json", format!(r#"{{"about": "my arm", "cells": {{{}"end": 1}}}}"#, each_cell(r#""@": {"down": [$]},"#))),
        ("t.ino", format!("int flat[] = {{{}}};", each_cell("$,"))),
        (
            "t.ino",
            format!(
                "int board[3][3][3] = {{{{{}}}}};",
                each_cell("{$}|~").replace("|2", "},{").replace("|0", ",").replace("|1", ",").trim_end_matches("},{")
            ),
        ),
        ("t.csv", format!("no,base,shoulder,elbow\n{}", backwards(each_cell("@,$\n")))),
    ] {
        let imported = tried(file, &text).outcome.unwrap_or_else(|why| panic!("{text}\n{why}"));
        assert_eq!(rows_of(imported), expected_cells(), "{text}");
    }
}

#[test]
fn what_is_unclear_is_asked_once_with_options_that_read_it_right() {
    let calls = "def wave(arm):\n".to_owned() + &"    arm.write(90, 109, 60, 750)\n".repeat(6);
    let trimmed = "void go(int to) { elbow.write(to); }\nvoid loop() { base.write(cells[n][0] + 4); elbow.write(180 - cells[n][2]); }";
    let before_trims = CELLS.map(|[base, shoulder, elbow]| format!("{{{}, {shoulder}, {}}},", base - 4, 180 - elbow));
    let reordered = "void loop() { elbow.write(P[n][0]); base.write(P[n][1]); shoulder.write(P[n][2]); }";
    let turned = CELLS.map(|[base, shoulder, elbow]| format!("{{{elbow}, {base}, {shoulder}}},"));
    for (file, text, words) in [
        ("t.py", format!("P = {{{}}}\n{calls}", each_cell("(^,~): [$, 1500],")), &["which corner"][..]),
        ("t.py", format!("P = {{{}}}", backwards(each_cell("(~,^): [$],\n"))), &["which corner"]),
        (
            "t.py",
            format!("P = {{{}}}", each_cell("'cell_#_hover': [%], 'cell_#_down': [$],")),
            &["`P.down`", "`P.hover`"],
        ),
        ("t.py", format!("P = {{{}}}", each_cell("(^,~): {'a': [%], 'z': [$]},")), &["which corner", "`P.a`"]),
        ("t.py", format!("P = [(90, 109, 60), {}]", each_cell("($),")), &["10 rows"]),
        (
            "t.py",
            format!("P = {{'pickup': (20, 109, 60), {}}}", each_cell("#: ($),")),
            &["`pickup` in `P` is not a slot"],
        ),
        ("t.py", format!("P = [{}]\nstack = [{}]", each_cell("($),"), rack("(150, B, 70),")), &["`stack` has 5 rows"]),
        ("t.ino", each_cell("int pos^~[] = {$};\n"), &["which corner"]),
        ("t.ino", format!("int poses[9][2][3] = {{{}}};", each_cell("{{%}, {$}},")), &["`poses[0]`", "`poses[1]`"]),
        ("t.ino", format!("int cells[9][3] = {{{}}};\n{trimmed}", before_trims.concat()), &["on its way to `base`"]),
        ("t.ino", format!("int P[9][3] = {{{}}};\n{reordered}", turned.concat()), &["this line takes the columns"]),
        ("t.csv", format!("slot,turn,lift,reach\n{}", each_cell("#,$\n")), &["does not name the columns"]),
    ] {
        assert_asked_and_guessed_right(file, &text, words);
    }
}

#[track_caller]
fn assert_asked_and_guessed_right(file: &str, text: &str, words: &[&str]) {
    let attempt = tried(file, text);
    let message = attempt.outcome.err().unwrap_or_else(|| panic!("{text} was read")).to_string();
    assert!(words.iter().all(|words| message.contains(words)), "{text}\n{message}");
    let (options, _) = attempt.proposal.unwrap_or_else(|| panic!("{text}\n{message}"));
    let again = attempt_on("tictactoe", file, text, &options).unwrap();
    assert_eq!(rows_of(again.outcome.unwrap()), expected_cells(), "{text}\n{options:?}");
}

#[test]
fn positions_inside_calls_are_offered_and_never_taken_unasked() {
    let names = ["One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"];
    let writes = names.iter().zip(CELLS).map(|(name, [base, shoulder, elbow])| {
        let down = format!("m3.write(40); m1.write({base}); m3.write({elbow}); m2.write({shoulder});");
        format!("void square{name}() {{ {down} claw.write(80); m2.write(110); }}\n")
    });
    let round_trip = "case #: moveArm(116, 83, 90); moveArm(%); moveArm($); moveArm(%); drawLine(1#, 2#, 3#); break;\n";
    for (file, text) in [
        ("t.ino", format!("Servo m1, m2, m3, claw;\n{}", writes.collect::<String>())),
        ("t.ino", format!("void go(int cell) {{ switch (cell) {{\n{}}} }}", each_cell(round_trip))),
        ("t.ino", format!("void loop() {{ {} {{}} }}", each_cell("if (key == '#') { moveTo($); } else\n"))),
        ("t.py", format!("def go(n):\n  if n < 0: pass\n{}", each_cell("  elif n == @:\n    arm.move([$], 500)\n"))),
    ] {
        assert_asked_and_guessed_right(file, &text, &["inside calls"]);
    }
}

#[test]
fn the_lowest_pose_of_each_routine_is_the_guess() {
    let by_writes = |(number, [base, shoulder, elbow]): (usize, [u8; 3])| {
        let down = format!("s1.write({base}); s2.write({shoulder}); s3.write({elbow});");
        format!(
            "void cell{number}() {{ s3.write(40); {down} pumpOff(); s3.write(45); s1.write(90); s2.write(109); }}\n"
        )
    };
    let from_the_rack = |(number, [base, shoulder, elbow]): (usize, [u8; 3])| {
        let down = format!("s1.write({base}); s2.write({shoulder}); s3.write({elbow});");
        format!("void cell{number}() {{ s1.write(116); s2.write(83); s3.write(90); delay(500); {down} }}\n")
    };
    let one_detour =
        each_cell("void cell#() { go($, speed); go(%, speed); }\n").replacen("{ go", "{ go(70, 90, 50); go", 1);
    for text in [
        (1..).zip(CELLS).map(by_writes).collect(),
        format!("void go(int a, int b, int c, int d);\n{one_detour}"),
        (1..).zip(CELLS).map(from_the_rack).collect(),
        format!("int hover[9][3] = {{{}}};\n{}", each_cell("{%},"), each_cell("void cell#() { moveArm($); }\n")),
    ] {
        assert_asked_and_guessed_right("t.ino", &text, &["inside calls"]);
    }
    let beside_a_table = format!("int P[9][3] = {{{}}};\n{}", each_cell("{$},"), each_cell("void f#() { move(%); }\n"));
    assert_asked_and_guessed_right("t.ino", &beside_a_table, &["others here in `functions.f`"]);
}

#[test]
fn the_locals_of_one_routine_are_not_taken_for_those_of_another() {
    let attempt = tried("t.ino", &each_cell("void cell#() { int b = 8#; moveArm(b, 7#, 85); }\n"));
    assert!(attempt.outcome.is_err() && attempt.proposal.is_none());
}

#[test]
fn a_unit_that_size_cannot_settle_is_asked_about() {
    let table =
        |convert: fn(f64) -> f64| format!("P = {:?}", CELLS.map(|cell| cell.map(|angle| convert(angle.into()))));
    assert_asked_and_guessed_right("t.py", &table(f64::to_radians), &["may be radians"]);
    assert_asked_and_guessed_right("t.py", &table(|angle| (angle - 90.0).to_radians()), &["radians", "below 0"]);
    assert_asked_and_guessed_right("t.py", &table(|angle| angle - 90.0), &["below 0"]);
    let signed_base = CELLS.map(|[base, shoulder, elbow]| [i32::from(base) - 90, shoulder.into(), elbow.into()]);
    assert_asked_and_guessed_right("t.py", &format!("P = {signed_base:?}"), &["below 0"]);
    let rows = CELLS.map(|cell| cell.map(|angle| format!("{:.3}", f64::from(angle).to_radians())).join(","));
    assert_asked_and_guessed_right("t.csv", &format!("base,shoulder,elbow\n{}", rows.join("\n")), &["may be radians"]);

    // At 50 Hz these are pulses of 1472, 1936 and 1008 µs.
    let duty = tried("t.csv", "slot,base,shoulder,elbow\n5,7.36,9.68,5.04");
    assert!(duty.outcome.err().unwrap().to_string().contains("duty cycles"));
    assert_eq!(rows_of(duty.proposal.unwrap().1), [("5".to_owned(), [90.0, 135.0, 45.0])]);

    let steps = tried("t.csv", "slot,base,shoulder,elbow\n5,2048,2816,1792\n6,2176,2688,1536");
    assert!(steps.outcome.err().unwrap().to_string().contains("a bus servo's steps"));
    assert_eq!(rows_of(steps.proposal.unwrap().1)[0], ("5".to_owned(), [90.0, 157.5, 67.5]));
}

#[test]
fn a_row_that_begins_with_the_gripper_is_guessed_to_run_from_the_tip() {
    // These angles are another arm's, so the scene's geometry cannot tell.
    let rows = CELLS.map(|[base, shoulder, elbow]| [70, elbow + 60, shoulder * 2, base * 2 - 100]);
    let (options, _) = tried("t.py", &format!("P = {rows:?}")).proposal.unwrap();
    assert_eq!(options.columns, ["_", "elbow", "shoulder", "base"]);
}

#[test]
fn a_table_that_cannot_be_used_is_named_and_no_flag_is_offered() {
    for (text, words) in [
        (
            format!("const char spots[9][2] = {{{}}};", each_cell("{4 * ~ - 4, -22 - 4 * ^},")),
            ["`spots`", "cannot reach"],
        ),
        (format!("float P[9][3] = {{{}}};", each_cell("{4.~, 1.^, 1.5^},")), ["radians", "`arm.base.travel`"]),
        (
            format!("int P[9][3] = {{{}}};\nvoid f() {{ for (auto &r : P) r[0] += 5; }}", each_cell("{$},")),
            ["t.h:2", "changes `P`"],
        ),
        (
            format!("float P[9][7] = {{{}}};", each_cell("{0.2~, 0.0^, 0.2, 0, 1, 0, 0},")),
            ["are coordinates", "a rotation's four"],
        ),
        (each_cell("<cell id='#' joints='$'/>").replace(", ", "_"), ["t.h", "stand in no table that import reads"]),
        ("int tune[2][3] = {{262, 294, 330}, {349, 392, 440}};".to_owned(), ["`tune`", "2 rows of 3 values"]),
    ] {
        let attempt = tried("t.h", &text);
        let message = attempt.outcome.err().unwrap().to_string();
        assert!(words.iter().all(|words| message.contains(words)) && !message.contains("--"), "{message}");
        assert!(attempt.proposal.is_none());
    }
}

#[test]
fn what_a_sketch_does_to_a_number_on_its_way_to_the_servo_counts() {
    let pulses_of = |code: &str| {
        let imported = tried("t.ino", code).outcome.unwrap_or_else(|why| panic!("{code}\n{why}"));
        let arm = imported.calibration.linkage().unwrap().clone();
        arm.taught[&Slot::new("5")].0.padded::<3>().map(|angle| Pulse::for_angle(angle).0)
    };
    let in_degrees = |setup: &str| pulses_of(&format!("int cell5[] = {{45, 90, 135}};\nvoid setup() {{ {setup} }}"));
    for for_no_joint in [
        "a.attach(3);",
        "claw.attach(3, 1000, 2000); claw.write(180 - a);",
        "claw.writeMicroseconds(map(a, 0, 180, 1000, 2000));",
        "servos[5].attach(3, 1000, 2000);",
        "display.line(map(a, 0, 180, 0, 320));",
    ] {
        assert_eq!(in_degrees(for_no_joint), [1008, 1472, 1936], "{for_no_joint}");
    }
    assert_eq!(in_degrees("s[i].writeMicroseconds(map(a, 0, 270, 500, 2500));"), [833, 1167, 1500]);
    assert_eq!(in_degrees("for (int i = 0; i < 3; i++) servos[i].attach(pins[i], 500, 2500);"), [1000, 1500, 2000]);
    assert_eq!(
        in_degrees("elbow.attach(2, 600, 2200); base.attach(3); other.attach(10, 500, 2500);"),
        [1008, 1500, 1800]
    );
    assert_eq!(in_degrees("pwm.setPWMFreq(50); pwm.setPWM(i, 0, map(a, 0, 180, 100, 500));"), [976, 1464, 1952]);
    // For 27 MHz the library divides by 132, and a count of the scene's 25 MHz chip then lasts 5.28 µs.
    let counts =
        "int cell5[] = {300, 300, 300}; void setup() { pwm.setOscillatorFrequency(27000000); pwm.setPWMFreq(50); }";
    assert_eq!(pulses_of(counts), [1584; 3]);
}

#[test]
fn a_joint_that_the_table_leaves_out_keeps_its_drawn_angle() {
    let Setup { scene, calibration, .. } = Setup::built_in("tictactoe-uarm", &[]);
    let drawn = calibration.table(&scene);
    let rows: String =
        drawn.iter().map(|(slot, angles)| format!("{slot},{},{},{}\n", angles[0], angles[1], angles[2])).collect();
    for text in [format!("slot,base,shoulder,elbow\n{rows}"), rows] {
        let imported = attempt_on("tictactoe-uarm", "t", &text, &ImportOptions::default()).unwrap().outcome.unwrap();
        assert_eq!((imported.calibration.taught_count(), imported.calibration.table(&scene)), (19, drawn.clone()));
        assert!(imported.describe(&scene).contains("It has no roll"));
    }
}
