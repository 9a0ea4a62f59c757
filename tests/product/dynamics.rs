//! Holding the twin against logs, and fitting it to them. A twin with hidden figures stands in for the real arm.

use std::{fs::File, sync::Arc};

use parquet::{
    data_type::{FloatType, Int64Type},
    file::writer::SerializedFileWriter,
    schema::parser::parse_message_type,
};
use serde_json::Value;

use crate::program::Folder;

const SO101: &str = "tictactoe-so101";
const JOINTS: [&str; 5] = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll"];
const HIDDEN: &str = "--set servos.delay=0.03 --set servos.band=8 --set flaws.joint_friction=(1,1,3,1,1)";
const STEP: f64 = 360.0 / 4096.0;

/// The time, the commands and the measurements.
type Row = (f64, Vec<f64>, Vec<f64>);

/// Each joint swings about its middle for 12 s, ever faster, and each `variety` does so at other rates.
fn swings(middles: &[f64], variety: u32) -> Vec<Row> {
    let row = |tick: u32| {
        let time = f64::from(tick) * 0.02;
        let swing = |(joint, middle): (usize, &f64)| {
            let rate = 0.1 + 0.03 * ((joint as f64 + f64::from(variety) * 1.7) % 5.0);
            middle + 20.0 * (rate * time * time).sin()
        };
        let commands: Vec<f64> = middles.iter().enumerate().map(swing).collect();
        // The twin looks only at the first measurement. The rest need only be no copy of the commands.
        let measured =
            commands.iter().zip(middles).map(|(command, middle)| middle + 0.8 * (command - middle)).collect();
        (time, commands, measured)
    };
    (0..600).map(row).collect()
}

fn so101_swings(variety: u32) -> Vec<Row> {
    swings(&[0.0, -10.0, 20.0, 30.0, 0.0], variety)
}

fn as_csv(joints: &[&str], rows: &[Row]) -> String {
    let headings = |prefix: &str| joints.iter().map(|joint| format!(",{prefix}_{joint}")).collect::<String>();
    let cells = |values: &[f64]| values.iter().map(|value| format!(",{value}")).collect::<String>();
    let lines = rows.iter().map(|(time, commands, measured)| format!("{time}{}{}\n", cells(commands), cells(measured)));
    format!("t{}{}\n{}", headings("cmd"), headings("pos"), lines.collect::<String>())
}

/// The twin's joints at each row, from `compare --trace`.
fn traced(folder: &Folder, scene: &str, joints: &[&str], rows: &[Row]) -> Vec<Vec<f64>> {
    folder.write("commands.csv", as_csv(joints, rows));
    folder.succeeds(&format!("compare {scene} commands.csv --trace trace.csv"));
    let twin = |line: &str| line.split(',').skip(1).take(joints.len()).map(|cell| cell.parse().unwrap()).collect();
    folder.read("trace.csv").lines().skip(1).map(twin).collect()
}

/// The rows as the encoders of the arm in `scene` would have logged them.
fn logged(folder: &Folder, scene: &str, joints: &[&str], rows: &[Row]) -> Vec<Row> {
    let read = |angles: Vec<f64>| angles.iter().map(|angle| (angle / STEP).round() * STEP).collect();
    let row = |((time, commands, _), angles): (&Row, Vec<f64>)| (*time, commands.clone(), read(angles));
    rows.iter().zip(traced(folder, scene, joints, rows)).map(row).collect()
}

fn write_log(folder: &Folder, name: &str, changes: &str, rows: &[Row]) {
    folder.write(name, as_csv(&JOINTS, &logged(folder, &format!("{SO101} {changes}"), &JOINTS, rows)));
}

fn rms(folder: &Folder, arguments: &str) -> f64 {
    folder.run(&format!("compare {arguments} --json")).json(0)["rms_deg"].as_f64().unwrap()
}

/// Whether the range that a fit gives for a figure holds its true value, and not the one that the scene had.
fn has_found(report: &Value, key: &str, truth: f64) -> bool {
    let Some(figure) = report["figures"].as_array().unwrap().iter().find(|figure| figure["key"] == key) else {
        return false;
    };
    let range = figure["range"][0].as_f64().unwrap()..=figure["range"][1].as_f64().unwrap();
    range.contains(&truth) && !range.contains(&figure["was"].as_f64().unwrap())
}

