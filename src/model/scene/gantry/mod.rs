//! The gantry's scene. `scenes/chess.ron` explains every key.

mod layout;
mod sensors;
mod validate;
mod windings;

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use glam::DVec2;
use serde::Deserialize;

pub use layout::{BoardSpec, DropOff};
pub use sensors::{HallSpec, ReedSpec};
pub use windings::Windings;

use super::{
    Physics, SensorKind,
    grbl::GrblSpec,
    netlist::{Axis, NetlistSpec, Part},
    tolerances::GantryTolerances,
    wiring::{GantryWiring, MotorWiring},
};
use crate::{
    base::units::*,
    games::{Game, Slot},
    model::{
        kinematics::{Axes, BoardMap, Corner, Kinematics},
        magnets::{Disc, DiscForces, Grade, MagnetPair},
    },
};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GantryScene {
    #[serde(rename = "version")]
    _version: u32,
    pub game: Game,
    pub board: BoardSpec,
    /// For a game with slots of its own: the square or graveyard place that each lies on.
    #[serde(default)]
    pub slots: BTreeMap<Slot, Slot>,
    pub pieces: PieceSpec,
    pub gantry: DriveSpec,
    pub magnet: MagnetSpec,
    #[serde(default)]
    sensors: SensorKind,
    pub reeds: ReedSpec,
    #[serde(default)]
    pub halls: HallSpec,
    pub flaws: GantryFlaws,
    #[serde(default)]
    pub(super) tolerances: GantryTolerances,
    #[serde(default)]
    pub physics: Physics,
    pub motion: GantryMotion,
    pub orders: BTreeMap<String, Routing>,
    #[serde(default, with = "crate::base::document::present")]
    pub wiring: Option<GantryWiring>,
    #[serde(default, with = "crate::base::document::present")]
    pub(super) netlist: Option<NetlistSpec>,

    #[serde(default)]
    pub grbl: GrblSpec,
    /// The many copies of a scene share it.
    #[serde(skip)]
    disc_forces: Arc<OnceLock<Arc<DiscForces>>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PieceSpec {
    pub base: Mm,
    pub heights: [Mm; 6],
    pub mass: Grams,
    pub balance: Ratio,
    pub friction: Ratio,
    pub felt_drag: NewtonsPerMetrePerS,
    /// The dark side's magnets are the other way up.
    #[serde(default)]
    pub opposite_poles: bool,
    #[serde(default)]
    magnet: Option<Disc>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DriveSpec {
    #[serde(default)]
    pub kinematics: Kinematics,
    #[serde(default)]
    pub home: Corner,
    #[serde(default)]
    pub swap_axes: bool,
    pub margin: Mm,
    /// From the end stops to the centre of the corner square, along the board's x and y.
    #[serde(default)]
    pub first_square: Option<(Mm, Mm)>,
    #[serde(default)]
    pub travel: Option<(Mm, Mm)>,
    pub steps_per_turn: Ratio,
    pub travel_per_turn: Mm,
    pub holding_force: Newtons,
    pub corner_speed: MmPerS,
    #[serde(default)]
    pub damping: NewtonsPerMetrePerS,
    #[serde(default)]
    windings: Windings,
    pub masses: [Grams; 2],
    pub friction: Newtons,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum MagnetKind {
    #[default]
    Coil,
    /// A permanent magnet that lets go by dropping away from the board.
    Lifted { drop: Mm, speed: MmPerS },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MagnetSpec {
    #[serde(default)]
    pub kind: MagnetKind,
    /// It takes the place of `pull` and `pole_depth`.
    #[serde(default)]
    disc: Option<Disc>,
    pull: Newtons,
    pub gap: Mm,
    pole_depth: Mm,
    pub rise_time: Seconds,
    pub fall_time: Seconds,
    pub residual: Ratio,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GantryFlaws {
    pub backlash: Mm,
    pub origin: (Mm, Mm),
    pub scale: (Ratio, Ratio),
    pub rotation: Deg,
    pub skew: Deg,
    pub gap: Mm,
    pub pull: Ratio,
    pub friction: Ratio,
    pub reeds: BTreeMap<Slot, Ratio>,
    /// Sensors that always show a piece.
    #[serde(default)]
    pub stuck: Vec<Slot>,
    /// How far an H-bot's belt twists each end of its beam.
    #[serde(default = "usual_racking")]
    pub racking: Mm,
    #[serde(default = "super::one")]
    pub supply: Ratio,
    #[serde(default)]
    pub placement: Mm,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GantryMotion {
    pub order: String,
    pub speed: MmPerS,
    pub travel_speed: MmPerS,
    pub homing_speed: MmPerS,
    pub acceleration: MmPerS2,
    pub corner_jump: MmPerS,
    pub grip_wait: Seconds,
    pub release_wait: Seconds,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Routing {
    pub clearance: Option<Mm>,
    pub overshoot: Ratio,
}

fn usual_racking() -> Mm {
    Mm(0.3)
}

impl DriveSpec {
    pub fn half_step(&self) -> Mm {
        self.travel_per_turn * (0.5 / self.steps_per_turn.0)
    }
}

impl PieceSpec {
    /// Unless the scene says, it is a guess.
    pub fn magnet(&self) -> Disc {
        self.magnet.unwrap_or(Disc { diameter: self.base * (1.0 / 3.0), height: Mm(2.0), grade: Grade::N35 })
    }
}

impl MagnetSpec {
    /// How long a lift takes to rise or to drop.
    pub fn lift_time(&self) -> Seconds {
        match self.kind {
            MagnetKind::Coil => Seconds(0.0),
            MagnetKind::Lifted { drop, speed } => Seconds(drop.0 / speed.0),
        }
    }
}

impl GantryScene {
    /// None if its drivers limit the current.
    pub fn windings(&self) -> Option<Windings> {
        let is_wired = self.wiring.as_ref().is_some_and(|wiring| matches!(wiring.x, MotorWiring::Bridge { .. }));
        let has_bridge = self.netlist.as_ref().map_or(is_wired, |netlist| {
            (netlist.keeps_wiring && is_wired) || netlist.parts.values().any(|part| matches!(part, Part::L298N { .. }))
        });
        has_bridge.then_some(self.gantry.windings)
    }

    pub fn magnets(&self) -> MagnetPair {
        let MagnetSpec { disc, pull, gap, pole_depth, .. } = self.magnet;
        let Some(disc) = disc else { return MagnetPair { pull, distance: gap + pole_depth, discs: None } };
        MagnetPair::of_discs(
            self.disc_forces.get_or_init(|| Arc::new(DiscForces::new(disc, self.pieces.magnet(), gap))).clone(),
        )
    }

    /// For the controller's x and y. Without one, a hand sets that zero.
    pub fn has_end_stops(&self) -> [bool; 2] {
        let as_wired = self.wiring.as_ref().map_or([true; 2], |wiring| wiring.end_stops.map(|pin| pin.0.is_some()));
        let in_netlist = |axis| self.netlist.as_ref().and_then(|netlist| netlist.has_end_stop(axis));
        [Axis::X, Axis::Y].map(|axis| in_netlist(axis).unwrap_or(as_wired[axis as usize]))
    }

    /// Every square and graveyard place, under the game's name for it if it has one.
    pub fn places(&self) -> BTreeMap<Slot, Point> {
        let role_of = |place: &Slot| self.slots.iter().find(|(_, on)| *on == place).map(|(role, _)| role.clone());
        self.board.slots().into_iter().map(|(place, centre)| (role_of(&place).unwrap_or(place), centre)).collect()
    }

    /// The corner of the travel that is `gantry.margin` beyond every slot in the direction `towards`.
    fn edge_towards(&self, towards: DVec2) -> DVec2 {
        let furthest =
            self.board.slots().values().fold(DVec2::ZERO, |furthest, centre| furthest.max(centre.flat() * towards));
        (furthest + self.board.square.0 / 2.0 + self.gantry.margin.0) * towards
    }

    /// The point of the board over the carriage at home, as drawn.
    fn home(&self) -> DVec2 {
        let outwards = -self.gantry.home.inwards();
        match self.gantry.first_square {
            Some((x, y)) => (DVec2::new(x.0, y.0) + 3.5 * self.board.square.0) * outwards,
            None => self.edge_towards(outwards),
        }
    }

    /// Grbl's settings $100 and $101 by their numbers, for motors on step drivers.
    pub fn steps_per_mm(&self) -> Vec<(u8, Ratio)> {
        let motors = self.wiring.iter().flat_map(|wiring| [(100, wiring.x), (101, wiring.y)]);
        let of_motor = |(number, motor)| match motor {
            MotorWiring::StepDir { microsteps, .. } => {
                Some((number, Ratio(f64::from(microsteps) / 2.0 / self.gantry.half_step().0)))
            }
            _ => None,
        };
        motors.filter_map(of_motor).collect()
    }

    pub fn axes(&self) -> Axes {
        let DriveSpec { home, swap_axes, travel, .. } = self.gantry;
        let size = match travel {
            Some((x, y)) => DVec2::new(x.0, y.0),
            None => (self.edge_towards(home.inwards()) - self.home()).abs(),
        };
        Axes { home, are_swapped: swap_axes, half_step: self.gantry.half_step(), size }
    }

    pub fn drawn_map(&self) -> BoardMap {
        let centre = -self.home();
        BoardMap {
            origin: (Mm(centre.x), Mm(centre.y)),
            scale: (Ratio(1.0), Ratio(1.0)),
            rotation: Deg(0.0),
            skew: Deg(0.0),
        }
    }
}
