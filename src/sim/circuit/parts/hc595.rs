//! A chain of 74HC595: serial in, parallel out. Channel 0 is Q0 of the chip nearest the controller.

use super::{Component, Fitter};
use crate::{
    model::scene::netlist::Wire,
    sim::circuit::{
        Bench, NetDrive,
        nets::{Edge, Lead, Trigger},
    },
};

pub(super) struct Hc595 {
    data: Lead,
    clock: Trigger,
    latch: Trigger,
    enable: Lead,
    outputs: Vec<Lead>,
    shifted: u128,
    stored: u128,
}

impl Hc595 {
    pub fn new(fitter: &mut Fitter, name: &str, [data, clock, latch, enable]: [&Wire; 4]) -> Self {
        Self {
            data: fitter.lead(data),
            clock: fitter.trigger(clock),
            latch: fitter.trigger(latch),
            enable: fitter.lead(enable),
            outputs: fitter.channels(name),
            shifted: 0,
            stored: 0,
        }
    }
}

impl Component for Hc595 {
    fn hear(&mut self, bench: &mut Bench) {
        // With both clocks on one wire, the outputs stay a pulse behind.
        if self.latch.edge(&bench.nets) == Some(Edge::Rising) {
            self.stored = self.shifted;
        }
        if self.clock.edge(&bench.nets) == Some(Edge::Rising) {
            self.shifted = self.shifted << 1 | u128::from(bench.nets.is_high(self.data));
        }
        let is_enabled = !bench.nets.is_high(self.enable);
        for (channel, net) in self.outputs.iter().filter_map(|lead| lead.net).enumerate() {
            bench.nets.set(
                net,
                if is_enabled { NetDrive::level(self.stored >> channel & 1 == 1) } else { NetDrive::Floating },
            );
        }
    }
}
