//! The sensors under the 64 squares of a board, or under the slots of a field.
//!
//! A reed feels the difference in magnetic potential between its two ends. That gives it a lobe over
//! each end and a dead line between them. A Hall sensor feels the upright field at one point, and its sign.

use cozy_chess::{BitBoard, Square};
use glam::DVec3;

use crate::{
    base::units::{Point, Ratio, Seconds, Volts},
    model::scene::{Physics, Scene, SensorKind, sensors::ReedSpec},
    sim::plant::Piece,
};

/// A bouncing contact opens and closes about this often.
const BOUNCE_PERIOD: Seconds = Seconds(0.0007);

/// An analog Hall sensor puts out half of this with no field.
const SUPPLY: Volts = Volts(5.0);

/// A field with fewer than 64 slots has its spare sensors this far away, in mm.
const NOWHERE: f32 = 1e4;

/// A tool's own magnet, as the sensors feel it.
#[derive(Clone, Copy, Debug, Default)]
pub struct FieldSource {
    pub at: Point,
    pub strength: Ratio,
}

/// One magnet's field at every reed, kept until the magnet moves or changes.
#[derive(Clone, Copy)]
struct MagnetField {
    at: DVec3,
    strength: f64,
    fields: [f32; 64],
}

#[derive(Clone)]
pub struct SensorGrid {
    kind: SensorKind,
    spec: ReedSpec,
    swing: Volts,
    has_opposite_poles: bool,
    stuck: u64,
    physics: Physics,
    /// Each reed's x, and each reed's y, laid out so that four are worked on at once.
    centres: [[f32; 64]; 2],
    sensitivity: [f64; 64],
    /// The carriage, then each piece.
    sources: Vec<MagnetField>,
    fields: [f64; 64],
    /// A reed may switch only once its field times the first reaches the second, which is quick to test for all.
    triggers: [[f64; 64]; 2],
    /// A bit for each square, from a1.
    pub closed: u64,
    bouncing: u64,
    bounce_left: [Seconds; 64],
}

impl SensorGrid {
    pub fn new(scene: &Scene) -> Self {
        let stuck: BitBoard = scene.flaws.stuck.iter().filter_map(|slot| scene.table.square_of(slot)).collect();
        let centres = Square::ALL.map(|square| scene.sensor_under(square).map(|drawn| scene.true_place(drawn)));
        let mut sensitivity = [1.0; 64];
        for (slot, share) in &scene.flaws.reeds {
            if let Some(square) = scene.table.square_of(slot) {
                sensitivity[square as usize] = share.0;
            }
        }
        Self {
            kind: scene.sensors.kind,
            spec: scene.sensors.as_reeds(),
            swing: scene.sensors.halls.swing,
            has_opposite_poles: scene.table.pieces.opposite_poles,
            stuck: stuck.0,
            physics: scene.physics,
            centres: [0, 1].map(|axis| centres.map(|centre| centre.map_or(NOWHERE, |centre| centre.0[axis] as f32))),
            sensitivity,
            sources: Vec::new(),
            fields: [0.0; 64],
            triggers: [[0.0; 64]; 2],
            closed: stuck.0,
            bouncing: 0,
            bounce_left: [Seconds(0.0); 64],
        }
    }

    pub fn forget_sources(&mut self) {
        self.sources.clear();
        self.fields = [0.0; 64];
    }

    pub fn tick(&mut self, pieces: &[Piece], tool: FieldSource) {
        let depth = DVec3::Z * self.spec.depth.0;
        let from_carriage = (tool.at.0 - depth, tool.strength.0 * self.spec.carriage_field.0);
        let has_opposite_poles = self.has_opposite_poles;
        let from_pieces = pieces.iter().map(|piece| {
            let upright = piece.uprightness();
            (piece.base.0 + depth, if has_opposite_poles && piece.kind.is_dark() { -upright } else { upright })
        });
        let mut has_changed = false;
        for (index, (at, strength)) in [from_carriage].into_iter().chain(from_pieces).enumerate() {
            has_changed |= self.update_source(index, at, strength);
        }
        for index in BitBoard(self.bouncing).iter().map(|square| square as usize) {
            self.bounce_left[index] = self.bounce_left[index] - self.physics.step();
            self.bouncing &= !(u64::from(self.bounce_left[index].0 <= 0.0) << index);
        }
        let is_due = |reed: usize| self.fields[reed].abs() * self.triggers[0][reed] >= self.triggers[1][reed];
        if !has_changed || !(0..64).fold(false, |any, reed| any | is_due(reed)) {
            return;
        }
        let beyond = |limit: Ratio| {
            (0..64).fold(0, |set, reed| {
                set | u64::from(self.fields[reed].abs() * self.sensitivity[reed] >= limit.0) << reed
            })
        };
        let closing = beyond(self.spec.close_at) & !self.closed;
        self.closed = self.closed & beyond(self.spec.open_at) | closing | self.stuck;
        self.bouncing |= if self.spec.bounce.0 > 0.0 { closing } else { 0 };
        BitBoard(closing).iter().for_each(|square| self.bounce_left[square as usize] = self.spec.bounce);
        self.set_triggers();
    }

