//! A pull-up or a pull-down of some 10 kΩ.

use super::{Component, Fitter};
use crate::{
    model::scene::netlist::Wire,
    sim::circuit::{
        Bench,
        nets::Lead,
        reading::{NetReading, Strength},
    },
};

pub(super) struct Resistor {
    leads: [Lead; 2],
}

impl Resistor {
    pub fn new(fitter: &mut Fitter, wires: [&Wire; 2]) -> Self {
        Self { leads: wires.map(|wire| fitter.lead(wire)) }
    }
}

impl Component for Resistor {
    fn conduct(&self, _: &Bench, reading: &mut NetReading) {
        let [one, other] = self.leads;
        for (source, end) in [(one, other), (other, one)] {
            if let Some(level) =
                source.net.map(|net| reading.level(net)).filter(|level| level.strength == Strength::Own)
            {
                reading.feed(end, level.volts, Strength::Resistor);
            }
        }
    }
}
