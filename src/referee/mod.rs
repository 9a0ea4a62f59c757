//! Runs games on a device: turns, transfers, faults and recovery.

pub mod chess;
mod fault;
mod judge;
mod lineup;
mod mirror;
mod observer;
mod onlooker;
mod rig;
mod setup;
pub mod standalone;
pub mod tabletop;

use serde::Serialize;

pub use fault::{DRAG_LIMIT, Fault, FaultKind};
pub use judge::{Margins, Verdict};
pub use lineup::{First, Lineup};
pub use mirror::Mirror;
pub use observer::{Observer, RunError, Unobserved};
pub use rig::{Job, Rig, Tally};
pub use setup::{Hookup, Options, Setup};

use crate::{games::GameResult, plant::Plant, scene::Scene};

/// How one game ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GameRecord {
    pub result: GameResult,
    /// The position, read from the bodies.
    pub placement: String,
}

impl GameRecord {
    /// What the bodies show of a game whose moves nobody followed.
    pub fn read(plant: &Plant) -> Self {
        match plant.scene() {
            Scene::Arm(arm) => tabletop::read(arm.game, plant),
            Scene::Gantry(_) => chess::Table::new(&Default::default()).record(cozy_chess::Color::Black, plant),
        }
    }
}
