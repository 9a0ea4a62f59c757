//! The fields of an arm from a URDF. Its dimensions are in its description, so only its place and its servos are here.

use super::{Channel, Fields, MechanismFields, optional, section, servo_parts::parts};
use crate::{
    base::units::Mm,
    model::scene::{KeyChange, Scene, mechanisms::JointMount},
};

pub(super) fn fields(fields: Fields, scene: &Scene) -> Option<MechanismFields> {
    let urdf = scene.urdf_arm()?;
    let height =
        fields.item("urdf.base.2", "Base height", " mm", "From the top of the field up to the description's origin");
    let servos = ["servos.speed", "servos.stall_torque", "power.current_limit"].map(|key| fields.number(key));
    let names = scene.mechanism.channel_names();
    let pin = |(number, name): (usize, &str)| fields.pin(&format!("wiring.servos.{number}"), &format!("{name} pin"));
    let channel = |(number, name): (usize, &'static str)| {
        // The servo is turned round about the middle of its travel.
        let entry = |(index, (name, mount)): (usize, (&str, &JointMount))| {
            let (zero, gain) = if index == number {
                (urdf.scale.travel - mount.zero, -mount.gain.0)
            } else {
                (mount.zero, mount.gain.0)
            };
            format!("{name:?}: (zero: {}, gain: {gain})", zero.0)
        };
        let mounts: Vec<String> = names.into_iter().zip(&urdf.mounts).enumerate().map(entry).collect();
        Channel {
            name,
            should: "The real joint moves as the twin's does.".to_owned(),
            reversal: vec![KeyChange::new("urdf.mounts", format!("{{{}}}", mounts.join(", ")))],
            pins: fields.raw(&format!("wiring.servos.{number}")),
        }
    };
    let pose = urdf.parked(scene).unwrap_or_else(|| urdf.arm().middle());
    Some(MechanismFields {
        dimensions: section("Arm", [height, fields.number("urdf.turn"), fields.number("urdf.pitch")]),
        actuators: Some(optional("Servos", [parts(fields, scene)].into_iter().chain(servos))),
        pins: names.into_iter().enumerate().filter_map(pin).collect(),
        channels: names.into_iter().enumerate().map(channel).collect(),
        tip: urdf.arm().hand_at(pose, Mm(0.0)).tip,
    })
}
