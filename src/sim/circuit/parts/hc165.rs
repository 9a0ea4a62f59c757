//! A chain of 74HC165: parallel in, serial out. Channel 0 is D0 of the chip nearest the controller.

use super::{Component, Fitter};
use crate::{
    model::scene::netlist::Wire,
    sim::{
        circuit::{
            Bench,
            nets::{Lead, SUPPLY, Trigger},
            reading::{NetReading, Strength},
        },
        warning::{Warning, WarningKind},
    },
};

pub(super) struct Hc165 {
    load: Trigger,
    clock: Lead,
    inhibit: Lead,
    data: Lead,
    inputs: Vec<Lead>,
    /// The lowest bit is at the output.
    bits: u128,
    was_clock_high: bool,
    is_loading: bool,
}

impl Hc165 {
    pub fn new(fitter: &mut Fitter, name: &str, [load, clock, inhibit, data]: [&Wire; 4]) -> Self {
        Self {
            load: fitter.trigger(load),
            clock: fitter.lead(clock),
            inhibit: fitter.lead(inhibit),
            data: fitter.lead(data),
            inputs: fitter.channels(name),
            bits: 0,
            was_clock_high: false,
            is_loading: false,
        }
    }
}

impl Component for Hc165 {
    fn hear(&mut self, bench: &mut Bench) {
        self.is_loading = self.load.edge(&bench.nets).is_some() || !bench.nets.is_high(self.load.lead);
        // The two clock inputs are joined by an OR gate, so either can make the edge.
        let is_clock_high = bench.nets.is_high(self.clock) || bench.nets.is_high(self.inhibit);
        if !std::mem::replace(&mut self.was_clock_high, is_clock_high) && is_clock_high {
            self.bits >>= 1;
        }
    }

    fn conduct(&self, _: &Bench, reading: &mut NetReading) {
        reading.feed(self.data, SUPPLY * (self.bits & 1) as f64, Strength::Contact);
    }

    fn latches_inputs(&self) -> bool {
        true
    }

    fn is_sampling(&self) -> bool {
        self.is_loading
    }

    fn sample(&mut self, reading: &NetReading, bench: &mut Bench) {
        self.bits = 0;
        for (channel, &input) in self.inputs.iter().enumerate() {
            let Some(net) = input.net else { continue };
            // Each chip sends D7 first.
            self.bits |= u128::from(reading.level(net).is_high()) << (channel ^ 7);
            if reading.level(net).strength == Strength::Floating && bench.nets.is_wired(net) {
                let detail = "the inputs of a 74HC165 are loaded while nothing holds them high or low";
                let remedy = "it has no pull-ups of its own: give each input a resistor";
                let warning = Warning::new(WarningKind::FloatingInput, bench.now.in_seconds(), detail, remedy);
                bench.warnings.add(warning.on(bench.nets.name(self.data)));
            }
        }
    }
}
