//! A knob between ground and 5 V.

use super::{Component, Fitter};
use crate::{
    base::units::Ratio,
    model::scene::netlist::Wire,
    sim::circuit::{
        Bench,
        nets::{Lead, SUPPLY},
        reading::{NetReading, Strength},
    },
};

pub(super) struct Potentiometer {
    wiper: Lead,
    knob: usize,
}

impl Potentiometer {
    pub fn new(fitter: &mut Fitter, name: &str, wiper: &Wire, at: Ratio) -> Self {
        fitter.knobs.push((name.to_owned(), at));
        Self { wiper: fitter.lead(wiper), knob: fitter.knobs.len() - 1 }
    }
}

impl Component for Potentiometer {
    fn conduct(&self, bench: &Bench, reading: &mut NetReading) {
        reading.feed(self.wiper, SUPPLY * bench.world.knobs[self.knob].1.0, Strength::Signal);
    }
}
