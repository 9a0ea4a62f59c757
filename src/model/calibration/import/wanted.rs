//! The slots and columns that a scene wants from a table, and the words that owners have for them.

use super::{ImportOptions, TableUnit};
use crate::{
    base::document::InputError,
    games::Slot,
    model::{calibration::Calibration, kinematics::Joint, scene::Scene},
};

/// What `--array` and `--columns` have for a row or a column to leave out.
pub const LEFT_OUT: &str = "_";

const WORDS_FOR_SLOT: [&str; 13] = [
    "slot",
    "name",
    "cell",
    "square",
    "rack",
    "pos",
    "position",
    "place",
    "nome",
    "casella",
    "posizione",
    "pedina",
    "campo",
];
const RESTING_PLACES: [&str; 6] = ["home", "park", "parked", "rest", "idle", "riposo"];

/// Words that may head the slots' column, or stand before a slot's name.
pub(super) fn is_word_for_slot(word: &str) -> bool {
    WORDS_FOR_SLOT.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether a row of this name holds where the arm waits, which the scene says instead.
pub(super) fn is_resting_place(name: &str) -> bool {
    let words: Vec<String> = words_of(name).into_iter().filter(|word| !is_word_for_slot(word)).collect();
    matches!(&words[..], [only] if RESTING_PLACES.contains(&only.to_lowercase().as_str()))
}

/// The words of a name in any style: `rackXBase` and `RACK_X_BASE` both have rack, X and base.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let (letters, mut spaced): (Vec<char>, String) = (name.chars().collect(), String::new());
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map_or('_', |index| letters[index]);
        let starts_word = letter.is_uppercase()
            && (!before.is_uppercase() || letters.get(index + 1).is_some_and(|next| next.is_lowercase()));
        if starts_word || letter.is_numeric() != before.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

pub(super) struct Wanted {
    pub columns: Vec<&'static str>,
    /// A table must have this many of the first columns. A later one that it leaves out keeps its drawn value.
    pub required: usize,
    /// Every slot, in the order that rows with no names are taken in.
    pub slots: Vec<Slot>,
}

impl Wanted {
    pub fn of(scene: &Scene, options: &ImportOptions) -> Self {
        let slots = Calibration::from_drawing(scene).places_in_tables(scene);
        if !scene.has_servo_joints() {
            return Self { columns: scene.mechanism.channel_names().to_vec(), required: 2, slots };
        }
        if options.unit() == Some(TableUnit::Millimetres) {
            return Self { columns: vec!["x", "y", "z"], required: 2, slots };
        }
        let joints = scene.joints();
        let required = joints.iter().filter(|joint| !matches!(joint, Joint::Wrist | Joint::Roll)).count();
        Self { columns: joints.map(Joint::name).to_vec(), required, slots }
    }

    pub fn are_joints(&self) -> bool {
        self.columns.first() == Some(&Joint::Base.name())
    }

    pub fn column_called(&self, word: &str) -> Option<usize> {
        let name = Joint::called(word).map_or(word, |joint| joint.name());
        self.columns.iter().position(|column| column.eq_ignore_ascii_case(name))
    }

    /// The column that a heading, a field or a variable is named for, such as `Base (µs)` or `cellBase`.
    pub fn column_in(&self, name: &str) -> Option<usize> {
        // What stands in brackets is a unit or a remark.
        let words = words_of(name.split(['(', '[']).next().unwrap_or_default());
        let of_word = |word: &String| self.column_called(word);
        // A single letter counts only at either end, and only if no whole word names a column.
        let whole = words.iter().rev().filter(|word| word.len() > 1).find_map(of_word);
        // A letter before a number, as in `s1`, only counts the servos.
        let is_counted = words.get(1).is_some_and(|word| word.parse::<u8>().is_ok());
        let first = if is_counted { None } else { words.first() };
        whole.or_else(|| words.last().and_then(of_word)).or_else(|| first.and_then(of_word))
    }

    /// Reads `x1`, `X 1`, `cell 5` and `5.0` alike.
    pub fn slot_called(&self, text: &str) -> Option<Slot> {
        let text = text.trim().trim_end_matches(".0");
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '.').filter(|word| !word.is_empty());
        let name: String = words.skip_while(|word| is_word_for_slot(word)).collect();
        self.slots.iter().find(|slot| slot.name().eq_ignore_ascii_case(&name)).cloned()
    }

    /// The slots of the rack with this letter.
    pub fn rack(&self, letter: char) -> Vec<Slot> {
        self.slots.iter().filter(|slot| slot.name().starts_with(letter)).cloned().collect()
    }

    /// The cells or the squares of the board, row by row.
    pub fn field(&self) -> Vec<Slot> {
        let is_on_board = |slot: &&Slot| slot.name().len() == 1 || slot.name().parse::<cozy_chess::Square>().is_ok();
        self.slots.iter().filter(is_on_board).cloned().collect()
    }

    /// The slots in a list as `--array` takes it, with none for a row to leave out.
    pub fn read_slots(&self, list: &str) -> Result<Vec<Option<Slot>>, InputError> {
        let mut slots = Vec::new();
        for word in list.split(',').map(str::trim) {
            if word == LEFT_OUT {
                slots.push(None);
                continue;
            }
            let run = self.run_called(word).ok_or_else(|| {
                let all: Vec<Option<Slot>> = self.slots.iter().cloned().map(Some).collect();
                InputError::new(
                    format!("`{word}` is not a slot or a run of slots"),
                    format!(
                        "the slots are {}; or write all, none, or _ for a row to leave out",
                        self.write_slots(&all)
                    ),
                )
            })?;
            slots.extend(run.into_iter().map(Some));
        }
        Ok(slots)
    }

    fn run_called(&self, word: &str) -> Option<Vec<Slot>> {
        let index = |name: &str| self.slots.iter().position(|slot| Some(slot) == self.slot_called(name).as_ref());
        Some(match (word.to_lowercase().as_str(), word.split_once('-').or(word.split_once(".."))) {
            ("none", _) => Vec::new(),
            ("all", _) => self.slots.clone(),
            ("cells" | "field", _) => self.field(),
            ("x", _) => self.rack('X'),
            ("o", _) => self.rack('O'),
            (_, Some((first, last))) => {
                let first = index(first)?;
                let last = index(last)?;
                let slots = self.slots[first.min(last)..=first.max(last)].iter().cloned();
                if first <= last { slots.collect() } else { slots.rev().collect() }
            }
            _ => vec![self.slot_called(word)?],
        })
    }

    /// As `--array` takes them, with neighbours as runs such as `X1-X5`.
    pub fn write_slots(&self, slots: &[Option<Slot>]) -> String {
        let stem = |slot: &Slot| slot.name().trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
        let follows = |a: &Option<Slot>, b: &Option<Slot>| {
            let (Some(a), Some(b)) = (a, b) else { return false };
            let are_neighbours = self.slots.windows(2).any(|pair| pair[0] == *a && pair[1] == *b);
            are_neighbours && (stem(a) == stem(b) || self.slots.len() > 32)
        };
        let run = |run: &[Option<Slot>]| match run {
            [Some(first), .., Some(last)] => format!("{first}-{last}"),
            [Some(only)] => only.to_string(),
            _ => LEFT_OUT.to_owned(),
        };
        slots.chunk_by(follows).map(run).collect::<Vec<_>>().join(",")
    }
}
