//! Hitachi's HD44780, the controller of character LCDs.

use crate::sim::circuit::Cycles;

/// Clearing takes this long, and whatever comes meanwhile is lost. All else is quicker than a sketch.
const CLEAR_TIME: Cycles = Cycles::micros(1520);
const LINE: usize = 40;
const SECOND_LINE: u8 = 0x40;
const BUSY: u8 = 0x80;

pub(super) struct Hd44780 {
    size: (u8, u8),
    /// Both lines, one after the other.
    text: [u8; 2 * LINE],
    cursor: usize,
    /// Data goes to the patterns of the sketch's own characters.
    is_at_patterns: bool,
    shift: usize,
    counts_up: bool,
    shifts_on_write: bool,
    is_on: bool,
    has_two_lines: bool,
    takes_nibbles: bool,
    first_nibble: Option<u8>,
    busy_until: Cycles,
}

impl Hd44780 {
    /// As its reset circuit leaves it: eight bits, one line, and dark.
    pub fn new(size: (u8, u8)) -> Self {
        Self {
            size,
            text: [b' '; 2 * LINE],
            cursor: 0,
            is_at_patterns: false,
            shift: 0,
            counts_up: true,
            shifts_on_write: false,
            is_on: false,
            has_two_lines: false,
            takes_nibbles: false,
            first_nibble: None,
            busy_until: Cycles(0),
        }
    }

    /// The falling edge of E, with these levels on D0 to D7.
    pub fn strobe(&mut self, is_data: bool, is_read: bool, bus: u8, now: Cycles) {
        let byte = match self.first_nibble.take() {
            Some(high) => high | bus >> 4,
            None if self.takes_nibbles => {
                self.first_nibble = Some(bus & 0xF0);
                return;
            }
            None => bus,
        };
        match (is_data, is_read) {
            _ if now < self.busy_until => {}
            (false, false) => self.obey(byte, now),
            (false, true) => {}
            (true, _) if self.is_at_patterns => {}
            (true, true) => self.move_cursor(self.counts_up),
            (true, false) => {
                self.text[self.cursor] = byte;
                self.move_cursor(self.counts_up);
                if self.shifts_on_write {
                    self.shift_text(self.counts_up);
                }
            }
        }
    }

    /// What it puts on D0 to D7 while E is high for a read.
    pub fn bus(&self, is_data: bool, now: Cycles) -> u8 {
        let is_on_second_line = self.has_two_lines && self.cursor >= LINE;
        let address = self.cursor as u8 + if is_on_second_line { SECOND_LINE - LINE as u8 } else { 0 };
        let byte =
            if is_data { self.text[self.cursor] } else { address | if now < self.busy_until { BUSY } else { 0 } };
        if self.first_nibble.is_some() { byte << 4 } else { byte }
    }

    /// The highest bit that is set says which instruction it is.
    fn obey(&mut self, instruction: u8, now: Cycles) {
        let has = |bit: u8| instruction >> bit & 1 == 1;
        match instruction {
            0x00 => {}
            0x01..=0x03 => {
                if instruction == 0x01 {
                    (self.text, self.counts_up) = ([b' '; 2 * LINE], true);
                }
                (self.cursor, self.shift, self.is_at_patterns, self.busy_until) = (0, 0, false, now + CLEAR_TIME);
            }
            0x04..=0x07 => (self.counts_up, self.shifts_on_write) = (has(1), has(0)),
            0x08..=0x0F => self.is_on = has(2),
            0x10..=0x1F if has(3) => self.shift_text(!has(2)),
            0x10..=0x1F => self.move_cursor(has(2)),
            0x20..=0x3F => (self.takes_nibbles, self.has_two_lines) = (!has(4), has(3)),
            0x40..=0x7F => self.is_at_patterns = true,
            0x80.. => {
                let address = instruction & 0x7F;
                let gap = if self.has_two_lines && address >= SECOND_LINE { SECOND_LINE - LINE as u8 } else { 0 };
                (self.cursor, self.is_at_patterns) = (usize::from(address - gap) % self.text.len(), false);
            }
        }
    }

    fn move_cursor(&mut self, is_right: bool) {
        self.cursor = (self.cursor + if is_right { 1 } else { self.text.len() - 1 }) % self.text.len();
    }

    fn shift_text(&mut self, is_left: bool) {
        self.shift = (self.shift + if is_left { 1 } else { self.text.len() - 1 }) % self.text.len();
    }

    /// On four rows, the third goes on from the first and the fourth from the second.
    pub fn rows(&self) -> Vec<String> {
        let columns = usize::from(self.size.0);
        let rows = usize::from(self.size.1);
        let length = if self.has_two_lines { LINE } else { self.text.len() };
        let letter_at = |row: usize, column: usize| {
            let is_lit = self.is_on && (row.is_multiple_of(2) || self.has_two_lines);
            let place = (row / 2 * columns + column + self.shift) % length;
            if is_lit { letter(self.text[row % 2 * LINE + place]) } else { ' ' }
        };
        (0..rows).map(|row| (0..columns).map(|column| letter_at(row, column)).collect()).collect()
    }
}

/// From the usual character ROM, A00. The sketch's own characters and the Japanese ones show as a box.
fn letter(code: u8) -> char {
    match code {
        0x5C => '¥',
        0x7E => '→',
        0x7F => '←',
        0x20..=0x7D => code.into(),
        0x10..=0x1F | 0x80..=0xA0 | 0xFE => ' ',
        0xDF => '°',
        0xFF => '█',
        _ => '□',
    }
}
