//! Follows an owner's own sketch by the angles that it prints. It never writes to the port.

use std::time::{Duration, Instant};

use serialport::SerialPort;

use super::port::{
    TrafficStats, {self},
};
use crate::{
    base::{DeviceError, Term, document::files::decode, message, units::Seconds},
    control::{
        command::Outputs,
        protocol::{Lines, SketchReader},
    },
    sim::plant::{Pins, Plant, TICK},
};

/// By then a sketch has started.
const PATIENCE: Duration = Duration::from_secs(4);

pub struct Listener {
    name: String,
    baud: u32,
    port: Box<dyn SerialPort>,
    reader: SketchReader,
    lines: Lines,
    chatter: TrafficStats,
    started: Instant,
    pub outputs: Outputs,
    has_heard: bool,
    has_hinted: bool,
    pub twin: Plant,
}

impl Listener {
    pub fn open(
        name: &str,
        baud: u32,
        reader: SketchReader,
        twin: Plant,
        outputs: Outputs,
    ) -> Result<Self, DeviceError> {
        let port = port::open(name, baud)?;
        Ok(Self {
            name: name.to_owned(),
            baud,
            port,
            reader,
            lines: Lines::default(),
            chatter: TrafficStats::default(),
            started: Instant::now(),
            outputs,
            has_heard: false,
            has_hinted: false,
            twin,
        })
    }

    /// What to say, once, if no angle has come for a while.
    pub fn take_hint(&mut self) -> Option<String> {
        let is_due =
            !self.has_heard && self.started.elapsed() > PATIENCE && !std::mem::replace(&mut self.has_hinted, true);
        is_due.then(|| {
            format!(
                "No angles so far at {} baud. Print them as `90,45,120` or `Base: 90`, or set `listen` in the scene.",
                self.baud
            )
        })
    }

    /// Waits a moment for lines, and brings the twin up to the present. Returns whether an angle was heard.
    pub fn listen(&mut self) -> Result<bool, DeviceError> {
        let (port, baud, mut buffer, mut has_heard) = (&self.name, self.baud, [0; 1024], false);
        let bytes = port::read(&mut *self.port, &mut buffer)
            .map_err(|_| DeviceError::new(format!("{port} went away"), "check the cable"))?;
        self.chatter.count(bytes);
        self.lines.feed(bytes, |line| {
            for (servo, pulse) in self.outputs.servos.iter_mut().zip(self.reader.read(&decode(line))) {
                if let Some(pulse) = pulse {
                    *servo = pulse;
                    self.has_heard = true;
                    has_heard = true;
                }
            }
        });
        if !self.has_heard && self.chatter.bytes > 512 && self.chatter.is_garbled() {
            return Err(DeviceError::new(
                format!("{port} sends only garbage at {baud} baud"),
                message![Term::SetBaud, " to the rate in the sketch's Serial.begin"],
            ));
        }
        while self.twin.snapshot().time + TICK <= Seconds(self.started.elapsed().as_secs_f64()) {
            self.twin.tick(&mut Pins::from(self.outputs));
        }
        Ok(has_heard)
    }
}
