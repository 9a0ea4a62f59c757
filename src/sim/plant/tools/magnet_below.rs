//! The magnet under the board, a coil or a lifted one, and the felt that holds a piece back.

use glam::{DVec2, DVec3};

use super::{MagnetState, ToolModel, ToolMotion, neighbours::Neighbours};
use crate::{
    base::units::{Mm, NewtonsPerMetrePerS, Point, Ratio},
    model::{
        magnets::MagnetPair,
        scene::{
            Scene,
            tools::{MagnetBelow, MagnetKind},
        },
    },
    sim::plant::{Piece, Pins, ToolState, bodies::Bodies, sensors::FieldSource},
};

/// A piece this close to the board is rubbing on it.
const GROUNDED: Mm = Mm(0.3);

/// The lag of a piece further away than this is of no interest.
const MAX_LAG: Mm = Mm(30.0);

#[derive(Clone, Copy, Debug)]
enum Switching {
    /// With the share of the way that the current rises, and falls, in a tick.
    Coil { residual: Ratio, rise: f64, fall: f64 },
    /// With the share of its drop that it moves in a tick.
    Lift { drop: Mm, stride: f64 },
}

#[derive(Clone, Debug)]
pub(super) struct Magnet {
    pair: MagnetPair,
    neighbours: Neighbours,
    /// From the pole up to the magnet of a piece that stands on the board.
    depth: Mm,
    /// Further off than this, the magnet cannot wake a piece.
    reach: Mm,
    switching: Switching,
    /// From -1 with its other pole up, through 0 for off, to 1: a coil's current, or a lift's height.
    level: f64,
    /// The sign of the last level that was not 0.
    pole: f64,
    has_opposite_poles: bool,
    friction: Ratio,
    felt_drag: NewtonsPerMetrePerS,
    /// The point of the table over the magnet, as the pieces last felt it.
    under: Point,
    state: MagnetState,
}

impl Magnet {
    pub fn new(magnet: &MagnetBelow, scene: &Scene) -> Self {
        let spec = magnet.spec;
        let drawn = magnet.pair();
        let pieces = scene.table.pieces;
        let physics = scene.physics;
        let supply = scene.flaws.supply.0;
        // A weak supply weakens a coil, and only slows a lift.
        let (switching, strength) = match spec.kind {
            MagnetKind::Coil => {
                let rise = physics.approach(spec.rise_time);
                let fall = physics.approach(spec.fall_time);
                (Switching::Coil { residual: spec.residual, rise, fall }, supply)
            }
            MagnetKind::Lifted { drop, speed } => {
                (Switching::Lift { drop, stride: speed.0 * supply * physics.step().0 / drop.0 }, 1.0)
            }
        };
        let pair = MagnetPair { pull: drawn.pull * scene.flaws.pull.0 * strength, ..drawn };
        // A tenth of the friction moves nothing.
        let harmless = pieces.mass.weight() * (scene.true_friction().0.min(1.0) / 10.0);
        Self {
            reach: pair.reach(harmless),
            depth: pair.distance + scene.flaws.gap,
            pair,
            neighbours: Neighbours::new(pieces, harmless),
            switching,
            level: 0.0,
            pole: 1.0,
            has_opposite_poles: pieces.opposite_poles,
            friction: scene.true_friction(),
            felt_drag: pieces.felt_drag,
            under: Point::default(),
            state: MagnetState::default(),
        }
    }

    /// The share of its full strength, which is negative with its other pole up.
    fn strength(&self) -> Ratio {
        match self.switching {
            Switching::Coil { residual, .. } => Ratio(residual.0 * self.pole + (1.0 - residual.0) * self.level),
            Switching::Lift { .. } => Ratio(self.pole),
        }
    }

    /// How far it is below its working height.
    fn lowered(&self) -> Mm {
        match self.switching {
            Switching::Coil { .. } => Mm(0.0),
            Switching::Lift { drop, .. } => drop * (1.0 - self.level.abs()),
        }
    }

    fn approach(&mut self, wanted: Ratio) {
        let way = wanted.0 - self.level;
        self.level += match self.switching {
            Switching::Coil { rise, .. } if wanted.0 != 0.0 => way * rise,
            Switching::Coil { fall, .. } => way * fall,
            Switching::Lift { stride, .. } => way.clamp(-stride, stride),
        };
        if self.level.abs() < 1e-6 {
            self.level = 0.0;
        } else {
            self.pole = self.level.signum();
        }
    }

    fn pull_pieces(&mut self, pieces: &[Piece], bodies: &mut Bodies) {
        let pole = self.under.0 - DVec3::Z * (self.depth + self.lowered()).0;
        let strength = self.strength().0;
        self.neighbours.update(pieces, bodies);
        for (index, (piece, nudge)) in pieces.iter().zip(&self.neighbours.nudges).enumerate() {
            let is_out_of_reach = || piece.base.0.distance_squared(pole) > self.reach.0 * self.reach.0;
            if bodies.is_asleep(index) && ((is_out_of_reach() && *nudge == DVec2::ZERO) || piece.is_off_the_table()) {
                continue;
            }
            let attraction = if self.has_opposite_poles && piece.kind.is_dark() { -strength } else { strength };
            let force = self.pair.force(Point(piece.base.0.with_z(piece.base.0.z.max(0.0)) - pole)) * attraction
                + nudge.extend(0.0);
            // Static friction would cancel a smaller force twice over, so a piece at rest is left asleep.
            let holds = 0.5 * self.friction.0 * (piece.mass.weight().0 - force.z);
            let could_slide = force.truncate().length_squared() > holds * holds.abs();
            if bodies.is_asleep(index) && !could_slide {
                continue;
            }
            let sliding = if piece.base.height() < GROUNDED {
                bodies.velocity_at(index, piece.base).with_z(0.0)
            } else {
                DVec3::ZERO
            };
            let push = if could_slide { Bodies::push } else { Bodies::push_gently };
            push(bodies, index, force - sliding * self.felt_drag.0 * 1e-3, piece.base);
        }
    }
}

impl ToolModel for Magnet {
    fn boxed_clone(&self) -> Box<dyn ToolModel> {
        Box::new(self.clone())
    }

    /// The pieces' pull on the carriage is a small part of its friction, and is left out.
    fn tick(&mut self, pins: Pins, motion: &ToolMotion, pieces: &[Piece], bodies: &mut Bodies) -> DVec3 {
        // The pieces have yet to take this step, so they feel the magnet where it was.
        self.under = motion.previous_tip;
        self.approach(pins.magnet_level());
        self.pull_pieces(pieces, bodies);
        let towed = if pins.magnet { nearest_piece(self.under, pieces) } else { None };
        self.state = MagnetState { is_on: pins.magnet, towed };
        DVec3::ZERO
    }

    fn state(&self) -> ToolState {
        ToolState::Magnet(self.state)
    }

    fn hard_floor(&self, _: &[Piece]) -> (Mm, Option<usize>) {
        (Mm(0.0), None)
    }

    fn let_go(&mut self) {}

    fn field_source(&self) -> Option<FieldSource> {
        Some(FieldSource { at: self.under.raised(self.lowered() * -1.0), strength: self.strength() })
    }
}

/// Where the piece nearest to a place stands, and how far from it.
fn nearest_piece(place: Point, pieces: &[Piece]) -> Option<(Point, Mm)> {
    let near = pieces.iter().filter(|piece| piece.base.0.distance_squared(place.0) < MAX_LAG.0 * MAX_LAG.0);
    near.map(|piece| (piece.base, piece.base.distance(place))).min_by(|a, b| a.1.0.total_cmp(&b.1.0))
}
