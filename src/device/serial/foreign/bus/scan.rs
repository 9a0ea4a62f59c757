//! Finds a bus's rate and its servos. It only reads.

use std::time::{Duration, Instant};

use serde::Serialize;
use serialport::SerialPort;

use crate::{
    base::DeviceError,
    control::protocol::bus::{Instruction, Packet, PacketReader, RegisterMap},
    device::{StopButton, port},
    model::{
        bus::{BusFamily, BusModel},
        scene::actuators::ServoBus,
    },
};

/// An FTDI adapter holds an answer back for 16 ms.
const ADAPTER_DELAY: Duration = Duration::from_millis(22);
/// A request and its answer have about this many bits on the wire.
const EXCHANGE_BITS: f64 = 300.0;
const HIGHEST_ID: u8 = 252;
/// The IDs that are asked for while the rate is not known: a new servo's, an SO-101's and an OpenManipulator's first.
const LIKELY_IDS: [u8; 4] = [1, 2, 6, 11];
/// A servo that the scene names is asked this often before it counts as missing.
const TRIES: usize = 8;

#[derive(Debug, Serialize)]
pub struct FoundBus {
    pub family: BusFamily,
    pub baud: u32,
    pub servos: Vec<FoundServo>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct FoundServo {
    pub id: u8,
    pub model_number: u16,
}

impl FoundServo {
    pub fn model(self) -> String {
        let known = BusModel::ALL.into_iter().find(|model| model.number() == self.model_number);
        known.map_or(format!("model {}", self.model_number), |model| format!("{model:?}").to_uppercase())
    }
}

pub struct BusScanner<'a> {
    pub port: &'a mut dyn SerialPort,
    pub name: &'a str,
    pub stop: &'a StopButton,
}

impl BusScanner<'_> {
    /// Every servo on the bus, whatever its family. `rate` is the only one to try, if it is given.
    pub fn find_all(&mut self, rate: Option<u32>) -> Result<FoundBus, DeviceError> {
        for family in BusFamily::ALL {
            if let Some(baud) = self.find_rate(family, &rates_of(family, 1_000_000, rate), &LIKELY_IDS) {
                return Ok(FoundBus { family, baud, servos: self.list(family, baud) });
            }
        }
        let remedy = "check the servos' own supply, their cable, and the adapter's jumpers";
        Err(DeviceError::new(format!("no bus servo answers on {}", self.name), remedy))
    }

    /// The rate at which all of a scene's servos answer. The port is left at it.
    pub fn find_scenes(&mut self, bus: &ServoBus, names: &[&str], rate: Option<u32>) -> Result<u32, DeviceError> {
        let family = bus.family();
        let Some(baud) = self.find_rate(family, &rates_of(family, bus.baud, rate), &bus.ids) else {
            let found = self.find_all(rate)?;
            let problem = format!("{} has {}, and none of the scene's", self.name, found.in_words());
            return Err(DeviceError::new(problem, "give their kind as `servos.part`, and their numbers as `bus.ids`"));
        };
        let is_missing = |&(&id, _): &(&u8, &&str)| (0..TRIES).all(|_| self.ask(family, baud, id).is_none());
        let missing: Vec<String> =
            bus.ids.iter().zip(names).filter(is_missing).map(|(id, name)| format!("{name} (ID {id})")).collect();
        if missing.is_empty() {
            return Ok(baud);
        }
        let found = FoundBus { family, baud, servos: self.list(family, baud) };
        let problem = format!("no servo answers for {}; {} has {}", missing.join(", "), self.name, found.in_words());
        Err(DeviceError::new(problem, "check the cables between the servos, or give their numbers as `bus.ids`"))
    }

    fn find_rate(&mut self, family: BusFamily, rates: &[u32], ids: &[u8]) -> Option<u32> {
        rates.iter().copied().find(|&baud| {
            // A pseudo-terminal on macOS takes no rate, and needs none.
            self.port.set_baud_rate(baud).ok();
            ids.iter().any(|&id| self.ask(family, baud, id).is_some())
        })
    }

    fn list(&mut self, family: BusFamily, baud: u32) -> Vec<FoundServo> {
        // Arms have low IDs, so those get a second try.
        let tries = |id: u8| if id <= 20 { 2 } else { 1 };
        (0..=HIGHEST_ID).filter_map(|id| (0..tries(id)).find_map(|_| self.ask(family, baud, id))).collect()
    }

    fn ask(&mut self, family: BusFamily, baud: u32, id: u8) -> Option<FoundServo> {
        let model = RegisterMap::of(family).model;
        let request = Packet::request(family, id, Instruction::Read, &[model.address, model.size], &[]);
        self.port.write_all(&request.encode(family)).ok()?;
        let deadline = Instant::now() + ADAPTER_DELAY + Duration::from_secs_f64(EXCHANGE_BITS / f64::from(baud));
        let mut reader = PacketReader::new(family);
        let mut buffer = [0; 256];
        while Instant::now() < deadline && !self.stop.is_pressed() {
            // Some adapters hear what they send themselves.
            for packet in
                reader.feed(port::read(self.port, &mut buffer).ok()?).into_iter().filter(|packet| *packet != request)
            {
                if let (true, &[low, high]) = (packet.id == id, &packet.data[..]) {
                    return Some(FoundServo { id, model_number: u16::from_le_bytes([low, high]) });
                }
            }
        }
        None
    }
}

/// The likeliest comes first, and is tried again at the end in case a packet was lost.
fn rates_of(family: BusFamily, likeliest: u32, only: Option<u32>) -> Vec<u32> {
    let others = RegisterMap::of(family).rates.iter().copied().filter(|&rate| rate != likeliest);
    match only {
        Some(rate) => vec![rate; 2],
        None => [likeliest].into_iter().chain(others).chain([likeliest]).collect(),
    }
}

impl FoundBus {
    pub fn in_words(&self) -> String {
        let ids: Vec<String> = self.servos.iter().map(|servo| servo.id.to_string()).collect();
        format!("{} servos with the IDs {} at {} baud", self.family, ids.join(", "), self.baud)
    }
}
