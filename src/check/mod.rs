//! Runs programs in the physics and sums up what the referee saw.

mod chess;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use crate::{
    document::InputError,
    games::{Layout, Transfer, chess::Game},
    plant::Plant,
    referee::{Fault, Hookup, Job, Margins, Observer, RunError, Setup, Tally, Unobserved},
    scene::Scene,
    units::Seconds,
};

/// A run from a fresh, parked robot. The same trial gives the same run, so a fault can be watched again.
#[derive(Clone, Debug)]
pub enum Trial {
    Transfer { layout: Layout, transfer: Transfer },
    Game { name: String, game: Box<Game>, tidies: bool },
}

impl Trial {
    /// The scene's own set of trials.
    pub fn built_in(scene: &Scene) -> Result<Vec<Self>, InputError> {
        match scene {
            Scene::Arm(arm) => Ok(arm
                .game
                .hard_transfers()
                .into_iter()
                .map(|(layout, transfer)| Self::Transfer { layout, transfer })
                .collect()),
            Scene::Gantry(_) => chess::hard_cases(),
        }
    }

    pub fn run(&self, setup: &Setup, observer: &mut dyn Observer) -> Result<Findings, RunError> {
        let rig = match self {
            Self::Transfer { layout, transfer } => {
                let mut rig = setup.hook_up(layout, &Hookup::default())?;
                rig.perform(&[Job::Carry(transfer.clone(), layout.clone()), Job::Park], observer)?;
                rig
            }
            Self::Game { name, game, tidies } => chess::replay(setup, name, game, *tidies, observer)?,
        };
        Ok(Findings::of(rig.tally(), rig.twin()))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    pub transfers: usize,
    pub faulty_transfers: usize,
    /// Each fault with the index of its trial.
    pub faults: Vec<(usize, Fault)>,
    pub margins: Margins,
    pub sim_time: Seconds,
}

impl Findings {
    pub fn of(tally: &Tally, plant: &Plant) -> Self {
        let Tally { transfers, faulty_transfers, faults, margins } = tally.clone();
        let faults = faults.into_iter().map(|fault| (0, fault)).collect();
        Self { transfers, faulty_transfers, faults, margins, sim_time: plant.snapshot().time }
    }

    pub fn absorb(&mut self, trial: usize, other: Self) {
        self.transfers += other.transfers;
        self.faulty_transfers += other.faulty_transfers;
        self.faults.extend(other.faults.into_iter().map(|(_, fault)| (trial, fault)));
        self.margins = self.margins.worst(other.margins);
        self.sim_time = self.sim_time + other.sim_time;
    }

    /// The verdict in one line.
    pub fn headline(&self) -> String {
        match self.faulty_transfers {
            0 => format!("Passed: no fault in {} transfers.", self.transfers),
            faulty => format!("Failed: {faulty} of {} transfers have faults.", self.transfers),
        }
    }

    pub fn describe_margins(&self) -> String {
        let Margins { max_drag, min_clearance, max_placement_error, max_lag, .. } = self.margins;
        let clearance = min_clearance.map_or(String::new(), |gap| format!(", least clearance {gap}"));
        let pull = if max_lag.0 > 0.0 { format!("lag {max_lag}") } else { format!("drag {max_drag}") };
        format!("Most {pull}{clearance}, worst placement {max_placement_error}.")
    }
}

/// Runs the trials on all cores. `on_trial` hears of each one done, and may call the rest off.
pub fn run(
    setup: &Setup,
    trials: &[Trial],
    on_trial: impl Fn() -> Result<(), RunError> + Sync,
) -> Result<Findings, RunError> {
    let run_one = |trial: &Trial| {
        let findings = trial.run(setup, &mut Unobserved)?;
        on_trial().map(|()| findings)
    };
    let each: Vec<Findings> = trials.par_iter().map(run_one).collect::<Result<_, _>>()?;
    let mut total = Findings::default();
    each.into_iter().enumerate().for_each(|(trial, findings)| total.absorb(trial, findings));
    Ok(total)
}
