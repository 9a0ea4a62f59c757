//! Which keys of a scene its faults go away with.

use std::slice::from_ref;

use rayon::prelude::*;

use crate::{
    model::scene::{KeyChange, suspects::suspects_in},
    session::Exercise,
    tasks::check::experiment::{ExperimentOutcome, Lab},
};

/// With no sound scene to compare with, each number is tried at these multiples.
const NUDGES: [f64; 2] = [0.5, 2.0];
const MOST_RIVALS: usize = 2;

#[derive(Clone, Debug)]
pub struct Suspect {
    /// The key as the scene has it, and as it was tried.
    pub found: KeyChange,
    pub tried: KeyChange,
    /// The outcome with only this key changed.
    pub outcome: ExperimentOutcome,
}

#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// The suspects, starting with the one that leaves the fewest faults.
    pub suspects: Vec<Suspect>,
    /// Changing any one of them does as well, so the twin cannot tell which is at fault. Otherwise all of them are.
    pub are_rivals: bool,
    /// The built-in scene whose values were tried; none if values were only halved and doubled.
    pub compared_with: Option<&'static str>,
    /// How many exercises each was tried on.
    pub tried_on: usize,
}

impl Blame {
    pub(super) fn find(lab: &Lab, sample: &[Exercise]) -> Self {
        let nearest = lab.robot.scene.nearest_built_in(&lab.robot.scene_file);
        let compared = nearest.and_then(|(name, usual)| {
            let blame = Self::among_differences(lab, sample, &usual)?;
            Some(Self { compared_with: Some(name), ..blame })
        });
        Self { tried_on: sample.len(), ..compared.unwrap_or_else(|| Self::among_all_numbers(lab, sample)) }
    }

    /// The changes that take the cause away.
    pub(super) fn undoing(&self) -> Vec<KeyChange> {
        self.culprits().iter().map(|suspect| suspect.tried.clone()).collect()
    }

    pub fn culprits(&self) -> &[Suspect] {
        &self.suspects[..if self.are_rivals { 1 } else { self.suspects.len() }]
    }

    /// None if the differences from the built-in scene do not account for the faults.
    fn among_differences(lab: &Lab, sample: &[Exercise], usual: &[KeyChange]) -> Option<Self> {
        let suspects = ranked(lab, sample, usual);
        let passes = |changes: &[KeyChange]| lab.retry(changes, sample).map(ExperimentOutcome::has_passed);
        let curing = || suspects.iter().filter(|suspect| suspect.outcome.has_passed()).cloned().collect();
        if passes(usual) != Some(true) {
            return Self::of_rivals(curing());
        }
        // A difference that the built-in robot bears on its own is harmless, even where undoing it would just help.
        let fails_alone = |suspect: &&Suspect| passes(&without(usual, &suspect.tried)) == Some(false);
        let harmful = Self { suspects: suspects.par_iter().filter(fails_alone).cloned().collect(), ..Self::default() };
        if !harmful.suspects.is_empty() && passes(&harmful.undoing()) == Some(true) {
            return Some(harmful);
        }
        Self::of_rivals(curing()).or_else(|| {
            let mut needed = usual.to_vec();
            for change in usual {
                let fewer = without(&needed, change);
                needed = if passes(&fewer) == Some(true) { fewer } else { needed };
            }
            let suspects = ranked(lab, sample, &needed);
            (suspects.len() == needed.len() && !needed.is_empty()).then(|| Self { suspects, ..Self::default() })
        })
    }

    pub(super) fn among_all_numbers(lab: &Lab, sample: &[Exercise]) -> Self {
        let numbers =
            suspects_in(&lab.robot.scene_file).into_iter().filter(|found| found.number().is_some_and(|it| it != 0.0));
        // Half an arm is another robot, and no cure.
        let is_size = |found: &KeyChange| ["arm.", "board."].iter().any(|section| found.key.starts_with(section));
        let nudged: Vec<KeyChange> = numbers
            .filter(|found| !is_size(found))
            .flat_map(|found| NUDGES.map(|factor| found.map(|number| number * factor)))
            .collect();
        let mut suspects = ranked(lab, sample, &nudged);
        let fewest = suspects.first().map_or(0, |best| best.outcome.failed);
        let before = lab.retry(&[], sample).map_or(0, |outcome| outcome.failed);
        suspects.retain(|suspect| suspect.outcome.failed == fewest && fewest < before);
        Self::of_rivals(suspects).unwrap_or_default()
    }

    fn of_rivals(mut suspects: Vec<Suspect>) -> Option<Self> {
        suspects.dedup_by(|a, b| a.found.key == b.found.key);
        suspects.truncate(MOST_RIVALS);
        (!suspects.is_empty()).then(|| Self { are_rivals: suspects.len() > 1, suspects, ..Self::default() })
    }
}

/// Tries each change on its own. Those that make no robot are left out.
fn ranked(lab: &Lab, sample: &[Exercise], changes: &[KeyChange]) -> Vec<Suspect> {
    let attempt = |tried: &KeyChange| {
        let found = KeyChange::found_in(&lab.robot.scene_file, &tried.key)?;
        Some(Suspect { found, tried: tried.clone(), outcome: lab.retry(from_ref(tried), sample)? })
    };
    let mut suspects: Vec<Suspect> = changes.par_iter().filter_map(attempt).collect();
    suspects.sort_by(|Suspect { outcome: a, .. }, Suspect { outcome: b, .. }| {
        a.failed.cmp(&b.failed).then(b.margin.0.total_cmp(&a.margin.0))
    });
    suspects
}

fn without(changes: &[KeyChange], left_out: &KeyChange) -> Vec<KeyChange> {
    changes.iter().filter(|change| *change != left_out).cloned().collect()
}
