//! Servos through StandardFirmata. The board only sets pins, so the ramps and the keypad's scan run here.

use super::{BoardNews, Foreign, tried};
use crate::{
    base::units::Seconds,
    control::{
        command::{Command, Outputs},
        protocol::firmata::{FirmataReply, FirmataRequest, Identity, PinMode, Replies, servo_value},
    },
    model::{
        Pulse, PulseScale,
        scene::{board::Pin, netlist::Connections, wiring::ServoWire},
    },
    sim::{
        controller::Controller,
        plant::{PinDriver, Senses},
    },
};

const FRAME: Seconds = Seconds(0.02);
const POLL: Seconds = Seconds(0.008);
const RETRY: Seconds = Seconds(0.1);
/// With no answer for this long, the motion stands still.
const SILENCE: Seconds = Seconds(0.3);
/// The name is asked for this many times, this far apart, before a board counts as having none.
const NAME_QUERIES: u8 = 3;
const NAME_WAIT: Seconds = Seconds(0.25);
/// Nothing has a checksum, so all outputs are sent again this often.
const REFRESH_FRAMES: u32 = 25;

pub(super) struct Firmata {
    wiring: Connections,
    scales: Vec<PulseScale>,
    at_rest: Outputs,
    controller: Controller,
    replies: Replies,
    identity: Option<Identity>,
    /// How often its name has been asked for, and when last.
    name_queries: (u8, Seconds),
    /// The firmware cannot move this arm, so no servo is attached.
    is_refused: bool,
    is_set_up: bool,
    /// What the board was last told; none if it must be told everything.
    told: Option<Outputs>,
    frames: u32,
    frame_at: Seconds,
    heard_at: Option<Seconds>,
    /// When the last poll went out, and whether it is still to be answered.
    poll: (Seconds, bool),
    row: usize,
    ports: [u8; 16],
    /// The scan under way, the one before it, and what two in a row agreed on.
    keys: [u16; 3],
}

impl Firmata {
    pub fn new(wiring: Connections, scales: Vec<PulseScale>, at_rest: Outputs) -> Self {
        Self {
            wiring,
            scales,
            at_rest,
            controller: Controller::new(at_rest, Default::default()),
            replies: Replies::default(),
            identity: None,
            name_queries: (0, Seconds(-1.0)),
            is_refused: false,
            is_set_up: false,
            told: None,
            frames: 0,
            frame_at: Seconds(0.0),
            heard_at: None,
            poll: (Seconds(-1.0), false),
            row: 0,
            ports: [0xFF; 16],
            keys: [0; 3],
        }
    }

    fn number(&self, pin: Pin) -> u8 {
        self.wiring.board.number_of(pin)
    }

    fn switches(&self, outputs: Outputs) -> impl Iterator<Item = (Pin, bool)> + use<> {
        let Connections { pump, valve, magnet, .. } = self.wiring;
        let all = [(pump, outputs.pump), (valve, outputs.valve), (magnet, outputs.magnet)];
        all.into_iter().filter_map(|(pin, is_on)| Some((pin?, is_on)))
    }

    fn switch(&self, (pin, is_on): (Pin, bool)) -> FirmataRequest {
        match self.wiring.pulse_for(pin, is_on) {
            Some(pulse) => FirmataRequest::Servo(self.number(pin), pulse, PulseScale::ARDUINO),
            None => FirmataRequest::Level(self.number(pin), is_on != pin.is_inverted),
        }
    }

    /// Each servo with its pulse.
    fn servos(&self, outputs: Outputs) -> impl Iterator<Item = (ServoWire, PulseScale, Pulse)> {
        let wired = self.wiring.servos.iter().copied().zip(&self.scales);
        wired.zip(outputs.servos).map(|((wire, &scale), pulse)| (wire, scale, pulse))
    }

    fn servo(&self, (wire, scale, pulse): (ServoWire, PulseScale, Pulse)) -> Option<FirmataRequest> {
        match wire {
            ServoWire::Pin(pin) => Some(FirmataRequest::Servo(self.number(pin), pulse, scale)),
            ServoWire::Pca9685(channel) => {
                let (address, clock) = self.wiring.pca9685?;
                Some(FirmataRequest::pca9685_servo(address, channel, pulse, clock))
            }
            ServoWire::None => None,
        }
    }

