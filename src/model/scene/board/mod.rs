//! The Arduino boards, and the names of their pins.

pub mod pinout;

use std::fmt;

use pinout::Pinout;
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum ControllerBoard {
    Uno,
    /// An UNO with two more pins, A6 and A7, which only `analogRead` can read.
    Nano,
    Mega,
}

/// A pin as the chip knows it: 8 × port + bit, with port A as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PortBit(pub u8);

/// A pin as it is printed on the board, written `D9` or `A1`. A leading `!` inverts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Pin {
    pub is_analog: bool,
    pub number: u8,
    pub is_inverted: bool,
}

/// A pin that may be left unwired, written as `""`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct SparePin(pub Option<Pin>);

impl ControllerBoard {
    /// One for each chip.
    pub const ALL: [Self; 2] = [Self::Uno, Self::Mega];

    /// The name that compilers and emulators know its chip by.
    pub fn chip(self) -> &'static str {
        match self {
            Self::Uno | Self::Nano => "atmega328p",
            Self::Mega => "atmega2560",
        }
    }

    pub fn flash_bytes(self) -> usize {
        match self {
            Self::Uno | Self::Nano => 32 * 1024,
            Self::Mega => 256 * 1024,
        }
    }

    /// The addresses that its stock bootloaders begin at; the UNO's first is the old one of a Nano.
    pub fn bootloader_starts(self) -> &'static [usize] {
        match self {
            Self::Uno | Self::Nano => &[0x7800, 0x7E00],
            Self::Mega => &[0x3E000],
        }
    }

    /// The first and the last address of its RAM.
    pub fn ram(self) -> (u16, u16) {
        match self {
            Self::Uno | Self::Nano => (0x100, 0x8FF),
            Self::Mega => (0x200, 0x21FF),
        }
    }

    pub fn eeprom_bytes(self) -> usize {
        match self {
            Self::Uno | Self::Nano => 1024,
            Self::Mega => 4096,
        }
    }

    pub fn pinout(self) -> &'static Pinout {
        match self {
            Self::Uno => &pinout::UNO,
            Self::Nano => &pinout::NANO,
            Self::Mega => &pinout::MEGA,
        }
    }

    pub fn is_analog_only(self, place: PortBit) -> bool {
        self.pinout().analog_only.iter().any(|&number| self.locate(Pin::digital(number)) == Some(place))
    }

    /// The pin that the board's LED holds low against a pull-up, if it does.
    pub fn held_low_by_led(self) -> Option<PortBit> {
        let pinout = self.pinout();
        if pinout.led_loads_its_pin { self.locate(pinout.led) } else { None }
    }

    pub fn locate(self, pin: Pin) -> Option<PortBit> {
        let name = self.pinout().ports.as_bytes().chunks(2).nth(self.number_of(pin).into())?;
        Some(PortBit((name[0] - b'A') * 8 + name[1] - b'0'))
    }

    /// The number that a sketch knows a pin by.
    pub fn number_of(self, pin: Pin) -> u8 {
        pin.number.saturating_add(if pin.is_analog { self.pinout().first_analog } else { 0 })
    }

    pub fn pin_at(self, place: PortBit) -> Option<Pin> {
        let mut pins = [true, false]
            .into_iter()
            .flat_map(|is_analog| (0..54).map(move |number| Pin { is_analog, ..Pin::digital(number) }));
        pins.find(|&pin| self.locate(pin) == Some(place))
    }
}

impl fmt::Display for ControllerBoard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uno => "UNO (ATmega328P)",
            Self::Nano => "Nano (ATmega328P)",
            Self::Mega => "Mega (ATmega2560)",
        })
    }
}

impl PortBit {
    /// Every bit of ports A to L.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..96).map(Self)
    }

    pub fn bit(self) -> u128 {
        1 << self.0
    }

    /// Those whose bits are set.
    pub fn each_of(mut bits: u128) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let lowest = (bits != 0).then(|| Self(bits.trailing_zeros() as u8))?;
            bits ^= lowest.bit();
            Some(lowest)
        })
    }
}

impl Pin {
    pub const fn digital(number: u8) -> Self {
        Self { is_analog: false, number, is_inverted: false }
    }

    pub const fn analog(number: u8) -> Self {
        Self { is_analog: true, number, is_inverted: false }
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_analog { 'A' } else { 'D' }, self.number)
    }
}

impl TryFrom<String> for Pin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.trim_start_matches('!').to_ascii_uppercase();
        let number = name.strip_prefix(['A', 'D']).unwrap_or(&name).parse();
        let number = number.map_err(|_| format!("`{text}` is no pin such as \"D9\", \"A1\" or \"!D7\""))?;
        Ok(Self { is_analog: name.starts_with('A'), number, is_inverted: text.starts_with('!') })
    }
}

impl TryFrom<String> for SparePin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Some(text).filter(|text| !text.is_empty()).map(Pin::try_from).transpose().map(Self)
    }
}