#[test]
fn the_twin_sees_no_measurement_but_the_first() {
    let folder = Folder::new();
    let rows = so101_swings(0);
    let mut others = logged(&folder, &format!("{SO101} {HIDDEN}"), &JOINTS, &rows);
    others[0].2.clone_from(&rows[0].2);
    let trace = traced(&folder, SO101, &JOINTS, &rows);
    assert_eq!(trace, traced(&folder, SO101, &JOINTS, &others));
    assert_eq!((trace.len(), &trace[0]), (rows.len(), &rows[0].2));
}

#[test]
fn a_fit_finds_hidden_figures_and_holds_for_new_motions_under_another_load() {
    let folder = Folder::new();
    for variety in 0..3 {
        write_log(&folder, &format!("{variety}.csv"), HIDDEN, &so101_swings(variety));
    }
    let report = folder.run(&format!("calibrate dynamics {SO101} 0.csv 1.csv 2.csv -o mine.ron --json")).json(0);
    assert!(has_found(&report, "servos.delay", 0.03) && has_found(&report, "flaws.joint_friction.2", 3.0), "{report}");
    let [held_out, before] = ["held_out_deg", "before_deg"].map(|key| report[key].as_f64().unwrap());
    assert!(held_out < 0.15 && before > 0.5, "{report}");

    // The host takes from this how hard it may push a real joint.
    assert!(folder.read("mine.ron").contains("band: 10.8,"));

    // Folded up, the arm's weight pulls the shoulder the other way.
    write_log(&folder, "folded.csv", HIDDEN, &swings(&[40.0, -70.0, -30.0, -40.0, 50.0], 4));
    let [before, after] = [SO101, "mine.ron"].map(|scene| rms(&folder, &format!("{scene} folded.csv")));
    assert!(after < 0.3 && before > 2.0 * after, "{before} {after}");
}

#[test]
fn a_log_says_what_it_cannot_tell_and_shows_a_stop() {
    let folder = Folder::new();
    let mut rows = so101_swings(1);
    for (time, commands, measured) in &mut rows {
        commands[0] = 0.0;
        commands[4] = -80.0 * (*time * 0.8).sin().abs();
        measured[0] = 0.0;
        measured[4] = commands[4].max(-40.0);
    }
    write_log(&folder, "one.csv", &format!("{HIDDEN} --set flaws.stops={{\"wrist_roll\":(-40,100)}}"), &rows);
    let report = folder.run(&format!("calibrate dynamics {SO101} one.csv -o mine.ron --json")).json(0);
    let undetermined = report["undetermined"].as_array().unwrap();
    assert!(
        undetermined.contains(&"flaws.joint_friction.0".into()) && !undetermined.contains(&"servos.delay".into()),
        "{report}"
    );
    let scene = folder.read("mine.ron");
    assert!(scene.contains("{\"wrist_roll\": (-40") && scene.contains("joint_friction: (1,"), "{scene}");
}

#[test]
fn a_still_arm_and_a_glitch_tell_nothing() {
    let folder = Folder::new();
    let mut rows = so101_swings(0);
    for (_, commands, measured) in &mut rows {
        *commands = vec![0.0, 0.0, 28.0, 0.0, 0.0];
        *measured = vec![-0.5, 0.8, 33.0, -0.4, -0.8];
    }
    rows[100].2[2] = 118.0;
    folder.write("still.csv", as_csv(&JOINTS, &rows));
    let report = folder.run(&format!("calibrate dynamics {SO101} still.csv -o mine.ron --json")).json(0);
    assert!(report["figures"] == Value::Array(Vec::new()) && report["stops"].is_null(), "{report}");
}

#[test]
fn a_fit_that_does_not_help_changes_nothing() {
    let folder = Folder::new();
    // These two logs are of different arms, so each misleads about the other.
    write_log(&folder, "quick.csv", "--set servos.band=7", &so101_swings(0));
    write_log(&folder, "slow.csv", "--set servos.band=15", &so101_swings(0));
    let run = folder.succeeds(&format!("calibrate dynamics {SO101} quick.csv slow.csv -o mine.ron"));
    assert!(run.output.contains("Fitting does not help"), "{}", run.output);
    assert_eq!(rms(&folder, "mine.ron slow.csv"), rms(&folder, &format!("{SO101} slow.csv")));
}

