//! Runs games on a device: turns, transfers, faults and recovery.

pub mod chess;
mod fault;
mod judge;
mod mirror;
mod observer;
mod rig;
mod setup;
pub mod tictactoe;

use serde::Serialize;

pub use fault::{DRAG_LIMIT, Fault, FaultKind};
pub use judge::{Margins, Verdict};
pub use mirror::Mirror;
pub use observer::{Observer, RunError, Unobserved};
pub use rig::{Job, Rig, Tally};
pub use setup::{Hookup, Lineup, Options, Setup};

use crate::games::GameResult;

/// How one game ended.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GameRecord {
    pub result: GameResult,
    /// The position, read from the bodies.
    pub placement: String,
}
