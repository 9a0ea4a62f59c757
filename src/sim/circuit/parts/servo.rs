//! A hobby servo, and a switch that takes the same pulses.

use std::ops::RangeInclusive;

use super::{Component, Fitter};
use crate::{
    base::units::{Micros, Ratio, Volts},
    model::{
        Pulse, PulseScale,
        scene::netlist::{Load, Turns, Wire},
    },
    sim::{
        circuit::{
            Bench, Cycles, NetDrive,
            nets::{Edge, Lead, Trigger},
            reading::{NetReading, Strength},
        },
        warning::{Warning, WarningKind},
    },
};

/// A servo takes no notice of other pulses, and keeps its place.
const WIDTHS: RangeInclusive<f64> = 400.0..=2700.0;
/// A faster PWM is no servo signal.
const SHORTEST_FRAME: Cycles = Cycles::micros(2500);
/// About 2°. The core's own timer interrupt delays an edge by up to 7 µs.
const SPIKE: Micros = Micros(20.0);
const SPIKES_TO_WARN: u32 = 3;

pub(in crate::sim::circuit) fn servo_pulse(width: Cycles) -> Option<Pulse> {
    Some(width.in_micros().0.round()).filter(|width| WIDTHS.contains(width)).map(|width| Pulse(width as u16))
}

/// Times the pulses on a wire.
struct Receiver {
    signal: Trigger,
    rose_at: Cycles,
    /// The two widths before the latest.
    earlier: [Micros; 2],
    spikes: u32,
}

impl Receiver {
    fn new(fitter: &mut Fitter, signal: &Wire) -> Self {
        Self { signal: fitter.trigger(signal), rose_at: Cycles(0), earlier: [Micros(0.0); 2], spikes: 0 }
    }

    /// A pulse that has just ended, or that a PWM keeps sending.
    fn listen(&mut self, bench: &mut Bench) -> Option<Pulse> {
        if let NetDrive::Wave(wave) = bench.nets.drive(self.signal.lead) {
            let high = if self.signal.lead.is_inverted { wave.period - wave.high } else { wave.high };
            return if wave.period >= SHORTEST_FRAME { servo_pulse(high) } else { None };
        }
        if self.signal.edge(&bench.nets)? == Edge::Rising {
            self.rose_at = bench.now;
            return None;
        }
        let width = bench.now - self.rose_at;
        self.watch_for_jitter(width.in_micros(), bench);
        servo_pulse(width)
    }

    /// A move changes the width for good. Jitter changes one pulse, and the next is as before.
    fn watch_for_jitter(&mut self, after: Micros, bench: &mut Bench) {
        let [before, odd] = self.earlier;
        self.earlier = [odd, after];
        let size = (odd - before).0.abs().min((odd - after).0.abs());
        let is_spike = size >= SPIKE.0 && (after - before).0.abs() < size / 2.0 && WIDTHS.contains(&before.0);
        self.spikes += u32::from(is_spike);
        if is_spike && self.spikes == SPIKES_TO_WARN {
            let detail = format!("single pulses are off by as much as {:.0}, so the servo twitches", Micros(size));
            let remedy = "something keeps interrupts off, as an LED strip's show() and SoftwareSerial do: \
                          call it only while the servos are detached, or put them on a PCA9685";
            let warning = Warning::new(WarningKind::ServoJitter, bench.now.in_seconds(), detail, remedy);
            bench.warnings.add(warning.on(bench.nets.name(self.signal.lead)));
        }
    }
}

pub(super) struct ServoInput {
    receiver: Receiver,
    turns: Turns,
    /// Its place among an arm's servos.
    channel: Option<usize>,
    last: Option<Pulse>,
    feedback: Lead,
    volts: (Volts, Volts),
}

impl ServoInput {
    pub fn new(fitter: &mut Fitter, signal: &Wire, turns: Turns, (feedback, volts): (&Wire, (Volts, Volts))) -> Self {
        Self {
            receiver: Receiver::new(fitter, signal),
            turns,
            channel: fitter.scene.servo_jobs().iter().position(|&job| job == turns),
            last: None,
            feedback: fitter.lead(feedback),
            volts,
        }
    }
}

impl Component for ServoInput {
    fn hear(&mut self, bench: &mut Bench) {
        let pulse = self.receiver.listen(bench);
        self.last = pulse.or(self.last);
        if let Some((channel, pulse)) = self.channel.zip(pulse) {
            bench.loads.pulse(channel, pulse, bench.now);
        }
        if let Turns::Lift { down, up, flipped } = self.turns {
            let width = self.last.map_or(down.0, |pulse| pulse.0.into());
            let share_towards = |end: Micros| ((width - down.0) / (end.0 - down.0)).clamp(0.0, 1.0);
            let turn = share_towards(up) - flipped.map_or(0.0, share_towards);
            // The horn is a crank that stands upright at the top.
            bench.loads.lift(Ratio((turn * std::f64::consts::FRAC_PI_2).sin()));
        }
    }

    fn pass_time(&mut self, bench: &mut Bench) {
        self.hear(bench);
    }

    fn conduct(&self, bench: &Bench, reading: &mut NetReading) {
        // One that the twin does not have is wherever it was told to be.
        let as_told =
            || self.last.map_or(0.5, |pulse| PulseScale::ARDUINO.angle(pulse).0 / PulseScale::ARDUINO.travel.0);
        let horn =
            self.channel.and_then(|channel| bench.world.horns.get(channel)).map_or_else(as_told, |share| share.0);
        reading.feed(self.feedback, self.volts.0 + (self.volts.1 - self.volts.0) * horn, Strength::Signal);
    }
}

pub(super) struct PulseSwitch {
    receiver: Receiver,
    load: Load,
    /// The pulses for off and for on.
    pulses: [Micros; 2],
    is_on: bool,
}

impl PulseSwitch {
    pub fn new(fitter: &mut Fitter, signal: &Wire, load: Load, pulses: [Micros; 2]) -> Self {
        Self { receiver: Receiver::new(fitter, signal), load, pulses, is_on: false }
    }
}

impl Component for PulseSwitch {
    /// It goes by the nearer of its two pulses, and is off until it has had one.
    fn hear(&mut self, bench: &mut Bench) {
        if let Some(heard) = self.receiver.listen(bench) {
            let [to_off, to_on] = self.pulses.map(|pulse| (pulse.0 - f64::from(heard.0)).abs());
            self.is_on = to_on < to_off;
        }
        bench.loads.switch(self.load, self.is_on, bench.now);
    }
}
