//! What no owner can do: change one thing about a robot, and make the very same moves again.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Exercise, Findings, Watch};
use crate::{base::units::Ratio, model::scene::KeyChange, session::Setup};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExperimentOutcome {
    /// How many of the exercises had a fault.
    pub failed: usize,
    pub margin: Ratio,
}

impl ExperimentOutcome {
    pub fn has_passed(self) -> bool {
        self.failed == 0
    }
}

pub struct Lab<'a> {
    pub robot: &'a Setup,
    watch: Watch<'a>,
    count: AtomicUsize,
}

impl<'a> Lab<'a> {
    /// `watch` hears of each experiment.
    pub fn new(robot: &'a Setup, watch: &Watch<'a>) -> Self {
        Self { robot, watch: watch.clone(), count: AtomicUsize::new(0) }
    }

    pub fn experiments_made(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    /// Each exercise ends at its first fault. None if the changes make no robot that can do them, or if it was stopped.
    pub fn retry(&self, changes: &[KeyChange], exercises: &[Exercise]) -> Option<ExperimentOutcome> {
        let each = self.run(changes, exercises)?;
        let margins =
            each.iter().map(|findings| if findings.has_passed() { findings.risks.least_margin().0 } else { 0.0 });
        let failed = each.iter().filter(|findings| !findings.has_passed()).count();
        Some(ExperimentOutcome { failed, margin: Ratio(margins.fold(1.0, f64::min)) })
    }

    /// The same, with all that was found.
    pub fn check(&self, changes: &[KeyChange], exercises: &[Exercise]) -> Option<Findings> {
        self.run(changes, exercises).map(Findings::sum)
    }

    fn run(&self, changes: &[KeyChange], exercises: &[Exercise]) -> Option<Vec<Findings>> {
        let robot = self.robot.changed(changes).ok()?;
        robot.require_workable().ok()?;
        let watch = Watch { stop: self.watch.stop.clone(), fail_fast: true, ..Watch::default() };
        let each = super::run_each(&robot, exercises, &watch).ok()?;
        self.count.fetch_add(1, Ordering::Relaxed);
        (self.watch.on_each)();
        each.iter().all(|findings| !findings.is_stopped).then_some(each)
    }
}
