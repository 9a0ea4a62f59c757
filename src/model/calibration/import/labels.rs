//! What the key of a row says about it.

use super::wanted::{Wanted, is_word_for_slot, words_of};
use crate::games::Slot;

const NUMBERING: [&str; 8] = ["id", "index", "idx", "n", "no", "num", "number", "#"];
const NUMBERS_IN_WORDS: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const FIRST_ROW: [&str; 3] = ["top", "upper", "back"];
const LAST_ROW: [&str; 4] = ["bottom", "bot", "lower", "front"];
const VAGUE: [&str; 4] = ["upper", "lower", "front", "back"];
const MIDDLE: [&str; 4] = ["middle", "mid", "center", "centre"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Label {
    /// A slot whose name is more than a number, such as `X1` or `e4`.
    Slot(Slot),
    /// It may count from 0 or from 1, and through the board or a rack.
    Number(usize),
    /// A row and a column of the board, from a corner that only the owner knows.
    Grid(usize, usize),
    /// The row holds one joint of every slot.
    Column(usize),
    Unknown,
}

/// A key taken apart. `cell_1_hover` has the label 1, and the stem `cell_hover`.
pub(super) struct RowLabel {
    pub label: Label,
    /// The other words, which all rows of one table have in common.
    pub stem: Vec<String>,
}

/// Whether a field or a heading of this name numbers the rows.
pub(super) fn is_numbering(key: &str) -> bool {
    NUMBERING.contains(&key.to_lowercase().as_str())
}

pub(super) fn is_grid_axis(key: &str) -> bool {
    ["row", "col", "column"].contains(&key.to_lowercase().as_str())
}

/// Whether a name is of one row among others like it, as `cell1`, `topLeft` and `cellBase` are.
pub(super) fn tells_rows_apart(name: &str, wanted: &Wanted) -> bool {
    RowLabel::of(name, wanted, false).label != Label::Unknown
}

impl RowLabel {
    /// With `letters_are_rows`, `B3` is a place on the board.
    pub fn of(text: &str, wanted: &Wanted, letters_are_rows: bool) -> Self {
        // A spreadsheet may write the name 5 as 5.0.
        let words: Vec<String> = words_of(text.strip_suffix(".0").unwrap_or(text)).into_iter().map(in_digits).collect();
        let without = |taken: &[usize], label| {
            let rest = words.iter().enumerate().filter(|(index, _)| !taken.contains(index));
            Self { label, stem: rest.map(|(_, word)| word.clone()).collect() }
        };
        let is_number = |index: &usize| words[*index].parse::<u16>().is_ok();
        let numbers: Vec<usize> = (0..words.len()).filter(is_number).collect();
        let value = |index: usize| words[index].parse().unwrap_or(0);
        if let Some((taken, slot)) = named_slot(&words, wanted) {
            return without(&taken, Label::Slot(slot));
        }
        if let Some(column) = wanted.column_in(text)
            && !letters_are_rows
        {
            let index = words.iter().rposition(|word| wanted.column_called(word) == Some(column));
            // A letter before a number, as in `s1`, names no joint.
            if let Some(index) = index.filter(|&index| words[index].len() > 1 || numbers.is_empty()) {
                return without(&[index], Label::Column(column));
            }
        }
        match numbers[..] {
            [only] if letters_are_rows && let Some(row) = only.checked_sub(1).and_then(|at| letter_of(&words[at])) => {
                without(&[only - 1, only], Label::Grid(row, value(only)))
            }
            [only] => without(&[only], Label::Number(value(only))),
            [row, column] => without(&[row, column], Label::Grid(value(row), value(column))),
            _ => match place_in_words(&words) {
                Some((taken, label)) => without(&taken, label),
                None => Self { label: Label::Unknown, stem: Vec::new() },
            },
        }
    }

    /// Whether its stem has a word that could mean other slots than the board's, as in `Croce 1`.
    pub fn has_unknown_stem(&self) -> bool {
        self.stem.iter().any(|word| !is_word_for_slot(word))
    }
}

/// Whether keys call the board's rows A, B and C.
pub(super) fn have_lettered_rows<'a>(keys: impl Iterator<Item = &'a str>) -> bool {
    let mut is_seen = [false; 3];
    for words in keys.map(words_of) {
        for pair in words.windows(2).filter(|pair| pair[1].parse::<u8>().is_ok()) {
            letter_of(&pair[0]).into_iter().for_each(|row| is_seen[row] = true);
        }
    }
    is_seen == [true; 3]
}

fn in_digits(word: String) -> String {
    let number = NUMBERS_IN_WORDS.iter().position(|known| known.eq_ignore_ascii_case(&word));
    number.map_or(word, |number| number.to_string())
}

fn letter_of(word: &str) -> Option<usize> {
    ["a", "b", "c"].iter().position(|letter| letter.eq_ignore_ascii_case(word))
}

/// A slot that one word or two neighbours spell, unless it is a plain number.
fn named_slot(words: &[String], wanted: &Wanted) -> Option<(Vec<usize>, Slot)> {
    let slot_of = |taken: Vec<usize>| {
        let name: String = taken.iter().map(|&index| words[index].as_str()).collect();
        let is_name = name.starts_with(char::is_alphabetic);
        let slot = wanted.slots.iter().find(|slot| is_name && slot.name().eq_ignore_ascii_case(&name))?;
        Some((taken, slot.clone()))
    };
    let pairs = (1..words.len()).map(|second| vec![second - 1, second]);
    pairs.chain((0..words.len()).map(|only| vec![only])).find_map(slot_of)
}

/// Reads a cell's place from words such as `top_left` and `centre`.
fn place_in_words(words: &[String]) -> Option<(Vec<usize>, Label)> {
    let mut row = 1;
    let mut column = 1;
    let mut taken = Vec::new();
    for (index, word) in words.iter().enumerate() {
        match word.to_lowercase().as_str() {
            word if FIRST_ROW.contains(&word) => row = 0,
            word if LAST_ROW.contains(&word) => row = 2,
            "left" => column = 0,
            "right" => column = 2,
            word if MIDDLE.contains(&word) => {}
            _ => continue,
        }
        taken.push(index);
    }
    // By themselves these may name a part of the arm, as in `upperArm`.
    let is_vague = matches!(taken[..], [only] if VAGUE.contains(&words[only].to_lowercase().as_str()));
    (!taken.is_empty() && !is_vague).then_some((taken, Label::Grid(row, column)))
}