    fn set_triggers(&mut self) {
        for reed in 0..64 {
            let (sign, limit) =
                if self.closed >> reed & 1 == 1 { (-1.0, self.spec.open_at) } else { (1.0, self.spec.close_at) };
            self.triggers[0][reed] = sign * self.sensitivity[reed];
            self.triggers[1][reed] = sign * limit.0;
        }
    }

    /// Returns whether the source had moved enough to matter.
    fn update_source(&mut self, index: usize, at: DVec3, strength: f64) -> bool {
        if index == self.sources.len() {
            self.sources.push(MagnetField { at, strength: 0.0, fields: [0.0; 64] });
        }
        let source = &mut self.sources[index];
        if self.physics.shortcuts && source.at.distance_squared(at) < 1e-6 && (source.strength - strength).abs() < 1e-5
        {
            return false;
        }
        source.at = at;
        source.strength = strength;
        let fields = match self.kind {
            SensorKind::HallSwitches | SensorKind::AnalogHalls => at_halls(&self.centres, &self.spec, at, strength),
            SensorKind::Reeds | SensorKind::None => at_reeds(&self.centres, &self.spec, at, strength),
        };
        let before = std::mem::replace(&mut source.fields, fields);
        (0..64).for_each(|reed| self.fields[reed] += f64::from(fields[reed]) - f64::from(before[reed]));
        true
    }

    /// How near the pieces' own field is to switching any sensor. At 1, what a sensor shows depends on what went before.
    pub fn doubt(&self) -> Ratio {
        let Some(carriage) = self.sources.first() else { return Ratio(0.0) };
        let of_sensor = |sensor: usize| {
            let field = (self.fields[sensor] - f64::from(carriage.fields[sensor])).abs() * self.sensitivity[sensor];
            (field / self.spec.open_at.0).min(self.spec.close_at.0 / field).min(1.0)
        };
        let working = BitBoard(!self.stuck).into_iter();
        Ratio(working.map(|square| of_sensor(square as usize)).fold(0.0, f64::max))
    }

    /// The closed ones that can tell that they feel the other pole.
    pub fn flipped(&self) -> u64 {
        if self.kind != SensorKind::AnalogHalls {
            return 0;
        }
        let closed = BitBoard(self.closed & !self.stuck).into_iter();
        closed.filter(|&square| self.fields[square as usize] < 0.0).collect::<BitBoard>().0
    }

    /// What each puts out, if they are analog.
    pub fn voltages(&self) -> Option<[Volts; 64]> {
        let output = |sensor: usize| {
            let field = if self.stuck >> sensor & 1 == 1 {
                f64::INFINITY
            } else {
                self.fields[sensor] * self.sensitivity[sensor]
            };
            Volts((SUPPLY.0 / 2.0 + field * self.swing.0).clamp(0.0, SUPPLY.0))
        };
        (self.kind == SensorKind::AnalogHalls).then(|| std::array::from_fn(output))
    }

    /// The reeds that conduct at time `now`, which a bouncing one does only on and off.
    pub fn contacts(&self, now: Seconds) -> u64 {
        let is_apart = self.bouncing != 0 && ((now.0 / BOUNCE_PERIOD.0) as u64).is_multiple_of(2);
        if is_apart { self.closed & !self.bouncing } else { self.closed }
    }

    /// The columns that conduct through these contacts while `row` is driven.
    pub fn columns(&self, row: u8, contacts: u64) -> u8 {
        let rows = contacts.to_le_bytes();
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

/// A magnet straight over one end gives about its strength.
fn at_reeds(centres: &[[f32; 64]; 2], spec: &ReedSpec, at: DVec3, strength: f64) -> [f32; 64] {
    let end = spec.length.0 as f32 / 2.0;
    let scale = (strength * at.z * spec.depth.0.powi(2)) as f32;
    let at = at.as_vec3();
    std::array::from_fn(|reed| {
        let along = centres[0][reed] - at.x;
        let across = centres[1][reed] - at.y;
        let potential = |along: f32| {
            let span = along * along + across * across + at.z * at.z;
            scale / (span * span.sqrt())
        };
        potential(along - end) - potential(along + end)
    })
}

/// A dipole's upright field. A magnet at the usual depth straight above gives its strength.
fn at_halls(centres: &[[f32; 64]; 2], spec: &ReedSpec, at: DVec3, strength: f64) -> [f32; 64] {
    let scale = (strength * spec.depth.0.powi(3) / 2.0) as f32;
    let at = at.as_vec3();
    std::array::from_fn(|sensor| {
        let aside = (centres[0][sensor] - at.x).powi(2) + (centres[1][sensor] - at.y).powi(2);
        let span = (aside + at.z * at.z).max(1.0);
        scale * (2.0 * at.z * at.z - aside) / (span * span * span.sqrt())
    })
}
