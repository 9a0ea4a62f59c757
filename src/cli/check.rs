//! `boardtwin check`.

use std::time::Instant;

use serde_json::json;

use super::{
    Outcome,
    args::CheckArgs,
    output::{print, print_faults, progress},
};
use crate::{
    check::{self, Trial},
    referee::{RunError, Setup},
};

pub fn run(args: &CheckArgs) -> Result<Outcome, RunError> {
    let started = Instant::now();
    let setup = Setup::load(&args.robot.options())?;
    let trials = Trial::built_in(&setup.scene);
    let bar = progress(trials.len(), "trials");
    let findings = check::run(&setup, &trials, || {
        bar.inc(1);
        Ok(())
    })?;
    drop(bar);

    let faults: Vec<_> = findings.faults.iter().map(|(_, fault)| fault).collect();
    if args.json {
        print(json!({
            "order": setup.order,
            "transfers": findings.transfers,
            "faults": faults,
            "max_drag_mm": findings.margins.max_drag,
            "min_clearance_mm": findings.margins.min_clearance,
            "max_placement_error_mm": findings.margins.max_placement_error,
            "sim_seconds": findings.sim_time,
            "wall_seconds": started.elapsed().as_secs_f64(),
        }));
    } else {
        print_faults(faults);
        print(format_args!("{} Order: {}.", findings.headline(), setup.order));
        print(findings.describe_margins());
    }
    Ok(Outcome::of_faults(findings.faults.len()))
}
