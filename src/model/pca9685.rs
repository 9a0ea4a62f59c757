//! The registers of the PCA9685 servo driver that a servo needs.

use std::ops::RangeInclusive;

use super::Pulse;
use crate::base::units::{Hertz, Megahertz, Micros};

/// The data sheet's clock. Adafruit's library says that real chips run at 23 to 27 MHz.
pub const NOMINAL_CLOCK: Megahertz = Megahertz(25.0);
pub const CLOCKS_MHZ: RangeInclusive<f64> = 22.0..=29.0;
pub const COUNTS: u16 = 4096;

pub const MODE1: u8 = 0x00;
pub const SLEEP: u8 = 0x10;
pub const AUTO_INCREMENT: u8 = 0x20;
/// The count at which every channel rises.
pub const ALL_ON: u8 = 0xFA;
/// It can be written only during sleep. A count lasts this plus one periods of the clock.
pub const PRE_SCALE: u8 = 0xFE;
pub const FIFTY_HZ: u8 = 121;

/// The low byte of the count at which a channel rises.
pub fn on_register(channel: u8) -> u8 {
    0x06 + 4 * channel
}

/// The low byte of the count at which it falls.
pub fn off_register(channel: u8) -> u8 {
    on_register(channel) + 2
}

pub fn nominal_clock() -> Megahertz {
    NOMINAL_CLOCK
}

pub fn count_time(pre_scale: u8, clock: Megahertz) -> Micros {
    Micros((f64::from(pre_scale) + 1.0) / clock.0)
}

/// The prescaler that a sketch sets when it asks for `frequency`, and takes the chip to run at `clock`.
pub fn pre_scale_for(frequency: Hertz, clock: Megahertz) -> u8 {
    ((clock.0 * 1e6 / f64::from(COUNTS) / frequency.0).round() - 1.0) as u8
}

/// The counts that come nearest to a pulse, at the prescaler that boardtwin sets.
pub fn counts_of(pulse: Pulse, clock: Megahertz) -> u16 {
    (f64::from(pulse.0) / count_time(FIFTY_HZ, clock).0).round() as u16
}

/// The pulse that the chip puts out when it is asked for `pulse`.
pub fn nearest_pulse(pulse: Pulse, clock: Megahertz) -> Pulse {
    Pulse((f64::from(counts_of(pulse, clock)) * count_time(FIFTY_HZ, clock).0).round() as u16)
}
