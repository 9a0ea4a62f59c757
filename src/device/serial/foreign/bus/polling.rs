//! Reads the servos' registers. The bus has one wire, so only one request is ever under way.

use std::collections::VecDeque;

use crate::{
    base::{Channels, units::Seconds},
    control::protocol::bus::{BROADCAST, Field, Instruction, Packet, PacketReader, RegisterMap, Registers},
    model::bus::BusFamily,
    sim::controller::BUS_FRAME,
};

/// An answer is waited for twice as long as answers have been taking, and this much more.
const SPARE_WAIT: Seconds = Seconds(0.005);
/// Until one has come, it is taken to need this long. An FTDI adapter alone holds it back for 16 ms.
const FIRST_GUESS: Seconds = Seconds(0.1);
/// After a silence of this length, the servos may have been without power.
const SILENCE: Seconds = Seconds(0.2);

/// What is known of one servo.
pub(super) struct PolledServo {
    pub registers: Registers,
    knows_settings: bool,
    /// Whether its torque and its goal have been read since they were last in doubt.
    pub knows_control: bool,
    knows_state: bool,
    /// How many frames in a row it has not answered in, though others did.
    pub frames_missed: u32,
    has_answered: bool,
}

pub(super) struct Poller {
    pub map: &'static RegisterMap,
    pub servos: Vec<PolledServo>,
    family: BusFamily,
    ids: Channels<u8>,
    reader: PacketReader,
    /// What is still to be read in this frame.
    to_read: VecDeque<Field>,
    /// The request that is under way, and when it was sent.
    asked: Option<(Field, Seconds)>,
    frame_at: Seconds,
    heard_at: Seconds,
    /// The time that a byte of an answer has been taking, with all its delays.
    time_per_byte: Seconds,
    is_ready: bool,
}

impl Poller {
    pub fn new(family: BusFamily, ids: Channels<u8>) -> Self {
        let unknown = |_| PolledServo {
            registers: Registers::blank(family),
            knows_settings: false,
            knows_control: false,
            knows_state: false,
            frames_missed: 0,
            has_answered: false,
        };
        let map = RegisterMap::of(family);
        Self {
            map,
            servos: ids.iter().map(unknown).collect(),
            family,
            ids,
            reader: PacketReader::new(family),
            to_read: VecDeque::new(),
            asked: None,
            frame_at: Seconds(f64::NEG_INFINITY),
            heard_at: Seconds(0.0),
            time_per_byte: FIRST_GUESS * f64::from(map.state.size).recip(),
            is_ready: false,
        }
    }

    pub fn forget_control(&mut self) {
        self.servos.iter_mut().for_each(|servo| servo.knows_control = false);
    }

    pub fn has_been_silent(&self, now: Seconds) -> bool {
        now - self.heard_at > SILENCE
    }

    /// Takes in answers. Returns whether they end a frame in which the servos' positions were read.
    pub fn hear(&mut self, bytes: &[u8], now: Seconds) -> bool {
        let mut has_last_answered = false;
        for packet in self.reader.feed(bytes) {
            let Some(number) = self.ids.iter().position(|&id| id == packet.id) else { continue };
            let servo = &mut self.servos[number];
            let Some(run) = servo.registers.take_in(&packet.data) else { continue };
            servo.knows_settings |= run == self.map.settings;
            servo.knows_control |= run == self.map.control;
            servo.knows_state |= run == self.map.state;
            servo.has_answered |= run == self.map.state;
            has_last_answered |= number + 1 == self.ids.len() && self.asked.is_some_and(|(asked, _)| asked == run);
            self.heard_at = now;
        }
        let Some((run, asked_at)) = self.asked else { return false };
        let bytes = f64::from(run.size);
        if has_last_answered && run == self.map.state {
            self.time_per_byte = self.time_per_byte * 0.7 + (now - asked_at) * (0.3 / bytes);
        } else if !has_last_answered {
            if now - asked_at < self.time_per_byte * (2.0 * bytes) + SPARE_WAIT {
                return false;
            }
            // The adapter may have become slower, and would then be given up on for ever.
            self.time_per_byte =
                Seconds((self.time_per_byte.0 * 1.2).min(FIRST_GUESS.0 / f64::from(self.map.state.size)));
            self.reader.give_up_waiting();
        }
        self.asked = None;
        run == self.map.state && self.count_answers()
    }

    /// Returns whether there is a fresh reading to go by.
    fn count_answers(&mut self) -> bool {
        if !self.servos.iter().any(|servo| servo.has_answered) {
            return false;
        }
        for servo in &mut self.servos {
            servo.frames_missed = if std::mem::take(&mut servo.has_answered) { 0 } else { servo.frames_missed + 1 };
        }
        self.is_ready |=
            self.servos.iter().all(|servo| servo.knows_settings && servo.knows_control && servo.knows_state);
        self.is_ready
    }

    /// The next request if it is time for one, and whether it is the first of a frame.
    pub fn request(&mut self, wants_control: bool, now: Seconds) -> Option<(Vec<u8>, bool)> {
        let starts_frame = self.to_read.is_empty();
        if self.asked.is_some() || (starts_frame && now - self.frame_at < BUS_FRAME) {
            return None;
        }
        if starts_frame {
            self.frame_at = now;
            self.to_read.extend(self.servos.iter().any(|servo| !servo.knows_settings).then_some(self.map.settings));
            let wants_control = wants_control || self.servos.iter().any(|servo| !servo.knows_control);
            self.to_read.extend(wants_control.then_some(self.map.control));
            self.to_read.push_back(self.map.state);
        }
        let run = self.to_read.pop_front()?;
        self.asked = Some((run, now));
        let request =
            Packet::request(self.family, BROADCAST, Instruction::SyncRead, &[run.address, run.size], &self.ids);
        Some((request.encode(self.family), starts_frame))
    }
}
