//! The simulated controller: a queue of commands turned into pin levels.

use std::collections::VecDeque;

use super::{reed_scan::ReedScan, stepping::Steppers};
use crate::{
    command::{Command, Millis, Outputs, Pulse, Report},
    plant::{PinDriver, Pins, Senses},
    units::Seconds,
};

#[derive(Clone, Debug)]
pub(super) struct Controller {
    queue: VecDeque<Command>,
    outputs: Outputs,
    /// The pulses when the first command in the queue began.
    ramp_start: [Pulse; 3],
    /// How long that command has run, in microseconds.
    elapsed: u32,
    steppers: Steppers,
    reeds: ReedScan,
}

impl Controller {
    pub fn new(outputs: Outputs) -> Self {
        Self {
            queue: VecDeque::new(),
            outputs,
            ramp_start: outputs.servos,
            elapsed: 0,
            steppers: Steppers::default(),
            reeds: ReedScan::default(),
        }
    }

    pub fn enqueue(&mut self, command: Command) {
        self.queue.push_back(command);
    }

    pub fn report(&self) -> Report {
        Report {
            pending: self.queue.len(),
            outputs: Outputs { steps: self.steppers.position(), ..self.outputs },
            reeds: self.reeds.closed(),
        }
    }

    pub fn pins(&self) -> Pins {
        let Outputs { servos, pump, valve, magnet, .. } = self.outputs;
        Pins { servos, pump, valve, magnet, coils: self.steppers.coils(), reed_row: self.reeds.row() }
    }

    /// Carries `command` on to the present. Once it has finished, returns the microseconds it took.
    fn run(&mut self, command: Command, senses: Senses) -> Option<u32> {
        let micros = |time: Millis| u32::from(time.0) * 1000;
        let length = match command {
            Command::Servos { to, over } => {
                for index in 0..3 {
                    let share = (f64::from(self.elapsed) / f64::from(micros(over[index]))).min(1.0);
                    let (start, end) = (f64::from(self.ramp_start[index].0), f64::from(to[index].0));
                    self.outputs.servos[index] = Pulse((start + (end - start) * share).round() as u16);
                }
                over.into_iter().max().map_or(0, micros)
            }
            Command::Suction { pump, valve } => {
                (self.outputs.pump, self.outputs.valve) = (pump, valve);
                0
            }
            Command::Steps { to, ramp } => return self.step_for(|steppers, time| steppers.go(to, ramp, time)),
            Command::Home { ramp, limit } => {
                return self.step_for(|steppers, time| steppers.home(ramp, limit, senses.end_stops, time));
            }
            Command::Magnet(is_on) => {
                self.outputs.magnet = is_on;
                0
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
    fn drive(&mut self, elapsed: Seconds, senses: Senses) -> Pins {
        self.reeds.scan(senses.reed_columns, elapsed);
        self.elapsed += (elapsed.0 * 1e6).round() as u32;
        while let Some(length) = self.queue.front().copied().and_then(|command| self.run(command, senses)) {
            self.queue.pop_front();
            self.elapsed -= length;
            self.ramp_start = self.outputs.servos;
        }
        if self.queue.is_empty() {
            self.elapsed = 0;
        }
        self.pins()
    }
}
