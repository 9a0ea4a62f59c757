//! What a result rests on.

use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// The bodies of a simulation. No real robot took part.
    Simulated,
    /// What the twin expects from the commands that a real robot was given.
    Estimated,
    /// What a real robot's sensors or a real camera reported.
    Sensed,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Simulated => "simulated",
            Self::Estimated => "estimated",
            Self::Sensed => "sensed",
        })
    }
}
