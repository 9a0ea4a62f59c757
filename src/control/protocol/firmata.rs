//! The part of Firmata 2.5 that servos, switches and a keypad need.

use crate::{
    base::units::Megahertz,
    model::{Pulse, PulseScale, pca9685},
};

pub const BAUD: u32 = 57_600;
/// The sketch that comes with ConfigurableFirmata.
pub const CONFIGURABLE_BAUD: u32 = 115_200;

const DIGITAL_PORT: u8 = 0x90;
const REPORT_PORT: u8 = 0xD0;
const ANALOG_WRITE: u8 = 0xE0;
const START_SYSEX: u8 = 0xF0;
const SET_MODE: u8 = 0xF4;
const SET_PIN: u8 = 0xF5;
const END_SYSEX: u8 = 0xF7;
const VERSION: u8 = 0xF9;
const PIN_STATE_QUERY: u8 = 0x6D;
const PIN_STATE: u8 = 0x6E;
const EXTENDED_ANALOG: u8 = 0x6F;
const SERVO_CONFIG: u8 = 0x70;
const I2C_REQUEST: u8 = 0x76;
const I2C_CONFIG: u8 = 0x78;
const FIRMWARE_NAME: u8 = 0x79;
/// The rest of a longer message is dropped. A name takes two bytes for each letter.
const LONGEST_REPLY: usize = 128;

#[derive(Clone, Copy, Debug)]
pub enum PinMode {
    Input = 0,
    Output = 1,
    PullUp = 11,
}

#[derive(Clone, Copy, Debug)]
pub enum FirmataRequest {
    Version,
    Name,
    /// The board answers with the last value that it wrote to this pin.
    PinState(u8),
    Mode(u8, PinMode),
    Level(u8, bool),
    /// The board answers with the port's levels at once, and then on every change.
    ReportPort(u8),
    AttachServo(u8, PulseScale),
    Servo(u8, Pulse, PulseScale),
    StartI2c,
    /// An address, a register, and its value.
    I2cByte(u8, u8, u8),
    /// The same for two registers, the low byte first.
    I2cWord(u8, u8, u16),
}

fn seven_bits(value: u16) -> [u8; 2] {
    [(value & 0x7F) as u8, (value >> 7 & 0x7F) as u8]
}

impl FirmataRequest {
    pub fn encode(self) -> Vec<u8> {
        match self {
            Self::Version => vec![VERSION],
            Self::Name => sysex(&[FIRMWARE_NAME], []),
            Self::PinState(pin) => sysex(&[PIN_STATE_QUERY, pin], []),
            Self::Mode(pin, mode) => vec![SET_MODE, pin, mode as u8],
            Self::Level(pin, is_high) => vec![SET_PIN, pin, is_high.into()],
            Self::ReportPort(port) => vec![REPORT_PORT | port, 1],
            Self::AttachServo(pin, PulseScale { pulses: (least, most), .. }) => {
                sysex(&[SERVO_CONFIG, pin], [least, most].map(|width| width.0 as u16))
            }
            Self::Servo(pin @ ..16, pulse, scale) => {
                [&[ANALOG_WRITE | pin][..], &seven_bits(servo_value(pulse, scale))].concat()
            }
            Self::Servo(pin, pulse, scale) => sysex(&[EXTENDED_ANALOG, pin], [servo_value(pulse, scale)]),
            Self::StartI2c => sysex(&[I2C_CONFIG], [0]),
            Self::I2cByte(address, register, value) => {
                sysex(&[I2C_REQUEST, address, 0], [register, value].map(u16::from))
            }
            Self::I2cWord(address, register, value) => {
                sysex(&[I2C_REQUEST, address, 0], [register.into(), value & 0xFF, value >> 8])
            }
        }
    }

    /// Sets a PCA9685 to 50 Hz, with every pulse rising at count 0.
    pub fn start_pca9685(address: u8) -> [Self; 5] {
        use pca9685::*;
        [
            Self::StartI2c,
            Self::I2cByte(address, MODE1, SLEEP),
            Self::I2cByte(address, PRE_SCALE, FIFTY_HZ),
            Self::I2cByte(address, MODE1, AUTO_INCREMENT),
            Self::I2cWord(address, ALL_ON, 0),
        ]
    }

    pub fn pca9685_servo(address: u8, channel: u8, pulse: Pulse, clock: Megahertz) -> Self {
        Self::I2cWord(address, pca9685::off_register(channel), pca9685::counts_of(pulse, clock))
    }
}

fn sysex(head: &[u8], values: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let values = values.into_iter().flat_map(seven_bits);
    [START_SYSEX].into_iter().chain(head.iter().copied()).chain(values).chain([END_SYSEX]).collect()
}

/// The Servo library takes a value as microseconds from 544 up, and below that as 180ths of the attached range.
pub fn servo_value(pulse: Pulse, scale: PulseScale) -> u16 {
    let share = || scale.angle(pulse).0 / scale.travel.0;
    if pulse.0 >= 544 { pulse.0 } else { (share() * 180.0).round() as u16 }
}

/// What a sketch calls itself. Its version is its own, and not the protocol's.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub name: String,
    pub version: (u8, u8),
}

impl std::fmt::Display for Identity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}.{}", self.name, self.version.0, self.version.1)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum FirmataReply {
    Version(u8, u8),
    Port(u8, u8),
    /// The board sends this when it is asked, and after a reset.
    Named(Identity),
    /// A pin, and the last value that was written to it.
    PinState(u8, u16),
}

/// Finds replies in bytes, in fixed memory. Every message starts with a byte whose top bit is set.
#[derive(Debug, Default)]
pub struct Replies(Vec<u8>);

impl Replies {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<FirmataReply> {
        bytes.iter().filter_map(|&byte| self.take(byte)).collect()
    }

    fn take(&mut self, byte: u8) -> Option<FirmataReply> {
        if byte >= 0x80 {
            let ended = std::mem::replace(&mut self.0, vec![byte]);
            return if byte == END_SYSEX { decode_sysex(&ended) } else { None };
        }
        if self.0.len() < LONGEST_REPLY {
            self.0.push(byte);
        }
        match self.0[..] {
            [VERSION, major, minor] => Some(FirmataReply::Version(major, minor)),
            [status, low, high] if status & 0xF0 == DIGITAL_PORT => {
                Some(FirmataReply::Port(status & 0x0F, low | high << 7))
            }
            _ => None,
        }
    }
}

fn decode_sysex(message: &[u8]) -> Option<FirmataReply> {
    match *message {
        [START_SYSEX, FIRMWARE_NAME, major, minor, ref letters @ ..] => {
            let name: String =
                letters.iter().step_by(2).map(|&letter| char::from(letter)).filter(char::is_ascii_graphic).collect();
            Some(FirmataReply::Named(Identity {
                name: name.trim_end_matches(".ino").to_owned(),
                version: (major, minor),
            }))
        }
        [START_SYSEX, PIN_STATE, pin, _mode, low, ref higher @ ..] => {
            Some(FirmataReply::PinState(pin, u16::from(low) | u16::from(higher.first().copied().unwrap_or(0)) << 7))
        }
        _ => None,
    }
}
