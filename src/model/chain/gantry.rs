//! A gantry's beam and carriage, and the slide of its Z axis.

use glam::DVec3;

use super::{Chain, ChainLink, Coordinate, JointDrive, JointKind, soft_tip, tool_constants};
use crate::{
    base::units::Mm,
    model::{
        calibration::Calibration,
        kinematics::AXIS_NAMES,
        scene::{Gantry, Scene},
    },
};

/// From the beam of a gantry under the board up to the top of the board.
const DEPTH: Mm = Mm(30.0);
/// From the tool's tip up to the beam of a gantry over the table, while Z is at its end stop. It is only for looks.
pub const TOOL_LENGTH: Mm = Mm(100.0);

pub(super) fn chain(scene: &Scene, calibration: &Calibration) -> Option<Chain> {
    let (Gantry { drive: spec, axes, .. }, map) = (scene.gantry()?, calibration.gantry()?.map);
    let place = |x: f64, y: f64| map.point_at(axes.travel_at([x, y].into())).0;
    let home = place(0.0, 0.0);
    let travel = axes.all_lengths();
    let ends = [place(travel.x, 0.0) - home, place(0.0, travel.y) - home, DVec3::NEG_Z * travel.z];
    let sliding = |name, axis: usize, at, end, width, mass| ChainLink {
        name,
        joint: AXIS_NAMES[axis],
        kind: JointKind::Slide,
        at,
        axis: ends[axis].normalize(),
        follows: vec![(AXIS_NAMES[axis], 1.0)],
        end,
        width,
        mass,
        armature: 0.0,
        can_collide: false,
        soft_tip: None,
    };

    let beam_height = if spec.z.is_some() { map.height + TOOL_LENGTH } else { DEPTH * -1.0 };
    let beam = sliding("beam", 0, home + DVec3::Z * beam_height.0, ends[1], Mm(12.0), spec.masses[0] - spec.masses[1]);
    let mut chain = Chain {
        links: vec![beam],
        coordinates: Vec::new(),
        drives: Vec::new(),
        tip: DVec3::NEG_Z * TOOL_LENGTH.0,
        tool: DVec3::NEG_Z * TOOL_LENGTH.0,
        note: "`tip` is the tool's tip.".to_owned(),
        constants: tool_constants(scene),
        friction: scene.table.pieces.friction,
    };
    if let Some(magnet) = scene.tool.magnet_below() {
        let face = DVec3::Z * (DEPTH - magnet.spec.gap).0;
        chain.links.push(sliding("carriage", 1, DVec3::ZERO, face, Mm(20.0), spec.masses[1]));
        chain.tip = DVec3::Z * DEPTH.0;
        chain.tool = DVec3::Z * (DEPTH - magnet.pair().distance).0;
        chain.note = "`tip` is the point of the board over the magnet.".to_owned();
    }
    if let Some(z) = spec.z {
        chain.links.push(sliding("carriage", 1, DVec3::ZERO, DVec3::Z * 40.0, Mm(40.0), spec.masses[1] - z.load));
        let slide = sliding("slide", 2, DVec3::ZERO, chain.tip, Mm(12.0), z.load);
        let armature = (z.mass - z.load).0.max(0.0) / 1000.0;
        chain.links.push(ChainLink { armature, can_collide: true, soft_tip: Some(soft_tip(scene)), ..slide });
    }
    if spec.kinematics.is_coupled() {
        chain.note += "\n  The x motor's belt moves by the sum of both travels, and the y motor's by their difference.";
    }

    let scales = DVec3::new(ends[0].length() / travel.x, ends[1].length() / travel.y, 1.0);
    for (axis, name) in AXIS_NAMES.into_iter().enumerate().take(axes.count()) {
        let (effort, speed, mass) = match spec.z {
            Some(z) if axis == 2 => (z.holding_force, scene.motion.line_speed, z.mass),
            _ if spec.kinematics.is_coupled() => (spec.holding_force, scene.motion.travel_speed, spec.masses[1] * 0.5),
            _ => (spec.holding_force, scene.motion.travel_speed, spec.masses[axis]),
        };
        let scale = scales[axis];
        // These are the shares of this motor's belt, in the measure of its own joint.
        let shares = spec.kinematics.motors(DVec3::AXES[axis]) * scale / scales;
        let range = [0.0, ends[axis].length() / 1000.0];
        chain.coordinates.push(Coordinate { name, range, effort: effort.0, speed: speed.0 / 1000.0 });
        chain.drives.push(JointDrive {
            name,
            joints: AXIS_NAMES.into_iter().zip(shares.to_array()).filter(|(_, share)| *share != 0.0).collect(),
            inertia: mass.0 / 1000.0,
            per_control: axes.half_steps()[axis] * scale / 1000.0,
            offset: 0.0,
        });
        chain.note += &format!("\n  joint {name} = {scale} * travel");
    }
    Some(chain)
}
