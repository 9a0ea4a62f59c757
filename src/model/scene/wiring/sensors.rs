//! The wires of the sensors under the slots, and of the keypad.

use cozy_chess::{BitBoard, Square};
use serde::Deserialize;

use super::{Wiring, refusal};
use crate::{
    base::document::{Document, InputError},
    model::scene::{SensorKind, board::Pin},
};

/// The lines of the reed matrix that the diodes point to.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, Deserialize)]
pub enum Cathodes {
    #[default]
    Ranks,
    Files,
}

/// How 64 sensors reach a few pins.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum SensorBus {
    /// A matrix on the pins of `reed_ranks` and `reed_files`.
    #[default]
    Matrix,
    /// Either one signal and an enable for each chip, or a signal for each.
    Multiplexers {
        address: Vec<Pin>,
        #[serde(default)]
        enables: Vec<Pin>,
        signals: Vec<Pin>,
    },
    /// A chain of eight 74HC165.
    ShiftRegisters { load: Pin, clock: Pin, data: Pin },
}

impl Wiring {
    /// The square of each channel behind multiplexers or shift registers.
    pub fn squares(&self) -> Vec<Square> {
        if self.channels.trim().is_empty() {
            return Square::ALL.into();
        }
        self.channel_names().filter_map(|name| name.to_lowercase().parse().ok()).collect()
    }

    fn channel_names(&self) -> impl Iterator<Item = &str> {
        self.channels.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|name| !name.is_empty())
    }

    pub(super) fn sensor_groups(&self) -> Vec<(&'static str, Vec<Pin>)> {
        match self.sensors.clone() {
            SensorBus::Matrix => vec![("reed_ranks", self.reed_ranks.clone()), ("reed_files", self.reed_files.clone())],
            SensorBus::Multiplexers { address, enables, signals } => {
                vec![("sensors", [address, enables, signals].concat())]
            }
            SensorBus::ShiftRegisters { load, clock, data } => vec![("sensors", vec![load, clock, data])],
        }
    }

    pub(super) fn validate_sensors(&self, kind: SensorKind, file: &Document) -> Result<(), InputError> {
        require_matrix(file, "keypad_rows", (&self.keypad_rows, &self.keypad_columns), (4, 3))?;
        let (is_wired, is_analog) = match &self.sensors {
            SensorBus::Matrix => {
                if self.channel_names().next().is_some() {
                    let remedy = "leave it empty, and list the pins in `reed_ranks` and `reed_files` from a1";
                    return Err(refusal(file, "channels", "a matrix has no channels", remedy));
                }
                require_matrix(file, "reed_ranks", (&self.reed_ranks, &self.reed_files), (8, 8))?;
                (!self.reed_ranks.is_empty(), false)
            }
            SensorBus::Multiplexers { address, enables, signals } => {
                require_multiplexers(file, address.len(), enables.len(), signals.len())?;
                (true, signals.iter().all(|pin| pin.is_analog))
            }
            SensorBus::ShiftRegisters { .. } => (true, false),
        };
        if kind == SensorKind::AnalogHalls && is_wired && !is_analog {
            return Err(file.error(
                "sensors",
                "analog Hall sensors need multiplexers whose signal is an analog pin",
                "under `wiring`, write sensors: Multiplexers(address: [...], enables: [...], signals: [\"A0\"])",
            ));
        }
        self.validate_channels(file)
    }

    fn validate_channels(&self, file: &Document) -> Result<(), InputError> {
        let refuse = |problem: String| Err(file.error("wiring.channels", problem, "name each of the 64 squares once"));
        let mut named = BitBoard::EMPTY;
        for name in self.channel_names() {
            match name.to_lowercase().parse::<Square>() {
                Err(_) => return refuse(format!("`{name}` is not a square")),
                Ok(square) if named.has(square) => return refuse(format!("{square} is named twice")),
                Ok(square) => named |= square.bitboard(),
            }
        }
        match (!named).next_square() {
            Some(missing) if !named.is_empty() => refuse(format!("{missing} has no channel")),
            _ => Ok(()),
        }
    }
}

fn require_multiplexers(file: &Document, address: usize, enables: usize, signals: usize) -> Result<(), InputError> {
    if !(3..=4).contains(&address) {
        let remedy = "list four for 74HC4067s or three for 4051s, from S0 up";
        return Err(refusal(file, "sensors", format!("there are {address} address pins"), remedy));
    }
    let chips = Square::NUM >> address;
    if [(chips, 1), (0, chips)].contains(&(enables, signals)) {
        return Ok(());
    }
    let problem = format!("{chips} multiplexers cannot be read by {enables} enables and {signals} signals");
    let remedy = format!("list {chips} enables and one signal, or no enables and {chips} signals");
    Err(refusal(file, "sensors", problem, remedy))
}

fn require_matrix(
    file: &Document,
    key: &str,
    lines: (&[Pin], &[Pin]),
    wanted: (usize, usize),
) -> Result<(), InputError> {
    let found = (lines.0.len(), lines.1.len());
    if found == wanted || found == (0, 0) {
        return Ok(());
    }
    Err(file.error(
        &format!("wiring.{key}"),
        format!("this matrix has {} by {} pins", found.0, found.1),
        format!("list {} by {}, or leave both lists empty", wanted.0, wanted.1),
    ))
}
