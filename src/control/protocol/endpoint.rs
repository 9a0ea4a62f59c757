//! The controller's end of the link.

use super::{FromDevice, Halt, Make, State, ToDevice, make::version_of};
use crate::{
    base::units::Seconds,
    control::command::{Command, Report},
};

const QUEUE: u16 = 8;
/// A host that says nothing for this long is taken to be gone.
const WATCHDOG: Seconds = Seconds(1.0);

/// A halted controller keeps its valve for a host that may go on, but not for one that is silent this long.
const VALVE_HOLD: Seconds = Seconds(3.0);

/// What a line asks of the controller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EndpointOrder {
    Identify,
    Enqueue(Command),
    /// Empty the queue and switch pump and magnet off.
    Halt,
}

#[derive(Clone, Debug)]
pub struct Endpoint {
    make: Make,
    session: u16,
    accepted: u16,
    finished: u16,
    halt: Option<Halt>,
    last_heard: Seconds,
}

impl Endpoint {
    pub fn new(make: Make) -> Self {
        Self { make, session: 0, accepted: 0, finished: 0, halt: None, last_heard: Seconds(0.0) }
    }

    /// Whether a host is in control.
    pub fn is_live(&self) -> bool {
        self.session != 0 && self.halt.is_none()
    }

    /// `can_do` says whether a command is safe for this robot as it will be by then.
    pub fn hear(&mut self, line: &[u8], now: Seconds, can_do: impl FnOnce(Command) -> bool) -> Option<EndpointOrder> {
        let message = ToDevice::decode(line)?;
        if matches!(message, ToDevice::Numbered(_, command) if version_of(command) > self.make.version) {
            return None;
        }
        self.last_heard = now;
        match message {
            ToDevice::Hello => Some(EndpointOrder::Identify),
            ToDevice::Stop => self.halt_for(Halt::Stopped),
            // A repeated OPEN must not start the count again.
            ToDevice::Open { session } if session != self.session => {
                let was_busy = self.halt.is_none() && self.accepted != self.finished;
                *self = Self { session, last_heard: now, ..Self::new(self.make) };
                was_busy.then_some(EndpointOrder::Halt)
            }
            ToDevice::Numbered(number, command)
                if self.is_live() && number == self.accepted.wrapping_add(1) && self.queued() < QUEUE =>
            {
                if !can_do(command) {
                    return self.halt_for(Halt::Refused);
                }
                self.accepted = number;
                Some(EndpointOrder::Enqueue(command))
            }
            ToDevice::Open { .. } | ToDevice::Numbered(..) | ToDevice::Ping => None,
        }
    }

    pub fn watch(&mut self, now: Seconds) -> Option<EndpointOrder> {
        if self.is_live() && now - self.last_heard > WATCHDOG { self.halt_for(Halt::Watchdog) } else { None }
    }

    /// Whether it is halted and its host has gone, so that the valve too goes off.
    pub fn is_deserted(&self, now: Seconds) -> bool {
        self.halt.is_some() && now - self.last_heard > VALVE_HOLD
    }

    /// Notes how many accepted commands are still to finish.
    pub fn set_pending(&mut self, pending: usize) {
        if self.is_live() {
            self.finished = self.accepted.wrapping_sub(pending as u16);
        }
    }

    pub fn identity(&self) -> FromDevice {
        FromDevice::Identity { version: self.make.version, robot: self.make.robot, queue: QUEUE }
    }

    pub fn state(&self, report: Report) -> FromDevice {
        let Self { make: Make { robot, .. }, session, accepted, finished, halt, .. } = *self;
        FromDevice::State(State { robot, session, accepted, finished, halt, report })
    }

    fn queued(&self) -> u16 {
        self.accepted.wrapping_sub(self.finished)
    }

    pub fn halt_for(&mut self, why: Halt) -> Option<EndpointOrder> {
        self.halt.get_or_insert(why);
        Some(EndpointOrder::Halt)
    }
}
