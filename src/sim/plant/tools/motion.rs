//! How a mechanism is moving its tool.

use glam::{DQuat, DVec3};

use super::grasp::DAMPING_TIME;
use crate::{
    base::units::{Deg, Point, Seconds},
    model::scene::Physics,
    sim::plant::{
        Piece,
        bodies::{Bodies, NEWTON, STIFFEST},
        mounting::ToolPose,
    },
};

/// A load on a hold counts once it has lasted about this long. A guess.
const SUSTAINED: Seconds = Seconds(0.02);

#[derive(Clone, Debug)]
pub struct ToolMotion {
    pub tip: Point,
    /// Where the tip was a step ago.
    pub previous_tip: Point,
    pub velocity: DVec3,
    acceleration: DVec3,
    /// The acceleration, averaged over a time that does not depend on the step.
    sustained_acceleration: DVec3,
    sustaining_per_step: f64,
    pub yaw: Deg,
    /// The rate of turn in radians a second.
    yaw_rate: f64,
    pub pitch: Deg,
    pub step: Seconds,
}

impl ToolMotion {
    pub(in crate::sim::plant) fn at_rest(ToolPose { tip, yaw, pitch }: ToolPose, physics: Physics) -> Self {
        Self {
            tip,
            previous_tip: tip,
            velocity: DVec3::ZERO,
            acceleration: DVec3::ZERO,
            sustained_acceleration: DVec3::ZERO,
            sustaining_per_step: physics.approach(SUSTAINED),
            yaw,
            yaw_rate: 0.0,
            pitch,
            step: physics.step(),
        }
    }

    /// Takes in where the tool is after one more step.
    pub(in crate::sim::plant) fn follow(&mut self, pose: ToolPose) {
        let velocity = (pose.tip.0 - self.tip.0) / self.step.0;
        self.acceleration = (velocity - self.velocity) / self.step.0;
        self.sustained_acceleration = self.sustained_acceleration.lerp(self.acceleration, self.sustaining_per_step);
        self.velocity = velocity;
        self.yaw_rate = (pose.yaw - self.yaw).radians() / self.step.0;
        self.previous_tip = std::mem::replace(&mut self.tip, pose.tip);
        self.yaw = pose.yaw;
        self.pitch = pose.pitch;
    }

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
    pub(super) fn steady(&self, index: usize, piece: &Piece, on_tool: Option<DQuat>, bodies: &mut Bodies) -> DQuat {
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
