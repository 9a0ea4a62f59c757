//! The simulated controller: a queue of commands turned into pin levels.

mod reed_scan;
mod stepping;
mod trim;

use std::collections::VecDeque;

use reed_scan::ReedScan;
use stepping::Steppers;
pub use trim::{BUS_FRAME, Trim};

use crate::{
    base::{Channels, units::Seconds},
    control::{
        command::{Command, Keys, Millis, Outputs, Report},
        limits::MAGNET_LIMIT,
    },
    model::{
        Pulse,
        scene::{Scene, Stepping},
    },
    sim::plant::{PinDriver, Pins, Senses},
};

const SETTLING_MICROS: u64 = 100_000;
/// A wait lasts up to this much longer while bus servos have not arrived.
const ARRIVING_MICROS: u32 = 1_500_000;

#[derive(Clone, Debug)]
pub struct Controller {
    queue: VecDeque<Command>,
    outputs: Outputs,
    /// The pulses when the first command in the queue began.
    ramp_start: Channels<Pulse>,
    /// How long that command has run, in microseconds.
    elapsed: u32,
    steppers: Steppers,
    reeds: ReedScan,
    /// In microseconds, as are when the queue was last in use and when the magnet was last off.
    uptime: u64,
    busy_until: u64,
    magnet_off_at: u64,
    senses: Senses,
    keys: Keys,
    measured: Channels<Pulse>,
    /// Only a controller of bus servos has this.
    pub trim: Option<Trim>,
}

impl Controller {
    /// Starts from `outputs`, with the step count taken as from home.
    pub fn new(outputs: Outputs, stepping: Stepping) -> Self {
        Self {
            queue: VecDeque::new(),
            outputs,
            ramp_start: outputs.servos,
            elapsed: 0,
            steppers: Steppers::at(outputs.steps.padded(), stepping),
            reeds: ReedScan::default(),
            uptime: 0,
            busy_until: 0,
            magnet_off_at: 0,
            senses: Senses::default(),
            keys: Keys::default(),
            measured: Channels::default(),
            trim: None,
        }
    }

    pub fn for_scene(scene: &Scene, outputs: Outputs) -> Self {
        let trim = scene.bus().map(|bus| Trim::new(scene, &bus, |_| bus.gains, outputs.servos));
        Self { trim, ..Self::new(outputs, scene.stepping()) }
    }

    pub fn enqueue(&mut self, command: Command) {
        self.queue.push_back(command);
    }

    /// Stops where it is. The valve stays as it is, so that a held token stays on the cup while the vacuum lasts.
    pub fn halt(&mut self) {
        let was_moving = !self.queue.is_empty();
        self.queue.clear();
        self.steppers.halt();
        self.outputs.pump = false;
        self.outputs.magnet = false;
        self.outputs.is_flipped = false;
        if was_moving {
            self.hold_where_measured();
        }
        self.ramp_start = self.outputs.servos;
    }

    /// Commands run ahead of bus servos, which would go on to meet them after a halt. A gripper keeps its grip.
    pub fn hold_where_measured(&mut self) {
        let Some(trim) = &mut self.trim else { return };
        let joints = self.outputs.servos.iter_mut().take(trim.joint_count());
        joints.zip(self.measured).for_each(|(command, reading)| *command = reading);
        trim.stop_at(self.measured);
        self.ramp_start = self.outputs.servos;
    }

    /// Starts to drive bus servos whose torque has just come on.
    pub fn take_over(&mut self, commanded: Channels<Pulse>, trim: Trim) {
        self.outputs.servos = commanded;
        self.outputs.is_limp = false;
        self.ramp_start = commanded;
        self.trim = Some(trim);
    }

    pub fn release_valve(&mut self) {
        self.outputs.valve = false;
    }

    /// Homing found no end stop or the magnet is overheating, and only a halt gets past that.
    pub fn has_failed(&self) -> bool {
        self.steppers.has_failed || (self.uptime - self.magnet_off_at) as f64 > MAGNET_LIMIT.0 * 1e6
    }

    pub fn report(&self) -> Report {
        let mut outputs = self.outputs;
        for (count, position) in outputs.steps.iter_mut().zip(self.steppers.position()) {
            *count = position;
        }
        Report {
            pending: self.queue.len(),
            is_settled: self.queue.is_empty() && self.uptime >= self.busy_until + SETTLING_MICROS,
            is_homed: self.steppers.is_homed,
            clock: (self.uptime / 1000) as u32,
            outputs,
            measured: self.measured,
            goals: self.trim.as_ref().map(|trim| trim.goals).unwrap_or_default(),
            end_stops: self.senses.end_stops,
            keys: self.keys,
            reeds: self.reeds.closed(),
            flipped_pieces: self.senses.flipped_pieces & self.reeds.closed(),
        }
    }

