//! Clocks a byte of the SPI master through whatever is on its pins.

use super::Chip;
use crate::sim::circuit::{Cycles, NetDrive};

/// Bits of SPCR.
const LOWEST_BIT_FIRST: u8 = 0x20;
const IDLES_HIGH: u8 = 0x08;
const SAMPLES_LATE: u8 = 0x04;

impl Chip {
    /// Returns the byte that comes back.
    pub(super) fn exchange_spi(&mut self, sent: u8, control: u8, bit: Cycles, start: Cycles) -> u8 {
        let board = self.circuit.netlist().board;
        let [Some(output), Some(input), Some(clock)] = board.pinout().spi.map(|pin| board.locate(pin)) else {
            return 0;
        };
        let [idle, active] = [control & IDLES_HIGH != 0, control & IDLES_HIGH == 0].map(NetDrive::level);
        let mut received = 0;
        let mut now = start;
        self.set_pins([(clock, idle)], now);
        for index in 0..8 {
            let place = if control & LOWEST_BIT_FIRST != 0 { index } else { 7 - index };
            let [shifting, sampling] = if control & SAMPLES_LATE != 0 { [active, idle] } else { [idle, active] };
            self.set_pins([(clock, shifting)], now);
            self.set_pins([(output, NetDrive::level(sent >> place & 1 == 1))], now);
            received |= u8::from(self.circuit.inputs().high & input.bit() != 0) << place;
            self.set_pins([(clock, sampling)], now + Cycles(bit.0 / 2));
            now = now + bit;
        }
        self.set_pins([(clock, idle)], now);
        received
    }
}
