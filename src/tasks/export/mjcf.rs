//! A scene for MuJoCo: the calibrated robot with ideal position servos, and the pieces set out for a game.

use glam::DVec3;

use super::xml::{Element, element};
use crate::{
    model::chain::{Chain, ChainLink, JointDrive, JointKind},
    session::Setup,
    sim::plant::{Piece, Pins, Plant},
};

const COMMENT: &str =
    " Written by boardtwin. The controls are a controller's own: servo degrees, or half-steps from home.
  MuJoCo has no suction cup and no magnet, so apply their forces to the pieces yourself, from the site `tool`
  and the numbers under <custom>, which are in SI units. ";
/// How fast the servos follow, in rad/s.
const BANDWIDTH: f64 = 150.0;
const LINK_COLOUR: &str = "0.3 0.65 0.9 1";

pub fn mjcf(setup: &Setup) -> String {
    let Some(chain) = Chain::of(&setup.scene, &setup.calibration) else { return String::new() };
    let plant = Plant::new(&setup.scene, &setup.scene.table.start_layout(), Pins::from(setup.at_rest()));
    let option = element("option")
        .numbers("timestep", [setup.scene.physics.step().0])
        .set("integrator", "implicitfast")
        .set("cone", "elliptic");
    let pieces = element("geom").numbers("friction", [chain.friction.0]).numbers("solref", [0.004, 1.0]);
    let floor = element("geom")
        .set("name", "table")
        .set("type", "plane")
        .numbers("size", [0.6, 0.6, 0.1])
        .set("rgba", "0.3 0.33 0.38 1");
    let slots = plant.slots().iter().map(|(slot, place)| {
        element("site").set("name", format!("slot {slot}")).lengths("pos", place.0.to_array()).lengths("size", [1.5])
    });
    let world = element("worldbody")
        .with([element("light").set("pos", "0 0 1.5").set("directional", true), floor, bodies(&chain)])
        .with(slots)
        .with(plant.snapshot().pieces.iter().enumerate().map(piece));
    let angles = setup
        .at_rest()
        .servos
        .into_iter()
        .zip(setup.scene.servo_channels.clone())
        .take(setup.scene.mechanism.servos().len());
    let angles = angles.map(|(pulse, channel)| channel.scale.angle(pulse).0);
    let parked = angles.chain(std::iter::repeat(0.0)).take(chain.drives.len());
    let custom =
        chain.constants.iter().map(|&(name, value)| element("numeric").set("name", name).numbers("data", [value]));
    element("mujoco")
        .set("model", format!("boardtwin {}", setup.scene.game.name()))
        .with([element("compiler").set("angle", "radian"), option.with([element("flag").set("sleep", "enable")])])
        .with([element("default").with([pieces]), element("custom").with(custom), world])
        .with([element("tendon").with(chain.drives.iter().filter_map(|drive| tendon(drive, &chain)))])
        .with([element("actuator").with(chain.drives.iter().map(servo))])
        .with([element("keyframe").with([element("key").set("name", "parked").numbers("ctrl", parked)])])
        .into_document(COMMENT)
}

fn piece((index, piece): (usize, &Piece)) -> Element {
    let (radius, half_height, (across, along)) = (piece.radius.0, piece.height.0 / 2.0, piece.inertia());
    let cylinder = |radius: f64, half_height: f64| {
        element("geom")
            .set("type", "cylinder")
            .lengths("size", [radius, half_height])
            .lengths("pos", [0.0, 0.0, half_height])
    };
    let shapes = match piece.half_width {
        Some(half_width) => {
            let card = element("geom").set("type", "box").lengths("size", [radius, half_width.0, half_height]);
            vec![card.lengths("pos", [0.0, 0.0, half_height])]
        }
        None if piece.body_radius < piece.radius => {
            vec![cylinder(radius, piece.foot_height.0 / 2.0), cylinder(piece.body_radius.0, half_height)]
        }
        None => vec![cylinder(radius, half_height)],
    };
    let [x, y, z, w] = piece.rotation.to_array();
    element("body")
        .set("name", format!("piece {index} {}", piece.kind.name()))
        .lengths("pos", piece.base.0.to_array())
        .numbers("quat", [w, x, y, z])
        .with([
            element("freejoint"),
            element("inertial")
                .lengths("pos", [0.0, 0.0, piece.balance.0])
                .numbers("mass", [piece.mass.0 / 1000.0])
                .numbers("diaginertia", [across, across, along].map(|inertia| inertia * 1e-9)),
        ])
        .with(shapes)
}

