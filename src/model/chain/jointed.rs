//! The links between the base and the hand of an arm from a URDF.
//!
//! A chain's frames are not turned against each other, so each link is taken as it lies with every joint at zero.

use super::{Chain, ChainLink, Coordinate, JointDrive, JointKind, soft_tip, tool_constants};
use crate::{
    base::units::{GRAVITY, Grams, Mm},
    model::{
        calibration::Calibration,
        kinematics::JointValues,
        scene::Scene,
        urdf::{JointMotion, UrdfJoint},
    },
};

/// The gearing's inertia, in kg·m², as Rhoban/bam found it for an STS3215. On a slide it stands for that many kilograms.
const ROTOR: f64 = 0.028;
const LINK_WIDTH: Mm = Mm(24.0);

fn in_si(joint: &UrdfJoint, value: f64) -> f64 {
    value / joint.motion.per_si_unit()
}

pub(super) fn chain(scene: &Scene, calibration: &Calibration) -> Option<Chain> {
    let belief = &calibration.jointed()?.belief;
    let arm = &belief.solver.arm;
    let description = &arm.description;
    let zero = JointValues(arm.middle().0.map(|_| 0.0));
    let placements = arm.links_at(zero, belief.open_gap);
    let tip = arm.hand_at(zero, belief.open_gap).tip.0;
    let mut path: Vec<usize> =
        description.ancestry(arm.hand.link).filter(|&link| description.is_moving(link)).collect();
    path.reverse();
    let mut chain = Chain {
        links: Vec::new(),
        coordinates: Vec::new(),
        drives: Vec::new(),
        tip: tip - placements[arm.hand.link].origin,
        tool: tip - placements[arm.hand.link].origin,
        note: String::new(),
        constants: tool_constants(scene),
        friction: scene.table.pieces.friction,
    };
    let mut last_origin = glam::DVec3::ZERO;
    for (position, &link) in path.iter().enumerate() {
        let joint = &description.links[link].joint;
        let origin = placements[link].origin;
        let next = path.get(position + 1).copied();
        let is_of_this_body = |&other: &usize| {
            description.hangs_from(other, link) && next.is_none_or(|next| !description.hangs_from(other, next))
        };
        chain.links.push(ChainLink {
            name: description.links[link].label,
            joint: joint.label,
            kind: if joint.motion == JointMotion::Slides { JointKind::Slide } else { JointKind::Hinge },
            at: origin - std::mem::replace(&mut last_origin, origin),
            axis: placements[link].rotation * joint.axis,
            follows: Vec::new(),
            end: next.map_or(tip, |next| placements[next].origin) - origin,
            width: if next.is_some() { LINK_WIDTH } else { LINK_WIDTH * 0.5 },
            mass: Grams(
                (0..placements.len()).filter(is_of_this_body).map(|other| description.links[other].mass.0).sum(),
            ),
            armature: ROTOR,
            can_collide: position > 0,
            soft_tip: next.is_none().then(|| soft_tip(scene)),
        });
    }
    // Each servo drives the first joint that it moves, and drives with no control make the others follow that one.
    let mut followers = Vec::new();
    for ((&driver, mount), range) in arm.drivers.iter().zip(belief.built_mounts()).zip(&belief.solver.ranges) {
        let mut moved = path.iter().map(|&link| &description.links[link].joint).filter(|joint| joint.driver == driver);
        let first = moved.next()?;
        let share = in_si(first, first.multiplier);
        chain.coordinates.push(Coordinate {
            name: first.label,
            range: range.map(|end| end * share),
            effort: scene.servos.stall_torque.0 * GRAVITY * 1e-5,
            speed: scene.servos.speed.0.to_radians(),
        });
        let per_control = share / mount.gain.0;
        let offset = -mount.zero.0 * per_control;
        chain.drives.push(JointDrive {
            name: first.label,
            joints: vec![(first.label, 1.0)],
            inertia: ROTOR,
            per_control,
            offset,
        });
        followers.extend(moved.map(|joint| {
            let joints = vec![(joint.label, 1.0), (first.label, -in_si(joint, joint.multiplier) / share)];
            JointDrive { name: joint.label, joints, inertia: ROTOR, per_control: 0.0, offset: 0.0 }
        }));
    }
    chain.drives.extend(followers);
    Some(chain)
}
