//! A run from a fresh, parked robot. The same exercise gives the same run, so a fault can be watched again.

use super::{Findings, Tracer};
use crate::{
    document::InputError,
    games::{
        Layout, Transfer,
        chess::{Game, pgn},
    },
    referee::{Hookup, Job, Observer, Rig, RunError, Setup, chess::Table},
    scene::Scene,
};

const HARD_CASES: &str = include_str!("../../assets/hard-cases.pgn");

#[derive(Clone, Debug)]
pub enum Exercise {
    Transfer { layout: Layout, transfer: Transfer },
    Game { name: String, game: Box<Game>, tidies: bool },
}

impl Exercise {
    /// The scene's own set.
    pub fn built_in(scene: &Scene) -> Result<Vec<Self>, InputError> {
        if let Scene::Arm(arm) = scene {
            return Ok(arm
                .game
                .hard_transfers()
                .into_iter()
                .map(|(layout, transfer)| Self::Transfer { layout, transfer })
                .collect());
        }
        let names = HARD_CASES.lines().filter_map(|line| line.strip_prefix("[Event \"")?.strip_suffix("\"]"));
        let games = pgn::Games::new("hard cases", HARD_CASES.as_bytes());
        games
            .zip(names)
            .map(|(game, name)| Ok(Self::Game { name: name.to_owned(), game: Box::new(game?), tidies: true }))
            .collect()
    }

    pub fn judge(&self, setup: &Setup) -> Result<Findings, RunError> {
        let mut tracer = Tracer::default();
        let rig = self.run(setup, &mut tracer)?;
        let mut findings = tracer.findings(rig.tally(), rig.twin());
        findings.worst =
            findings.riskiest().first().map(|(transfer, risk)| (risk.margin, (*transfer).clone(), self.clone()));
        Ok(findings)
    }

    pub fn run(&self, setup: &Setup, observer: &mut dyn Observer) -> Result<Rig, RunError> {
        match self {
            Self::Transfer { layout, transfer } => {
                let mut rig = setup.hook_up(layout, &Hookup::default())?;
                rig.perform(&[Job::Carry(transfer.clone(), layout.clone()), Job::Park], observer)?;
                Ok(rig)
            }
            Self::Game { name, game, tidies } => replay(setup, name, game, *tidies, observer),
        }
    }
}

/// The gantry moves both sides. After a fault a hand puts the board right, so that each move is judged on its own.
fn replay(setup: &Setup, name: &str, game: &Game, tidies: bool, observer: &mut dyn Observer) -> Result<Rig, RunError> {
    let mut table = Table::new(game.start());
    name.clone_into(&mut table.name);
    let mut rig = setup.hook_up(&table.layout(), &Hookup::default())?;
    for &(_, legal) in game.history() {
        let faults_before = rig.faults().len();
        table.carry_out(legal, &mut rig, observer)?;
        if rig.faults().len() > faults_before {
            table.put_right_by_hand(&mut rig, observer)?;
        }
    }
    if tidies {
        table.tidy(&mut rig, observer)?;
    }
    Ok(rig)
}
