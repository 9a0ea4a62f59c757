//! The arm's links and joints.

use glam::DVec3;

use super::{Chain, ChainLink, Coordinate, JointDrive, JointKind, soft_tip, tool_constants};
use crate::{
    base::units::{GRAVITY, Grams},
    model::{
        calibration::Calibration,
        kinematics::{ArmModel, Elbow, Joint},
        scene::{Scene, mechanisms::Links},
    },
};

/// The gearing's inertia, in kg·m², outweighs the links'. A guess.
const ROTOR: f64 = 0.05;
const WRIST: f64 = 0.002;
/// The forearm's angle below the horizontal.
const DIP: [(&str, f64); 2] = [("elbow", 1.0), ("shoulder", -1.0)];

pub(super) fn chain(scene: &Scene, calibration: &Calibration) -> Option<Chain> {
    let spec = scene.linkage()?.links;
    let arm = &calibration.linkage()?.arm;
    let cup = DVec3::new(arm.cup_offset.0, 0.0, -arm.cup_drop.0);
    // A driven wrist is at zero in line with the forearm, where a levelled one hangs down.
    let hand = if arm.wrist.is_some() { DVec3::new(arm.cup_drop.0, 0.0, arm.cup_offset.0) } else { cup };
    let tip = if arm.roll.is_some() { DVec3::ZERO } else { hand };
    let mut chain = Chain {
        links: links(scene, spec, arm, hand),
        coordinates: Vec::new(),
        drives: Vec::new(),
        tip,
        tool: tip,
        note: "`tip` is the tool's tip. In degrees:".to_owned(),
        constants: tool_constants(scene),
        friction: scene.table.pieces.friction,
    };
    for (joint, mount) in arm.mounts() {
        let per_degree = mount.gain.0.recip().to_radians();
        let drives_dip = joint == Joint::Elbow && arm.linkage == Elbow::Parallelogram;
        chain.coordinates.push(Coordinate {
            name: joint.name(),
            range: [mount.limits.0, mount.limits.1].map(|angle| (angle - mount.zero).0 * per_degree),
            effort: scene.servos.stall_torque.0 * GRAVITY * 1e-5,
            speed: scene.servos.speed.0.to_radians(),
        });
        chain.drives.push(JointDrive {
            name: joint.name(),
            joints: if drives_dip { DIP.to_vec() } else { vec![(joint.name(), 1.0)] },
            inertia: if matches!(joint, Joint::Wrist | Joint::Roll) { WRIST } else { ROTOR },
            per_control: per_degree,
            offset: -mount.zero.0 * per_degree,
        });
        chain.note += &format!("\n  {joint} servo = {} + {} * joint", mount.zero.0, mount.gain.0);
    }
    // Drives that take no control stand in for the rods that keep the tool upright, and that lock an elbow.
    if arm.wrist.is_none() {
        let tilt = vec![DIP[0], DIP[1], ("wrist", 1.0)];
        chain.drives.push(JointDrive { name: "level", joints: tilt, inertia: WRIST, per_control: 0.0, offset: 0.0 });
    }
    if let Elbow::Locked(dip) = arm.linkage {
        let offset = dip.radians();
        chain.coordinates.push(Coordinate { name: "elbow", range: [offset; 2], effort: 0.0, speed: 0.0 });
        chain.drives.push(JointDrive { name: "lock", joints: DIP.to_vec(), inertia: ROTOR, per_control: 0.0, offset });
    }
    Some(chain)
}

fn links(scene: &Scene, spec: Links, arm: &ArmModel, hand: DVec3) -> Vec<ChainLink> {
    let shoulder = DVec3::new(arm.shoulder_offset.0, 0.0, arm.shoulder_height.0);
    let upper = DVec3::X * arm.upper_arm.0;
    let fore = DVec3::X * arm.forearm.0;
    let (at_elbow, at_wrist) = match arm.linkage {
        Elbow::Parallelogram | Elbow::Locked(_) => (vec![("shoulder", 1.0), ("elbow", 1.0)], vec![("elbow", -1.0)]),
        Elbow::Serial => (vec![("elbow", 1.0)], vec![("elbow", -1.0), ("shoulder", 1.0)]),
    };
    let hinged = |name, joint, at, axis, end, mass| ChainLink {
        name,
        joint,
        kind: JointKind::Hinge,
        at,
        axis,
        follows: vec![(joint, 1.0)],
        end,
        width: spec.width,
        mass,
        armature: ROTOR,
        can_collide: true,
        soft_tip: None,
    };
    let mut links = vec![
        ChainLink {
            width: spec.width * 2.0,
            can_collide: false,
            ..hinged("turret", "base", DVec3::ZERO, DVec3::Z, shoulder, Grams(100.0))
        },
        hinged("upper_arm", "shoulder", shoulder, DVec3::NEG_Y, upper, spec.upper_arm_mass),
        ChainLink { follows: at_elbow, ..hinged("forearm", "elbow", upper, DVec3::Y, fore, spec.forearm_mass) },
        ChainLink {
            follows: if arm.wrist.is_some() { vec![("wrist", 1.0)] } else { at_wrist },
            width: spec.width * 0.5,
            armature: WRIST,
            soft_tip: Some(soft_tip(scene)),
            ..hinged("wrist", "wrist", fore, DVec3::Y, hand, spec.wrist_mass)
        },
    ];
    if arm.roll.is_some() {
        let axis = if arm.wrist.is_some() { DVec3::NEG_X } else { DVec3::Z };
        let tool = hinged("tool", "roll", hand, axis, DVec3::ZERO, Grams(1.0));
        links.push(ChainLink { width: spec.width * 0.5, armature: WRIST, can_collide: false, ..tool });
    }
    links
}