#[test]
fn hobby_servos_are_fitted_too() {
    let (folder, joints) = (Folder::new(), ["base", "shoulder", "elbow"]);
    for variety in 0..2 {
        let rows = logged(&folder, "tictactoe --set servos.delay=0.06", &joints, &swings(&[90.0, 80.0, 60.0], variety));
        folder.write(&format!("{variety}.csv"), as_csv(&joints, &rows));
    }
    let report = folder.run("calibrate dynamics tictactoe 0.csv 1.csv -o mine.ron --json").json(0);
    assert!(report["held_out_deg"].as_f64().unwrap() < report["before_deg"].as_f64().unwrap() / 3.0, "{report}");
    folder.succeeds("play mine.ron --opponent random --seed 1");
}

#[test]
fn a_recording_has_what_the_servos_were_really_sent() {
    let folder = Folder::new();
    folder.succeeds(&format!("play {SO101} --opponent random --seed 1 --record run.mcap"));
    let report = folder.run(&format!("compare {SO101} run.mcap --json --report <b>.html")).json(0);
    let [twin, commanded] = ["rms_deg", "commanded_rms_deg"].map(|key| report[key].as_f64().unwrap());
    assert!(twin < 0.3 && commanded > 3.0 * twin && report["basis"] == "simulated", "{report}");
    assert_eq!(folder.read("<b>.html").matches("polyline class=\"twin\"").count(), JOINTS.len());

    folder.succeeds("play tictactoe --opponent random --seed 1 --record hobby.mcap");
    folder.run("compare tictactoe hobby.mcap").fails(2, "no measurements");
    folder.run("compare tictactoe run.mcap").fails(2, "another robot");
}

