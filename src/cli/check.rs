//! `boardtwin check`.

use std::time::Instant;

use serde_json::json;

use super::{
    Outcome,
    args::{CheckArgs, only_for},
    output::{print, print_faults, progress},
    pgn_file, standalone,
    terminal::Terminal,
};
use crate::{
    check::{self, Findings, Trial},
    document::InputError,
    games::{self, chess::Game},
    referee::{RunError, Setup},
};

/// Trials held in memory at once.
const BATCH: usize = 256;

pub fn run(args: &CheckArgs) -> Result<Outcome, RunError> {
    let started = Instant::now();
    let setup = args.chip.setup(&args.robot)?;
    args.script.require_standalone(&setup)?;
    only_for(&[games::Game::Chess], setup.scene.game(), "--pgn", args.pgn.is_some())?;
    let findings = match (setup.standalone(), &args.pgn) {
        (Some(_), Some(_)) => {
            return Err(InputError::new("a stand-alone sketch chooses its own moves", "leave --pgn out").into());
        }
        (Some(firmware), None) => {
            let robot =
                standalone::run(&setup, firmware, &args.script, false, &mut Terminal::new(&Default::default()))?;
            Findings::of(&robot.tally, &robot.plant)
        }
        (None, Some(path)) => {
            let file = pgn_file::open(path)?;
            let trial = |(index, game): (usize, Result<Game, InputError>)| {
                Ok(Trial::Game { name: format!("game {}", index + 1), game: Box::new(game?), tidies: false })
            };
            run_in_batches(args, &setup, file.count.unwrap_or(0), file.games.enumerate().map(trial))?
        }
        (None, None) => {
            let trials = Trial::built_in(&setup.scene)?;
            run_in_batches(args, &setup, trials.len(), trials.into_iter().map(Ok))?
        }
    };

    let faults: Vec<_> = findings.faults.iter().map(|(_, fault)| fault).collect();
    if args.json {
        print(json!({
            "order": setup.standalone().is_none().then_some(&setup.order),
            "transfers": findings.transfers,
            "faults": faults,
            "max_drag_mm": findings.margins.max_drag,
            "max_lag_mm": findings.margins.max_lag,
            "max_aim_error_mm": findings.margins.max_aim_error,
            "min_clearance_mm": findings.margins.min_clearance,
            "max_placement_error_mm": findings.margins.max_placement_error,
            "sim_seconds": findings.sim_time,
            "wall_seconds": started.elapsed().as_secs_f64(),
        }));
    } else {
        print_faults(faults);
        let subject = setup
            .standalone()
            .map_or(format!("Order: {}", setup.order), |sketch| format!("Sketch: {}", sketch.image.name));
        print(format_args!("{} {subject}.", findings.headline()));
        print(findings.describe_margins());
    }
    Ok(Outcome::of_faults(findings.faults.len()))
}

fn run_in_batches(
    args: &CheckArgs,
    setup: &Setup,
    count: usize,
    mut trials: impl Iterator<Item = Result<Trial, InputError>>,
) -> Result<Findings, RunError> {
    let (bar, mut total) = (progress(count, "trials"), Findings::default());
    loop {
        let batch: Vec<Trial> = trials
            .by_ref()
            .take(if args.fail_fast { rayon::current_num_threads() } else { BATCH })
            .collect::<Result<_, _>>()?;
        if batch.is_empty() || (args.fail_fast && !total.faults.is_empty()) {
            return Ok(total);
        }
        let count_one = || {
            bar.inc(1);
            Ok(())
        };
        total.absorb(0, check::run(setup, &batch, count_one)?);
    }
}
