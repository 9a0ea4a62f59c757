//! The 64 reed switches and their matrix.
//!
//! A reed feels the difference in magnetic potential between its two ends. That gives it a lobe over
//! each end and a dead line between them.

use cozy_chess::Square;
use glam::{DVec2, DVec3};

use crate::{
    games::chess::Place,
    plant::{Piece, TICK},
    scene::{GantryScene, gantry::ReedSpec},
    units::{Point, Ratio, Seconds},
};

/// A bouncing contact opens and closes about this often.
const BOUNCE_PERIOD: Seconds = Seconds(0.0007);

/// One magnet's field at every reed, kept until the magnet moves or changes.
#[derive(Clone, Copy)]
struct Source {
    at: DVec3,
    strength: f64,
    fields: [f64; 64],
}

#[derive(Clone)]
pub(super) struct Reeds {
    spec: ReedSpec,
    centres: [DVec2; 64],
    sensitivity: [f64; 64],
    /// The carriage, then each piece.
    sources: Vec<Source>,
    fields: [f64; 64],
    /// A bit for each square, from a1.
    pub closed: u64,
    bouncing: u64,
    bounce_left: [Seconds; 64],
}

impl Reeds {
    pub fn new(scene: &GantryScene) -> Self {
        let offset = DVec2::new(scene.reeds.offset.0.0, scene.reeds.offset.1.0);
        let places = Square::ALL.map(Place::from);
        Self {
            spec: scene.reeds,
            centres: places.map(|place| scene.board.centre_of(place).flat() + offset),
            sensitivity: places.map(|place| scene.flaws.reeds.get(&place.slot()).map_or(1.0, |ratio| ratio.0)),
            sources: Vec::new(),
            fields: [0.0; 64],
            closed: 0,
            bouncing: 0,
            bounce_left: [Seconds(0.0); 64],
        }
    }

    pub fn forget_sources(&mut self) {
        (self.sources, self.fields) = (Vec::new(), [0.0; 64]);
    }

    pub fn tick(&mut self, pieces: &[Piece], carriage: Point, level: Ratio) {
        let depth = DVec3::Z * self.spec.depth.0;
        let from_carriage = (carriage.0 - depth, level.0 * self.spec.carriage_field.0);
        let from_pieces = pieces.iter().map(|piece| (piece.base.0 + depth, piece.up().z));
        let mut has_changed = false;
        for (index, (at, strength)) in [from_carriage].into_iter().chain(from_pieces).enumerate() {
            has_changed |= self.update_source(index, at, strength);
        }
        for index in cozy_chess::BitBoard(self.bouncing).iter().map(|square| square as usize) {
            self.bounce_left[index] = self.bounce_left[index] - TICK;
            self.bouncing &= !(u64::from(self.bounce_left[index].0 <= 0.0) << index);
        }
        if !has_changed {
            return;
        }
        for index in 0..64 {
            let (field, bit) = (self.fields[index].abs() * self.sensitivity[index], 1 << index);
            if self.closed & bit == 0 && field >= self.spec.close_at.0 {
                (self.closed, self.bounce_left[index]) = (self.closed | bit, self.spec.bounce);
                self.bouncing |= if self.spec.bounce.0 > 0.0 { bit } else { 0 };
            } else if field < self.spec.open_at.0 {
                self.closed &= !bit;
            }
        }
    }

    /// Returns whether the source had moved enough to matter.
    fn update_source(&mut self, index: usize, at: DVec3, strength: f64) -> bool {
        if index == self.sources.len() {
            self.sources.push(Source { at, strength: 0.0, fields: [0.0; 64] });
        }
        let source = &mut self.sources[index];
        if source.at.distance_squared(at) < 1e-6 && (source.strength - strength).abs() < 1e-5 {
            return false;
        }
        (source.at, source.strength) = (at, strength);
        let (end, scale) = (DVec2::X * self.spec.length.0 / 2.0, strength * at.z * self.spec.depth.0.powi(2));
        let potential = |place: DVec2| {
            let span = at.distance_squared(place.extend(0.0));
            scale / (span * span.sqrt())
        };
        for ((total, own), &centre) in self.fields.iter_mut().zip(&mut source.fields).zip(&self.centres) {
            let field = potential(centre - end) - potential(centre + end);
            *total += field - std::mem::replace(own, field);
        }
        true
    }

    /// The reeds that conduct at time `now`, which a bouncing one does only on and off.
    pub fn contacts(&self, now: Seconds) -> u64 {
        let is_apart = self.bouncing != 0 && ((now.0 / BOUNCE_PERIOD.0) as u64).is_multiple_of(2);
        if is_apart { self.closed & !self.bouncing } else { self.closed }
    }

    /// The columns that conduct while `row` is driven, at time `now`.
    pub fn columns(&self, row: u8, now: Seconds) -> u8 {
        let rows = self.contacts(now).to_le_bytes();
        let direct = rows[usize::from(row % 8)];
        if self.spec.diodes {
            return direct;
        }
        // Current also runs backwards, from a live column through any closed reed into that reed's row.
        (0..8).fold(direct, |live, _| {
            rows.iter().filter(|&&other| other & live != 0).fold(live, |live, other| live | other)
        })
    }
}
