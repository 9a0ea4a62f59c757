//! What every tool that lifts a piece has in common.

use glam::{DQuat, DVec3};

use super::fingers::Fingers;
use crate::{
    base::units::{Deg, KPa, Mm, Newtons, Point, Ratio, Seconds},
    sim::plant::{
        Piece, TICK,
        bodies::{Bodies, NEWTON},
    },
};

/// A piece no higher than this over what is under it is still rubbing on it.
pub(super) const GROUNDED: Mm = Mm(0.1);
/// Damping as a multiple of stiffness; the least that keeps a spring stable at the longest step.
pub(super) const DAMPING_TIME: f64 = 1.2 * TICK.0;
/// The stiffest stable spring, per unit of mass or inertia.
pub(super) const STIFFEST: f64 = 0.35 / (TICK.0 * TICK.0) / NEWTON;

/// Rubbing along the table, by the tool itself or by a piece that it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scrape {
    pub from: Point,
    pub at: Point,
}

impl Scrape {
    pub(super) fn going_on(last: Option<Self>, at: Point) -> Self {
        Self { from: last.map_or(at, |scrape| scrape.from), at }
    }

    pub fn length(&self) -> Mm {
        self.from.flat_distance(self.at)
    }
}

/// What a tool holds with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Means {
    Vacuum(KPa),
    /// The share of its full pull.
    Magnet(Ratio),
    Fingers(Fingers),
}

impl Default for Means {
    fn default() -> Self {
        Self::Vacuum(KPa(0.0))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GraspState {
    pub means: Means,
    /// Of a cup or a magnet.
    pub radius: Mm,
    /// The piece under it, or between its fingers.
    pub touching: Option<usize>,
    /// It sits where it can get a hold on that piece.
    pub is_seated: bool,
    pub is_holding: bool,
    /// The most that it can pull.
    pub hold: Newtons,
    /// The share of that, or of its seal, that the piece in the air needs.
    pub strain: Ratio,
    pub compression: Mm,
    pub scrape: Option<Scrape>,
}

impl GraspState {
    /// As an owner calls it.
    pub fn name(&self) -> &'static str {
        match self.means {
            Means::Vacuum(_) => "cup",
            Means::Magnet(_) => "magnet",
            Means::Fingers(_) => "gripper",
        }
    }

    pub fn vacuum(&self) -> KPa {
        if let Means::Vacuum(pressure) = self.means { pressure } else { KPa(0.0) }
    }

    pub fn fingers(&self) -> Option<&Fingers> {
        if let Means::Fingers(fingers) = &self.means { Some(fingers) } else { None }
    }

    /// From the tool, with its tip at `tip`; zero when they touch.
    pub fn gap_to(&self, tip: Point, piece: &Piece) -> Mm {
        self.fingers().map_or_else(|| piece.gap_to(tip, self.radius, self.radius), |fingers| fingers.gap_to(tip, piece))
    }
}

/// How the arm is moving its tool.
pub(super) struct Drive {
    pub tip: Point,
    pub velocity: DVec3,
    pub acceleration: DVec3,
    /// The same, averaged over a time that does not depend on the step.
    pub sustained_acceleration: DVec3,
    /// The base's turn and the tool's roll together.
    pub yaw: Deg,
    pub yaw_rate: f64,
    pub pitch: Deg,
    pub step: Seconds,
}

impl Drive {
    /// The force in newtons that makes a piece move as the tool does.
    pub fn force_to_bear(&self, piece: &Piece) -> DVec3 {
        DVec3::Z * piece.mass.weight().0 + self.acceleration * piece.mass.0 / NEWTON
    }

    /// The upward force in newtons that a hold must keep up. A jolt within one step is as large as the step is short,
    /// and moves the piece by nothing, so it does not count.
    pub fn sustained_load(&self, piece: &Piece) -> f64 {
        piece.mass.weight().0 + self.sustained_acceleration.z * piece.mass.0 / NEWTON
    }

    /// Keeps a piece level, and turns it with the tool. Returns its rotation on the tool, to pass in next time.
    pub fn steady(&self, (index, piece): (usize, &Piece), on_tool: Option<DQuat>, bodies: &mut Bodies) -> DQuat {
        let yaw = DQuat::from_rotation_z(self.yaw.radians());
        let levelled = || DQuat::from_rotation_arc(piece.up().normalize(), DVec3::Z) * piece.rotation;
        let on_tool = on_tool.unwrap_or_else(|| yaw.inverse() * levelled());
        let error = (yaw * on_tool * piece.rotation.inverse()).to_scaled_axis();
        let lag = DVec3::Z * self.yaw_rate - bodies.spin(index);
        let (across, along) = piece.inertia();
        bodies.twist(index, STIFFEST * across.min(along) * (error + DAMPING_TIME * lag));
        on_tool
    }
}
