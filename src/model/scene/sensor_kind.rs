//! What senses the pieces on their slots.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub enum SensorKind {
    Reeds,
    HallSwitches,
    AnalogHalls,
    None,
}
