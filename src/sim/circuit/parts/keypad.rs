//! A matrix keypad. It has no diodes, so three keys can fake a fourth.

use super::{Component, Fitter};
use crate::{
    model::scene::netlist::Wire,
    sim::circuit::{Bench, Face, nets::Lead, reading::NetReading},
};

struct KeypadSwitch {
    letter: char,
    bit: u64,
    row: Lead,
    column: Lead,
}

pub(super) struct Keypad {
    keys: Vec<KeypadSwitch>,
    columns: usize,
}

impl Keypad {
    pub fn new(fitter: &mut Fitter, rows: &[Wire], columns: &[Wire], letters: &str) -> Self {
        let rows = fitter.leads(rows);
        let columns = fitter.leads(columns);
        let crossings = rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column)));
        let key =
            |(letter, (row, column)): (char, _)| KeypadSwitch { letter, bit: fitter.key(letter.into()), row, column };
        Self { keys: letters.chars().zip(crossings).map(key).collect(), columns: columns.len() }
    }
}

impl Component for Keypad {
    fn conduct(&self, bench: &Bench, reading: &mut NetReading) {
        let down = self.keys.iter().filter(|key| bench.world.keys & key.bit != 0);
        down.for_each(|key| reading.join(key.row, key.column));
    }

    fn show(&self, face: &mut Face) {
        face.keypads
            .push(self.keys.chunks(self.columns).map(|row| row.iter().map(|key| key.letter).collect()).collect());
    }

    fn pins_of_key(&self, name: &str, bench: &Bench) -> Option<String> {
        let key = self.keys.iter().find(|key| key.letter.to_string() == name)?;
        Some(format!("{}, {}", bench.nets.name(key.row)?, bench.nets.name(key.column)?))
    }
}
