//! Mistakes in the pulses that an arm's servos get once they are awake: a leap, or none at all.

use crate::{
    base::units::{Deg, Ratio, Seconds},
    model::scene::{
        Scene, ServoChannel,
        netlist::{PartJob, Turns},
    },
    sim::{
        circuit::{Circuit, Cycles},
        plant::Snapshot,
        warning::{Warning, WarningKind},
    },
};

/// A servo that is sent further than this at once reaches its top speed, and whips the arm.
const LEAP: Deg = Deg(45.0);
/// An unpowered servo's gears hold about this share of its stall torque. A guess.
const GEARS_HOLD: Ratio = Ratio(0.05);
/// A loaded link sinks by several degrees in this time. A guess.
const SINKING: Seconds = Seconds(0.5);

const KEEP_PULSES: &str = "keep it attached and powered for as long as it bears weight";

pub(super) struct PulseWatch {
    servos: Vec<(Turns, ServoChannel)>,
    /// For each servo, whether it bore more than its gears hold at the last look.
    is_loaded: Vec<bool>,
}

impl PulseWatch {
    pub fn new(scene: &Scene) -> Self {
        let servos: Vec<_> = scene.servo_jobs().into_iter().zip(scene.servo_channels.clone()).collect();
        Self { is_loaded: vec![false; servos.len()], servos }
    }

    pub fn watch(&mut self, Snapshot { time, machine, .. }: &Snapshot, circuit: &Circuit) -> Vec<Warning> {
        let Some(linkage) = machine.linkage.as_ref() else { return Vec::new() };
        let mut warnings = Vec::new();
        for (channel, (turns, _)) in self.servos.iter().enumerate() {
            self.is_loaded[channel] = match turns {
                Turns::Gripper => machine.tool.held().is_some(),
                _ => linkage.loads.get(channel).is_some_and(|&load| load > GEARS_HOLD),
            };
            warnings.extend(self.leap(channel, circuit));
            warnings.extend(self.gone_limp(channel, *time, circuit));
        }
        warnings
    }

    /// For the end of a run: the loaded servos that are wired and were never driven, though others were.
    pub fn review(&self, circuit: &Circuit) -> Vec<Warning> {
        let histories = circuit.servo_histories();
        let Some(first_woke) = histories.iter().filter_map(|history| history.woke_at).min() else { return Vec::new() };
        let mut warnings = Vec::new();
        for (channel, history) in histories.iter().enumerate() {
            let job = PartJob::Servo(self.servos[channel].0);
            let pin = circuit.netlist().pin_for(job);
            if history.woke_at.is_none() && self.is_loaded[channel] && pin.is_some() {
                let detail = format!("the {job} never gets a pulse, so the arm can sink under its own weight");
                warnings
                    .push(Warning::new(WarningKind::ServoLimp, first_woke.in_seconds(), detail, KEEP_PULSES).on(pin));
            }
        }
        warnings
    }

    fn leap(&self, channel: usize, circuit: &Circuit) -> Option<Warning> {
        let (turns, servo) = self.servos[channel];
        // These turn only the tool, which weighs too little to whip anything.
        if matches!(turns, Turns::Gripper | Turns::Roll) {
            return None;
        }
        let step = circuit.servo_histories().get(channel)?.largest_step?;
        let from = servo.scale.angle(step.from);
        let to = servo.scale.angle(step.to);
        let size = Deg((to - from).0.abs());
        if size <= LEAP {
            return None;
        }
        let job = PartJob::Servo(turns);
        let detail = format!("the {job} is sent {size:.0} in one step, from {from:.0} to {to:.0}, so it whips the arm");
        let remedy = "look at where that angle comes from; if it is meant, go there in small steps";
        let warning = Warning::new(WarningKind::ServoJump, step.at.in_seconds(), detail, remedy);
        Some(warning.on(circuit.netlist().pin_for(job)))
    }

    fn gone_limp(&self, channel: usize, now: Seconds, circuit: &Circuit) -> Option<Warning> {
        let since = circuit.servo_histories().get(channel)?.limp_since(Cycles::of(now))?.in_seconds();
        if !self.is_loaded[channel] || now - since < SINKING {
            return None;
        }
        let job = PartJob::Servo(self.servos[channel].0);
        let detail = format!("the {job} has no pulses or no power while it bears a load, so it can give way and sink");
        Some(Warning::new(WarningKind::ServoLimp, since, detail, KEEP_PULSES).on(circuit.netlist().pin_for(job)))
    }
}
