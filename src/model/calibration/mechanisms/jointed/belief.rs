//! What a controller takes an arm from a URDF to be: the description, and how the built arm differs from it.

use std::sync::Arc;

use crate::{
    base::{
        Channels,
        units::{Mm, Point},
    },
    model::{
        Pulse, PulseScale,
        calibration::pose::Pose,
        kinematics::{ArmSolver, JointErrors, JointValues, TipAim},
        scene::{Scene, UrdfArm, mechanisms::JointMount},
    },
};

#[derive(Clone, Debug)]
pub struct ArmBelief {
    pub solver: ArmSolver,
    pub errors: JointErrors,
    /// The servos as the scene has them fitted.
    mounts: Vec<JointMount>,
    scale: PulseScale,
    /// The gap between the fingers in every pose of a calibration.
    pub open_gap: Mm,
}

impl ArmBelief {
    pub(super) fn as_drawn(arm: &UrdfArm, open_gap: Mm) -> Self {
        let errors = JointErrors::none(arm.mounts.len());
        Self { solver: arm.solver.clone(), errors, mounts: arm.mounts.clone(), scale: arm.scale, open_gap }
    }

    pub(super) fn with_errors(&self, errors: JointErrors) -> Self {
        let mut arm = (*self.solver.arm).clone();
        let (new, old) = (errors.tip, self.errors.tip);
        arm.shift(errors.height - self.errors.height, (new.0 - old.0, new.1 - old.1, new.2 - old.2));
        let mut solver = self.solver.clone();
        solver.arm = Arc::new(arm);
        Self { solver, errors, ..self.clone() }
    }

    /// Each servo as the scene has it fitted, and as it is believed to be.
    fn both_mounts(&self) -> impl Iterator<Item = (JointMount, JointMount)> {
        let errors = self.errors.zero.into_iter().zip(self.errors.gain);
        self.mounts.iter().zip(errors).map(|(&drawn, (zero, gain))| (drawn, drawn.off_by(zero, gain)))
    }

    pub fn built_mounts(&self) -> impl Iterator<Item = JointMount> {
        self.both_mounts().map(|(_, built)| built)
    }

    /// Where the joints are believed to be in a pose.
    pub fn values_in(&self, pose: Pose) -> JointValues {
        let values = self.both_mounts().zip(pose.0);
        JointValues(values.map(|((drawn, built), value)| built.joint_value(drawn.servo_angle(value))).collect())
    }

    pub fn pose_for(&self, values: JointValues) -> Pose {
        let values = self.both_mounts().zip(values.0);
        Pose(values.map(|((drawn, built), value)| drawn.joint_value(built.servo_angle(value))).collect())
    }

    /// The pulses of the joints' servos. None of them goes past its stop.
    pub fn pulses_for(&self, pose: Pose) -> Channels<Pulse> {
        let within_stops = self.solver.clamped(JointValues(pose.0));
        self.mounts
            .iter()
            .zip(within_stops.0)
            .map(|(mount, value)| self.scale.pulse(mount.servo_angle(value)))
            .collect()
    }

    pub fn pose_of(&self, pulses: Channels<Pulse>) -> Pose {
        Pose(self.mounts.iter().zip(pulses).map(|(mount, pulse)| mount.joint_value(self.scale.angle(pulse))).collect())
    }

    pub fn aim_at(&self, tip: Point) -> TipAim {
        TipAim { tip, opening: self.open_gap }
    }

    pub fn tip_at(&self, pose: Pose) -> Point {
        self.solver.arm.hand_at(self.values_in(pose), self.open_gap).tip
    }

    /// The pose that puts the tool, under power, where a hand has guided it. `measured` has the gripper's servo too.
    ///
    /// The hand bore the arm's weight. The servos will, and the arm then bends beyond their encoders, so each is sent
    /// that much higher. The fingers may be closed on the piece, which moves their middle if one of them is fixed.
    pub fn guided_pose(&self, measured: Channels<Pulse>, scene: &Scene) -> Option<Pose> {
        let values = self.values_in(self.pose_of(measured));
        let gripper = scene.tool.gripper().zip(scene.servo_channels.last()).zip(measured.get(self.mounts.len()));
        let opening =
            gripper.map_or(self.open_gap, |((gripper, servo), &pulse)| gripper.opening_at(servo.scale.angle(pulse)));
        let tip = self.solver.arm.hand_at(values, opening).tip;
        let mut values = self.solver.pose_like(self.aim_at(tip), values)?;
        let weights = self.solver.arm.weigh(&self.solver.arm.links_at(values, self.open_gap));
        for ((value, mount), weight) in values.0.iter_mut().zip(&self.mounts).zip(weights) {
            *value -= scene.stated_sag().0 * mount.torque_at_horn(weight.work).0 / mount.gain.0;
        }
        Some(self.pose_for(values))
    }
}
