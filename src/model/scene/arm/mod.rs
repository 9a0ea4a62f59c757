//! The arm's scene. `scenes/tictactoe.ron` explains every key.

mod camera;
mod channels;
pub(super) mod servos;
mod sketch;
mod tools;
mod validate;

use std::collections::BTreeMap;

use glam::DVec2;
use serde::Deserialize;

pub use camera::CameraSpec;
pub use channels::ServoChannel;
pub use servos::{PowerSpec, ServoSpec};
pub use sketch::{SketchSpec, SketchUnit};
pub use tools::{ArmTool, CupSpec, ElectromagnetSpec, GripperSpec, VacuumSpec};

use super::{Physics, netlist::NetlistSpec, tolerances::ArmTolerances, wiring::ArmWiring};
use crate::{
    base::{Channels, units::*},
    games::{
        Game, Slot,
        tictactoe::{Store, Supply},
    },
    model::kinematics::{ArmModel, Joint},
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmScene {
    #[serde(rename = "version")]
    _version: u32,
    pub game: Game,
    pub arm: ArmModel,
    pub links: Links,
    pub servos: ServoSpec,
    #[serde(default)]
    pub power: PowerSpec,
    #[serde(default)]
    pub tool: ArmTool,
    pub cup: CupSpec,
    pub vacuum: VacuumSpec,
    #[serde(default)]
    pub gripper: GripperSpec,
    #[serde(default)]
    pub magnet: ElectromagnetSpec,
    #[serde(default)]
    pub layout: Supply,
    pub tokens: TokenSpec,
    pub slots: BTreeMap<Slot, (Mm, Mm)>,
    #[serde(default)]
    pub camera: CameraSpec,
    pub flaws: ArmFlaws,
    #[serde(default)]
    pub(super) tolerances: ArmTolerances,
    #[serde(default)]
    pub physics: Physics,
    pub motion: ArmMotion,
    pub orders: BTreeMap<String, Order>,
    #[serde(default)]
    pub listen: String,
    #[serde(default, with = "crate::base::document::present")]
    wiring: Option<ArmWiring>,
    #[serde(default, with = "crate::base::document::present")]
    pub(super) netlist: Option<NetlistSpec>,

    #[serde(default)]
    sketch: SketchSpec,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Links {
    pub width: Mm,
    pub upper_arm_mass: Grams,
    pub forearm_mass: Grams,
    pub wrist_mass: Grams,
    #[serde(default)]
    pub material: Material,
}

/// Only the picture reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub enum Material {
    #[default]
    Plexiglass,
    Metal,
    Plywood,
    /// Red, green and blue.
    Plastic(u8, u8, u8),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenSpec {
    pub diameter: Mm,
    /// Makes them cards, whose `diameter` is their length along a ray from the base.
    #[serde(default, with = "crate::base::document::present")]
    pub width: Option<Mm>,
    pub thickness: Mm,
    pub solid_centre: Mm,
    pub mass: Grams,
    pub friction: Ratio,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmFlaws {
    pub backlash: Deg,
    pub dead_band: Micros,
    pub sag: DegPerKgCm,
    pub leak: LitresPerMin,
    /// From the base outwards. A servo that is left out has no such flaw.
    pub zero: Channels<Deg>,
    pub gain: Channels<Ratio>,
    pub upper_arm: Mm,
    pub forearm: Mm,
    pub height: Mm,
    pub field_shift: (Mm, Mm),
    pub field_turn: Deg,
    #[serde(default = "super::one")]
    pub friction: Ratio,
    #[serde(default = "super::one")]
    pub supply: Ratio,
    #[serde(default)]
    pub placement: Mm,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmMotion {
    pub order: String,
    pub joint_speed: DegPerS,
    pub take_up_speed: DegPerS,
    pub line_speed: MmPerS,
    pub settle: Seconds,
    pub press: Mm,
    pub grip_wait: Seconds,
    pub release_wait: Seconds,
    pub park: (Mm, Mm, Mm),
    #[serde(default = "usual_centre_every")]
    pub centre_every: u32,
}

fn usual_centre_every() -> u32 {
    25
}

/// How the tool comes to a slot and how it leaves.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    #[serde(default)]
    pub take_up: Deg,
    pub approach: Vec<OrderStep>,
    pub leave: Vec<OrderStep>,
}

#[derive(Clone, Debug, Deserialize)]
pub enum OrderStep {
    Lift(Deg),
    Move(Vec<Joint>),
    Hover(Mm),
    Line(Mm),
    Land(Mm),
    Wait(Seconds),
}

impl ArmScene {
    /// Each slot's place on the table, as drawn.
    pub fn drawn_slots(&self) -> impl Iterator<Item = (&Slot, Point)> {
        self.slots.iter().map(|(slot, &(x, y))| (slot, Point::new(x, y, Mm(0.0))))
    }

    /// A scene that extends another inherits its racks, which stacks and feeds have no use for.
    pub(super) fn drop_unused_slots(&mut self) {
        let (usual, used) = (self.game.slots(), self.layout.slots(self.game));
        self.slots.retain(|slot, _| used.contains(slot) || !usual.contains(slot));
    }

    pub fn field_centre(&self) -> Point {
        Point::on_table(self.drawn_slots().map(|(_, place)| place.flat()).sum::<DVec2>() / self.slots.len() as f64)
    }

    /// The height of the tool's tip at a taught position.
    pub fn taught_height(&self) -> Mm {
        self.tokens.thickness - self.motion.press
    }

    /// From the tool's centre to that of a token which it pushes with its side. None if it cannot centre them so.
    pub fn tool_to_token(&self) -> Option<Mm> {
        let tool = match self.tool {
            _ if self.tokens.width.is_some() => return None,
            ArmTool::Cup => self.cup.diameter,
            ArmTool::Magnet => self.magnet.diameter,
            ArmTool::Gripper => return None,
        };
        Some((tool + self.tokens.diameter) * 0.5)
    }

    /// Whether tokens lie on top of each other.
    pub fn has_piles(&self) -> bool {
        self.game.has_piles() || self.layout.tokens == Store::Stacks
    }

    /// The same robot with this arm, and its field so far from where it is drawn. What is left of its flaws stays.
    pub fn built_as(&self, arm: ArmModel, field_shift: (Mm, Mm), field_turn: Deg) -> super::Scene {
        let (zero, gain, none) = (Channels::default(), Channels::default(), Mm(0.0));
        let flaws = ArmFlaws {
            zero,
            gain,
            upper_arm: none,
            forearm: none,
            height: none,
            field_shift,
            field_turn,
            ..self.flaws
        };
        super::Scene::Arm(Box::new(Self { arm, flaws, ..self.clone() }))
    }

    pub fn park(&self) -> Point {
        let (x, y, z) = self.motion.park;
        Point::new(x, y, z)
    }
}
