//! `boardtwin play`.

mod chess;
mod tictactoe;

use std::{io::BufRead, time::Instant};

use indicatif::ProgressBar;
use serde_json::json;

use super::{
    Outcome,
    args::{PlayArgs, only_for_chess},
    output::{print, print_faults, progress, tell},
};
use crate::{
    games::GameResult,
    referee::{Observer, RunError, Setup, Verdict},
    scene::Scene,
};

/// Narrates a single game, or shows the progress of many.
#[derive(Default)]
struct Terminal {
    bar: Option<ProgressBar>,
    has_quit: bool,
}

impl Terminal {
    /// `count` is none if it is not known.
    fn expect_games(&mut self, count: Option<usize>) {
        self.bar = (count != Some(1)).then(|| progress(count.unwrap_or(0), "games"));
    }

    fn games_played(&self, count: usize) {
        self.bar.iter().for_each(|bar| bar.set_position(count as u64));
    }

    /// One line from the person playing; none at the end of the input.
    fn read_line(&mut self, prompt: &str) -> Option<String> {
        tell(prompt);
        let mut line = Vec::new();
        std::io::stdin().lock().read_until(b'\n', &mut line).ok().filter(|&length| length > 0)?;
        Some(String::from_utf8_lossy(&line).trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').to_owned())
    }

    /// Like `read_line`, and none once they have quit.
    fn ask(&mut self, prompt: &str) -> Option<String> {
        let line = self.read_line(prompt).filter(|line| !["q", "quit"].contains(&line.to_lowercase().as_str()));
        self.has_quit = line.is_none();
        line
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
    let (lineup, mut terminal) = (args.lineup.lineup(&setup.scene, seed)?, Terminal::default());
    only_for_chess(&setup.scene, "--pgn", args.pgn.is_some())?;
    only_for_chess(&setup.scene, "--save", args.save.is_some())?;
    let (rig, records) = match setup.scene {
        Scene::Arm(_) => tictactoe::play(args, &setup, &lineup, &mut terminal)?,
        Scene::Gantry(_) => chess::play(args, &setup, &lineup, &mut terminal)?,
    };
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
