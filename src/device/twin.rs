//! What the bodies in a device's plant stand for. What its robot senses is a `Sensed`, and comes from neither.

use crate::{
    base::units::Mm,
    control::motion::PieceLocation,
    games::{Layout, Transfer},
    sim::plant::Plant,
};

/// A piece this close to a slot's centre stands on it.
const ON_SLOT: Mm = Mm(3.0);

#[derive(Clone, Copy)]
pub enum Twin<'a> {
    Truth(Truth<'a>),
    Estimate(Estimate<'a>),
}

/// The bodies of a simulation. Only the judge, the simulated hand and camera, and the picture may read them, so
/// nothing can be planned or tried out from here.
#[derive(Clone, Copy)]
pub struct Truth<'a>(pub(super) &'a Plant);

/// Bodies that follow a real robot's reports: what is expected from the commands.
#[derive(Clone, Copy)]
pub struct Estimate<'a>(pub(super) &'a Plant);

impl<'a> Twin<'a> {
    pub fn truth(self) -> Option<Truth<'a>> {
        if let Self::Truth(truth) = self { Some(truth) } else { None }
    }

    /// For the judge and the picture, which read the truth in a simulation and else the estimate.
    pub fn bodies(self) -> &'a Plant {
        match self {
            Self::Truth(Truth(plant)) | Self::Estimate(Estimate(plant)) => plant,
        }
    }
}

impl<'a> Truth<'a> {
    /// What a simulated person sees.
    pub fn in_sight(self) -> &'a Plant {
        self.0
    }
}

impl Estimate<'_> {
    /// Which pieces are expected on which slots.
    pub fn layout(self) -> Layout {
        self.0.standing_layout()
    }

    /// A copy to try a move on, before the robot makes it.
    pub fn fork(self) -> Plant {
        let mut plant = self.0.fork();
        plant.set_motors_rigid(false);
        plant
    }

    /// Where the body with this index has got to in a transfer.
    pub fn locate(self, piece: usize, transfer: &Transfer) -> PieceLocation {
        let Some(piece) = self.0.snapshot().pieces.get(piece).filter(|piece| piece.up().z > 0.9) else {
            return PieceLocation::Unknown;
        };
        let is_on = |slot| self.0.slots().get(slot).is_some_and(|centre| piece.distance_from(*centre) < ON_SLOT);
        if is_on(&transfer.to) {
            PieceLocation::AtGoal
        } else if is_on(&transfer.from) {
            PieceLocation::AtStart
        } else {
            PieceLocation::At(piece.base)
        }
    }
}
