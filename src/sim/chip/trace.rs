//! Writes what the pins do as a Value Change Dump, for PulseView and GTKWave.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{
        BufWriter, {self},
    },
    path::{Path, PathBuf},
};

use vcd::{IdCode, TimescaleUnit, Value, Writer};

use super::registers::Registers;
use crate::{
    base::document::{Destination, FileKind, InputError, files},
    model::scene::board::{ControllerBoard, Pin, PortBit},
    sim::circuit::{Cycles, I2c, Inputs, Wave},
};

/// Finer than the shortest pulse that a sketch can make. PulseView keeps a sample for each.
const STEP_NANOS: u32 = 100;
/// A byte is heard of only at its end, so this much of the past stays open: a byte at 300 baud.
const OPEN: Cycles = Cycles::millis(40);

pub(super) struct Trace {
    path: PathBuf,
    board: ControllerBoard,
    writer: Writer<BufWriter<File>>,
    wires: BTreeMap<PortBit, (IdCode, Value)>,
    changes: BTreeMap<(Cycles, PortBit), Value>,
    /// What the pins last read; none while that must be told afresh.
    levels: Option<Inputs>,
    /// The pins that a timer or a bus has taken over, whose edges simavr does not show.
    taken: u128,
    written_until: Option<u64>,
}

impl Trace {
    pub fn claim(path: &Path) -> Result<Destination, InputError> {
        Destination::claim(path, FileKind::Trace)
    }

    pub fn create(path: &Path, board: ControllerBoard) -> Result<Self, InputError> {
        let mut file = Self::claim(path)?;
        file.write(&[])?;
        let mut trace = Self {
            path: path.to_owned(),
            board,
            writer: Writer::new(BufWriter::new(file.into_stream()?)),
            wires: BTreeMap::new(),
            changes: BTreeMap::new(),
            levels: None,
            taken: 0,
            written_until: None,
        };
        trace.write_header().map_err(|error| files::unwritable(path, &error))?;
        Ok(trace)
    }

    fn write_header(&mut self) -> io::Result<()> {
        self.writer.version("boardtwin")?;
        self.writer.timescale(STEP_NANOS, TimescaleUnit::NS)?;
        self.writer.add_module("board")?;
        let mut pins: Vec<(Pin, PortBit)> =
            PortBit::all().filter_map(|place| Some((self.board.pin_at(place)?, place))).collect();
        pins.sort_by_key(|&(pin, _)| self.board.number_of(pin));
        for (pin, place) in pins {
            self.wires.insert(place, (self.writer.add_wire(1, &pin.to_string())?, Value::X));
        }
        self.writer.upscope()?;
        self.writer.enddefinitions()
    }

    pub fn note_levels(&mut self, levels: Inputs, now: Cycles) {
        let before = self.levels.replace(levels);
        let changed = before.map_or(u128::MAX, |before| before.high ^ levels.high | before.floating ^ levels.floating);
        for place in PortBit::each_of(changed & !self.taken) {
            let is_floating = levels.floating & place.bit() != 0;
            self.changes
                .insert((now, place), if is_floating { Value::Z } else { (levels.high & place.bit() != 0).into() });
        }
    }