    fn set_up(&self) -> Vec<FirmataRequest> {
        let mut requests = Vec::new();
        // A servo gets 1500 µs from the moment it is attached, so its own pulse follows at once.
        for (pin, _) in self.switches(self.at_rest) {
            match self.wiring.switch_pulses {
                Some(_) => requests.extend([
                    FirmataRequest::AttachServo(self.number(pin), PulseScale::ARDUINO),
                    self.switch((pin, false)),
                ]),
                None => requests.push(FirmataRequest::Mode(self.number(pin), PinMode::Output)),
            }
        }
        requests
            .extend(self.wiring.keypad_rows.iter().map(|&pin| FirmataRequest::Mode(self.number(pin), PinMode::Input)));
        requests.extend(
            self.wiring.keypad_columns.iter().map(|&pin| FirmataRequest::Mode(self.number(pin), PinMode::PullUp)),
        );
        requests
            .extend(self.wiring.pca9685.into_iter().flat_map(|(address, _)| FirmataRequest::start_pca9685(address)));
        for servo @ (wire, scale, _) in self.servos(self.at_rest) {
            requests.extend(wire.pin().map(|pin| FirmataRequest::AttachServo(self.number(pin), scale)));
            requests.extend(self.servo(servo));
            requests.extend(wire.pin().map(|pin| FirmataRequest::PinState(self.number(pin))));
        }
        if let Some(pin) = self.wiring.servo_power {
            requests.extend([
                FirmataRequest::Mode(self.number(pin), PinMode::Output),
                FirmataRequest::Level(self.number(pin), !pin.is_inverted),
            ]);
        }
        requests
    }

    /// ConfigurableFirmata 3 attaches a servo, which throws it to its middle, and then drops every write to it.
    fn objection_to(&self, identity: &Identity) -> Option<String> {
        let has_servo_pins =
            self.wiring.servos.iter().any(|wire| wire.pin().is_some()) || self.wiring.switch_pulses.is_some();
        let drops_writes = identity.name.starts_with("ConfigurableFirmata") && identity.version.0 == 3;
        (has_servo_pins && drops_writes)
            .then(|| format!("{identity} cannot move a servo on a pin, so load StandardFirmata or our firmware"))
    }

    /// Whether the board took the parked pulse that this pin's servo was given as it was attached.
    fn has_taken_pulse(&self, number: u8, state: u16) -> bool {
        let mut servos = self.servos(self.at_rest);
        let asked = servos.find(|(wire, ..)| wire.pin().is_some_and(|pin| self.number(pin) == number));
        asked.is_none_or(|(_, scale, pulse)| servo_value(pulse, scale) == state)
    }

    fn take_name(&mut self, identity: Identity, now: Seconds, news: &mut Vec<BoardNews>) {
        // No bootloader is through this soon after a query, so such a name tells of no reset.
        let is_answer = !self.is_set_up || now - self.name_queries.1 < NAME_WAIT;
        if !is_answer {
            *self = Self {
                replies: std::mem::take(&mut self.replies),
                ..Self::new(self.wiring.clone(), self.scales.clone(), self.at_rest)
            };
            news.push(BoardNews::Rebooted);
        }
        if let Some(why) = self.objection_to(&identity) {
            self.is_refused = true;
            news.push(BoardNews::Failed(why));
        }
        self.identity = Some(identity);
    }

    /// Nothing is attached until the board has given its name, or has had time to.
    fn may_set_up(&self, now: Seconds) -> bool {
        let (times, last) = self.name_queries;
        let has_waited = times == NAME_QUERIES && now - last >= NAME_WAIT;
        !self.is_refused && (self.identity.is_some() || has_waited)
    }

    fn changes(&mut self) -> Vec<FirmataRequest> {
        let outputs = self.controller.report().outputs;
        let told = self.told.replace(outputs);
        let has_switched = told.is_none_or(|told| !self.switches(told).eq(self.switches(outputs)));
        let switches: Vec<FirmataRequest> =
            if has_switched { self.switches(outputs).map(|switch| self.switch(switch)).collect() } else { Vec::new() };
        let has_moved = |index: usize| told.is_none_or(|told| told.servos[index] != outputs.servos[index]);
        let moved = self.servos(outputs).enumerate().filter(|&(index, _)| has_moved(index));
        switches.into_iter().chain(moved.filter_map(|(_, servo)| self.servo(servo))).collect()
    }

    /// Pulls the next row low and asks for the columns. The version comes back after them, which shows that they are in.
    fn poll_row(&self) -> Vec<FirmataRequest> {
        let rows = &self.wiring.keypad_rows;
        let modes = rows.get((self.row + 3) % 4).zip(rows.get(self.row)).map(|(&last, &next)| {
            [
                FirmataRequest::Mode(self.number(last), PinMode::Input),
                FirmataRequest::Mode(self.number(next), PinMode::Output),
            ]
        });
        let ports: std::collections::BTreeSet<u8> =
            self.wiring.keypad_columns.iter().map(|&pin| self.number(pin) / 8).collect();
        modes
            .into_iter()
            .flatten()
            .chain(ports.into_iter().map(FirmataRequest::ReportPort))
            .chain([FirmataRequest::Version])
            .collect()
    }

