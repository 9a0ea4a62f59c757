//! What each servo has to speed up. The links are even rods, and no joint feels another's motion.

use glam::{DVec2, DVec3};

use crate::{
    base::{
        Channels,
        units::{GramMm2, Grams},
    },
    model::{
        kinematics::{ArmModel, Elbow, Skeleton},
        scene::mechanisms::Links,
    },
};

/// The inertia at each horn, with `carried` at the tip.
pub(super) fn at_horns(model: &ArmModel, links: Links, skeleton: &Skeleton, carried: Grams) -> Channels<GramMm2> {
    let [shoulder, elbow, wrist, tip] =
        [skeleton.shoulder, skeleton.elbow, skeleton.wrist, skeleton.tip].map(|it| it.0);
    let rod = |mass: Grams, from: DVec3, to: DVec3| {
        mass.0 * (from.length_squared() + from.dot(to) + to.length_squared()) / 3.0
    };
    // Each of these takes the way that a place moves as its joint turns.
    let of_tool = |way: &dyn Fn(DVec3) -> DVec3| {
        rod(links.wrist_mass, way(wrist), way(tip)) + carried.0 * way(tip).length_squared()
    };
    let of_forearm = |way: &dyn Fn(DVec3) -> DVec3| rod(links.forearm_mass, way(elbow), way(wrist)) + of_tool(way);
    let of_all = |way: &dyn Fn(DVec3) -> DVec3| rod(links.upper_arm_mass, way(shoulder), way(elbow)) + of_forearm(way);

    // Rods keep a tool with no wrist servo level, and a parallelogram's forearm too, so those only ride along.
    let ridden = |place: DVec3| if model.wrist.is_none() && place == tip { wrist } else { place };
    let about_shoulder = |place: DVec3| match model.linkage {
        Elbow::Serial => ridden(place) - shoulder,
        _ if place == shoulder => DVec3::ZERO,
        _ => elbow - shoulder,
    };
    let inertias = [
        of_all(&|place| DVec2::extend(place.truncate(), 0.0)),
        of_all(&about_shoulder),
        of_forearm(&|place| ridden(place) - elbow),
        of_tool(&|place| place - wrist),
        0.0,
    ];
    model.mounts().map(|(joint, mount)| GramMm2(inertias[joint] / mount.gain.0.powi(2))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{model::kinematics::JointAngles, session::Setup};

    #[test]
    fn a_stretched_arm_has_the_inertia_of_its_rods() {
        let linkage = Setup::built_in("tictactoe", &[]).scene.linkage().unwrap().clone();
        let skeleton = linkage.arm.skeleton(JointAngles::default());
        let found = at_horns(&linkage.arm, linkage.links, &skeleton, Grams(10.0));
        let rod = |mass: f64, from: f64, to: f64| mass * (to.powi(3) - from.powi(3)) / (3.0 * (to - from));
        let base = rod(40.0, 21.0, 169.0) + rod(35.0, 169.0, 329.0) + rod(45.0, 329.0, 354.0) + 10.0 * 354.0 * 354.0;
        let wanted = [base, 148.0 * 148.0 * (40.0 / 3.0 + 90.0), 160.0 * 160.0 * (35.0 / 3.0 + 55.0)];
        assert!(found.iter().zip(wanted).all(|(found, wanted)| (found.0 / wanted - 1.0).abs() < 1e-9), "{found:?}");
    }
}
