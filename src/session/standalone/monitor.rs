//! What a sketch prints and displays, as a person beside it would read it.

use std::collections::VecDeque;

use super::script::Sign;
use crate::{
    base::{
        document::files::decode,
        units::{Ratio, Seconds},
    },
    run::{Event, Observer},
    sim::{chip::Chip, circuit::Face},
};

/// A line with no end is shown once the sketch has been silent for this long.
const PAUSE: Seconds = Seconds(0.3);
/// Words that stand on an LCD for less are only half written.
const LEGIBLE: Seconds = Seconds(0.1);
const LONGEST_LINE: usize = 200;
/// So many lines are kept for a script to find.
const KEPT: usize = 256;
const LIT: Ratio = Ratio(0.05);

#[derive(Default)]
pub(super) struct Monitor {
    /// For each UART: what the sketch has printed of a line, and when it last printed.
    lines: [(Vec<u8>, Seconds); 4],
    /// The start of that line, where a pause has had it shown already.
    begun: [String; 4],
    pub face: Face,
    /// What the LCDs say, and since when if that has not been passed on.
    words: (String, Option<Seconds>),
    /// The lines printed since the person last did or found something.
    printed: VecDeque<String>,
    displayed: VecDeque<String>,
}

impl Monitor {
    pub fn follow(&mut self, chip: &mut Chip, now: Seconds, observer: &mut dyn Observer) {
        for uart in 0..chip.uart_count() {
            for byte in chip.take_printed(uart) {
                self.lines[uart].0.push(byte);
                self.lines[uart].1 = now;
                if byte == b'\n' || self.lines[uart].0.len() == LONGEST_LINE {
                    self.pass_on(uart, observer);
                }
            }
            if !self.lines[uart].0.is_empty() && now - self.lines[uart].1 > PAUSE {
                self.pass_on(uart, observer);
            }
        }
        if chip.circuit.take_face_change() {
            self.face = chip.circuit.face();
            observer.notice(Event::Showed(&self.face));
            if self.face.text() != self.words.0 {
                self.words = (self.face.text(), Some(now));
            }
        }
        if self.words.1.take_if(|since| now - *since >= LEGIBLE).is_some() && !self.words.0.is_empty() {
            observer.notice(Event::Displayed(&self.words.0));
            keep(&mut self.displayed, self.words.0.clone());
        }
    }

    fn pass_on(&mut self, uart: usize, observer: &mut dyn Observer) {
        let bytes = std::mem::take(&mut self.lines[uart].0);
        let line = decode(&bytes).replace(char::is_control, " ");
        let source = if uart == 0 { String::new() } else { format!("Serial{uart}: ") };
        observer.notice(Event::Printed(&format!("{source}{}", line.trim_end())));
        let whole = std::mem::take(&mut self.begun[uart]) + &line;
        keep(&mut self.printed, whole.split_whitespace().collect::<Vec<_>>().join(" "));
        if !bytes.ends_with(b"\n") && whole.len() < LONGEST_LINE {
            self.begun[uart] = whole;
        }
    }

    /// What came before a person's action is no answer to it.
    pub fn forget(&mut self) {
        self.printed.clear();
        self.begun = Default::default();
        self.displayed.clear();
    }

    /// Whether the sign has come. Whatever came before it is used up.
    pub fn finds(&mut self, sign: &Sign) -> bool {
        let find = |lines: &mut VecDeque<String>, text: &str| {
            std::iter::from_fn(|| lines.pop_front()).any(|line| line.contains(text))
        };
        match sign {
            Sign::Serial(text) => find(&mut self.printed, text),
            Sign::Lcd(text) => {
                find(&mut self.displayed, text) || (self.words.1.is_none() && self.words.0.contains(text))
            }
            Sign::Led { name, is_on } => {
                self.face.leds.iter().any(|(led, light)| led == name && (*light > LIT) == *is_on)
            }
        }
    }
}

fn keep(lines: &mut VecDeque<String>, line: String) {
    if lines.len() == KEPT {
        lines.pop_front();
    }
    lines.push_back(line);
}
