//! NXP's PCA9685: sixteen PWM outputs on the I²C bus.

use super::{Component, Fitter, I2c};
use crate::{
    base::units::{Megahertz, Seconds},
    model::{
        pca9685::{ALL_ON, AUTO_INCREMENT, COUNTS, MODE1, PRE_SCALE, SLEEP, count_time, off_register, on_register},
        scene::netlist::Wire,
    },
    sim::circuit::{Bench, Cycles, NetDrive, Wave, nets::Lead},
};

const GENERAL_CALL: u8 = 0x00;
const SOFTWARE_RESET: u8 = 0x06;
const ALL_CALL: u8 = 0x70;
const RESTART: u8 = 0x80;
const MODE2: u8 = 0x01;
const INVERT: u8 = 0x10;
const LAST_CHANNEL_REGISTER: u8 = 0x45;
/// The flag for full on or full off, in the high byte of a count.
const FULL: u8 = 0x10;

enum Expects {
    Register,
    Data,
    Reset,
}

pub(super) struct Pca9685 {
    address: u8,
    clock: Megahertz,
    enable: Lead,
    outputs: Vec<Lead>,
    registers: [u8; 256],
    pointer: u8,
    expects: Expects,
}

impl Pca9685 {
    pub fn new(fitter: &mut Fitter, name: &str, address: u8, enable: &Wire, clock: Megahertz) -> Self {
        let enable = fitter.lead(enable);
        let outputs = fitter.channels(name);
        Self { address, clock, enable, outputs, registers: at_power_up(), pointer: 0, expects: Expects::Register }
    }

    fn register(&self, register: u8) -> u8 {
        self.registers[usize::from(register)]
    }

    fn write(&mut self, byte: u8) {
        match self.pointer {
            MODE1 => self.registers[usize::from(MODE1)] = byte & !RESTART,
            PRE_SCALE if self.register(MODE1) & SLEEP == 0 => {}
            PRE_SCALE => self.registers[usize::from(PRE_SCALE)] = byte.max(3),
            ALL_ON..PRE_SCALE => (0..16).for_each(|channel| {
                self.registers[usize::from(on_register(channel) + (self.pointer - ALL_ON))] = byte;
            }),
            register => self.registers[usize::from(register)] = byte,
        }
    }

    fn advance(&mut self) {
        if self.register(MODE1) & AUTO_INCREMENT != 0 {
            self.pointer = if [LAST_CHANNEL_REGISTER, PRE_SCALE].contains(&self.pointer) {
                0
            } else {
                self.pointer.wrapping_add(1)
            };
        }
    }

    fn output(&self, channel: u8) -> NetDrive {
        let [on, off] = [on_register(channel), off_register(channel)];
        let count = |low: u8| u16::from_le_bytes([self.register(low), self.register(low + 1)]) % COUNTS;
        let high = if self.register(MODE1) & SLEEP != 0 || self.register(off + 1) & FULL != 0 {
            0
        } else if self.register(on + 1) & FULL != 0 {
            COUNTS
        } else {
            (COUNTS + count(off) - count(on)) % COUNTS
        };
        let one_count = count_time(self.register(PRE_SCALE), self.clock);
        let time = |counts: u16| Cycles::of(Seconds(one_count.0 * f64::from(counts) / 1e6));
        match if self.register(MODE2) & INVERT == 0 { high } else { COUNTS - high } {
            0 => NetDrive::Low,
            COUNTS => NetDrive::High,
            high => NetDrive::Wave(Wave { high: time(high), period: time(COUNTS) }),
        }
    }
}

/// Asleep, at 200 Hz, with every output fully off.
fn at_power_up() -> [u8; 256] {
    let mut registers = [0; 256];
    registers[..6].copy_from_slice(&[SLEEP | 1, 0x04, 0xE2, 0xE4, 0xE8, ALL_CALL << 1]);
    (0..16).for_each(|channel| registers[usize::from(off_register(channel) + 1)] = FULL);
    registers[usize::from(PRE_SCALE)] = 0x1E;
    registers
}

impl Component for Pca9685 {
    fn hear(&mut self, bench: &mut Bench) {
        let is_enabled = !bench.nets.is_high(self.enable);
        for (channel, net) in (0..).zip(self.outputs.iter().filter_map(|lead| lead.net)) {
            bench.nets.set(net, if is_enabled { self.output(channel) } else { NetDrive::Low });
        }
    }

    fn answers(&self, address: u8) -> bool {
        [self.address, GENERAL_CALL, ALL_CALL].contains(&address)
    }

    fn i2c(&mut self, step: I2c, bench: &mut Bench) -> u8 {
        let at_pointer = self.register(self.pointer);
        match (step, &self.expects) {
            (I2c::Start { address: GENERAL_CALL, .. }, _) => self.expects = Expects::Reset,
            (I2c::Start { .. }, _) => self.expects = Expects::Register,
            (I2c::Write(SOFTWARE_RESET), Expects::Reset) => self.registers = at_power_up(),
            (I2c::Write(_), Expects::Reset) => {}
            (I2c::Write(register), Expects::Register) => (self.pointer, self.expects) = (register, Expects::Data),
            (I2c::Write(byte), Expects::Data) => {
                self.write(byte);
                self.advance();
            }
            (I2c::Read, _) => self.advance(),
            // The outputs change together, at the end of the transfer.
            (I2c::Stop, _) => self.hear(bench),
        }
        at_pointer
    }
}
