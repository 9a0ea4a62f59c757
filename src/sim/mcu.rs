//! A controller as its wires see it: bytes in and out, and pins to a plant. Ours is modelled here.

use serde::Serialize;

use super::{controller::Controller, warning::Warning};
use crate::{
    base::{
        DeviceError,
        document::InputError,
        units::{Seconds, Volts},
    },
    control::{
        command::{Command, Outputs},
        limits::TravelLimits,
        protocol::{BAUD, Endpoint, EndpointOrder, Halt, Lines, Make},
    },
    model::{
        bus::BusFamily,
        scene::{Scene, Stepping},
    },
    sim::plant::Plant,
};

const REPORT_EVERY: u32 = 20;
/// Like a bootloader's.
const BOOT_TIME: Seconds = Seconds(1.0);
const BOOT_NOISE: &[u8] = b"\x00\xf8\x80\x14\x10\xfe\n";

/// What can be made to go wrong on a virtual bus. A servo is named by its ID.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BusTrouble {
    Heat(u8),
    Jam(u8),
    Unplug(u8),
    Supply(Volts),
    /// Undoes all of those.
    Mend,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ServoReadout {
    pub id: u8,
    pub torque: bool,
    pub goal: i32,
    pub position: i32,
    /// How often a host has written to its EEPROM.
    pub eeprom_writes: u32,
}

/// `now` is the link's time, which a chip with a clock of its own has no use for.
pub trait Mcu {
    fn receive(&mut self, bytes: &[u8], now: Seconds);

    fn tick(&mut self, plant: &mut Plant, now: Seconds) -> Result<(), DeviceError>;

    fn take_sent(&mut self) -> Vec<u8>;

    fn reboot(&mut self, now: Seconds);

    fn outputs(&self) -> Outputs;

    /// None while its UART is off.
    fn baud(&self) -> Option<u32>;

    /// What it has done since the last call, if it can tell.
    fn take_log(&mut self) -> Vec<String> {
        Vec::new()
    }
    /// The mistakes that its sketch has made so far.
    fn warnings(&self) -> &[Warning] {
        &[]
    }
    /// The family of its packets, if it is a servo bus and so speaks no lines.
    fn bus_family(&self) -> Option<BusFamily> {
        None
    }

    /// What the registers of each bus servo say.
    fn servo_readouts(&self) -> Vec<ServoReadout> {
        Vec::new()
    }

    /// Makes something go wrong with a bus servo.
    fn suffer(&mut self, _trouble: BusTrouble) -> Result<(), &'static str> {
        Err("this robot has no servo bus")
    }

    /// Ends the run: looks for the mistakes that show only then, and writes its files.
    fn power_off(&mut self, _scene: &Scene) -> Result<(), InputError> {
        Ok(())
    }
}

/// The simulated controller behind the serial protocol.
pub struct ModelMcu {
    make: Make,
    at_rest: Outputs,
    stepping: Stepping,
    limits: TravelLimits,
    controller: Controller,
    endpoint: Endpoint,
    /// Whether the carriage will be homed once the queue has run.
    will_be_homed: bool,
    lines: Lines,
    sent: Vec<u8>,
    boots_at: Seconds,
    log: Vec<String>,
}

impl ModelMcu {
    pub fn new(scene: &Scene, at_rest: Outputs) -> Self {
        Self {
            make: Make::of(scene),
            at_rest,
            limits: TravelLimits::of(scene),
            stepping: scene.stepping(),
            controller: Controller::new(at_rest, scene.stepping()),
            endpoint: Endpoint::new(Make::of(scene)),
            will_be_homed: false,
            lines: Lines::default(),
            sent: Vec::new(),
            boots_at: Seconds(0.0),
            log: Vec::new(),
        }
    }

    fn obey(&mut self, order: Option<EndpointOrder>) {
        match order {
            Some(EndpointOrder::Identify) => self.sent.extend(self.endpoint.identity().encode().bytes()),
            Some(EndpointOrder::Enqueue(command)) => {
                self.will_be_homed |= matches!(command, Command::Home { .. });
                self.controller.enqueue(command);
                self.log.push(command.to_string());
            }
            Some(EndpointOrder::Halt) => {
                self.log.extend((self.controller.report().pending > 0).then(|| "halt".to_owned()));
                self.controller.halt();
                self.will_be_homed = self.controller.report().is_homed;
            }
            None => {}
        }
    }
}

impl Mcu for ModelMcu {
    fn receive(&mut self, bytes: &[u8], now: Seconds) {
        let mut heard = Vec::new();
        self.lines.feed(bytes, |line| heard.extend((now >= self.boots_at).then(|| line.to_vec())));
        for line in heard {
            let limits = &self.limits;
            let is_homed = self.will_be_homed;
            let order = self.endpoint.hear(&line, now, |command| limits.allow(command, is_homed));
            self.obey(order);
        }
    }

    fn tick(&mut self, plant: &mut Plant, now: Seconds) -> Result<(), DeviceError> {
        let overdue = self.endpoint.watch(now);
        self.log.extend(overdue.map(|_| "watchdog".to_owned()));
        self.obey(overdue);
        if self.endpoint.is_deserted(now) {
            self.controller.release_valve();
        }
        plant.tick(&mut self.controller);
        if self.controller.has_failed() {
            let halt = self.endpoint.halt_for(Halt::Refused);
            self.obey(halt);
        }
        let report = self.controller.report();
        self.endpoint.set_pending(report.pending);
        if report.clock.is_multiple_of(REPORT_EVERY) && now >= self.boots_at {
            self.sent.extend(self.endpoint.state(report).encode().bytes());
        }
        Ok(())
    }

    fn take_sent(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.sent)
    }

    /// The pump, valve and magnet drop out, the servos jump to their parked pose, and the session is gone.
    fn reboot(&mut self, now: Seconds) {
        self.controller = Controller::new(self.at_rest, self.stepping);
        self.endpoint = Endpoint::new(self.make);
        self.will_be_homed = false;
        self.boots_at = now + BOOT_TIME;
        self.sent.extend(BOOT_NOISE);
    }

    fn outputs(&self) -> Outputs {
        self.controller.report().outputs
    }

    fn baud(&self) -> Option<u32> {
        Some(BAUD)
    }

    fn take_log(&mut self) -> Vec<String> {
        std::mem::take(&mut self.log)
    }
}
