//! A character LCD behind a PCF8574, wired as on the usual backpack.

use super::{Component, I2c, hd44780::Hd44780};
use crate::sim::circuit::{Bench, Face};

const RS: u8 = 0x01;
const RW: u8 = 0x02;
const ENABLE: u8 = 0x04;
/// It feeds the base of a transistor, so it always reads low. Libraries find the wiring by that.
const BACKLIGHT: u8 = 0x08;
const DATA: u8 = 0xF0;

pub(super) struct I2cLcd {
    address: u8,
    port: u8,
    controller: Hd44780,
}

impl I2cLcd {
    pub fn new(address: u8, size: (u8, u8)) -> Self {
        Self { address, port: 0xFF, controller: Hd44780::new(size) }
    }
}

impl Component for I2cLcd {
    fn answers(&self, address: u8) -> bool {
        address == self.address
    }

    fn i2c(&mut self, step: I2c, bench: &mut Bench) -> u8 {
        let before = self.port;
        let is_data = before & RS != 0;
        let is_read = before & RW != 0;
        let is_enabled = before & ENABLE != 0;
        if let I2c::Write(port) = step {
            self.port = port;
            if is_enabled && port & ENABLE == 0 {
                self.controller.strobe(is_data, is_read, before & DATA, bench.now);
                bench.has_new_face = true;
            }
        }
        // A high pin of the PCF8574 is weak, and the LCD can pull it low.
        let from_lcd = if is_read && is_enabled { self.controller.bus(is_data, bench.now) | !DATA } else { 0xFF };
        before & from_lcd & !BACKLIGHT
    }

    fn show(&self, face: &mut Face) {
        face.displays.push(self.controller.rows());
    }
}