    fn read_row(&mut self) {
        for (column, number) in
            self.wiring.keypad_columns.iter().map(|&pin| self.wiring.board.number_of(pin)).enumerate()
        {
            self.keys[0] |=
                u16::from(self.ports[usize::from(number / 8)] >> (number % 8) & 1 == 0) << (3 * self.row + column);
        }
        self.row = (self.row + 1) % 4;
        if self.row == 0 {
            let [scan, before, steady] = self.keys;
            self.keys = [0, scan, if scan == before { scan } else { steady }];
        }
    }
}

impl Foreign for Firmata {
    fn hear(&mut self, bytes: &[u8], now: Seconds) -> Vec<BoardNews> {
        let mut news = Vec::new();
        for reply in self.replies.feed(bytes) {
            match reply {
                FirmataReply::Port(port, levels) => self.ports[usize::from(port)] = levels,
                FirmataReply::Version(major, minor) if (major, minor) < (2, 5) => {
                    self.is_refused = true;
                    news.push(BoardNews::Failed(format!(
                        "this is Firmata {major}.{minor}, and boardtwin needs 2.5 or later"
                    )));
                }
                FirmataReply::Version(..) => {
                    if std::mem::take(&mut self.poll.1) && self.is_set_up {
                        self.read_row();
                    }
                    self.heard_at = Some(now);
                }
                FirmataReply::Named(identity) => self.take_name(identity, now, &mut news),
                FirmataReply::PinState(pin, state) if !self.has_taken_pulse(pin, state) => {
                    news.push(BoardNews::Failed(format!(
                        "this Firmata does not move the servo on pin {pin}, so load StandardFirmata or our firmware"
                    )))
                }
                FirmataReply::PinState(..) => {}
            }
        }
        let elapsed = now - self.frame_at;
        if self.is_set_up && elapsed >= FRAME && self.heard_at.is_some_and(|at| now - at < SILENCE) {
            // After a stall here, the motion goes on from where it was rather than jump.
            self.controller
                .drive(Seconds(elapsed.0.min(2.0 * FRAME.0)), Senses { keys: self.keys[2], ..Senses::default() });
            self.frame_at = now;
            self.frames = self.frames.wrapping_add(1);
            self.told.take_if(|_| self.frames.is_multiple_of(REFRESH_FRAMES));
            news.push(BoardNews::Report(self.controller.report()));
        }
        news
    }

    fn speak(&mut self, now: Seconds) -> Vec<u8> {
        let mut requests = Vec::new();
        let (times, last) = self.name_queries;
        if self.heard_at.is_some() && self.identity.is_none() && times < NAME_QUERIES && now - last >= NAME_WAIT {
            self.name_queries = (times + 1, now);
            requests.push(FirmataRequest::Name);
        }
        if self.heard_at.is_some() && self.may_set_up(now) {
            if !std::mem::replace(&mut self.is_set_up, true) {
                requests.extend(self.set_up());
            }
            requests.extend(self.changes());
        }
        if now - self.poll.0 >= if self.poll.1 { RETRY } else { POLL } {
            self.poll = (now, true);
            requests.extend(if self.is_set_up { self.poll_row() } else { vec![FirmataRequest::Version] });
        }
        requests.into_iter().flat_map(FirmataRequest::encode).collect()
    }

    fn enqueue(&mut self, command: Command) {
        self.controller.enqueue(command);
    }

    fn halt(&mut self) {
        self.controller.halt();
        self.told = None;
    }

    fn is_halting(&self) -> bool {
        false
    }

    /// Twice, since nothing has a checksum.
    fn last_words(&self) -> Vec<u8> {
        let off = self.switches(self.at_rest).map(|(pin, _)| self.switch((pin, false)));
        off.flat_map(FirmataRequest::encode).collect::<Vec<u8>>().repeat(2)
    }

    fn is_known_to_be_off(&self) -> bool {
        false
    }

    fn briefing(&self) -> String {
        let has_inverted_switch =
            self.wiring.switch_pulses.is_none() && self.switches(self.at_rest).any(|(pin, _)| pin.is_inverted);
        let sensors = if self.wiring.grid.is_some() { " It does not read the sensors under the board." } else { "" };
        let relays = if has_inverted_switch {
            " It boots with its pins low, so your active-low pump, valve or magnet is on until boardtwin connects."
        } else {
            ""
        };
        "This is Firmata. It has no watchdog: if the cable or this program fails, a pump or a magnet stays on. It has no checksums, \
         and no travel limits or timing of its own, so a busy computer makes the arm stutter.".to_owned() + relays + sensors + &tried::remark(self.identity.as_ref().map(Identity::to_string))
    }
}
