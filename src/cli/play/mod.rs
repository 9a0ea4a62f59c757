//! `boardtwin play`.

mod tictactoe;

use std::{io::BufRead, time::Instant};

use indicatif::ProgressBar;
use serde_json::json;

use super::{
    Outcome,
    args::{Opponent, PlayArgs},
    output::{print, print_faults, progress, tell},
};
use crate::{
    games::GameResult,
    referee::{Observer, RunError, Setup, Verdict},
};

/// Narrates a single game, or shows the progress of many.
struct Terminal {
    bar: Option<ProgressBar>,
}

impl Terminal {
    fn games_played(&self, count: usize) {
        self.bar.iter().for_each(|bar| bar.set_position(count as u64));
    }

    /// One line from the person playing; none once they have quit.
    fn ask(&mut self, prompt: &str) -> Option<String> {
        tell(prompt);
        let mut line = Vec::new();
        std::io::stdin().lock().read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
        let line =
            String::from_utf8_lossy(&line).trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').to_owned();
        (!["q", "quit"].contains(&line.to_lowercase().as_str())).then_some(line)
    }
}

impl Observer for Terminal {
    fn judged(&mut self, verdict: &Verdict) {
        verdict.faults.iter().for_each(|fault| self.say(&format!("Fault ({}): {fault}", fault.kind)));
    }

    fn say(&mut self, message: &str) {
        if self.bar.is_none() {
            tell(message);
        }
    }
}

pub fn run(args: &PlayArgs) -> Result<Outcome, RunError> {
    let started = Instant::now();
    let setup = Setup::load(&args.robot.options())?;
    let seed = args.robot.seed();
    let is_human = args.opponent == Opponent::Human;
    let games = args.games.unwrap_or(if is_human { usize::MAX } else { 1 });
    let mut terminal = Terminal { bar: (!is_human && games > 1).then(|| progress(games, "games")) };
    let (rig, records) = tictactoe::play(args, &setup, seed, games, &mut terminal)?;
    drop(terminal);

    let sim_time = rig.twin().snapshot().time;
    if args.json {
        print(json!({
            "games": records,
            "faults": rig.faults(),
            "seed": seed,
            "sim_seconds": sim_time,
            "wall_seconds": started.elapsed().as_secs_f64(),
        }));
    } else {
        print_faults(rig.faults());
        let count = |result| records.iter().filter(|record| record.result == result).count();
        print(format_args!(
            "Robot {}, opponent {}, drawn {}, unfinished {}. Faults: {}. Robot time {sim_time:.0}, seed {seed}.",
            count(GameResult::Robot),
            count(GameResult::Opponent),
            count(GameResult::Draw),
            count(GameResult::Unfinished),
            rig.faults().len(),
        ));
    }
    Ok(Outcome::of_faults(rig.faults().len()))
}
