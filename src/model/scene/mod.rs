//! Scenes: the machine as it is, flaws included.

pub mod arm;
pub mod board;
mod change;
#[cfg(feature = "window")]
pub mod form;
pub mod gantry;
pub mod grbl;
pub mod netlist;
mod parts;
mod physics;
mod sensor_kind;
#[cfg(feature = "window")]
mod short;
mod source;
pub mod suspects;
#[cfg(test)]
mod tests;
mod tolerances;
mod tuning;
pub mod wiring;

use std::collections::BTreeMap;

pub use arm::{ArmScene, ServoChannel};
pub use change::Change;
pub use gantry::GantryScene;
pub use parts::{Stepping, Tool, TopView};
pub use physics::{Physics, TICK};
pub use sensor_kind::SensorKind;
pub use tuning::MotionSetting;
use wiring::Wiring;

use crate::{
    base::{
        document::{Document, InputError},
        units::Ratio,
    },
    games::{Game, Slot},
    model::RobotKind,
};

const VERSION: u32 = 2;
const MAX_ORDERS: usize = 32;

#[derive(Clone, Debug)]
pub enum Scene {
    Arm(Box<ArmScene>),
    Gantry(Box<GantryScene>),
}

impl Scene {
    pub fn robot(&self) -> RobotKind {
        match self {
            Self::Arm(_) => RobotKind::Arm,
            Self::Gantry(_) => RobotKind::Gantry,
        }
    }

    pub fn game(&self) -> Game {
        match self {
            Self::Arm(arm) => arm.game,
            Self::Gantry(gantry) => gantry.game,
        }
    }

    pub fn physics(&self) -> Physics {
        match self {
            Self::Arm(arm) => arm.physics,
            Self::Gantry(gantry) => gantry.physics,
        }
    }

    /// The finest step stays as it is.
    pub fn at_half_the_step(&self) -> Self {
        let mut scene = self.clone();
        let physics = match &mut scene {
            Self::Arm(arm) => &mut arm.physics,
            Self::Gantry(gantry) => &mut gantry.physics,
        };
        *physics = physics.halved();
        scene
    }

    /// Refuses a slot that the game does not have. It is a slip of the pen, which leaves the slot meant where it was.
    pub fn require_known_slots(&self, file: &Document) -> Result<(), InputError> {
        let Self::Arm(arm) = self else { return Ok(()) };
        let known = arm.game.slots();
        let Some(stray) = arm.slots.keys().find(|slot| !known.contains(slot)) else { return Ok(()) };
        let look_alike = stray.name().to_uppercase().replace('0', "O");
        let error = match known.iter().find(|slot| slot.name().eq_ignore_ascii_case(&look_alike)) {
            Some(meant) => InputError::new(format!("there is no slot `{stray}`"), format!("did you mean `{meant}`?")),
            None => InputError::unknown("slot", stray.name(), known.iter().map(Slot::name)),
        };
        Err(file.locate(&format!("slots.{stray}"), error))
    }

    pub fn wiring(&self) -> Result<Wiring, InputError> {
        match self {
            Self::Arm(arm) => arm.wiring_in_use().map(Wiring::Arm),
            Self::Gantry(gantry) => gantry.wiring.clone().map(|wiring| Wiring::Gantry(Box::new(wiring))),
        }
        .ok_or_else(|| InputError::new("the scene has no `wiring`", "copy it from what `boardtwin scene new` prints"))
    }

    pub fn default_order(&self) -> &str {
        match self {
            Self::Arm(arm) => &arm.motion.order,
            Self::Gantry(gantry) => &gantry.motion.order,
        }
    }

    /// The names of its motion orders.
    pub fn orders(&self) -> Vec<&str> {
        match self {
            Self::Arm(arm) => arm.orders.keys().map(String::as_str).collect(),
            Self::Gantry(gantry) => gantry.orders.keys().map(String::as_str).collect(),
        }
    }

    pub fn from_document(file: &Document) -> Result<Self, InputError> {
        file.require_version("scene", VERSION)?;
        if file.get("game").is_none() && file.get("robot").is_some() {
            return Err(file.error("robot", "this is a calibration, not a scene", "pass it with --calibration"));
        }
        // With neither section, the one that is asked for is that of the game's first robot.
        let is_gantry =
            file.get("arm").is_none() && (file.get("gantry").is_some() || file.get("game") == Some("Chess"));
        let scene = if is_gantry {
            let scene: GantryScene = file.parse()?;
            scene.validate(file)?;
            Self::Gantry(Box::new(scene))
        } else {
            let mut scene: ArmScene = file.parse()?;
            scene.drop_unused_slots();
            scene.validate(file)?;
            Self::Arm(Box::new(scene))
        };
        scene.wiring().iter().try_for_each(|wiring| wiring.validate(file))?;
        scene.validate_netlist(file)?;
        scene.physics().validate(file)?;
        scene.validate_tolerances(file)?;
        Ok(scene)
    }
}

fn one() -> Ratio {
    Ratio(1.0)
}

/// Checks a scene's table of orders, and that its default is one of them.
fn require_order<T>(file: &Document, orders: &BTreeMap<String, T>, default: &str) -> Result<(), InputError> {
    file.at_most("orders", orders.len(), MAX_ORDERS)?;
    order_named(orders, default).map(drop).map_err(|error| file.locate("motion.order", error))
}

pub fn order_named<'a, T>(orders: &'a BTreeMap<String, T>, name: &str) -> Result<&'a T, InputError> {
    orders.get(name).ok_or_else(|| InputError::unknown("motion order", name, orders.keys().map(String::as_str)))
}
