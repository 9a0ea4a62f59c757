//! `boardtwin play`.

mod chess;
mod tabletop;

use std::time::Instant;

use serde_json::json;

use super::{
    Outcome,
    args::{PlayArgs, only_for},
    output::{print, print_faults, tell},
    standalone,
    terminal::Terminal,
};
use crate::{
    device::chip::Firmware,
    document::{InputError, files},
    games::{Game, GameResult, Layout},
    recording::Recorder,
    referee::{Fault, GameRecord, Lineup, Observer, Rig, RunError, Setup},
    scene::Scene,
    units::Seconds,
};

/// What a run of games came to.
struct Played {
    records: Vec<GameRecord>,
    faults: Vec<Fault>,
    sim_time: Seconds,
}

pub fn run(args: &PlayArgs) -> Result<Outcome, RunError> {
    let (started, setup) = (Instant::now(), args.game.setup()?);
    let (game, opponent) = (setup.scene.game(), args.opponent.clone().filter(|name| name != "human"));
    let lineup = Lineup { opponent, ..args.game.lineup.lineup(game, args.game.robot.seed())? };
    only_for(&[Game::Hexapawn], game, "--new-tournament", args.new_tournament)?;
    only_for(&[Game::Chess], game, "--pgn", args.pgn.is_some())?;
    only_for(&[Game::Chess], game, "--save", args.save.is_some())?;
    args.script.require_standalone(&setup)?;
    args.game.record.iter().try_for_each(|path| files::require_new(path))?;
    let Played { records, faults, sim_time } = match setup.standalone() {
        Some(firmware) => play_sketch(args, &setup, firmware)?,
        None => play_games(args, &setup, &lineup)?,
    };
    let seed = lineup.seed;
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
        let score = match game {
            Game::Klondike => format!("Won {won}, lost {lost}, unfinished {unfinished}"),
            _ => format!("Robot {won}, opponent {lost}, drawn {drawn}, unfinished {unfinished}"),
        };
        print(format_args!("{score}. Faults: {}. Robot time {sim_time:.0}, seed {seed}.", faults.len()));
    }
    Ok(Outcome::of_faults(faults.len()))
}

fn play_sketch(args: &PlayArgs, setup: &Setup, firmware: &Firmware) -> Result<Played, RunError> {
    if !args.is_human(setup.scene.game())
        || args.games.is_some()
        || args.tidy
        || args.pgn.is_some()
        || args.game.lineup.player.is_some()
    {
        let problem = "this firmware is a stand-alone sketch, so it chooses its own moves and takes only keys";
        return Err(InputError::new(problem, "play it with --keys, or type them").into());
    }
    let mut terminal = Terminal::new(&args.game.link);
    terminal.recorder = args.game.record.as_ref().map(|path| Recorder::create(path, setup, 0, None)).transpose()?;
    let robot = standalone::run(setup, firmware, &args.script, true, &mut terminal);
    terminal.recorder.take().map(Recorder::finish).transpose()?;
    let robot = robot?;
    Ok(Played {
        records: vec![GameRecord::read(&robot.plant)],
        faults: robot.tally.faults,
        sim_time: robot.plant.snapshot().time,
    })
}

fn play_games(args: &PlayArgs, setup: &Setup, lineup: &Lineup) -> Result<Played, RunError> {
    let mut games: Box<dyn Games> = match setup.scene {
        Scene::Arm(ref arm) => Box::new(tabletop::Match::new(args, arm.game, lineup)?),
        Scene::Gantry(_) => Box::new(chess::Match::new(args, lineup)?),
    };
    let mut terminal = Terminal::new(&args.game.link);
    terminal.has_human = args.is_human(setup.scene.game()) && args.pgn.is_none();
    let mut rig = terminal.hook_up(setup, &games.layout())?;
    terminal.recorder = args
        .game
        .record
        .as_ref()
        .map(|path| Recorder::create(path, setup, lineup.seed, args.game.link.port.as_deref()))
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

    Ok(Played { records: games.records().to_vec(), faults, sim_time: rig.twin().snapshot().time })
}

/// A series of games whose input has been checked, ready for a robot.
trait Games {
    fn layout(&self) -> Layout;

    fn play(&mut self, rig: &mut Rig, terminal: &mut Terminal) -> Result<(), RunError>;

    fn records(&self) -> &[GameRecord];
}