    fn read_inputs(&mut self, senses: Senses, elapsed: Seconds) {
        self.reeds.scan(senses.reed_columns, elapsed);
        let newly_down = senses.keys & !self.keys.held;
        if newly_down != 0 {
            self.keys.presses = self.keys.presses.wrapping_add(1);
            self.keys.last = newly_down.trailing_zeros() as u8;
        }
        self.keys.held = senses.keys;
        self.senses = senses;
    }

    /// Carries `command` on to the present. Once it has finished, returns the microseconds it took.
    fn run(&mut self, command: Command, senses: Senses) -> Option<u32> {
        let micros = |time: Millis| u32::from(time.0) * 1000;
        let length = match command {
            Command::Servos { to, over } => {
                self.outputs.is_limp = false;
                let ramps = self.ramp_start.iter().zip(to.iter()).zip(over.iter());
                for (pulse, ((start, end), &time)) in self.outputs.servos.iter_mut().zip(ramps) {
                    let share = (f64::from(self.elapsed) / f64::from(micros(time))).min(1.0);
                    let start = f64::from(start.0);
                    let end = f64::from(end.0);
                    *pulse = Pulse((start + (end - start) * share).round() as u16);
                }
                over.into_iter().max().map_or(0, micros)
            }
            Command::Suction { pump, valve } => {
                self.outputs.pump = pump;
                self.outputs.valve = valve;
                0
            }
            Command::Steps { to, mut ramp } => {
                if !matches!(self.queue.get(1), Some(Command::Steps { .. })) {
                    ramp.exit = 0;
                }
                return self.step_for(|steppers, time| steppers.go(to.padded(), ramp, time));
            }
            Command::Home { ramp, limit } => {
                return self.step_for(|steppers, time| steppers.home(ramp, limit, senses.end_stops, time));
            }
            Command::Magnet(_) | Command::FlippedMagnet => {
                self.outputs.magnet = command != Command::Magnet(false);
                self.outputs.is_flipped = command == Command::FlippedMagnet;
                0
            }
            Command::Limp => {
                self.outputs.is_limp = true;
                0
            }
            Command::Wait(time) if self.trim.is_some() => {
                let has_arrived = self.trim.as_ref().is_some_and(|trim| trim.has_arrived) || self.outputs.is_limp;
                // The time that it ran over is not taken from the next command.
                if has_arrived { micros(time).max(self.elapsed) } else { micros(time) + ARRIVING_MICROS }
            }
            Command::Wait(time) => micros(time),
        };
        (self.elapsed >= length).then_some(length)
    }

    /// Gives the steppers the time that has passed; they keep their own count of progress.
    fn step_for(&mut self, step: impl FnOnce(&mut Steppers, Seconds) -> bool) -> Option<u32> {
        let time = Seconds(f64::from(std::mem::take(&mut self.elapsed)) * 1e-6);
        step(&mut self.steppers, time).then_some(0)
    }
}

impl PinDriver for Controller {
    fn read_servos(&mut self, positions: Channels<Pulse>) {
        self.measured = positions;
        if self.outputs.is_limp {
            self.outputs.servos.iter_mut().zip(positions).for_each(|(command, reading)| *command = reading);
            self.ramp_start = self.outputs.servos;
            self.trim.iter_mut().for_each(|trim| trim.start_again_at(positions));
        }
    }

    #[inline]
    fn drive(&mut self, elapsed: Seconds, senses: Senses) -> Pins {
        self.read_inputs(senses, elapsed);
        let micros = (elapsed.0 * 1e6 + 0.5) as u32;
        self.elapsed += micros;
        self.uptime += u64::from(micros);
        if !self.outputs.magnet {
            self.magnet_off_at = self.uptime;
        }
        if !self.queue.is_empty() {
            self.busy_until = self.uptime;
        }
        while let Some(length) = self.queue.front().copied().and_then(|command| self.run(command, senses)) {
            self.queue.pop_front();
            self.elapsed -= length;
            self.ramp_start = self.outputs.servos;
        }
        if self.queue.is_empty() {
            self.elapsed = 0;
        }
        if let Some(trim) = &mut self.trim
            && !self.outputs.is_limp
        {
            trim.follow(self.outputs.servos, self.measured, elapsed);
        }
        let Outputs { servos, pump, valve, magnet, is_flipped, is_limp, .. } = self.outputs;
        Pins {
            servos: self.trim.as_ref().map_or(servos, |trim| trim.goals),
            limp_servos: if is_limp { u8::MAX } else { 0 },
            pump,
            valve,
            magnet,
            is_flipped,
            lift: None,
            coils: self.steppers.coils(),
            reed_row: self.reeds.row(),
        }
    }
}
