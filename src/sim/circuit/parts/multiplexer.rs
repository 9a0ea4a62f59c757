//! The 74HC4067 and the 4051: an analog switch from one of many channels to a common pin.

use super::{Component, Fitter};
use crate::{
    model::scene::netlist::Wire,
    sim::circuit::{Bench, nets::Lead, reading::NetReading},
};

pub(super) struct Multiplexer {
    address: Vec<Lead>,
    enable: Lead,
    signal: Lead,
    channels: Vec<Lead>,
}

impl Multiplexer {
    pub fn new(fitter: &mut Fitter, name: &str, address: &[Wire], enable: &Wire, signal: &Wire) -> Self {
        Self {
            address: fitter.leads(address),
            enable: fitter.lead(enable),
            signal: fitter.lead(signal),
            channels: fitter.channels(name),
        }
    }
}

impl Component for Multiplexer {
    fn conduct(&self, bench: &Bench, reading: &mut NetReading) {
        if let Some(&channel) = self.channels.get(bench.nets.number(&self.address))
            && !bench.nets.is_high(self.enable)
        {
            reading.join(self.signal, channel);
        }
    }
}
