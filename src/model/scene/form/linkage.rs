//! The fields of an arm.

use glam::{DVec2, DVec3};

use super::{Channel, Fields, MechanismFields, Section, optional, section, servo_parts::parts};
use crate::{
    base::units::{Deg, Point},
    model::{
        kinematics::{ArmModel, Joint, JointAngles, ServoMount, Skeleton},
        scene::{KeyChange, Scene},
    },
};

/// The lengths are drawn in this pose while the arm cannot reach its parking place.
const STAND_IN_POSE: JointAngles = JointAngles([Deg(0.0), Deg(90.0), Deg(20.0), Deg(70.0), Deg(0.0)]);

pub(super) fn fields(fields: Fields, scene: &Scene) -> Option<MechanismFields> {
    let arm = &scene.linkage()?.arm;
    let pose = scene.motion.parking_place().and_then(|park| arm.solve(park).ok()).unwrap_or(STAND_IN_POSE);
    let pin = |(index, joint): (usize, Joint)| fields.pin(&format!("wiring.servos.{index}"), &format!("{joint:?} pin"));
    Some(MechanismFields {
        dimensions: links(fields, arm, pose),
        actuators: Some(servos(fields, scene, arm)),
        pins: arm.joints().into_iter().enumerate().filter_map(pin).collect(),
        channels: channels(fields, arm),
        tip: arm.skeleton(pose).tip,
    })
}

fn links(fields: Fields, arm: &ArmModel, pose: JointAngles) -> Section {
    let Skeleton { shoulder, elbow, wrist, tip } = arm.skeleton(pose);
    let foot = Point::on_table(shoulder.flat());
    let axis = Point::default().raised(shoulder.height());
    let outwards = DVec2::from_angle(pose.0[Joint::Base].radians());
    let pitch = arm.pitch_at(pose).radians();
    let down_the_tool = DVec3::from((outwards * pitch.cos(), -pitch.sin()));
    let stem = Point(tip.0 - down_the_tool * arm.cup_drop.0);
    section(
        "Links",
        [
            fields.length("arm.shoulder_height", [foot, shoulder]),
            fields.length("arm.shoulder_offset", [axis, shoulder]),
            fields.length("arm.upper_arm", [shoulder, elbow]),
            fields.length("arm.forearm", [elbow, wrist]),
            fields.length("arm.cup_offset", [wrist, stem]),
            fields.length("arm.cup_drop", [stem, tip]),
            arm.wrist.and(fields.number("arm.pitch")),
            fields.choice("arm.linkage", &["Parallelogram", "Serial"]),
        ],
    )
}

fn servos(fields: Fields, scene: &Scene, arm: &ArmModel) -> Section {
    let mut all = vec![parts(fields, scene)];
    all.extend(["servos.speed", "servos.stall_torque", "power.current_limit"].map(|key| fields.number(key)));
    let zero = "The servo's angle with the base straight ahead, or the link level; for a serial elbow or a wrist, \
                straight on";
    for joint in arm.joints() {
        let angle = |key: &str, label: &str, help| {
            fields.item(&format!("arm.{joint}.{key}"), &format!("{joint:?} {label}"), "°", help)
        };
        all.extend([
            angle("zero", "zero", zero),
            angle("limits.0", "least", "The smallest angle that the servo may be sent to"),
            angle("limits.1", "most", "The largest angle that the servo may be sent to"),
        ]);
    }
    optional("Servos", all)
}

fn channels(fields: Fields, arm: &ArmModel) -> Vec<Channel> {
    let channel = |(index, (joint, mount)): (usize, (Joint, &ServoMount))| {
        let should = match joint {
            Joint::Base => "The arm turns anticlockwise, seen from above.",
            Joint::Shoulder => "The upper arm leans back, away from the field.",
            Joint::Elbow => "The forearm rises.",
            Joint::Wrist => "The tool tilts up.",
            Joint::Roll => "The tool turns anticlockwise, seen from above.",
        };
        let reversed = mount.reversed();
        let limits = format!("({}, {})", (mount.travel - mount.limits.1).0, (mount.travel - mount.limits.0).0);
        let values = [("zero", reversed.zero.0.to_string()), ("gain", reversed.gain.0.to_string()), ("limits", limits)];
        Channel {
            name: joint.name(),
            should: should.to_owned(),
            reversal: values.map(|(key, value)| KeyChange::new(&format!("arm.{joint}.{key}"), value)).into(),
            pins: fields.raw(&format!("wiring.servos.{index}")),
        }
    };
    arm.mounts().enumerate().map(channel).collect()
}
