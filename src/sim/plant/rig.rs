//! An arm on its own, with no table and nothing in its hand, for playing logged commands.

use glam::DVec3;

use super::{
    Pins,
    actuators::{Servo, ServoSupply},
    mechanisms::{self, MechanismModel},
    mounting::ToolLoad,
    wires::Wires,
};
use crate::{
    base::{
        Channels,
        units::{Deg, GramMm2, Grams, KgCm, Mm, Ratio, Seconds},
    },
    model::{Pulse, scene::Scene},
};

/// A mechanism weighs its links only now and then. After this many steps, it has done so in its new pose.
const STEPS_TO_WEIGH: u32 = 40;

/// What the links put on a servo, if they weigh what they are drawn to.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointLoad {
    torque: KgCm,
    inertia: GramMm2,
}

pub struct Rig {
    mechanism: Box<dyn MechanismModel>,
    supply: ServoSupply,
    weight: Ratio,
    opening: Mm,
}

impl Rig {
    /// The arm stands still with its servos at `angles`, and they have been given `goals`.
    pub fn new(scene: &Scene, angles: Channels<Deg>, goals: Channels<Pulse>) -> Self {
        let mut rig = Self {
            mechanism: mechanisms::build(scene, Pins { servos: goals, ..Pins::default() }),
            supply: ServoSupply::new(scene),
            weight: scene.flaws.weight,
            opening: scene.open_gap(),
        };
        rig.hold_at(angles);
        (0..STEPS_TO_WEIGH).for_each(|_| rig.step(goals));
        rig.mechanism.servos().iter_mut().for_each(|servo| servo.let_go_towards(servo.target));
        rig
    }

    pub fn hold_at(&mut self, angles: Channels<Deg>) {
        self.mechanism.servos().iter_mut().zip(angles).for_each(|(servo, angle)| servo.hold_at(angle));
    }

    /// One step of the physics.
    pub fn step(&mut self, goals: Channels<Pulse>) {
        self.feed_servos();
        let mut pins = Pins { servos: goals, ..Pins::default() };
        let mut wires = Wires::new(&mut pins, Pins::default(), None, 0, Seconds(0.0));
        let empty_hand =
            ToolLoad { force: DVec3::ZERO, carried: Grams(0.0), floor: Mm(f64::MIN), opening: self.opening };
        self.mechanism.advance(&mut wires, empty_hand);
    }

    /// One step of the servos alone, under loads that are known. That is many times as fast.
    pub fn step_under(&mut self, goals: Channels<Pulse>, loads: &[JointLoad]) {
        self.feed_servos();
        for ((servo, goal), load) in self.mechanism.servos().iter_mut().zip(goals).zip(loads) {
            servo.inertia = load.inertia * self.weight.0;
            servo.tick(goal, load.torque * self.weight.0);
        }
    }

    /// What an encoder or a feedback wire on each servo would read.
    pub fn angles(&mut self) -> Channels<Deg> {
        self.mechanism.servos().iter().map(Servo::output).collect()
    }

    pub fn loads(&mut self) -> Channels<JointLoad> {
        let as_drawn = self.weight.0.recip();
        let load = |servo: &Servo| JointLoad { torque: servo.load * as_drawn, inertia: servo.inertia * as_drawn };
        self.mechanism.servos().iter().map(load).collect()
    }

    fn feed_servos(&mut self) {
        let servos = self.mechanism.servos();
        self.supply.feed(servos.iter().map(Servo::draw));
        servos.iter_mut().for_each(|servo| servo.voltage = self.supply.voltage);
    }
}
