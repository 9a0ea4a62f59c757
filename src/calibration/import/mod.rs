//! Reads the tables of positions that owners already have. What is unclear is an error, never a guess.

mod monitor;
mod sheet;
mod sketch;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use super::{Calibration, rounded};
use crate::{
    command::Pulse,
    document::InputError,
    games::{Slot, chess::Place},
    kinematics::{Joint, ServoAngles},
    scene::Scene,
    units::{Deg, Mm},
};

const MAX_BYTES: u64 = 1 << 20;

/// What the Arduino IDE's monitor puts before each line.
static TIMESTAMP: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?m)^[ \t]*\d\d:\d\d:\d\d[.,]\d+ ->[ \t]?").ok());

/// Words that may head the slots' column, or stand before a slot's name.
fn is_word_for_slot(word: &str) -> bool {
    let words = [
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
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// One position as it was written: its values are in the order of the table's columns.
struct Row {
    line: usize,
    slot: Option<Slot>,
    values: Vec<String>,
}

/// The text being read, and what is looked for in it.
struct Table<'a> {
    name: &'a str,
    text: String,
    columns: &'static [&'static str],
    /// Every slot, in the order that unnamed rows are taken in.
    slots: Vec<Slot>,
}

impl Table<'_> {
    fn error(&self, line: usize, problem: impl Into<String>, remedy: impl Into<String>) -> InputError {
        InputError::new(problem, remedy).at_line(self.name, &self.text, line)
    }

    fn column_called(&self, word: &str) -> Option<usize> {
        let name = Joint::called(word).map_or(word, |joint| joint.name());
        self.columns.iter().position(|column| column.eq_ignore_ascii_case(name))
    }

    /// Reads `x1`, `X 1`, `cell 5` and `5.0` alike.
    fn slot_called(&self, text: &str) -> Option<Slot> {
        let words: Vec<&str> = text
            .trim()
            .trim_end_matches(".0")
            .trim_end_matches(",0")
            .split(|c: char| !c.is_alphanumeric() && c != '.')
            .filter(|word| !word.is_empty())
            .collect();

        let name = words.into_iter().skip_while(|word| is_word_for_slot(word)).collect::<String>();
        self.slots.iter().find(|slot| slot.name().eq_ignore_ascii_case(&name)).cloned()
    }

    fn number(&self, line: usize, written: &str) -> Result<f64, InputError> {
        let digits = written.trim().to_lowercase();
        let digits = ["°", "º", "degrees", "deg", "gradi", "µs", "μs", "us", "mm"]
            .iter()
            .fold(digits.as_str(), |rest, unit| rest.trim_end_matches(unit))
            .trim();
        let value = digits.replace(',', ".").parse::<f64>().ok().filter(|value| value.is_finite());
        let value = value.ok_or_else(|| {
            self.error(line, format!("`{}` is not a number", written.trim()), "write one such as 79.9")
        })?;
        if digits.len() == 5 && digits.starts_with(['1', '2']) && digits.find(['.', ',']) == Some(1) {
            return Err(self.error(
                line,
                format!("`{digits}` could be degrees, or microseconds with a thousands mark"),
                "remove the mark, or round the degrees",
            ));
        }
        Ok(value)
    }

    /// The numbers of each slot, with the line they stand on.
    fn read(&self) -> Result<BTreeMap<Slot, (usize, Vec<f64>)>, InputError> {
        let rows = if sketch::is_sketch(&self.text) {
            sketch::rows(self)?
        } else {
            monitor::rows(self)?.map_or_else(|| sheet::rows(self), Ok)?
        };
        let Some(last) = rows.last() else {
            return Err(InputError::new(
                "no positions were found",
                format!("give a row for each slot, as slot,{}", self.columns.join(",")),
            )
            .at(self.name));
        };
        if let Some(unnamed) = rows.iter().find(|row| row.slot.is_none()) {
            if rows.iter().any(|row| row.slot.is_some()) {
                return Err(self.error(unnamed.line, "this position names no slot, though others do", "name its slot"));
            }
            if rows.len() != self.slots.len() {
                let problem = format!(
                    "there are {} positions without names, so it is unclear which of the {} slots they are",
                    rows.len(),
                    self.slots.len()
                );
                return Err(self.error(
                    last.line,
                    problem,
                    "give every slot once, or put each slot's name before its values",
                ));
            }
        }
        let mut positions = BTreeMap::new();
        for (index, row) in rows.iter().enumerate() {
            let slot = row.slot.as_ref().or(self.slots.get(index)).cloned().unwrap_or_else(|| Slot::new(""));
            let values =
                row.values.iter().map(|written| self.number(row.line, written)).collect::<Result<Vec<_>, _>>()?;
            if let Some((first, _)) =
                positions.insert(slot.clone(), (row.line, values.clone())).filter(|(_, earlier)| *earlier != values)
            {
                return Err(self.error(
                    row.line,
                    format!("slot {slot} was given other values on line {first}"),
                    "remove one of the two",
                ));
            }
        }
        Ok(positions)
    }
}

impl Calibration {
    pub fn import_file(scene: &Scene, path: &std::path::Path) -> Result<Self, InputError> {
        Self::import(scene, &path.display().to_string(), &crate::document::files::read_text(path, MAX_BYTES)?)
    }

    /// A calibration from the drawing, with the positions of `text` as taught.
    fn import(scene: &Scene, name: &str, text: &str) -> Result<Self, InputError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let text = TIMESTAMP.as_ref().map_or(text.clone(), |timestamp| timestamp.replace_all(&text, "").into_owned());
        let mut calibration = Self::from_drawing(scene);
        match &mut calibration {
            Self::Arm(arm) => {
                let table = Table { name, text, columns: &["base", "shoulder", "elbow"], slots: scene.game().slots() };
                let positions = table.read()?;
                let in_microseconds =
                    positions.values().flat_map(|(_, values)| values).filter(|&&value| value > 180.0).count() * 2
                        > positions.len() * 3;
                for (slot, (line, values)) in positions {
                    let angle = |index: usize| match values[index] {
                        degrees @ 0.0..=180.0 if !in_microseconds => Ok(Deg(degrees)),
                        micros @ 544.0..=2400.0 if in_microseconds => {
                            Ok(Deg(rounded(Pulse(micros.round() as u16).angle().0, 2)))
                        }
                        other => Err(table.error(
                            line,
                            format!("{other} is not a servo value like the others"),
                            "use 0 to 180 degrees, or 544 to 2400 microseconds, throughout",
                        )),
                    };
                    arm.proposed.remove(&slot);
                    arm.taught.insert(slot, ServoAngles([angle(0)?, angle(1)?, angle(2)?]));
                }
            }
            Self::Gantry(gantry) => {
                let table = Table { name, text, columns: &["x", "y"], slots: Place::all().map(Place::slot).collect() };
                for (slot, (line, values)) in table.read()? {
                    if values.iter().any(|value| !(0.0..=5000.0).contains(value)) {
                        return Err(table.error(
                            line,
                            "this is not a place in the gantry's travel",
                            "give millimetres from the end stops",
                        ));
                    }
                    gantry.taught.insert(slot, (Mm(values[0]), Mm(values[1])));
                }
            }
        }
        Ok(calibration)
    }
}
