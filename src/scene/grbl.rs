//! What a gantry that runs Grbl needs said about it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::units::Ratio;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum MagnetOutput {
    #[default]
    Coolant,
    Spindle,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct GrblSpec {
    pub magnet: MagnetOutput,
    /// Take the zero from where the carriage stands, even if Grbl could home.
    pub zero_by_hand: bool,
    /// `$` settings to give Grbl before the first move. They stay in its EEPROM.
    pub settings: BTreeMap<u8, Ratio>,
}
