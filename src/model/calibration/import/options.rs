//! What an owner says about a table that does not say it itself.

use std::{fmt, str::FromStr};

use crate::base::units::Micros;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TableUnit {
    Degrees,
    Microseconds,
    /// The counts of a PCA9685.
    Counts,
    /// The percentage of each period that a pulse lasts.
    DutyCycle,
    Radians,
    /// Of a bus servo: 4096 to a turn, with 2048 in the middle.
    Steps,
    /// From the base axis: x forwards, y to the left, and z up from the table.
    Millimetres,
}

impl TableUnit {
    pub const ALL: [Self; 7] = [
        Self::Degrees,
        Self::Microseconds,
        Self::Counts,
        Self::DutyCycle,
        Self::Radians,
        Self::Steps,
        Self::Millimetres,
    ];

    /// The unit's name as `--unit` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Degrees => "deg",
            Self::Microseconds => "us",
            Self::Counts => "counts",
            Self::DutyCycle => "duty",
            Self::Radians => "rad",
            Self::Steps => "steps",
            Self::Millimetres => "mm",
        }
    }

    pub fn called(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|unit| unit.name() == name)
    }
}

/// The slots that an array or a sheet holds, as in `rack=X1-X5`.
#[derive(Clone, Debug, PartialEq)]
pub struct ArraySlots {
    pub name: String,
    pub slots: String,
}

impl FromStr for ArraySlots {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, slots) = text.rsplit_once('=').ok_or("write it like cells=1-9, rack=X1-X5 or old=none")?;
        Ok(Self { name: name.trim().to_owned(), slots: slots.trim().to_owned() })
    }
}

/// The pulses that a sketch gives a servo at 0 and at 180 degrees, as in `500-2500`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PulseEnds(pub (Micros, Micros));

impl FromStr for PulseEnds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let width = |text: &str| text.trim().parse().ok().filter(|width| (100.0..=4000.0).contains(width)).map(Micros);
        let ends = text.split_once('-').and_then(|(least, most)| width(least).zip(width(most)));
        ends.map(Self).ok_or("write microseconds like 500-2500")
    }
}

impl fmt::Display for PulseEnds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0}-{:.0}", self.0.0.0, self.0.1.0)
    }
}

/// What a sketch writes to a servo for the table's value `v`: `v`, `v+5`, `v-5` or `180-v`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Written {
    pub is_reversed: bool,
    pub trim: f64,
}

impl Written {
    pub(super) fn of(self, value: f64) -> f64 {
        self.trim + if self.is_reversed { -value } else { value }
    }
}

impl FromStr for Written {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.replace(' ', "");
        let (is_reversed, trim) = match (text.strip_suffix("-v"), text.strip_prefix('v')) {
            (Some(trim), _) => (true, trim),
            (_, Some("")) => (false, "0"),
            (_, Some(trim)) if trim.starts_with(['+', '-']) => (false, trim),
            _ => (false, ""),
        };
        let trim = trim.parse().ok().filter(|trim: &f64| trim.is_finite());
        Ok(Self { is_reversed, trim: trim.ok_or("write it like v, v+5, v-5 or 180-v")? })
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { is_reversed: true, trim } => write!(f, "{trim}-v"),
            Self { trim: 0.0, .. } => f.write_str("v"),
            Self { trim, .. } => write!(f, "v{trim:+}"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportOptions {
    /// What each of a row's values is. Empty if the table is to tell.
    pub columns: Vec<String>,
    pub arrays: Vec<ArraySlots>,
    pub unit: Option<TableUnit>,
    pub pwm_hertz: Option<f64>,
    /// One for each joint, or one for all. Empty if the sketch is to tell.
    pub pulses: Vec<PulseEnds>,
    pub written: Vec<Written>,
}

impl ImportOptions {
    /// The list of slots that was given last for the first of these names that has one.
    pub(super) fn slots_for(&self, names: &[String]) -> Option<&str> {
        let given = names.iter().find_map(|name| self.arrays.iter().rfind(|given| given.name == *name))?;
        Some(&given.slots)
    }

    pub fn set_slots(&mut self, name: &str, slots: String) {
        self.arrays.retain(|given| given.name != name);
        self.arrays.push(ArraySlots { name: name.to_owned(), slots });
    }

    /// Naming x and y is a way of saying millimetres.
    pub(super) fn unit(&self) -> Option<TableUnit> {
        let has = |axis: &str| self.columns.iter().any(|column| column.trim().eq_ignore_ascii_case(axis));
        self.unit.or((has("x") && has("y")).then_some(TableUnit::Millimetres))
    }
}

/// Values as an option takes several of them.
pub fn comma_list(values: &[impl fmt::Display]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}
