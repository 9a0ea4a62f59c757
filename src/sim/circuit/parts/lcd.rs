//! A character LCD on parallel wires. It is written to, and never drives them.

use super::{Component, Fitter, hd44780::Hd44780};
use crate::{
    model::scene::netlist::Wire,
    sim::circuit::{
        Bench, Face,
        nets::{Edge, Lead, Trigger},
    },
};

pub(super) struct Lcd {
    rs: Lead,
    rw: Lead,
    enable: Trigger,
    data: Vec<Lead>,
    controller: Hd44780,
}

impl Lcd {
    pub fn new(fitter: &mut Fitter, [rs, rw, enable]: [&Wire; 3], data: &[Wire], size: (u8, u8)) -> Self {
        Self {
            rs: fitter.lead(rs),
            rw: fitter.lead(rw),
            enable: fitter.trigger(enable),
            data: fitter.leads(data),
            controller: Hd44780::new(size),
        }
    }
}

impl Component for Lcd {
    fn hear(&mut self, bench: &mut Bench) {
        let nets = &bench.nets;
        if self.enable.edge(nets) == Some(Edge::Falling) {
            let bus = (nets.number(&self.data) << (8 - self.data.len())) as u8;
            self.controller.strobe(nets.is_high(self.rs), nets.is_high(self.rw), bus, bench.now);
            bench.has_new_face = true;
        }
    }

    fn show(&self, face: &mut Face) {
        face.displays.push(self.controller.rows());
    }
}
