//! The physics. A plant knows only its scene and its pins.

mod arm;
mod bodies;
mod snapshot;

use std::collections::BTreeMap;

pub use arm::{ArmState, CupState};
pub use snapshot::{Machine, Piece, Snapshot};

use crate::{
    command::Pulse,
    games::{Layout, Slot},
    scene::Scene,
    units::{Point, Seconds},
};
use arm::Arm;
use bodies::Bodies;

/// The fixed step of the physics.
pub const TICK: Seconds = Seconds(0.002);

/// The levels that a controller puts on its output pins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pins {
    pub servos: [Pulse; 3],
    pub pump: bool,
    pub valve: bool,
}

/// Whatever is wired to the plant's pins.
pub trait PinDriver {
    /// The pins after `elapsed` more time. A plant asks as often as its electronics need.
    fn drive(&mut self, elapsed: Seconds) -> Pins;
}

impl PinDriver for Pins {
    fn drive(&mut self, _: Seconds) -> Pins {
        *self
    }
}

enum Mechanism {
    Arm(Arm),
}

pub struct Plant {
    mechanism: Mechanism,
    bodies: Bodies,
    /// Where the slots really are.
    slots: BTreeMap<Slot, Point>,
    ticks: u64,
    snapshot: Snapshot,
}

impl Plant {
    /// Builds the machine at rest under `pins`, with pieces set out as in `layout`.
    pub fn new(scene: &Scene, layout: &Layout, pins: Pins) -> Self {
        let Scene::Arm(scene) = scene;
        let slots = arm::true_slots(scene);
        let pieces = set_out(&slots, layout, |kind, base| arm::token(scene, kind, base));
        let bodies = Bodies::new(&pieces, scene.tokens.friction);
        let arm = Arm::new(scene, pins);
        let snapshot = Snapshot { time: Seconds(0.0), pieces, machine: Machine::Arm(arm.state()) };
        Self { mechanism: Mechanism::Arm(arm), bodies, slots, ticks: 0, snapshot }
    }

    pub fn tick(&mut self, driver: &mut impl PinDriver) {
        let pieces = &mut self.snapshot.pieces;
        self.snapshot.machine = match &mut self.mechanism {
            Mechanism::Arm(arm) => Machine::Arm(arm.tick(driver.drive(TICK), pieces, &mut self.bodies)),
        };
        self.bodies.step(pieces);
        self.ticks += 1;
        self.snapshot.time = TICK * self.ticks as f64;
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn slots(&self) -> &BTreeMap<Slot, Point> {
        &self.slots
    }

    /// The piece whose base covers the centre of `slot`.
    pub fn piece_on(&self, slot: &Slot) -> Option<usize> {
        let centre = *self.slots.get(slot)?;
        self.snapshot.pieces.iter().position(|piece| piece.base.distance(centre) < piece.radius)
    }

    /// A person sets the pieces out again.
    pub fn set_out_by_hand(&mut self, layout: &Layout) {
        let mut waiting = layout.clone();
        for (index, piece) in self.snapshot.pieces.iter_mut().enumerate() {
            let Some(found) = waiting.iter().position(|(_, kind)| *kind == piece.kind) else { continue };
            if let Some(&centre) = self.slots.get(&waiting.remove(found).0) {
                self.bodies.set_down(index, piece, centre);
            }
        }
    }
}

fn set_out(
    slots: &BTreeMap<Slot, Point>,
    layout: &Layout,
    piece: impl Fn(crate::games::PieceKind, Point) -> Piece,
) -> Vec<Piece> {
    layout.iter().filter_map(|(slot, kind)| Some(piece(*kind, *slots.get(slot)?))).collect()
}

/// The share of the way to its goal that a first-order lag covers in one tick.
fn approach_per_tick(time_constant: Seconds) -> f64 {
    1.0 - (-TICK.0 / time_constant.0).exp()
}
