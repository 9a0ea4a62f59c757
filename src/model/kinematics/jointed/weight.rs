//! What the links' masses do to each joint. No joint feels another's motion.

use glam::DVec3;

use super::forward::JointedArm;
use crate::{
    base::Channels,
    model::urdf::{JointMotion, Placement},
};

/// Both are for one degree or millimetre of the joint.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointWeight {
    /// The work that gravity does, in N·mm.
    pub work: f64,
    /// The sum of each mass times the square of the way that it moves, in g·mm².
    pub inertia: f64,
}

impl JointedArm {
    pub fn weigh(&self, placements: &[Placement]) -> Channels<JointWeight> {
        let links = &self.description.links;
        let mut weights: Channels<JointWeight> = self.drivers.iter().map(|_| JointWeight::default()).collect();
        for (index, link) in links.iter().enumerate().filter(|(_, link)| link.mass.0 > 0.0) {
            let centre = placements[index].place(link.centre_of_mass);
            let mut ways: Channels<DVec3> = weights.map(|_| DVec3::ZERO);
            for carrier in self.description.ancestry(index) {
                let joint = &links[carrier].joint;
                let Some(number) = self.drivers.iter().position(|&driver| driver == joint.driver) else { continue };
                let axis = placements[carrier].rotation * joint.axis * joint.multiplier;
                ways[number] += match joint.motion {
                    JointMotion::Turns => axis.cross(centre - placements[carrier].origin) * 1.0_f64.to_radians(),
                    JointMotion::Slides | JointMotion::Fixed => axis,
                };
            }
            for (weight, way) in weights.iter_mut().zip(ways) {
                weight.work -= link.mass.weight().0 * way.z;
                weight.inertia += link.mass.0 * way.length_squared();
            }
        }
        weights
    }
}
