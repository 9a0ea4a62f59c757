//! The steps from a preset to a checked robot of one's own.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SetupStep {
    Pick,
    Measure,
    Connect,
    Positions,
    Check,
    TakeAway,
}

impl SetupStep {
    pub const ALL: [Self; 6] = [Self::Pick, Self::Measure, Self::Connect, Self::Positions, Self::Check, Self::TakeAway];

    pub fn label(self) -> &'static str {
        match self {
            Self::Pick => "1 Pick",
            Self::Measure => "2 Measure",
            Self::Connect => "3 Connect",
            Self::Positions => "4 Positions",
            Self::Check => "5 Check",
            Self::TakeAway => "6 Take away",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Pick => "Pick the robot that is most like yours.",
            Self::Measure => "Measure yours. A few millimetres do not matter, since step 4 corrects them.",
            Self::Connect => "Give it a firmware, and see that each motor is on its pin. With no robot at hand, go on.",
            Self::Positions => "Tell it where each slot really is. Without this, it believes your measurements.",
            Self::Check => "Try every transfer in the physics, before the robot does.",
            Self::TakeAway => "Take what was checked to your robot.",
        }
    }

    pub fn next(self) -> Option<Self> {
        Self::ALL.into_iter().skip_while(|step| *step != self).nth(1)
    }
}
