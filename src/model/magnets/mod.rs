//! How the magnet under the board and those in the pieces pull on each other.

mod discs;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::DVec3;

pub use discs::{Disc, DiscForces, Grade};

use crate::base::units::{Mm, Newtons, Point, Ratio};

/// The magnet under the board and a piece's, both upright.
#[derive(Clone, Debug)]
pub struct MagnetPair {
    /// The pull when the centre of one stands `distance` straight over the other's.
    pub pull: Newtons,
    pub distance: Mm,
    /// Without this they are two dipoles.
    pub discs: Option<Arc<DiscForces>>,
}

impl MagnetPair {
    pub fn of_discs(discs: Arc<DiscForces>) -> Self {
        Self { pull: discs.pull, distance: discs.distance, discs: Some(discs) }
    }

    /// The force in newtons on a piece's magnet at `offset` from the other.
    pub fn force(&self, offset: Point) -> DVec3 {
        if let Some(discs) = &self.discs {
            return discs.force(offset) * (self.pull.0 / discs.pull.0);
        }
        let aside = offset.flat().length_squared();
        let above = offset.0.z * offset.0.z;
        let span = aside + above;
        let strength = -self.pull.0 * self.distance.0.powi(4) / (2.0 * span.powi(3) * span.sqrt());
        (offset.flat() * (4.0 * above - aside)).extend(offset.0.z * (2.0 * above - 3.0 * aside)) * strength
    }

    /// Further apart than this, at any angle, the force is less than `force`.
    pub fn reach(&self, force: Newtons) -> Mm {
        match &self.discs {
            Some(discs) => discs.reach(force * (discs.pull.0 / self.pull.0)),
            None => self.distance * (self.pull.0 / force.0).powf(0.25),
        }
    }

    /// The offset at which the sideways pull peaks.
    pub fn strongest_at(&self) -> Mm {
        self.discs.as_ref().map_or(self.distance * 0.389, |discs| discs.strongest_at)
    }

    /// How far a sliding piece trails the magnet: where the sideways pull equals its friction.
    /// None if the magnet is too weak to move it.
    pub fn lag(&self, weight: Newtons, friction: Ratio) -> Option<Mm> {
        const STEPS: u32 = 2000;
        let furthest = self.distance.max(self.strongest_at());
        let mut offsets = (0..STEPS).map(|step| furthest * (f64::from(step) / f64::from(STEPS)));
        offsets.find(|&lag| {
            let force = self.force(Point::new(lag, Mm(0.0), self.distance));
            -force.x >= friction.0 * (weight.0 - force.z)
        })
    }
}