    /// Hands pins to the timers and buses that are on, and draws the timers' waves from `from` to `to`.
    pub fn note_peripherals(&mut self, registers: &Registers, from: Cycles, to: Cycles) {
        let uarts =
            self.board.pinout().uarts.iter().enumerate().filter(|&(uart, _)| registers.uart_bit(uart).is_some());
        let i2c = registers.i2c_bit().map(|_| self.board.pinout().i2c);
        let buses = uarts.map(|(_, pins)| *pins).chain(i2c).flatten().filter_map(|pin| self.board.locate(pin));
        let mut taken = buses.fold(0, |all, place| all | place.bit());
        for place in PortBit::each_of(taken & !self.taken) {
            // A bus idles high, and may have begun its first byte by now.
            self.changes.entry((from - (to - from), place)).or_insert(Value::V1);
        }
        for (place, Wave { high, period }) in registers.waves(self.board) {
            taken |= place.bit();
            let period = period.0.max(2);
            for start in (from.0 / period * period..to.0).step_by(period as usize) {
                let edges = [(start, high.0 > 0), (start + high.0, high.0 >= period)];
                for (at, is_high) in edges.into_iter().filter(|(at, _)| (from.0..to.0).contains(at)) {
                    self.changes.insert((Cycles(at), place), is_high.into());
                }
            }
        }
        if std::mem::replace(&mut self.taken, taken) & !taken != 0 {
            self.levels = None;
        }
    }

    /// A start bit, eight bits from the lowest, and a stop bit.
    pub fn note_serial_byte(&mut self, pin: Pin, byte: u8, start: Cycles, bit: Cycles) {
        let frame = 0x200 | u16::from(byte) << 1;
        (0..10).for_each(|index| self.set(pin, start + Cycles(index * bit.0), frame >> index & 1 == 1));
    }

    /// A step of a transfer that has just ended. `byte` is what a read brought.
    pub fn note_i2c(&mut self, step: I2c, byte: u8, is_acknowledged: bool, end: Cycles, bit: Cycles) {
        let [data, clock] = self.board.pinout().i2c;
        let quarters = |count: u64| Cycles(count * bit.0 / 4);
        let start = end - quarters(36);
        let byte = match step {
            I2c::Start { address, is_read } => {
                let edges = [(data, true), (clock, true), (data, false), (clock, false)];
                (1..).zip(edges).for_each(|(at, (pin, level))| self.set(pin, start - quarters(4 - at), level));
                address << 1 | u8::from(is_read)
            }
            I2c::Write(byte) => byte,
            I2c::Read => byte,
            I2c::Stop => {
                let edges = [(data, false), (clock, true), (data, true)];
                return (0..).zip(edges).for_each(|(at, (pin, level))| self.set(pin, end + Cycles(4 * at), level));
            }
        };
        let frame = u16::from(byte) << 1 | u16::from(!is_acknowledged);
        for index in 0..9 {
            self.set(data, start + quarters(4 * index + 1), frame >> (8 - index) & 1 == 1);
            self.set(clock, start + quarters(4 * index + 2), true);
            self.set(clock, start + quarters(4 * index + 4), false);
        }
    }

    fn set(&mut self, pin: Pin, at: Cycles, is_high: bool) {
        self.changes.extend(self.board.locate(pin).map(|place| ((at, place), is_high.into())));
    }

    pub fn write_past(&mut self, now: Cycles) -> Result<(), InputError> {
        self.write_until(now - OPEN).map_err(|error| files::unwritable(&self.path, &error))
    }

    pub fn finish(mut self, now: Cycles) -> Result<(), InputError> {
        let written = self.write_until(now).and_then(|()| self.advance(now)).and_then(|()| self.writer.flush());
        written.map_err(|error| files::unwritable(&self.path, &error))
    }

    fn write_until(&mut self, end: Cycles) -> io::Result<()> {
        while let Some(change) = self.changes.first_entry().filter(|change| change.key().0 < end) {
            let ((at, place), value) = change.remove_entry();
            let Some((code, shown)) = self.wires.get_mut(&place).filter(|(_, shown)| *shown != value) else { continue };
            let code = *code;
            *shown = value;
            self.advance(at)?;
            self.writer.change_scalar(code, value)?;
        }
        Ok(())
    }

    fn advance(&mut self, to: Cycles) -> io::Result<()> {
        let step = (to.in_micros().0 * 1000.0 / f64::from(STEP_NANOS)).round() as u64;
        if self.written_until < Some(step) {
            self.written_until = Some(step);
            self.writer.timestamp(step)?;
        }
        Ok(())
    }
}
