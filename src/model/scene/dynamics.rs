//! The figures of a scene that decide how its servos follow their commands.

use super::{KeyChange, Scene, declared};
use crate::base::{
    Channels,
    units::{Deg, Ratio, rounded},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DynamicFigure {
    Delay,
    Speed,
    Band,
    Response,
    SpinUp,
    Backlash,
    Weight,
    DeadBand,
    Acceleration,
    LoadFriction,
    JointFriction(usize),
    JointStiffness(usize),
    CurrentLimit,
}

/// One standard deviation of how far a figure is expected to be from the scene's.
#[derive(Clone, Copy)]
enum Spread {
    Factor(f64),
    Amount(f64),
}

impl DynamicFigure {
    /// Those that mean something for the scene's kind of servo.
    ///
    /// A bus servo's band is not among them, since the host works out from that how hard it may push a real joint. Each
    /// joint's stiffness stands in for it, and only the physics reads those.
    pub fn all_in(scene: &Scene) -> Vec<Self> {
        let mut figures = vec![Self::Delay, Self::Speed, Self::Response, Self::SpinUp, Self::Backlash, Self::Weight];
        if scene.bus().is_some() {
            figures.extend([Self::CurrentLimit, Self::Acceleration, Self::LoadFriction]);
            let joints = 0..scene.joint_mounts().len();
            figures.extend(joints.clone().map(Self::JointFriction).chain(joints.map(Self::JointStiffness)));
        } else {
            figures.extend([Self::Band, Self::DeadBand]);
        }
        figures
    }

    fn key(self) -> &'static str {
        match self {
            Self::Delay => "servos.delay",
            Self::Speed => "servos.speed",
            Self::Band => "servos.band",
            Self::Response => "servos.response",
            Self::SpinUp => "servos.spin_up",
            Self::Backlash => "flaws.backlash",
            Self::Weight => "flaws.weight",
            Self::DeadBand => "flaws.dead_band",
            Self::CurrentLimit => "power.current_limit",
            Self::Acceleration => "bus.acceleration",
            Self::LoadFriction => "bus.load_friction",
            Self::JointFriction(_) => "flaws.joint_friction",
            Self::JointStiffness(_) => "flaws.joint_stiffness",
        }
    }

    /// The key as `--set` takes it.
    pub fn path(self) -> String {
        match self {
            Self::JointFriction(joint) | Self::JointStiffness(joint) => format!("{}.{joint}", self.key()),
            _ => self.key().to_owned(),
        }
    }

    pub fn unit(self) -> &'static str {
        if self == Self::Backlash { "°" } else { declared(self.key()).map_or("", |key| key.unit) }
    }

    fn spread(self) -> Spread {
        match self {
            Self::Delay | Self::Response => Spread::Amount(0.02),
            Self::Backlash => Spread::Amount(0.4),
            Self::DeadBand => Spread::Amount(5.0),
            Self::LoadFriction => Spread::Amount(0.2),
            Self::Speed => Spread::Factor(1.15),
            Self::Weight => Spread::Factor(1.2),
            Self::JointStiffness(_) | Self::Acceleration => Spread::Factor(1.25),
            Self::Band | Self::SpinUp | Self::CurrentLimit => Spread::Factor(1.5),
            Self::JointFriction(_) => Spread::Factor(2.0),
        }
    }

    pub fn value_in(self, scene: &Scene) -> f64 {
        *self.place_in(&mut scene.clone())
    }

    /// The value that lies so many standard deviations from the scene's, as far as the key's range allows.
    pub fn value_off(self, scene: &Scene, deviations: f64) -> f64 {
        let value = match self.spread() {
            Spread::Factor(factor) => self.value_in(scene) * factor.powf(deviations),
            Spread::Amount(amount) => self.value_in(scene) + amount * deviations,
        };
        let range = declared(self.key()).and_then(|key| key.range.as_ref());
        range.map_or(value, |range| value.clamp(*range.start(), *range.end()))
    }

    pub fn set(self, scene: &mut Scene, value: f64) {
        *self.place_in(scene) = value;
    }

    /// What makes a file hold the value that this scene has, to three figures.
    pub fn as_change(self, scene: &Scene) -> KeyChange {
        let text = match self {
            Self::JointFriction(_) => ron::to_string(&scene.flaws.joint_friction).unwrap_or_default(),
            Self::JointStiffness(_) => ron::to_string(&scene.flaws.joint_stiffness).unwrap_or_default(),
            _ => self.value_in(scene).to_string(),
        };
        KeyChange::new(self.key(), text).map(|number| number)
    }

    fn place_in(self, scene: &mut Scene) -> &mut f64 {
        let joints = scene.joint_mounts().len();
        match self {
            Self::Delay => &mut scene.servos.delay.0,
            Self::Speed => &mut scene.servos.speed.0,
            Self::Band => &mut scene.servos.band.0,
            Self::Response => &mut scene.servos.response.0,
            Self::SpinUp => &mut scene.servos.spin_up.0,
            Self::Backlash => &mut scene.flaws.backlash.0,
            Self::Weight => &mut scene.flaws.weight.0,
            Self::DeadBand => &mut scene.flaws.dead_band.0,
            Self::CurrentLimit => &mut scene.power.current_limit.0,
            Self::Acceleration => &mut scene.bus.acceleration.0,
            Self::LoadFriction => &mut scene.bus.load_friction.0,
            Self::JointFriction(joint) => &mut filled_up(&mut scene.flaws.joint_friction, joints)[joint].0,
            Self::JointStiffness(joint) => &mut filled_up(&mut scene.flaws.joint_stiffness, joints)[joint].0,
        }
    }
}

/// Gives the joints that a file leaves out their factor of 1.
fn filled_up(factors: &mut Channels<Ratio>, joints: usize) -> &mut [Ratio] {
    (factors.len()..joints).for_each(|_| factors.push(Ratio(1.0)));
    factors
}

impl Scene {
    /// What makes a file's joints stop at these angles of their servos. Those that stop as drawn are left out.
    pub fn stops_as_change(&self, stops: &[(Deg, Deg)]) -> KeyChange {
        let mut entries = Vec::new();
        for ((channel, mount), &(least, most)) in self.servo_channels.iter().zip(self.joint_mounts()).zip(stops) {
            if (least, most) != channel.limits {
                let [one, other] = [least, most].map(|stop| rounded(mount.joint_value(stop), 1));
                entries.push(format!("{:?}: ({}, {})", channel.name, one.min(other), one.max(other)));
            }
        }
        KeyChange::new("flaws.stops", format!("{{{}}}", entries.join(", ")))
    }
}
