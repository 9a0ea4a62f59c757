//! Runs programs in the physics and sums up what the referee saw.

mod exercise;
mod findings;
#[cfg(test)]
mod tests;
pub mod trials;
pub mod tune;

use rayon::prelude::*;

pub use exercise::Exercise;
pub use findings::{Findings, Risks, Tracer};

use crate::referee::{RunError, Setup};

/// Runs the exercises on all cores. `on_each` hears of each one done, and may call the rest off.
pub fn run(
    setup: &Setup,
    exercises: &[Exercise],
    on_each: impl Fn() -> Result<(), RunError> + Sync,
) -> Result<Findings, RunError> {
    let run_one = |exercise: &Exercise| exercise.judge(setup).and_then(|findings| on_each().map(|()| findings));
    // Exercises differ much in length, so each is a job of its own.
    let each: Vec<Findings> = exercises.par_iter().with_max_len(1).map(run_one).collect::<Result<_, _>>()?;
    let mut total = Findings::default();
    each.into_iter().enumerate().for_each(|(index, findings)| total.absorb(index, findings));
    Ok(total)
}
