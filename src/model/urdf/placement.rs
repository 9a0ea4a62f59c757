//! Where one frame lies in another.

use glam::{DQuat, DVec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    pub origin: DVec3,
    pub rotation: DQuat,
}

impl Placement {
    /// Where a point of the inner frame lies in the outer one.
    #[inline]
    pub fn place(&self, point: DVec3) -> DVec3 {
        self.origin + self.rotation * point
    }

    /// The placement of a frame that lies at `inner` within this one.
    #[inline]
    pub fn then(&self, inner: &Self) -> Self {
        Self { origin: self.place(inner.origin), rotation: self.rotation * inner.rotation }
    }

    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.inverse();
        Self { origin: rotation * -self.origin, rotation }
    }
}
