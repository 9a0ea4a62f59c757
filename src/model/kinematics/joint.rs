//! An arm's joints, and how a servo is fitted to one.

use std::{
    fmt,
    ops::{Index, IndexMut},
};

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        Channels,
        document::{Document, InputError},
        units::{Deg, Micros, Ratio},
    },
    model::PulseScale,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Joint {
    #[default]
    Base,
    Shoulder,
    Elbow,
    /// Pitches the tool.
    Wrist,
    /// Turns the tool about its own axis.
    Roll,
}

impl Joint {
    pub const ALL: [Self; 5] = [Self::Base, Self::Shoulder, Self::Elbow, Self::Wrist, Self::Roll];

    /// The joint that a word names in an owner's table or sketch, in English or the article's Italian.
    pub fn called(word: &str) -> Option<Self> {
        match word.to_lowercase().as_str() {
            "base" | "b" | "basis" => Some(Self::Base),
            "shoulder" | "s" | "spalla" => Some(Self::Shoulder),
            "elbow" | "e" | "gomito" => Some(Self::Elbow),
            "wrist" | "pitch" | "polso" => Some(Self::Wrist),
            "roll" => Some(Self::Roll),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Base => "base",
            Self::Shoulder => "shoulder",
            Self::Elbow => "elbow",
            Self::Wrist => "wrist",
            Self::Roll => "roll",
        }
    }
}

/// Whether a word names a gripper's servo in an owner's table or sketch.
pub fn is_gripper(word: &str) -> bool {
    ["gripper", "grip", "claw", "g", "pinza"].contains(&word.to_lowercase().as_str())
}

/// An array with a value for each joint is indexed by the joint.
impl<T> Index<Joint> for [T; 5] {
    type Output = T;

    fn index(&self, joint: Joint) -> &T {
        let [base, shoulder, elbow, wrist, roll] = self;
        match joint {
            Joint::Base => base,
            Joint::Shoulder => shoulder,
            Joint::Elbow => elbow,
            Joint::Wrist => wrist,
            Joint::Roll => roll,
        }
    }
}

impl<T> IndexMut<Joint> for [T; 5] {
    fn index_mut(&mut self, joint: Joint) -> &mut T {
        let [base, shoulder, elbow, wrist, roll] = self;
        match joint {
            Joint::Base => base,
            Joint::Shoulder => shoulder,
            Joint::Elbow => elbow,
            Joint::Wrist => wrist,
            Joint::Roll => roll,
        }
    }
}

impl fmt::Display for Joint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The angle of each servo that the arm has, from the base outwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ServoAngles(pub Channels<Deg>);

/// Yaw towards +y, the upper arm's elevation, the elbow's angle as `Elbow` defines it, the wrist's bend downwards
/// from the forearm, and the tool's roll, anticlockwise from above.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointAngles(pub [Deg; 5]);

/// `servo angle = zero + gain × joint angle`; a reversed servo has a negative gain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServoMount {
    pub zero: Deg,
    pub gain: Ratio,
    pub limits: (Deg, Deg),
    #[serde(default = "usual_pulses", skip_serializing_if = "are_usual_pulses")]
    pub pulses: (Micros, Micros),
    #[serde(default = "usual_travel", skip_serializing_if = "is_usual_travel")]
    pub travel: Deg,
}

fn usual_pulses() -> (Micros, Micros) {
    PulseScale::ARDUINO.pulses
}

fn are_usual_pulses(pulses: &(Micros, Micros)) -> bool {
    *pulses == usual_pulses()
}

fn usual_travel() -> Deg {
    PulseScale::ARDUINO.travel
}

fn is_usual_travel(travel: &Deg) -> bool {
    *travel == usual_travel()
}

impl ServoMount {
    pub fn scale(&self) -> PulseScale {
        PulseScale { pulses: self.pulses, travel: self.travel }
    }

    pub fn servo_angle(&self, joint: Deg) -> Deg {
        self.zero + joint * self.gain.0
    }

    pub fn joint_angle(&self, servo: Deg) -> Deg {
        (servo - self.zero) * self.gain.0.recip()
    }

    /// The same servo, fitted the other way round.
    pub fn reversed(&self) -> Self {
        Self { zero: self.travel - self.zero, gain: self.gain * -1.0, ..*self }
    }

    pub(super) fn validate(&self, file: &Document, key: &str) -> Result<(), InputError> {
        file.within(&format!("{key}.zero"), self.zero, -360.0..=360.0)?;
        let gains = if self.gain.0 < 0.0 { -5.0..=-0.2 } else { 0.2..=5.0 };
        file.within(&format!("{key}.gain"), self.gain, gains)?;
        self.scale().validate(file, key)?;
        file.within(&format!("{key}.limits.0"), self.limits.0, 0.0..=self.travel.0 - 1.0)?;
        file.within(&format!("{key}.limits.1"), self.limits.1, self.limits.0.0 + 1.0..=self.travel.0)
    }
}
