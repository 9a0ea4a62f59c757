//! The simulated controller wired to a plant.

use super::{Device, controller::Controller};
use crate::{
    command::{Command, Outputs, Report},
    games::Layout,
    plant::Plant,
    scene::Scene,
};

pub struct Simulated {
    controller: Controller,
    plant: Plant,
}

impl Simulated {
    pub fn new(scene: &Scene, layout: &Layout, outputs: Outputs) -> Self {
        let controller = Controller::new(outputs);
        Self { plant: Plant::new(scene, layout, controller.pins()), controller }
    }
}

impl Device for Simulated {
    fn send(&mut self, command: Command) {
        self.controller.enqueue(command);
    }

    fn advance(&mut self) {
        self.plant.tick(&mut self.controller);
    }

    fn report(&self) -> Report {
        self.controller.report()
    }

    fn twin(&self) -> &Plant {
        &self.plant
    }

    fn twin_mut(&mut self) -> &mut Plant {
        &mut self.plant
    }
}
