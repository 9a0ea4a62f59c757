//! Finds links that have run into the table, a piece or each other.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::{
    base::units::{Mm, Point},
    model::{
        kinematics::{JointedArm, LinkShapes},
        scene::{Scene, UrdfArm},
        urdf::Placement,
    },
    sim::plant::{
        Piece,
        bodies::Bodies,
        mechanisms::strike::push_away,
        mounting::{Obstacle, Strike},
    },
};

/// Links are held against each other at one look in this many, since they close in far more slowly than the tool moves.
const LOOKS_PER_SELF_TEST: u32 = 4;
/// A board that stands higher than the arm's base reaches this far beyond its slots. A guess.
const STAND_MARGIN: Mm = Mm(40.0);
/// Two links that touch are reported as this deep in each other, since their surfaces do not tell how deep they are.
const TOUCHING: Mm = Mm(1.0);

#[derive(Clone)]
pub(super) struct LinkContacts {
    shapes: Arc<LinkShapes>,
    /// The corners of the area whose top is at a height of 0, and the height of the bench around it.
    stand: [DVec2; 2],
    bench: f64,
    /// The link that only turns about an upright axis, if there is one. It rests on its base, and can come no lower.
    turntable: Option<usize>,
    looks_to_self_test: u32,
    among_links: Option<Strike>,
    /// What the last look found, each with the direction out of the link.
    strikes: Vec<(Strike, DVec3)>,
}

impl LinkContacts {
    pub fn new(scene: &Scene, arm: &UrdfArm) -> Self {
        let places = || scene.table.places.values().map(|&place| scene.true_place(place).flat());
        Self {
            shapes: arm.shapes(&scene.tool),
            stand: [
                places().fold(DVec2::MAX, DVec2::min) - STAND_MARGIN.0,
                places().fold(DVec2::MIN, DVec2::max) + STAND_MARGIN.0,
            ],
            bench: arm.arm().base.origin.z.min(0.0),
            turntable: arm.arm().turntable(),
            looks_to_self_test: 0,
            among_links: None,
            strikes: Vec::new(),
        }
    }

    pub fn look(&mut self, arm: &JointedArm, placements: &[Placement], pieces: &[Piece]) {
        let links = &arm.description.links;
        let strike =
            |link: usize, obstacle, depth| Strike { part: links[link].label, is_by_a_link: true, obstacle, depth };
        if self.looks_to_self_test == 0 {
            let meeting = self.shapes.links_that_meet(placements);
            self.among_links =
                meeting.map(|[inner, outer]| strike(outer, Obstacle::Link(links[inner].label), TOUCHING));
            self.looks_to_self_test = LOOKS_PER_SELF_TEST;
        }
        self.looks_to_self_test -= 1;
        let mut strikes = Vec::from_iter(self.among_links.map(|strike| (strike, DVec3::ZERO)));
        let tallest = pieces.iter().map(|piece| piece.base.0.z + piece.height.0).fold(0.0, f64::max);
        // What never moves stands on the bench, and cannot run into anything.
        for (link, surface) in self.shapes.surfaces.iter().filter(|(link, _)| arm.description.body_of(*link) != 0) {
            let placement = &placements[*link];
            if placement.place(surface.centre).z - surface.radius > tallest {
                continue;
            }
            for patch in &surface.patches {
                let centre = placement.place(patch.centre);
                if centre.z - patch.radius > tallest {
                    continue;
                }
                let points = || patch.points.iter().map(|&point| placement.place(point));
                if centre.z < patch.radius && self.turntable != Some(arm.description.body_of(*link)) {
                    let depth = Mm(points().map(|point| self.floor_under(point) - point.z).fold(0.0, f64::max));
                    strikes.extend((depth > Mm(0.0)).then(|| (strike(*link, Obstacle::Table, depth), DVec3::ZERO)));
                }
                for (index, piece) in
                    pieces.iter().enumerate().filter(|(_, piece)| is_near(piece, centre, patch.radius))
                {
                    let deepest =
                        points().map(|point| (depth_in(piece, point), point)).max_by(|a, b| a.0.0.total_cmp(&b.0.0));
                    if let Some((depth, point)) = deepest.filter(|(depth, _)| *depth > Mm(0.0)) {
                        strikes.push((strike(*link, Obstacle::Piece(index), depth), piece.top().0 - point));
                    }
                }
            }
        }
        strikes.sort_by(|a, b| b.0.depth.0.total_cmp(&a.0.depth.0));
        self.strikes = strikes;
    }

    fn floor_under(&self, point: DVec3) -> f64 {
        let [least, most] = self.stand;
        if point.truncate().clamp(least, most) == point.truncate() { 0.0 } else { self.bench }
    }

    /// Pushes away the pieces that the last look found struck, and returns the deepest strike.
    pub fn push(&self, pieces: &[Piece], bodies: &mut Bodies) -> Option<Strike> {
        for (position, &(Strike { obstacle, depth, .. }, away)) in self.strikes.iter().enumerate() {
            let is_deepest = self.strikes[..position].iter().all(|(other, _)| other.obstacle != obstacle);
            if let Obstacle::Piece(index) = obstacle
                && let Some(piece) = pieces.get(index)
                && is_deepest
            {
                push_away(index, piece, away, depth, bodies);
            }
        }
        self.strikes.first().map(|(strike, _)| *strike)
    }
}

/// Whether a sphere may touch a piece.
fn is_near(piece: &Piece, centre: DVec3, radius: f64) -> bool {
    let reach = radius + (piece.radius + piece.half_width.unwrap_or_default()).0;
    centre.z - radius < piece.base.0.z + piece.height.0
        && centre.truncate().distance_squared(piece.base.flat()) < reach * reach
}

/// How far a point lies inside a piece; negative outside.
fn depth_in(piece: &Piece, point: DVec3) -> Mm {
    let below_top = Mm(piece.top().0.z - point.z);
    let above_base = Mm(point.z - piece.base.0.z);
    (piece.distance_beside(Point(point)) * -1.0).min(below_top).min(above_base)
}
