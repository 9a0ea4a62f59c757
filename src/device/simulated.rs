//! The simulated controller wired to a plant.

use super::{Device, Estimate, Reconnection, StopButton, Truth, Twin};
use crate::{
    control::{
        command::{Command, Outputs, Report},
        protocol::Break,
    },
    games::Layout,
    model::scene::Scene,
    sim::{
        controller::Controller,
        plant::{Pins, Plant},
    },
};

pub struct Simulated {
    controller: Controller,
    plant: Plant,
    stop: StopButton,
}

impl Simulated {
    pub fn new(scene: &Scene, layout: &Layout, outputs: Outputs, stop: StopButton) -> Self {
        Self {
            plant: Plant::new(scene, layout, Pins::from(outputs)),
            controller: Controller::for_scene(scene, outputs),
            stop,
        }
    }

    /// A simulation that starts where a real robot is estimated to be.
    pub fn rehearsing(estimate: Estimate, outputs: Outputs) -> Self {
        let plant = estimate.fork();
        let outputs = Outputs { steps: plant.half_steps(), ..outputs };
        Self { controller: Controller::for_scene(plant.scene(), outputs), plant, stop: StopButton::default() }
    }
}

impl Device for Simulated {
    fn send(&mut self, command: Command) {
        self.controller.enqueue(command);
    }

    fn advance(&mut self) -> Result<(), Break> {
        if self.stop.is_pressed() {
            return Err(Break::Stopped);
        }
        self.plant.tick(&mut self.controller);
        if self.controller.has_failed() { Err(Break::Refused) } else { Ok(()) }
    }

    fn report(&self) -> Report {
        self.controller.report()
    }

    fn twin(&self) -> Twin<'_> {
        Twin::Truth(Truth(&self.plant))
    }

    fn twin_mut(&mut self) -> &mut Plant {
        &mut self.plant
    }

    fn regain(&mut self) -> Option<Reconnection> {
        Some(Reconnection { has_rebooted: false, is_accounted_for: true })
    }

    fn resume(&mut self) -> Result<(), Break> {
        self.controller.halt();
        self.stop.release();
        Ok(())
    }
}