/// Writes one episode as LeRobot does, with a gripper, and with so many degrees in each unit.
fn write_episode(folder: &Folder, name: &str, rows: &[Row], degrees_per_unit: f64) {
    let list =
        |name: &str| format!("optional group {name} (LIST) {{ repeated group list {{ optional float element; }} }}");
    let schema = format!(
        "message schema {{ {} {} required float timestamp; required int64 episode_index; }}",
        list("action"),
        list("observation.state")
    );
    let schema = Arc::new(parse_message_type(&schema).unwrap());
    let mut file = SerializedFileWriter::new(File::create(folder.path(name)).unwrap(), schema, Arc::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    // The wrist's roll has its zero this far from the middle of its range.
    let off_middle = [0.0, 0.0, 0.0, 0.0, 2.789];
    let in_units = |angles: &[f64]| -> Vec<f32> {
        angles
            .iter()
            .zip(off_middle)
            .map(|(angle, off)| ((angle - off) / degrees_per_unit) as f32)
            .chain([50.0])
            .collect()
    };
    let actions: Vec<f32> = rows.iter().flat_map(|row| in_units(&row.1)).collect();
    let states: Vec<f32> = rows.iter().flat_map(|row| in_units(&row.2)).collect();
    for values in [actions, states] {
        let repetitions: Vec<i16> = (0..values.len()).map(|index| i16::from(index % 6 != 0)).collect();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<FloatType>().write_batch(&values, Some(&vec![3; values.len()]), Some(&repetitions)).unwrap();
        column.close().unwrap();
    }
    let mut column = group.next_column().unwrap().unwrap();
    let times: Vec<f32> = rows.iter().map(|row| row.0 as f32).collect();
    column.typed::<FloatType>().write_batch(&times, None, None).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int64Type>().write_batch(&vec![0; rows.len()], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    file.close().unwrap();
}

#[test]
fn every_form_of_a_log_gives_the_same_result() {
    let folder = Folder::new();
    let rows = logged(&folder, &format!("{SO101} {HIDDEN}"), &JOINTS, &so101_swings(0));
    let clean = as_csv(&JOINTS, &rows);
    let radians = |values: &[f64]| values.iter().map(|value| value.to_radians()).collect();
    let in_radians: Vec<Row> = rows.iter().map(|row| (row.0, radians(&row.1), radians(&row.2))).collect();
    folder.write("clean.csv", &clean);
    folder.write(
        "german.csv",
        format!("\u{feff}Arm\r\n{}", clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n")),
    );
    folder.write("radians.csv", as_csv(&JOINTS, &in_radians));
    write_episode(&folder, "degrees.parquet", &rows, 1.0);
    std::fs::create_dir_all(folder.path("set/data/chunk-000")).unwrap();
    write_episode(&folder, "set/data/chunk-000/file-000.parquet", &rows, 1.3);

    let expected = rms(&folder, &format!("{SO101} clean.csv"));
    for log in ["german.csv", "radians.csv --unit radians", "degrees.parquet", "set"] {
        let found = rms(&folder, &format!("{SO101} {log}"));
        assert!((found - expected).abs() < 0.01 && found > 0.5, "{log}: {found} and not {expected}");
    }
    write_episode(&folder, "radians.parquet", &rows, 1.0_f64.to_degrees());
    for log in ["radians.csv", "radians.parquet"] {
        folder.run(&format!("compare {SO101} {log}")).fails(2, "--unit radians");
    }
    assert!(folder.succeeds(&format!("compare {SO101} clean.csv german.csv")).output.contains("Read 1 log of"));
}

#[test]
fn a_log_that_cannot_be_used_is_refused_with_its_cause() {
    let folder = Folder::new();
    let rows = logged(&folder, SO101, &JOINTS, &so101_swings(0));
    let changed = |change: &dyn Fn(&Row, &Row) -> Row| {
        as_csv(&JOINTS, &rows.windows(2).map(|pair| change(&pair[0], &pair[1])).collect::<Vec<_>>())
    };
    let clean = as_csv(&JOINTS, &rows);
    let cases = [
        (changed(&|row, next| (row.0, next.2.clone(), row.2.clone())), "only copies of its measurements"),
        (
            changed(&|row, next| (next.0, row.2.iter().map(|angle| angle + 0.004).collect(), next.2.clone())),
            "only copies",
        ),
        (changed(&|row, _| (row.0, row.1.clone(), rows[0].2.clone())), "shoulder_pan never follows its commands"),
        (changed(&|row, _| (row.0, vec![1e300; 5], row.2.clone())), "shoulder_pan is sent to"),
        (changed(&|row, _| (row.0, row.1.iter().map(|angle| angle + 30.0).collect(), row.2.clone())), "from one zero"),
        (changed(&|row, _| (row.0.floor(), row.1.clone(), row.2.clone())), "the time of the row before"),
        (changed(&|row, _| (row.0 * 1000.0, row.1.clone(), row.2.clone())), "write `t` in seconds"),
        (changed(&|row, _| (row.0, row.1.clone(), vec![2048.0; 5])), "shoulder_pan is measured at 2048"),
        (changed(&|row, _| (row.0 % 5.0, row.1.clone(), row.2.clone())), "bad.csv:252: the time goes back"),
        (clean.replace("pos_elbow_flex", "pos_elbow"), "no column is headed `pos_elbow_flex`"),
        (clean.replacen("\n0.04,", "\nsoon,", 1), "bad.csv:4: this line does not have one number"),
        (format!("{clean}1e9,0,0,0,0,0,0,0,0,0,0"), "the limit for a gap"),
        (as_csv(&JOINTS, &rows[..3]), "at least 10"),
    ];
    for (text, cause) in cases {
        folder.write("bad.csv", text);
        folder.run(&format!("calibrate dynamics {SO101} bad.csv -o mine.ron")).fails(2, cause);
    }
    assert!(!folder.path("mine.ron").exists());
    folder.write("clean.csv", &clean);
    folder.write("text.parquet", &clean);
    folder.run(&format!("compare {SO101} text.parquet")).fails(2, "cannot be read as LeRobot's episodes");
    folder.run(&format!("compare {SO101} clean.csv --trace clean.csv --force")).fails(2, "one of the logs");
    folder.run("compare chess clean.csv").fails(2, "steppers");
}