/// Each link inside the one before it.
fn bodies(chain: &Chain) -> Element {
    let tool = element("site").set("name", "tool").lengths("pos", chain.tool.to_array());
    chain.links.iter().rfold(tool, |inner, link| body(link, chain).with([inner]))
}

/// Holds a joint or a tendon to the range of the coordinate with this name.
fn limited(part: Element, name: &str, chain: &Chain) -> Element {
    match chain.coordinates.iter().find(|coordinate| coordinate.name == name).map(|coordinate| coordinate.range) {
        Some([a, b]) if a != b => part.numbers("range", [a.min(b), a.max(b)]),
        _ => part,
    }
}

/// A weightless part, as a rod from its joint. It meets the table and the pieces, but not the other links.
fn body(link: &ChainLink, chain: &Chain) -> Element {
    let radius = link.width.0 / 3.0;
    // MuJoCo refuses a rod with no length.
    let end = if link.end.length() < 1.0 { DVec3::Z } else { link.end };
    let end = end.clamp_length_max(link.soft_tip.map_or(f64::MAX, |soft| (end.length() - radius - soft.0).max(1.0)));
    let rod = element("geom")
        .set("type", "capsule")
        .lengths("fromto", [0.0; 3].into_iter().chain(end.to_array()))
        .lengths("size", [radius])
        .numbers("mass", [link.mass.0.max(1.0) / 1000.0])
        .set("contype", 0)
        .set("conaffinity", u8::from(link.can_collide))
        .set("rgba", LINK_COLOUR);
    let kind = match link.kind {
        JointKind::Hinge => "hinge",
        JointKind::Slide => "slide",
    };
    let joint = element("joint")
        .set("name", link.joint)
        .set("type", kind)
        .numbers("axis", link.axis.to_array())
        .set("armature", link.armature);
    // The range of a drive with several joints is its tendon's.
    let is_driven_alone = chain.drives.iter().any(|drive| drive.name == link.joint && drive.joints.len() == 1);
    let joint =
        if is_driven_alone || link.kind == JointKind::Slide { limited(joint, link.joint, chain) } else { joint };
    let name = link.name.replace('_', " ");
    element("body").set("name", name).lengths("pos", link.at.to_array()).set("gravcomp", 1).with([rod, joint])
}

/// A drive of several joints pulls on a tendon. An equality would do too, but beside one MuJoCo lets nothing sleep.
fn tendon(drive: &JointDrive, chain: &Chain) -> Option<Element> {
    let joints = drive.joints.iter().map(|(joint, factor)| element("joint").set("joint", joint).set("coef", factor));
    let tendon = (drive.joints.len() > 1).then(|| element("fixed").set("name", drive.name).with(joints))?;
    // A belt has no ends of its own.
    let is_belt = chain.links.iter().any(|link| link.kind == JointKind::Slide);
    Some(if is_belt { tendon } else { limited(tendon, drive.name, chain) })
}

/// Critically damped for the drive's inertia.
fn servo(drive: &JointDrive) -> Element {
    let stiffness = drive.inertia * BANDWIDTH * BANDWIDTH;
    let servo = element("general")
        .set("name", drive.name)
        .numbers("gainprm", [stiffness * drive.per_control])
        .set("biastype", "affine")
        .numbers("biasprm", [stiffness * drive.offset, -stiffness, -2.0 * drive.inertia * BANDWIDTH]);
    match drive.joints[..] {
        [(joint, _)] => servo.set("joint", joint),
        _ => servo.set("tendon", drive.name),
    }
}
