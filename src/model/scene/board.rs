//! The Arduino boards, and the names of their pins.

use std::fmt;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Board {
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

impl Board {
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

    /// RX and TX of each UART.
    pub fn uart_pins(self) -> &'static [[Pin; 2]] {
        const fn pair(receive: u8, send: u8) -> [Pin; 2] {
            [Pin::digital(receive), Pin::digital(send)]
        }
        const ALL: &[[Pin; 2]] = &[pair(0, 1), pair(19, 18), pair(17, 16), pair(15, 14)];
        if self == Self::Mega { ALL } else { &ALL[..1] }
    }

    /// SDA and SCL.
    pub fn i2c_pins(self) -> [Pin; 2] {
        match self {
            Self::Uno | Self::Nano => [4, 5].map(|number| Pin { is_analog: true, ..Pin::digital(number) }),
            Self::Mega => [20, 21].map(Pin::digital),
        }
    }

    /// MOSI, MISO and SCK, which are all on port B.
    pub fn spi_pins(self) -> [PortBit; 3] {
        let bits = if self == Self::Mega { [2, 3, 1] } else { [3, 4, 5] };
        bits.map(|bit| PortBit(8 + bit))
    }

    pub fn is_analog_only(self, place: PortBit) -> bool {
        self == Self::Nano && place.0 / 8 == b'F' - b'A'
    }

    /// A Nano's LED hangs straight on D13. On an UNO and a Mega, an amplifier drives it.
    pub fn is_held_low_by_led(self, place: PortBit) -> bool {
        self == Self::Nano && self.locate(Pin::digital(13)) == Some(place)
    }

    /// The port and bit of each digital pin, and of each analog one.
    fn tables(self) -> [&'static str; 2] {
        match self {
            Self::Uno => ["D0D1D2D3D4D5D6D7B0B1B2B3B4B5C0C1C2C3C4C5", "C0C1C2C3C4C5"],
            // Its chip has no port F, so that name is free for the pins that belong to no port.
            Self::Nano => ["D0D1D2D3D4D5D6D7B0B1B2B3B4B5C0C1C2C3C4C5F6F7", "C0C1C2C3C4C5F6F7"],
            Self::Mega => [
                "E0E1E4E5G5E3H3H4H5H6B4B5B6B7J1J0H1H0D3D2D1D0A0A1A2A3A4A5A6A7C7C6C5C4C3C2C1C0D7G2G1G0L7L6L5L4L3L2L1L0B3B2B1B0\
                 F0F1F2F3F4F5F6F7K0K1K2K3K4K5K6K7",
                "F0F1F2F3F4F5F6F7K0K1K2K3K4K5K6K7",
            ],
        }
    }

    pub fn locate(self, pin: Pin) -> Option<PortBit> {
        let name = self.tables()[usize::from(pin.is_analog)].as_bytes().chunks(2).nth(pin.number.into())?;
        Some(PortBit((name[0] - b'A') * 8 + name[1] - b'0'))
    }

    /// The number that a sketch knows a pin by.
    pub fn number_of(self, pin: Pin) -> u8 {
        let first_analog = match self {
            Self::Uno | Self::Nano => 14,
            Self::Mega => 54,
        };
        pin.number.saturating_add(if pin.is_analog { first_analog } else { 0 })
    }

    pub fn pin_at(self, place: PortBit) -> Option<Pin> {
        let mut pins = [true, false]
            .into_iter()
            .flat_map(|is_analog| (0..54).map(move |number| Pin { is_analog, ..Pin::digital(number) }));
        pins.find(|&pin| self.locate(pin) == Some(place))
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uno => "UNO (ATmega328P)",
            Self::Nano => "Nano (ATmega328P)",
            Self::Mega => "Mega (ATmega2560)",
        })
    }
}

impl PortBit {
    /// Of ports A to L.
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
