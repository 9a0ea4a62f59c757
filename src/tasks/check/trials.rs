//! A trial is one robot, drawn from the scene's tolerances, making a sample of the check's moves and its games in a
//! row. Its controller still believes what it did, so nothing is calibrated anew.

use std::slice::from_ref;

use nalgebra::{DMatrix, DVector};
use rand::{RngExt, seq::IndexedRandom};
use rayon::prelude::*;

use super::{Exercise, Findings, Risks, Watch, experiment::Lab};
use crate::{
    base::{
        document::InputError,
        rate::Rate,
        units::{Ratio, Seconds, dice},
    },
    run::{Fault, RunError},
    session::Setup,
};

const TRANSFERS_IN_A_TRIAL: usize = 10;
/// Trials held in memory at once.
const BATCH: usize = 50;
/// This many failed trials are listed, and looked into.
const FAILURES_KEPT: usize = 12;

pub struct Trial {
    pub seed: u64,
    /// Where each flaw lies in its tolerance.
    shares: Vec<f64>,
    pub setup: Setup,
    pub exercises: Vec<Exercise>,
}

impl Trial {
    /// The seed of a run's trial with this index, short enough to type.
    pub fn seed(run: u64, index: usize) -> u64 {
        dice(run, index as u64 + 1).random::<u32>().into()
    }

    /// Without tolerances every trial would be the nominal robot.
    pub fn require_tolerances(setup: &Setup) -> Result<(), InputError> {
        if setup.scene.has_tolerances() {
            return Ok(());
        }
        Err(InputError::new("the scene has no `tolerances`", "copy them from what `boardtwin scene new` prints"))
    }

    pub fn draw(setup: &Setup, pool: &[Exercise], seed: u64) -> Self {
        let mut dice = dice(seed, 0);
        let shares: Vec<f64> = setup.scene.varying_flaws().iter().map(|_| dice.random_range(-1.0..1.0)).collect();
        let count = if matches!(pool.first(), Some(Exercise::Game { .. })) { 1 } else { TRANSFERS_IN_A_TRIAL };
        let (play, others): (Vec<&Exercise>, Vec<&Exercise>) =
            pool.iter().partition(|exercise| matches!(exercise, Exercise::Play(_)));
        let exercises = others.sample(&mut dice, count).chain(&play).map(|&exercise| exercise.clone()).collect();
        Self { seed, setup: setup.built_as(setup.scene.varied(&shares)), shares, exercises }
    }

    /// The same robot with its flaws written into its scene's text, so that they can be changed like any key.
    pub fn robot(&self) -> Result<Setup, InputError> {
        let flaws: Vec<_> = self.setup.scene.flaws_and_ideals().into_iter().map(|(flaw, _)| flaw).collect();
        self.setup.changed(&flaws)
    }

    pub fn judge(&self) -> Result<Findings, RunError> {
        super::run_each(&self.setup, &self.exercises, &Watch::default()).map(Findings::sum)
    }

    pub fn describe(&self) -> String {
        let flaws = self.setup.scene.varying_flaws();
        flaws.iter().map(|(name, value, unit)| format!("{name} {value:.2}{unit}")).collect::<Vec<_>>().join(", ")
    }
}

/// What one tolerance does to the robot.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub name: &'static str,
    /// The margin lost between the middle of the tolerance and its worse end, by least squares.
    pub margin_lost: Ratio,
    pub is_worse_when_higher: bool,
    /// How many of the failures looked into pass once this flaw alone is taken away.
    pub cures: usize,
}

/// Running sums for fitting the margin as a constant plus a multiple of each share.
#[derive(Default, Clone)]
struct Regression {
    xx: DMatrix<f64>,
    xy: DVector<f64>,
    yy: f64,
}

impl Regression {
    fn add(&mut self, shares: &[f64], margin: f64) {
        let x = DVector::from_column_slice(shares).push(1.0);
        self.xx.resize_mut(x.len(), x.len(), 0.0);
        self.xy.resize_vertically_mut(x.len(), 0.0);
        self.xx = &self.xx + &x * x.transpose();
        self.xy = &self.xy + &x * margin;
        self.yy += margin * margin;
    }

    /// A share's slope, or 0 if that is within three standard errors of nothing.
    fn slope(&self, share: usize, count: usize) -> f64 {
        let freedom = count.saturating_sub(self.xy.len());
        if freedom <= 2 {
            return 0.0;
        }
        let Some(inverse) = self.xx.clone().try_inverse() else { return 0.0 };
        let slopes = &inverse * &self.xy;
        let variance = (self.yy - slopes.dot(&self.xy)).max(1e-9) / freedom as f64 * inverse[(share, share)];
        if slopes[share].powi(2) > 9.0 * variance { slopes[share] } else { 0.0 }
    }
}

