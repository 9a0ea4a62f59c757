//! A `Device` takes commands and gives reports. Nothing above it can tell a simulation from a robot.

mod controller;
mod reed_scan;
mod simulated;
mod stepping;

pub use simulated::Simulated;

use crate::{
    command::{Command, Report},
    plant::Plant,
};

pub trait Device: Send {
    /// Adds a command to the queue.
    fn send(&mut self, command: Command);

    /// Lets one tick pass.
    fn advance(&mut self);

    fn report(&self) -> Report;

    /// The physics that shows what the robot is doing.
    fn twin(&self) -> &Plant;

    /// The twin, for a hand that moves its pieces.
    fn twin_mut(&mut self) -> &mut Plant;
}
