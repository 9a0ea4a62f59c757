//! What a gantry that runs Grbl needs said about it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::{
    document::{Document, InputError},
    units::Ratio,
};

/// Rates, steps per millimetre, accelerations and tolerances. Grbl stores a zero, and then divides by it.
const ABOVE_ZERO: [u8; 12] = [12, 24, 25, 100, 101, 102, 110, 111, 112, 120, 121, 122];
const LARGEST: f64 = 1e6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum MagnetOutput {
    #[default]
    Coolant,
    Spindle,
    /// A servo on the spindle's PWM, at these spindle speeds.
    Servo {
        down: Ratio,
        up: Ratio,
        #[serde(default)]
        flipped: Option<Ratio>,
    },
    /// The magnet rises with Z.
    Z,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct GrblSpec {
    /// The output that switches the magnet, or a cup's pump.
    pub magnet: MagnetOutput,
    /// Whether Grbl's X and Y count towards the a-file or rank 1, where they usually count away.
    pub reversed: [bool; 2],
    /// Take the zero from where the carriage stands, even if Grbl could home.
    pub zero_by_hand: bool,
    /// Grbl is also given the settings that follow from the drawing.
    pub from_drawing: bool,
    /// `$` settings to give Grbl before the first move, if the owner agrees. They stay in its EEPROM.
    pub settings: BTreeMap<u8, Ratio>,
}

impl GrblSpec {
    /// Whether the scene has anything to tell Grbl.
    pub(super) fn is_stated(&self) -> bool {
        self.from_drawing || !self.settings.is_empty() || self.magnet != MagnetOutput::default()
    }

    /// Refuses what no kind of Grbl can use. What only some can is checked against the board.
    pub(super) fn validate(&self, file: &Document) -> Result<(), InputError> {
        if let MagnetOutput::Servo { down, up, flipped } = self.magnet {
            for (key, speed) in [("down", down), ("up", up), ("flipped.0", flipped.unwrap_or(up))] {
                file.within(&format!("grbl.magnet.{key}"), speed, 0.0..=LARGEST)?;
            }
        }
        for (number, &value) in &self.settings {
            let least = if ABOVE_ZERO.contains(number) { 0.001 } else { 0.0 };
            file.within(&format!("grbl.settings.{number}"), value, least..=LARGEST)?;
        }
        Ok(())
    }
}
