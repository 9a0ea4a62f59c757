//! How close the twin comes to logs of a real SO-101, and how long fitting it takes.

use crate::measure::run;

const FOLDS: usize = 5;

/// `BOARDTWIN_MOTIONS` names a folder of CSV logs. Each is scored by a scene that was fitted to four fifths of the others.
pub fn real_motions() {
    let Some(folder) = std::env::var_os("BOARDTWIN_MOTIONS") else {
        println!("  skipped: set BOARDTWIN_MOTIONS to a folder of logs");
        return;
    };
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let mut logs: Vec<String> = paths.filter(|path| path.ends_with(".csv")).collect();
    logs.sort();
    let scratch = tempfile::tempdir().unwrap();
    let scene = scratch.path().join("fitted.ron").display().to_string();
    let fit = |logs: &str| run(&format!("calibrate dynamics tictactoe-so101 {logs} -o {scene}"));

    let (report, memory) = fit(&logs.join(" "));
    let [seconds, before, held_out] =
        ["fit_seconds", "before_deg", "held_out_deg"].map(|key| report[key].as_f64().unwrap());
    println!(
        "  all logs: {seconds:.0} s, {:.0} MB, {before:.2}° before, {held_out:.2}° held out",
        memory.unwrap_or(f64::NAN)
    );

    let mut scores = Vec::new();
    for fold in 0..FOLDS {
        let dealt = |is_held_out: bool| {
            let chosen = logs.iter().enumerate().filter(|(index, _)| (index % FOLDS == fold) == is_held_out);
            chosen.map(|(_, log)| log.as_str()).collect::<Vec<_>>().join(" ")
        };
        fit(&dealt(false));
        for log in run(&format!("compare {scene} {}", dealt(true))).0["logs"].as_array().unwrap() {
            scores.push((log["rms_deg"].as_f64().unwrap(), log["rows"].as_f64().unwrap(), log["name"].to_string()));
        }
    }
    scores.sort_by(|one, other| other.0.total_cmp(&one.0));
    let pooled = |scores: &[(f64, f64, String)]| {
        let squares: f64 = scores.iter().map(|(rms, rows, _)| rms * rms * rows).sum();
        (squares / scores.iter().map(|(_, rows, _)| rows).sum::<f64>()).sqrt()
    };
    let (worst, _, name) = &scores[0];
    println!("  unseen logs: {:.2}°, and the median log {:.2}°", pooled(&scores), scores[scores.len() / 2].0);
    println!("  without {name}, which has {worst:.2}°: {:.2}°", pooled(&scores[1..]));
}
