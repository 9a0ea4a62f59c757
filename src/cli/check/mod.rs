//! `boardtwin check`.

mod trials;

use std::{path::Path, time::Instant};

use serde_json::json;

use super::{
    Outcome,
    args::{CheckArgs, only_for},
    output::{print, print_faults, progress, tell},
    pgn_file, standalone,
    terminal::Terminal,
};
use crate::{
    check::{
        self, Exercise, Findings, Tracer,
        trials::{Outlook, Trial},
    },
    document::{InputError, files},
    games::Game,
    referee::{RunError, Setup},
    report::Report,
};

/// Exercises held in memory at once.
const BATCH: usize = 256;

type Exercises = Box<dyn Iterator<Item = Result<Exercise, InputError>>>;

pub fn run(args: &CheckArgs) -> Result<Outcome, RunError> {
    let (started, setup) = (Instant::now(), args.chip.setup(&args.robot)?);
    args.script.require_standalone(&setup)?;
    only_for(&[Game::Chess], setup.scene.game(), "--pgn", args.pgn.is_some())?;
    args.report.iter().try_for_each(|path| require_page(path))?;
    let needs_program =
        args.pgn.is_some() || args.trials.is_some() || args.trial.is_some() || args.tune || args.report.is_some();
    if setup.standalone().is_some() && needs_program {
        let remedy = "leave out --pgn, --trials, --trial, --tune and --report";
        return Err(InputError::new("a stand-alone sketch chooses its own moves", remedy).into());
    }
    let (seed, mut extras) = (args.robot.seed(), serde_json::Map::new());
    let (setup, mut outlook) = if args.tune { trials::tune(args, setup, seed, &mut extras)? } else { (setup, None) };
    let findings = judge(args, &setup)?;
    if let Some(count) = args.trials.filter(|_| outlook.is_none()) {
        outlook = Some(trials::run(args, &setup, seed, count)?);
    }

    let mut faults: Vec<_> = findings.faults.iter().map(|(_, fault)| fault).collect();
    if args.json {
        faults.extend(outlook.iter().flat_map(|outlook| &outlook.failures).map(|(.., fault)| fault));
        let mut report = json!({
            "order": setup.standalone().is_none().then_some(&setup.order),
            "transfers": findings.transfers,
            "faults": faults,
            "max_drag_mm": findings.margins.max_drag,
            "max_lag_mm": findings.margins.max_lag,
            "max_aim_error_mm": findings.margins.max_aim_error,
            "min_clearance_mm": findings.margins.min_clearance,
            "max_placement_error_mm": findings.margins.max_placement_error,
            "min_margin": setup.standalone().is_none().then(|| findings.risks.least_margin()),
            "sim_seconds": findings.sim_time,
            "wall_seconds": started.elapsed().as_secs_f64(),
        });
        let more = outlook.iter().flat_map(|outlook| trials::as_json(outlook, seed)).chain(extras);
        more.for_each(|(key, value)| report[key] = value);
        print(report);
    } else {
        print_faults(faults);
        let subject = setup
            .standalone()
            .map_or(format!("Order: {}", setup.order), |sketch| format!("Sketch: {}", sketch.image.name));
        print(format_args!("{} {subject}.\n{}", findings.headline(), findings.describe_margins()));
        outlook.iter().for_each(|outlook| trials::print_outlook(args, outlook, seed));
    }
    if let Some(path) = &args.report {
        write_report(path, args, &setup, &findings, outlook.as_ref())?;
    }
    Ok(Outcome::of_faults(findings.faults.len() + outlook.map_or(0, |outlook| outlook.failed)))
}

/// The exercises, and how many there are if that is known.
fn exercises(pgn: Option<&Path>, setup: &Setup) -> Result<(usize, Exercises), InputError> {
    let Some(path) = pgn else {
        let all = Exercise::built_in(&setup.scene)?;
        return Ok((all.len(), Box::new(all.into_iter().map(Ok))));
    };
    let file = pgn_file::open(path)?;
    let games = (1..).zip(file.games).map(|(number, game)| {
        Ok(Exercise::Game { name: format!("game {number}"), game: Box::new(game?), tidies: false })
    });
    Ok((file.count.unwrap_or(0), Box::new(games)))
}

/// What trials draw from.
pub fn pool(pgn: Option<&Path>, setup: &Setup) -> Result<Vec<Exercise>, InputError> {
    const MAX_GAMES: usize = 1000;
    exercises(pgn, setup)?.1.take(MAX_GAMES).collect()
}

fn judge(args: &CheckArgs, setup: &Setup) -> Result<Findings, RunError> {
    if let Some(firmware) = setup.standalone() {
        let robot = standalone::run(setup, firmware, &args.script, false, &mut Terminal::new(&Default::default()))?;
        return Ok(Tracer::default().findings(&robot.tally, &robot.plant));
    }
    if let Some(seed) = args.trial {
        let trial = Trial::draw(setup, &pool(args.pgn.as_deref(), setup)?, seed);
        tell(format_args!("Trial {seed}: {}.", trial.describe()));
        return trial.judge();
    }
    let (count, mut exercises) = exercises(args.pgn.as_deref(), setup)?;
    let (bar, mut total) = (progress(count, "runs"), Findings::default());
    loop {
        let size = if args.fail_fast { rayon::current_num_threads() } else { BATCH };
        let batch: Vec<Exercise> = exercises.by_ref().take(size).collect::<Result<_, _>>()?;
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

/// A report is written again after every change, so only a file that is no web page is kept safe.
fn require_page(path: &Path) -> Result<(), InputError> {
    if path.extension().is_some_and(|extension| extension == "html" || extension == "htm") {
        files::require_folder(path)
    } else {
        files::require_new(path)
    }
}

fn write_report(
    path: &Path,
    args: &CheckArgs,
    setup: &Setup,
    findings: &Findings,
    outlook: Option<&Outlook>,
) -> Result<(), RunError> {
    let with_order = |order: &str| {
        let other = || judge(args, &setup.with_order(order.to_owned())?);
        (
            order.to_owned(),
            if order == setup.order { Ok(findings.clone()) } else { other().map_err(|why| why.to_string()) },
        )
    };
    let orders = setup.scene.orders().into_iter().map(with_order).collect();
    let mut failure = None;
    if let Some((seed, ..)) =
        outlook.and_then(|outlook| outlook.failures.first()).filter(|_| findings.faults.is_empty())
    {
        let trial = Trial::draw(setup, &pool(args.pgn.as_deref(), setup)?, *seed);
        let found = trial.judge()?;
        failure = Some((trial, found));
    }
    let (name, arguments) = (&args.robot.scene.scene, &trials::arguments_to_repeat(args));
    let page = Report { name, arguments, setup, findings, outlook, failure, orders }.to_html()?;
    files::write(path, page.as_bytes())?;
    tell(format_args!("Wrote {}.", path.display()));
    Ok(())
}
