//! The wires of the servos, and of the switches that take servo pulses.

use serde::Deserialize;

use super::{Wiring, refusal};
use crate::{
    base::{
        document::{Document, InputError},
        units::Ratio,
    },
    model::{
        kinematics::Joint,
        pca9685,
        scene::{
            Scene,
            board::{Pin, SparePin},
        },
    },
};

/// Where a servo is plugged in: a pin, or `P0` to `P15` on a PCA9685.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum ServoWire {
    #[default]
    None,
    Pin(Pin),
    Pca9685(u8),
}

impl ServoWire {
    pub fn pin(self) -> Option<Pin> {
        if let Self::Pin(pin) = self { Some(pin) } else { None }
    }

    pub fn channel(self) -> Option<u8> {
        if let Self::Pca9685(channel) = self { Some(channel) } else { None }
    }
}

impl TryFrom<String> for ServoWire {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let Some(channel) = text.strip_prefix(['P', 'p']) else {
            return Ok(SparePin::try_from(text)?.0.map_or(Self::None, Self::Pin));
        };
        let channel = channel.parse().ok().filter(|&channel| channel < 16);
        channel.map(Self::Pca9685).ok_or_else(|| format!("`{text}` is no channel from \"P0\" to \"P15\""))
    }
}

impl Wiring {
    /// One wire for each of the scene's servo channels.
    pub fn servo_wires(&self) -> Vec<ServoWire> {
        self.servos.into_iter().chain([self.gripper]).filter(|&wire| wire != ServoWire::None).collect()
    }

    pub fn has_pca9685(&self) -> bool {
        self.servo_wires().iter().any(|wire| wire.channel().is_some())
    }

    fn validate_feedback(&self, file: &Document) -> Result<(), InputError> {
        let is_analog = |pin: &Pin| pin.to_string().starts_with('A');
        if ![0, self.servos.len()].contains(&self.feedback.len()) || !self.feedback.iter().all(is_analog) {
            let problem =
                format!("each of the {} joints needs an analog input for its feedback wire", self.servos.len());
            return Err(refusal(
                file,
                "feedback",
                problem,
                "list them from the base outwards, as in [\"A0\", \"A1\", \"A2\"]",
            ));
        }
        let Some((first, last)) = self.feedback_volts else { return Ok(()) };
        file.within("wiring.feedback_volts.0", first, 0.0..=5.0)?;
        file.within("wiring.feedback_volts.1", last, 0.0..=5.0)?;
        if (first - last).0.abs() < 0.5 {
            let problem = "these two are too near to each other to tell an angle by";
            return Err(refusal(
                file,
                "feedback_volts",
                problem,
                "measure the wire at both ends of the servo's travel",
            ));
        }
        Ok(())
    }

    pub(super) fn validate_servos(&self, scene: &Scene, file: &Document) -> Result<(), InputError> {
        let joints = scene.joints().map(Joint::name);
        if self.servos.len() != joints.len() || self.servos.contains(&ServoWire::None) {
            let problem = format!("the arm has {} joints, and each needs a pin or a channel", joints.len());
            return Err(refusal(file, "servos", problem, format!("list those of {}", joints.join(", "))));
        }
        self.validate_feedback(file)?;
        file.within("wiring.pca9685", Ratio(self.pca9685.into()), 64.0..=127.0)?;
        file.within("wiring.pca9685_mhz", self.pca9685_mhz, pca9685::CLOCKS_MHZ)?;
        let channels: Vec<u8> = self.servo_wires().iter().filter_map(|wire| wire.channel()).collect();
        if let Some(twice) = (0..channels.len()).find(|&index| channels[..index].contains(&channels[index])) {
            let key = if self.gripper.channel() == Some(channels[twice]) { "gripper" } else { "servos" };
            let problem = format!("P{} is already used", channels[twice]);
            return Err(refusal(file, key, problem, "give each servo its own channel"));
        }
        let Some((off, on)) = self.switch_pulses else { return Ok(()) };
        file.within("wiring.switch_pulses.0.0", off, 544.0..=2400.0)?;
        file.within("wiring.switch_pulses.0.1", on, 544.0..=2400.0)?;
        if (on - off).0.abs() < 200.0 {
            let problem = "off and on are all but the same pulse";
            return Err(refusal(file, "switch_pulses", problem, "part them by 200 µs or more"));
        }
        Ok(())
    }
}
