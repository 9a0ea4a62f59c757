//! `boardtwin play`.

mod chess;
mod tictactoe;

use std::time::Instant;

use serde_json::json;

use super::{
    Outcome,
    args::{PlayArgs, only_for_chess},
    output::{print, print_faults, tell},
    terminal::Terminal,
};
use crate::{
    document::files,
    games::{GameResult, Layout},
    recording::Recorder,
    referee::{GameRecord, Observer, Rig, RunError, Setup},
    scene::Scene,
};

pub fn run(args: &PlayArgs) -> Result<Outcome, RunError> {
    let started = Instant::now();
    let setup = Setup::load(&args.robot.options())?;
    let lineup = args.lineup.lineup(&setup.scene, args.robot.seed())?;
    only_for_chess(&setup.scene, "--pgn", args.pgn.is_some())?;
    only_for_chess(&setup.scene, "--save", args.save.is_some())?;
    let mut games: Box<dyn Games> = match setup.scene {
        Scene::Arm(_) => Box::new(tictactoe::Match::new(args, &lineup)?),
        Scene::Gantry(_) => Box::new(chess::Match::new(args, &lineup)?),
    };
    let mut terminal = Terminal::new(&args.link);
    terminal.has_human = args.is_human() && args.pgn.is_none();
    args.record.iter().try_for_each(|path| files::require_new(path))?;
    let mut rig = terminal.hook_up(&setup, &games.layout())?;
    terminal.recorder = args
        .record
        .as_ref()
        .map(|path| Recorder::create(path, &setup, lineup.seed, args.link.port.as_deref()))
        .transpose()?;

    let mut outcome = games.play(&mut rig, &mut terminal);
    if rig.is_real() && !rig.is_given_up() {
        outcome = outcome.and(rig.park(&mut terminal));
    }
    if let (Err(error), Some(recorder)) = (&outcome, &mut terminal.recorder) {
        recorder.say(&error.to_string());
    }
    terminal.recorder.take().map(Recorder::finish).transpose()?;
    drop(terminal);
    let mut faults = rig.faults().to_vec();
    match outcome {
        // A refusal is a fault that the twin found in time, so it is reported as one.
        Err(RunError::Refused(fault)) => {
            tell(format_args!("error: {}", RunError::Refused(fault.clone())));
            faults.push(*fault);
        }
        other => other?,
    }

    let (records, seed, sim_time) = (games.records(), lineup.seed, rig.twin().snapshot().time);
    if args.json {
        let wall_time = started.elapsed().as_secs_f64();
        print(
            json!({ "games": records, "faults": faults, "seed": seed, "sim_seconds": sim_time, "wall_seconds": wall_time }),
        );
    } else {
        print_faults(&faults);
        let results = [GameResult::Robot, GameResult::Opponent, GameResult::Draw, GameResult::Unfinished];
        let [won, lost, drawn, unfinished] =
            results.map(|result| records.iter().filter(|record| record.result == result).count());
        let score = format!("Robot {won}, opponent {lost}, drawn {drawn}, unfinished {unfinished}");
        print(format_args!("{score}. Faults: {}. Robot time {sim_time:.0}, seed {seed}.", faults.len()));
    }
    Ok(Outcome::of_faults(faults.len()))
}

/// A series of games whose input has been checked, ready for a robot.
trait Games {
    fn layout(&self) -> Layout;

    fn play(&mut self, rig: &mut Rig, terminal: &mut Terminal) -> Result<(), RunError>;

    fn records(&self) -> &[GameRecord];
}
