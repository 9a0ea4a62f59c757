//! `boardtwin pose`.

use std::{path::Path, sync::Arc};

use serde_json::json;

use super::{
    Outcome,
    args::PoseArgs,
    output::{print, tell},
};
use crate::{
    base::{
        document::InputError,
        units::{Mm, rounded},
    },
    model::{
        kinematics::{JointValues, JointedArm, MOST_JOINTS},
        urdf::{Description, HandGeometry, Placement},
    },
    run::RunError,
    session::{Options, Setup},
    tasks::export,
};

pub fn run(args: &PoseArgs) -> Result<Outcome, RunError> {
    let arm = described_arm(args)?;
    let description = &arm.description;
    description.warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
    // The joints that do not move the hand, such as a gripper's, follow those that do.
    let others = description.drivers().filter(|driver| !arm.drivers.contains(driver));
    let drivers: Vec<usize> = arm.drivers.iter().copied().chain(others).collect();
    let joint = |link: usize| &description.links[link].joint;
    if !(arm.drivers.len()..=drivers.len()).contains(&args.joints.len()) {
        let names: Vec<&str> = drivers.iter().map(|&link| joint(link).label).collect();
        let problem =
            format!("--joints has {} values, and the arm has {} joints", args.joints.len(), arm.drivers.len());
        return Err(InputError::new(problem, format!("give them in the order {}", names.join(", "))).into());
    }
    let given = || drivers.iter().copied().zip(args.joints.iter().copied());
    let placements =
        description.placements(|link| given().find(|(driver, _)| *driver == link).map_or(0.0, |(_, value)| value));
    let tip = arm.hand_at(JointValues(args.joints.iter().copied().take(arm.drivers.len()).collect()), Mm(0.0)).tip;
    let is_beyond =
        |&(link, value): &(usize, f64)| value < joint(link).range[0] - 1e-3 || value > joint(link).range[1] + 1e-3;
    let beyond: Vec<_> = given().filter(is_beyond).map(|(link, _)| joint(link)).collect();
    let place = |at: glam::DVec3| at.to_array().map(|length| rounded(length, 4));
    let links = description.links.iter().zip(&placements);
    if args.json {
        let links: serde_json::Map<_, _> =
            links.map(|(link, at)| (link.name.clone(), json!(place(at.origin)))).collect();
        let joints: Vec<&str> = drivers.iter().map(|&link| joint(link).name.as_str()).collect();
        let beyond: Vec<&str> = beyond.iter().map(|joint| joint.name.as_str()).collect();
        print(json!({ "tip_mm": place(tip.0), "links": links, "joints": joints, "beyond_limits": beyond }));
        return Ok(Outcome::Fine);
    }
    let rows: Vec<_> = links.map(|(link, at)| (link.label, at.origin)).chain([("(the tool's tip)", tip.0)]).collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    print(format_args!("{:width$} {:>9} {:>9} {:>9}", "link", "x mm", "y mm", "z mm"));
    for (name, [x, y, z]) in rows.into_iter().map(|(name, at)| (name, at.to_array().map(|length| rounded(length, 2)))) {
        print(format_args!("{name:width$} {x:9.2} {y:9.2} {z:9.2}"));
    }
    for joint in beyond {
        print(format_args!("{} is beyond its limits of {:.1} to {:.1}.", joint.label, joint.range[0], joint.range[1]));
    }
    Ok(Outcome::Fine)
}

/// The arm in its description's own frame. A scene with no URDF is described as `export` would write it.
fn described_arm(args: &PoseArgs) -> Result<JointedArm, InputError> {
    let name = &args.scene.scene;
    let (description, tip): (Arc<Description>, _) = if Description::is_named_like_one(Path::new(name)) {
        (Description::read(Path::new(name))?, None)
    } else {
        let setup = Setup::load(&Options {
            scene: name.clone(),
            overrides: args.scene.overrides.clone(),
            ..Options::default()
        })?;
        match setup.scene.urdf_arm() {
            Some(arm) => (arm.arm().description.clone(), Some(arm.spec.tip.clone()).filter(|tip| !tip.is_empty())),
            None => (Description::from_text(Path::new(name), export::urdf(&setup))?, Some("tip".to_owned())),
        }
    };
    let hand = HandGeometry::find(&description, args.tip.as_deref().or(tip.as_deref()))?;
    let arm = JointedArm::new(description, hand, Placement::default());
    if arm.drivers.len() > MOST_JOINTS {
        let problem = format!("{} joints move the hand; the limit is {MOST_JOINTS}", arm.drivers.len());
        return Err(InputError::new(problem, "name a link nearer to the base with --tip").at(name));
    }
    Ok(arm)
}
