//! An LED from its pin to ground, or with `!` from 5 V to its pin.

use super::{Component, Fitter};
use crate::{
    base::units::Ratio,
    model::scene::netlist::Wire,
    sim::circuit::{Bench, Face, NetDrive, nets::Lead},
};

/// What the chip's pull-up lets through, against an output with a 330 Ω resistor.
const THROUGH_PULL_UP: Ratio = Ratio(0.01);

pub(super) struct Led {
    name: String,
    pin: Lead,
    brightness: Ratio,
}

impl Led {
    pub fn new(fitter: &mut Fitter, name: &str, pin: &Wire) -> Self {
        Self { name: name.to_owned(), pin: fitter.lead(pin), brightness: Ratio(0.0) }
    }
}

impl Component for Led {
    fn hear(&mut self, bench: &mut Bench) {
        self.brightness = match bench.nets.drive(self.pin) {
            NetDrive::Floating => Ratio(0.0),
            NetDrive::PulledUp => THROUGH_PULL_UP * bench.nets.duty(self.pin).0,
            _ => bench.nets.duty(self.pin),
        };
        bench.has_new_face = true;
    }

    fn show(&self, face: &mut Face) {
        face.leds.push((self.name.clone(), self.brightness));
    }
}
