//! Each command that the program recommends runs as it is printed.

use crate::program::{Folder, Run, finish};

/// The commands that a run printed between backquotes, or on a line of their own.
fn recommended(run: &Run) -> Vec<String> {
    let text = format!("{}{}", run.output, run.messages);
    let parts = text.split(['`', '\n']).map(str::trim);
    parts.filter_map(|part| part.strip_prefix("boardtwin ")).map(str::to_owned).collect()
}

/// Runs what `arguments` recommends. None of it may be refused, and `wanted` must be among it.
#[track_caller]
fn follow(folder: &Folder, arguments: &str, wanted: &str) {
    let run = folder.run(arguments);
    let commands = recommended(&run);
    assert!(commands.iter().any(|command| command.contains(wanted)), "{arguments}: {}{}", run.output, run.messages);
    for command in commands {
        let followed = finish(folder.command("").args(shlex::split(&command).unwrap()), "");
        assert!(matches!(followed.status, Some(0 | 1)), "{command}: {}", followed.messages);
    }
}

#[test]
fn a_surveyed_gantry_can_be_kept_as_a_scene() {
    let (folder, flaws) = (Folder::new(), "--set flaws.origin=(4,-5) --set flaws.rotation=1.5");
    folder.write("game.pgn", "1. a4 h5 2. Ra3 Rh6");
    follow(&folder, &format!("calibrate auto chess {flaws} -o mine.ron"), "--scene-out fitted.ron");
    std::fs::remove_file(folder.path("fitted.ron")).unwrap();
    follow(&folder, "check chess --pgn game.pgn --calibration mine.ron", "--scene-out fitted.ron");
    folder.succeeds("check fitted.ron --pgn game.pgn --calibration mine.ron");
    assert_eq!(
        folder.run("check fitted.ron --pgn game.pgn --calibration mine.ron --set flaws.origin=(0,0)").status,
        Some(1)
    );
}

#[test]
fn a_mistaught_slot_is_named_as_the_cause_and_the_advice_mends_it() {
    let folder = Folder::new();
    let table = folder.run("calibrate export tictactoe --format csv").output;
    folder.write("table.csv", table.replace("\n5,90,", "\n5,91.5,"));
    folder.succeeds("calibrate import tictactoe table.csv -o mine.ron");
    let check = "check tictactoe --calibration mine.ron";
    assert!(folder.run(&format!("{check} --explain")).output.contains("Slot 5 is mistaught"));
    follow(&folder, check, "--replace suspects");
    folder.succeeds(check);
}

#[test]
fn the_advice_on_a_calibration_that_does_not_suit_its_scene_runs() {
    let (folder, flawed) = (Folder::new(), "tictactoe --set flaws.zero=(4,-5,3)");
    folder.succeeds(&format!("calibrate teach {flawed} -o six.ron --simulated-owner 6 --seed 1"));
    follow(&folder, "check tictactoe --calibration six.ron --fail-fast", "--scene-out");
    folder.succeeds(&format!("calibrate teach {flawed} -o one.ron --simulated-owner 1 --seed 1"));
    follow(&folder, "check tictactoe --calibration one.ron --fail-fast", "calibrate teach");
}
