//! Drivers whose inputs switch coils directly: the L298N, the ULN2003, and a lone H-bridge.

use super::{Component, Fitter, stepper::StepperCoils};
use crate::{
    model::scene::netlist::{Load, Motor, Wire},
    sim::{
        circuit::{
            Bench,
            nets::{Lead, Nets},
        },
        plant::Coils,
    },
};

/// A coil, with the inputs that send current through it forwards and backwards.
struct Winding {
    inputs: [Lead; 2],
    enable: Lead,
}

impl Winding {
    fn current(&self, nets: &Nets) -> i8 {
        let [forwards, backwards] = self.inputs.map(|input| i8::from(nets.is_high(input)));
        if nets.is_high_or_absent(self.enable) { forwards - backwards } else { 0 }
    }
}

pub(super) struct CoilDriver {
    windings: [Winding; 2],
    stepper: StepperCoils,
    /// The half-step that the rotor was last pulled to.
    phase: Option<i32>,
}

impl CoilDriver {
    /// IN1 and IN2 feed one coil, IN3 and IN4 the other.
    pub fn l298n(fitter: &mut Fitter, inputs: &[Wire], enables: &[Wire], motor: Motor) -> Self {
        let inputs = fitter.leads(inputs);
        let enables = fitter.leads(enables);
        let winding = |first: usize, enable: Option<&Lead>| Winding {
            inputs: [inputs[first], inputs[first + 1]],
            enable: enable.copied().unwrap_or_default(),
        };
        Self::with(fitter, [winding(0, enables.first()), winding(2, enables.last())], motor)
    }

    /// A unipolar motor's four half-coils lie a quarter of a turn apart, from IN1 to IN4.
    pub fn uln2003(fitter: &mut Fitter, inputs: &[Wire], motor: Motor) -> Self {
        let inputs = fitter.leads(inputs);
        let winding = |first: usize| Winding { inputs: [inputs[first], inputs[first + 2]], enable: Lead::default() };
        Self::with(fitter, [winding(0), winding(1)], motor)
    }

    fn with(fitter: &Fitter, windings: [Winding; 2], motor: Motor) -> Self {
        Self { windings, stepper: StepperCoils::new(fitter, motor), phase: None }
    }
}

impl Component for CoilDriver {
    fn hear(&mut self, bench: &mut Bench) {
        let [a, b] = self.windings.each_ref().map(|winding| winding.current(&bench.nets));
        let coils = Coils { a, b };
        let half_steps = self.phase.zip(coils.phase()).map_or(0, |(from, to)| (to - from + 4).rem_euclid(8) - 4);
        self.phase = coils.phase().or(self.phase);
        self.stepper.drive(coils, half_steps, bench);
    }
}

pub(super) struct HBridge {
    winding: Winding,
    load: Load,
}

impl HBridge {
    pub fn new(fitter: &mut Fitter, inputs: &[Wire], enable: &Wire, load: Load) -> Self {
        let inputs = fitter.leads(inputs);
        Self { winding: Winding { inputs: [inputs[0], inputs[1]], enable: fitter.lead(enable) }, load }
    }
}

impl Component for HBridge {
    fn hear(&mut self, bench: &mut Bench) {
        let current = self.winding.current(&bench.nets);
        bench.loads.switch(self.load, current != 0, bench.now);
        if self.load == Load::Magnet {
            bench.loads.pins.is_flipped = current < 0;
        }
    }
}
