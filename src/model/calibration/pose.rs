//! Where a mechanism has been sent.

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        Channels,
        document::InputError,
        units::{Deg, Mm, rounded},
    },
    model::{
        kinematics::{Joint, ServoAngles, Travel},
        scene::{Scene, ServoChannel},
    },
};

/// A position for each joint or axis: servo angles in degrees, the values of a URDF's joints, or travel in mm from the end stops. Travel counts
/// towards the h-file, towards rank 8 and upwards, so that of Z is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Pose(pub Channels<f64>);

impl From<ServoAngles> for Pose {
    fn from(angles: ServoAngles) -> Self {
        Self(angles.0.map(|angle| angle.0))
    }
}

impl Pose {
    pub fn servo_angles(self) -> ServoAngles {
        ServoAngles(self.0.map(Deg))
    }

    pub fn travel(self) -> Travel {
        Travel(self.0.padded().into())
    }

    /// How far a Z axis is below its end stop.
    pub fn depth(self) -> Mm {
        Mm(-self.0.padded::<3>()[2])
    }

    /// Drops digits that mean nothing.
    pub fn rounded(self) -> Self {
        Self(self.0.map(|value| rounded(value, 2)))
    }

    /// Turns one servo.
    pub fn turned(self, joint: Joint, by: Deg, scene: &Scene) -> Result<Self, InputError> {
        let Some(index) = scene.joints().iter().position(|&known| known == joint) else {
            let problem = format!("this {} has no {joint} servo", scene.mechanism.name());
            return Err(InputError::new(problem, format!("jog the {}", scene.mechanism.channel_names().join(", "))));
        };
        if scene.urdf_arm().is_some() {
            let mut values = self.0;
            values[index] += by.0;
            return Ok(Self(values).rounded());
        }
        let mut angles = self.servo_angles();
        angles.0[index] = angles.0[index] + by;
        Self::as_delivered(angles, scene)
    }

    /// Rounds angles to what a pulse can say, so that what is captured is what was sent.
    pub(super) fn as_delivered(angles: ServoAngles, scene: &Scene) -> Result<Self, InputError> {
        let delivered = |(channel, angle): (&ServoChannel, Deg)| {
            let pulse = channel.delivered(channel.scale.pulse(angle));
            let within = channel.scale.angle(pulse).0.clamp(0.0, channel.scale.travel.0);
            channel.scale.has_angle(angle).then_some(within)
        };
        match scene.servo_channels.iter().zip(angles.0).map(delivered).collect() {
            Some(angles) => Ok(Self(angles).rounded()),
            None => Err(InputError::new("a servo is at the end of its range", "jog the other way")),
        }
    }

    pub fn in_words(self, scene: &Scene) -> String {
        let names = scene.mechanism.channel_names();
        let in_words = |(index, (name, value))| format!("{name} {value:.1}{}", scene.mechanism.unit_of(index));
        let named: Vec<String> = names.iter().zip(self.0).enumerate().map(in_words).collect();
        named.join(", ")
    }
}
