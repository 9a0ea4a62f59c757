//! Plays on after a narrow pass, until a fault comes or is unlikely to.
//!
//! The check's own games may never make the transfer that passed narrowly, and creep adds to it in those that do.

use rayon::prelude::*;

use super::{Exercise, Findings, Watch};
use crate::{
    base::units::Ratio,
    run::RunError,
    session::{Round, Setup},
};

/// A pass allows this chance of a fault in the play that it covers.
const TOLERATED_CHANCE: Ratio = Ratio(0.02);
/// One miss that stands out from the rest is no tail that a forecast could follow. So after a transfer with less
/// margin than this, every round is played.
const VERY_THIN_MARGIN: Ratio = Ratio(0.05);

/// `each` has the findings of each exercise. What undoes their pass is added to one that stands for sustained play.
pub(super) fn after_a_narrow_pass(
    setup: &Setup,
    exercises: &[Exercise],
    each: &mut [Findings],
    watch: &Watch,
) -> Result<(), RunError> {
    if !each.iter().all(Findings::has_passed) || !each.iter().any(|findings| findings.is_narrow) {
        return Ok(());
    }
    let margin_of = |index: usize| each[index].risks.least_margin().0;
    let least_margin = Ratio((0..each.len()).map(margin_of).fold(1.0, f64::min));
    // A narrow one is chosen where there is one, since to make that again alone is to play on again.
    let plays = (0..each.len()).filter(|&index| exercises[index].stands_for_play());
    let Some(play) = plays.max_by_key(|&index| each[index].is_narrow) else { return Ok(()) };

    if let Some(undoing) = play_on(setup, exercises[play].further_play(), least_margin, watch)? {
        let failed = if undoing.faults.is_empty() { Vec::new() } else { vec![exercises[play].clone()] };
        each[play].absorb(0, Findings { exercises: 0, worst: None, failed, ..undoing });
    }
    Ok(())
}

/// The findings that undo a pass, if any do.
fn play_on(
    setup: &Setup,
    rounds: Vec<Round>,
    least_margin: Ratio,
    watch: &Watch,
) -> Result<Option<Findings>, RunError> {
    let mut all = Findings::default();
    let mut played = Ratio(0.0);
    let mut doubt = None;
    for Round { exercises, times_covered } in rounds {
        let judged = exercises.par_iter().map(|exercise| exercise.judge_at_half_the_step(setup, watch));
        for findings in judged.collect::<Result<Vec<_>, _>>()? {
            if !findings.has_passed() {
                return Ok(Some(findings));
            }
            all.absorb(0, findings);
        }
        played = played + times_covered;
        doubt = all.near_misses.forecast(played).filter(|forecast| forecast.chance > TOLERATED_CHANCE);
        let came_very_near = least_margin < VERY_THIN_MARGIN || all.risks.least_margin() < VERY_THIN_MARGIN;
        if doubt.is_none() && !came_very_near {
            break;
        }
    }
    Ok(doubt.map(|forecast| Findings { faults: vec![(0, forecast.into_fault())], ..all }))
}
