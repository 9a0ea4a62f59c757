//! The surfaces of an arm's links that can run into things, and the pairs of them that can run into each other.

use super::forward::JointedArm;
use crate::{
    base::units::Mm,
    model::urdf::{Placement, Surface},
};

/// Links that touch in a quarter of these poses, all near the joints' middles, are built to touch, as the rods of a
/// parallelogram are.
const TRIED_POSES: usize = 12;

#[derive(Debug)]
pub struct LinkShapes {
    /// Each link that has a shape, with that shape.
    pub surfaces: Vec<(usize, Surface)>,
    /// Indices into `surfaces`.
    pairs: Vec<[usize; 2]>,
}

impl LinkShapes {
    /// The last `tool_length` of the hand is left out, since the tool's own model deals with that.
    pub fn of(arm: &JointedArm, tool_length: Mm) -> Self {
        let description = &arm.description;
        let placements = arm.links_at(arm.middle(), Mm(0.0));
        let from_hand = placements[arm.hand.link].inverse();
        let mut surfaces = Vec::new();
        for (link, placement) in placements.iter().enumerate() {
            let in_hand = from_hand.then(placement);
            let is_of_hand = description.hangs_from(link, arm.hand.link);
            let is_behind_tool = |point| (arm.hand.tip - in_hand.place(point)).dot(arm.hand.axis) > tool_length.0;
            let surface = description.links[link].surface.keeping(|point| !is_of_hand || is_behind_tool(point));
            if !surface.is_empty() {
                surfaces.push((link, surface));
            }
        }
        let mut shapes = Self { surfaces, pairs: Vec::new() };
        let poses = arm.spread_poses(0.3).take(TRIED_POSES);
        let tried: Vec<Vec<Placement>> = poses.map(|pose| arm.links_at(pose, Mm(0.0))).collect();
        for later in 0..shapes.surfaces.len() {
            for earlier in 0..later {
                let pair = [earlier, later];
                let touching = || tried.iter().filter(|placements| shapes.meet(pair, placements)).take(TRIED_POSES / 4);
                if !shapes.are_joined(arm, pair) && touching().count() < TRIED_POSES / 4 {
                    shapes.pairs.push(pair);
                }
            }
        }
        shapes
    }

    /// Whether two links are parts of one body or of the hand, or have no other shape between them.
    fn are_joined(&self, arm: &JointedArm, pair: [usize; 2]) -> bool {
        let description = &arm.description;
        let [inner, outer] = pair.map(|index| description.body_of(self.surfaces[index].0));
        let has_shape = |&body: &usize| self.surfaces.iter().any(|(link, _)| description.body_of(*link) == body);
        let carrier =
            |body: usize| description.ancestry(body).skip(1).map(|link| description.body_of(link)).find(has_shape);
        let is_of_hand = |body: usize| description.hangs_from(body, arm.hand.link);
        inner == outer
            || carrier(outer) == Some(inner)
            || carrier(inner) == Some(outer)
            || (is_of_hand(inner) && is_of_hand(outer))
    }

    fn meet(&self, pair: [usize; 2], placements: &[Placement]) -> bool {
        let [(first, own), (second, other)] = pair.map(|index| &self.surfaces[index]);
        own.meets(other, &placements[*first].inverse().then(&placements[*second]))
    }

    /// Two links that touch each other, with the links at these placements.
    pub fn links_that_meet(&self, placements: &[Placement]) -> Option<[usize; 2]> {
        self.pairs
            .iter()
            .find(|&&pair| self.meet(pair, placements))
            .map(|pair| pair.map(|index| self.surfaces[index].0))
    }
}
