//! The motor behind a stepper driver.

use super::Fitter;
use crate::{
    base::units::{Mm, Ratio},
    model::scene::netlist::Motor,
    sim::{circuit::Bench, plant::Coils},
};

pub(super) struct StepperCoils {
    motor: Motor,
    /// How far it has raised the magnet, and how far it can.
    raised: Mm,
    height: Mm,
}

impl StepperCoils {
    pub fn new(fitter: &Fitter, motor: Motor) -> Self {
        Self { motor, raised: Mm(0.0), height: fitter.scene.tool.lift_height() }
    }

    /// The plant works out where a carriage's motors go. A lift is light, so it makes all of its `steps`.
    pub fn drive(&mut self, coils: Coils, steps: i32, bench: &mut Bench) {
        match self.motor {
            Motor::X => bench.loads.energise(0, coils),
            Motor::Y => bench.loads.energise(1, coils),
            Motor::Z => bench.loads.energise(2, coils),
            Motor::Lift { steps_per_mm } => {
                // It stalls against either end.
                self.raised = Mm((self.raised.0 + f64::from(steps) / steps_per_mm.0).clamp(0.0, self.height.0));
                bench.loads.lift(Ratio(self.raised.0 / self.height.0));
            }
            Motor::Spare => {}
        }
    }
}
