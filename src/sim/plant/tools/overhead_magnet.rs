//! An electromagnet over steel tokens. It pulls every one that is near, and keeps a little of its pull when it is off.

use glam::DVec3;

use super::{
    GraspState, Means, ToolModel, ToolMotion,
    grasp::DAMPING_TIME,
    pad::{Attraction, Pad, PadSpec},
};
use crate::{
    base::units::{Mm, Newtons, Ratio},
    model::scene::{Scene, tools::MagnetSpec},
    sim::plant::{
        Piece, Pins, ToolState,
        bodies::{Bodies, STIFFEST},
    },
};

/// The share of the pull on steel that lies beside the face, not under it. A guess.
const FRINGE: f64 = 0.1;
/// In a piece's own weights: a weaker pull moves nothing, and a stronger one would throw it past the face in one step.
const PULLS: (f64, f64) = (0.1, 10.0);

#[derive(Clone, Debug)]
pub(super) struct OverheadMagnet {
    pad: Pad,
    magnet: Electromagnet,
}

impl OverheadMagnet {
    pub fn new(spec: MagnetSpec, scene: &Scene) -> Self {
        let MagnetSpec { diameter, give, stiffness, friction, .. } = spec;
        let pad = Pad::new(PadSpec { radius: diameter * 0.5, give, stiffness, side_stiffness: stiffness, friction });
        Self { pad, magnet: Electromagnet::new(spec, scene) }
    }
}

impl ToolModel for OverheadMagnet {
    fn boxed_clone(&self) -> Box<dyn ToolModel> {
        Box::new(self.clone())
    }

    fn tick(&mut self, pins: Pins, motion: &ToolMotion, pieces: &[Piece], bodies: &mut Bodies) -> DVec3 {
        let Self { pad, magnet } = self;
        magnet.switch(pins.magnet);
        let reaction = pad.tick(motion, magnet, pieces, bodies);
        // What is left in the iron is a hold only if it can lift the piece.
        let can_lift = pad.state.touching.is_some_and(|index| pad.state.hold > pieces[index].mass.weight());
        pad.state.is_holding &= can_lift || magnet.is_energised();
        reaction + magnet.attract(motion, pad.state.touching, pieces, bodies)
    }

    fn state(&self) -> ToolState {
        ToolState::Grasp(GraspState { means: Means::Magnet(self.magnet.level()), ..self.pad.state })
    }

    fn hard_floor(&self, pieces: &[Piece]) -> (Mm, Option<usize>) {
        self.pad.hard_floor(pieces)
    }

    fn let_go(&mut self) {
        self.pad.let_go();
    }
}

#[derive(Clone, Debug)]
struct Electromagnet {
    spec: MagnetSpec,
    steel_radius: Mm,
    rise_per_step: f64,
    /// What the supply leaves of the pull, which goes with the square of the current.
    strength: f64,
    current: f64,
    has_been_on: bool,
}

impl Electromagnet {
    fn new(spec: MagnetSpec, scene: &Scene) -> Self {
        Self {
            spec,
            steel_radius: scene.table.pieces.solid_centre * 0.5,
            rise_per_step: scene.physics.approach(spec.rise_time),
            strength: scene.flaws.supply.0.powi(2),
            current: 0.0,
            has_been_on: false,
        }
    }

    pub fn switch(&mut self, is_on: bool) {
        self.current += (f64::from(is_on) - self.current) * self.rise_per_step;
        self.has_been_on |= is_on;
    }

    /// The share of its rated pull.
    pub fn level(&self) -> Ratio {
        let left = if self.has_been_on { self.spec.residual.0 } else { 0.0 };
        Ratio((self.current * self.current * self.strength).max(left))
    }

    pub fn is_energised(&self) -> bool {
        self.current > 0.5
    }

    /// On steel whose centre is `offset` to the side of the face's, and whose top is `drop` below it.
    fn pull(&self, offset: Mm, drop: Mm) -> Newtons {
        let face = self.spec.diameter.0 / 2.0;
        let steel = self.steel_radius.0;
        if steel == 0.0 {
            return Newtons(0.0);
        }
        let overlap = face + steel - offset.0;
        let covered = (overlap / (2.0 * face.min(steel))).clamp(FRINGE, 1.0);
        let gap = drop.0.max(0.0).hypot(overlap.min(0.0));
        self.spec.hold * (self.level().0 * covered / (1.0 + gap / self.spec.range.0).powi(3))
    }

    /// Pulls at every piece but the one that is on the face already. Returns the force on the mechanism in newtons.
    pub fn attract(&self, motion: &ToolMotion, seated: Option<usize>, pieces: &[Piece], bodies: &mut Bodies) -> DVec3 {
        let mut reaction = DVec3::ZERO;
        for (index, piece) in pieces.iter().enumerate().filter(|&(index, _)| Some(index) != seated) {
            let towards = motion.tip.0 - piece.top().0;
            let weight = piece.mass.weight().0;
            let offset = Mm(towards.truncate().length());
            let pull = self.pull(offset, Mm(towards.z)).0.min(PULLS.1 * weight);
            if pull < PULLS.0 * weight {
                continue;
            }
            let centre = piece.point(DVec3::Z * piece.balance.0);
            let face = self.spec.diameter * 0.5;
            let beside = towards.truncate().normalize_or_zero() * (offset - face - self.steel_radius).0.max(0.0);
            let mut force = beside.extend(towards.z.max(0.0)).normalize_or(DVec3::Z) * pull;
            if towards.z < 0.0 && offset < face + piece.body_radius {
                // It has come up against the face, beside the piece that is there.
                let slip = motion.velocity - bodies.velocity_at(index, centre);
                let stiffness = STIFFEST * piece.mass.0;
                let pressing = -stiffness * (towards.z + DAMPING_TIME * slip.z).min(0.0);
                let rubbing =
                    (slip.truncate() * stiffness * DAMPING_TIME).clamp_length_max(self.spec.friction.0 * pressing);
                force += rubbing.extend(-pressing);
            }
            bodies.push(index, force, centre);
            reaction -= force;
        }
        reaction
    }
}

impl Attraction for Electromagnet {
    fn hold(&self, offset: Mm) -> Option<Newtons> {
        (offset < self.spec.diameter * 0.5 + self.steel_radius).then(|| self.pull(offset, Mm(0.0)))
    }

    fn reach(&self) -> Mm {
        Mm(0.0)
    }
}
