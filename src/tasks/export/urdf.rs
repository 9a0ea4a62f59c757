//! The calibrated robot as URDF.

use std::f64::consts::TAU;

use glam::DVec3;

use super::xml::{Element, element};
use crate::{
    base::units::{Grams, Mm},
    model::chain::{Chain, Coordinate, JointKind},
    session::Setup,
};

/// An arm that has a description already gets that one, with any xacro expanded.
pub fn urdf(setup: &Setup) -> String {
    if let Some(arm) = setup.scene.urdf_arm() {
        return arm.arm().description.text.trim_start().to_owned();
    }
    let Some(chain) = Chain::of(&setup.scene, &setup.calibration) else { return String::new() };
    // Otherwise MuJoCo merges the tip into the link before it.
    let keep_tip = element("mujoco").with([element("compiler").set("fusestatic", false)]);
    let robot = element("robot").set("name", format!("boardtwin_{}", setup.scene.mechanism.name()));
    robot
        .with([keep_tip, element("link").set("name", "table")])
        .with(parts(&chain))
        .into_document(&format!(" Written by boardtwin. {} ", chain.note))
}

/// A box from the link's origin to `end`.
fn link(name: &str, end: DVec3, width: Mm, mass: Grams) -> Element {
    let size = end.abs().max(DVec3::splat(width.0));
    let mass = mass.0.max(1.0) / 1000.0;
    let middle = || element("origin").lengths("xyz", (end / 2.0).to_array());
    let shape = |kind| {
        element(kind).with([middle(), element("geometry").with([element("box").lengths("size", size.to_array())])])
    };
    let moments = (DVec3::splat(size.length_squared()) - size * size) * mass / 12e6;
    let entries =
        [("ixx", moments.x), ("iyy", moments.y), ("izz", moments.z), ("ixy", 0.0), ("ixz", 0.0), ("iyz", 0.0)];
    let inertia = entries.into_iter().fold(element("inertia"), |inertia, (key, value)| inertia.numbers(key, [value]));
    element("link").set("name", name).with([
        element("inertial").with([middle(), element("mass").numbers("value", [mass]), inertia]),
        shape("visual"),
    ])
}

fn joint(name: &str, kind: &str, [parent, child]: [&str; 2], at: DVec3) -> Element {
    let ends = [element("parent").set("link", parent), element("child").set("link", child)];
    element("joint")
        .set("name", name)
        .set("type", kind)
        .with(ends)
        .with([element("origin").lengths("xyz", at.to_array())])
}

fn moving(joint: Element, axis: DVec3, [a, b]: [f64; 2], coordinate: &Coordinate) -> Element {
    let limit = element("limit")
        .numbers("lower", [a.min(b)])
        .numbers("upper", [a.max(b)])
        .numbers("effort", [coordinate.effort])
        .numbers("velocity", [coordinate.speed]);
    joint.with([element("axis").numbers("xyz", axis.to_array()), limit])
}

/// URDF has no closed loops. A link that follows another link's coordinate gets a joint that mimics it.
fn parts(chain: &Chain) -> Vec<Element> {
    let mut parts = Vec::new();
    let mut parent = "table";
    for body in &chain.links {
        let kind = match body.kind {
            JointKind::Hinge => "revolute",
            JointKind::Slide => "prismatic",
        };
        for (index, &(name, sign)) in body.follows.iter().enumerate() {
            let Some(coordinate) = chain.coordinates.iter().find(|known| known.name == name) else { continue };
            let is_last = index + 1 == body.follows.len();
            let child = if is_last { body.name } else { "pivot" };
            let at = if index == 0 { body.at } else { DVec3::ZERO };
            parts.push(if name == body.joint {
                moving(joint(name, kind, [parent, child], at), body.axis, coordinate.range, coordinate)
            } else {
                let undoing = joint(&format!("undo_{name}"), kind, [parent, child], at);
                moving(undoing, body.axis * -sign, [-TAU, TAU], coordinate)
                    .with([element("mimic").set("joint", name).set("multiplier", -1)])
            });
            parts.push(if is_last {
                link(child, body.end, body.width, body.mass)
            } else {
                link(child, DVec3::ZERO, body.width, Grams(0.0))
            });
            parent = child;
        }
    }
    parts.extend([joint("tool", "fixed", [parent, "tip"], chain.tip), element("link").set("name", "tip")]);
    parts
}
