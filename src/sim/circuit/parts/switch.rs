//! What switches a load. A MOSFET and a relay module each have a resistor that keeps it off while its input floats.

use super::{Component, Fitter};
use crate::{
    model::scene::netlist::{Load, Wire},
    sim::circuit::{Bench, Cycles, Face, NetDrive, nets::Lead},
};

/// The longest that the data sheet of the usual SRD-05VDC allows its contacts to close in, and to open in.
const OPERATE_TIME: Cycles = Cycles::millis(10);
const RELEASE_TIME: Cycles = Cycles::millis(5);

/// The chip's pull-up is too weak for either, as where `pinMode` was forgotten.
fn is_driven_on(input: Lead, bench: &Bench) -> bool {
    !matches!(bench.nets.drive(input), NetDrive::Floating | NetDrive::PulledUp) && bench.nets.is_high(input)
}

pub(super) struct Mosfet {
    gate: Lead,
    load: Load,
}

impl Mosfet {
    pub fn new(fitter: &mut Fitter, gate: &Wire, load: Load) -> Self {
        Self { gate: fitter.lead(gate), load }
    }
}

impl Component for Mosfet {
    fn hear(&mut self, bench: &mut Bench) {
        bench.loads.switch(self.load, is_driven_on(self.gate, bench), bench.now);
    }
}

pub(super) struct Relay {
    input: Lead,
    load: Load,
    is_energised: bool,
    since: Cycles,
    is_closed: bool,
}

impl Relay {
    pub fn new(fitter: &mut Fitter, input: &Wire, load: Load) -> Self {
        Self { input: fitter.lead(input), load, is_energised: false, since: Cycles(0), is_closed: false }
    }
}

impl Component for Relay {
    fn hear(&mut self, bench: &mut Bench) {
        self.pass_time(bench);
        let is_energised = is_driven_on(self.input, bench);
        if std::mem::replace(&mut self.is_energised, is_energised) != is_energised {
            self.since = bench.now;
        }
    }

    fn pass_time(&mut self, bench: &mut Bench) {
        if bench.now - self.since >= if self.is_energised { OPERATE_TIME } else { RELEASE_TIME } {
            self.is_closed = self.is_energised;
        }
        bench.loads.switch(self.load, self.is_closed, bench.now);
    }
}

pub(super) struct HandSwitch {
    name: String,
    key: u64,
    load: Load,
    was_pressed: bool,
    is_on: bool,
}

impl HandSwitch {
    pub fn new(fitter: &mut Fitter, name: &str, load: Load) -> Self {
        Self { name: name.to_owned(), key: fitter.key(name.to_owned()), load, was_pressed: false, is_on: false }
    }
}

impl Component for HandSwitch {
    fn pass_time(&mut self, bench: &mut Bench) {
        let is_pressed = bench.world.keys & self.key != 0;
        self.is_on ^= !std::mem::replace(&mut self.was_pressed, is_pressed) && is_pressed;
        bench.loads.switch(self.load, self.is_on, bench.now);
    }

    fn show(&self, face: &mut Face) {
        face.buttons.push(self.name.clone());
    }
}