#[derive(Clone, Default)]
pub struct TrialStats {
    pub failed: usize,
    pub trials: usize,
    /// Someone stopped it before all its trials were done.
    pub is_stopped: bool,
    pub transfers: usize,
    pub sim_time: Seconds,
    pub risks: Risks,
    /// The first few, each with its seed, the index of its exercise, and its worst fault.
    pub failures: Vec<(u64, usize, Fault)>,
    /// Those with a clear effect, from the one that matters most.
    pub influences: Vec<Influence>,
    regression: Regression,
}

impl TrialStats {
    /// Runs `count` trials on all cores, and adds them up in their order, so that threads change nothing.
    pub fn of(setup: &Setup, pool: &[Exercise], run: u64, count: usize, watch: &Watch) -> Result<Self, RunError> {
        Trial::require_tolerances(setup)?;
        let mut stats = Self::default();
        for first in (0..count).step_by(BATCH) {
            if stats.is_stopped {
                break;
            }
            let judge = |index| {
                let trial = Trial::draw(setup, pool, Trial::seed(run, index));
                let findings = trial.judge().inspect(|_| (watch.on_each)())?;
                Ok((
                    trial.seed,
                    trial.shares,
                    Findings { trails: Vec::new(), worst: None, failed: Vec::new(), ..findings },
                ))
            };
            let batch = (first..count.min(first + BATCH)).into_par_iter().with_max_len(1).map(judge);
            batch
                .collect::<Result<Vec<_>, RunError>>()?
                .into_iter()
                .for_each(|(seed, shares, findings)| stats.add(seed, &shares, findings));
        }
        Ok(stats)
    }

    fn add(&mut self, seed: u64, shares: &[f64], findings: Findings) {
        self.is_stopped |= findings.is_stopped;
        if findings.is_stopped && findings.faults.is_empty() {
            return;
        }
        self.regression.add(shares, findings.risks.least_margin().0);
        self.trials += 1;
        self.transfers += findings.transfers;
        self.sim_time = self.sim_time + findings.sim_time;
        self.risks.absorb(findings.risks);
        if let Some((exercise, fault)) = findings.faults.into_iter().min_by(|a, b| a.1.worst_first(&b.1)) {
            self.failed += 1;
            self.failures.extend((self.failures.len() < FAILURES_KEPT).then_some((seed, exercise, fault)));
        }
    }

    /// Works out `influences`. It runs each listed failure again, without one flaw at a time.
    pub fn find_causes(&mut self, setup: &Setup, pool: &[Exercise]) -> Result<(), RunError> {
        if self.is_stopped {
            return Ok(());
        }
        let flaws = setup.scene.varying_flaws();
        let mut failures = Vec::new();
        for &(seed, exercise, _) in &self.failures {
            let trial = Trial::draw(setup, pool, seed);
            let failed = &trial.exercises[exercise];
            // A fault in further play comes again only with the narrow pass that called for that play.
            let work = if failed.stands_for_play() { trial.exercises.clone() } else { vec![failed.clone()] };
            failures.push((trial.robot()?, work));
        }
        for (flaw, (&(name, ..), (_, ideal))) in flaws.iter().zip(setup.scene.flaws_and_ideals()).enumerate() {
            let is_cured = |(robot, work): &&(Setup, Vec<Exercise>)| {
                let outcome = Lab::new(robot, &Watch::default()).retry(from_ref(&ideal), work);
                outcome.is_some_and(|outcome| outcome.has_passed())
            };
            let cures = failures.par_iter().filter(is_cured).count();
            let slope = self.regression.slope(flaw, self.trials);
            self.influences.push(Influence {
                name,
                margin_lost: Ratio(slope.abs()),
                is_worse_when_higher: slope < 0.0,
                cures,
            });
        }
        self.influences.retain(|influence| influence.cures > 0 || influence.margin_lost.0 >= 0.005);
        self.influences.sort_by(|a, b| b.cures.cmp(&a.cures).then(b.margin_lost.0.total_cmp(&a.margin_lost.0)));
        Ok(())
    }

    pub fn rate(&self) -> Rate {
        Rate { count: self.failed, total: self.trials }
    }

    pub fn time_per_transfer(&self) -> Seconds {
        self.sim_time * (self.transfers.max(1) as f64).recip()
    }

    pub fn headline(&self) -> String {
        format!("Trials that failed: {}; the range is a 95% interval.", self.rate())
    }
}

impl Influence {
    pub const NONE: &str = "None has a clear effect: either the nominal robot fails too, or more trials are needed.";

    pub fn describe(&self, looked_into: usize) -> String {
        let cures =
            (self.cures > 0).then(|| format!("without this flaw, {} of {looked_into} failures pass", self.cures));
        let end = if self.is_worse_when_higher { "high" } else { "low" };
        let lost = self.margin_lost.0 * 100.0;
        let cost = (lost >= 0.5).then(|| format!("its {end} end costs {lost:.0}% of margin"));
        cures.into_iter().chain(cost).collect::<Vec<_>>().join("; ")
    }
}
