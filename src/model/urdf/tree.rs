//! The joints of a description, and the tree that they make of its links.

use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

use glam::{DQuat, DVec3};
use roxmltree::Node;

use super::{
    placement::Placement,
    xml::{MM_PER_METRE, XmlFile, child, children},
};
use crate::base::{document::InputError, units::Mm};

const MOST_LINKS: usize = 128;
const LONGEST_LABEL: usize = 40;
/// Nothing in an arm that plays on a table is further than this from the joint before it.
pub(super) const LONGEST_LINK: Mm = Mm(5000.0);
pub(super) const USE_METRES: &str = "URDF counts in metres, so a mesh that is drawn in mm needs a `scale` of 0.001";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum JointMotion {
    #[default]
    Fixed,
    Turns,
    Slides,
}

impl JointMotion {
    /// Degrees in a radian, or millimetres in a metre.
    pub fn per_si_unit(self) -> f64 {
        if self == Self::Slides { MM_PER_METRE } else { 1.0_f64.to_degrees() }
    }
}

/// The joint that a link hangs from. Its values are in degrees, or in millimetres if it slides.
#[derive(Clone, Debug, Default)]
pub struct UrdfJoint {
    pub name: String,
    pub label: &'static str,
    /// The link that it stands on. Only the root has none.
    pub parent: Option<usize>,
    pub origin: Placement,
    pub motion: JointMotion,
    pub axis: DVec3,
    pub range: [f64; 2],
    /// Its value is `multiplier` times that of the joint of the link `driver`, plus `offset`. Unless it mimics another
    /// joint, it is its own driver.
    pub driver: usize,
    pub multiplier: f64,
    pub offset: f64,
}

impl UrdfJoint {
    /// Where its link lies in the parent's frame, when its driver has this value.
    #[inline]
    pub fn placement(&self, driver_value: f64) -> Placement {
        let value = self.multiplier * driver_value + self.offset;
        match self.motion {
            JointMotion::Fixed => self.origin,
            JointMotion::Turns => {
                let turn = DQuat::from_axis_angle(self.axis, value.to_radians());
                Placement { rotation: self.origin.rotation * turn, ..self.origin }
            }
            JointMotion::Slides => Placement { origin: self.origin.place(self.axis * value), ..self.origin },
        }
    }

    pub fn middle(&self) -> f64 {
        self.range[0].midpoint(self.range[1])
    }
}

/// A name with nothing in it but letters, digits and underscores, which is safe in a message, a spreadsheet or a
/// sketch. Snapshots are copied on every tick, so each label is stored once and for good.
pub fn label_of(name: &str) -> &'static str {
    static LABELS: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let plain = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
    let label: String = name.chars().take(LONGEST_LABEL).map(plain).collect();
    let mut labels = LABELS.lock().unwrap_or_else(PoisonError::into_inner);
    labels.get(label.as_str()).copied().unwrap_or_else(|| {
        let label = &*label.leak();
        labels.insert(label);
        label
    })
}

/// A link's element, with that of the joint that it hangs from.
struct Branch<'n, 'i> {
    link: Node<'n, 'i>,
    joint: Option<Node<'n, 'i>>,
    parent: Option<usize>,
}

/// Each link's element with its joint. Every link comes after its parent, and nearer ones before further ones.
pub(super) fn read<'n, 'i>(file: XmlFile, robot: Node<'n, 'i>) -> Result<Vec<(Node<'n, 'i>, UrdfJoint)>, InputError> {
    let branches = branches(file, robot)?;
    let mut joints = Vec::new();
    for (index, branch) in branches.iter().enumerate() {
        let joint = branch.joint.map(|node| read_joint(file, node)).transpose()?.unwrap_or_default();
        joints.push(UrdfJoint { parent: branch.parent, driver: index, multiplier: 1.0, ..joint });
    }
    for index in 0..joints.len() {
        follow_mimics(file, &branches, &mut joints, index)?;
    }
    Ok(branches.iter().map(|branch| branch.link).zip(joints).collect())
}

fn uniquely_named<'n, 'i>(file: XmlFile, robot: Node<'n, 'i>, tag: &str) -> Result<Vec<Node<'n, 'i>>, InputError> {
    let mut names = BTreeSet::new();
    for node in children(robot, tag) {
        let name = file.attribute(node, "name")?;
        if !names.insert(name) {
            return Err(file.error(node, format!("there is a second {tag} `{name}`"), "rename one of them"));
        }
        if names.len() > MOST_LINKS {
            let problem = format!("there are more {tag}s than the limit of {MOST_LINKS}");
            return Err(file.error(node, problem, "leave out all but the arm"));
        }
    }
    Ok(children(robot, tag).collect())
}

fn branches<'n, 'i>(file: XmlFile, robot: Node<'n, 'i>) -> Result<Vec<Branch<'n, 'i>>, InputError> {
    let links = uniquely_named(file, robot, "link")?;
    let link_at = |joint: Node, end: &str| {
        let node = file.required_child(joint, end)?;
        let name = file.attribute(node, "link")?;
        let found = links.iter().position(|link| link.attribute("name") == Some(name));
        found.ok_or_else(|| file.error(node, format!("there is no link `{name}`"), "name one of the file's links"))
    };
    let open_the_loop = "URDF has no loops, so leave one joint out, and let a `mimic` stand for what it does";
    // For each link, the joint that it hangs from and the link at that joint's other end.
    let mut hangs_from = vec![None; links.len()];
    for joint in uniquely_named(file, robot, "joint")? {
        let child = link_at(joint, "child")?;
        if hangs_from[child].replace((joint, link_at(joint, "parent")?)).is_some() {
            return Err(file.error(
                joint,
                "this joint closes a loop, since its child has a parent already",
                open_the_loop,
            ));
        }
    }
    let mut order: Vec<usize> = (0..links.len()).filter(|&link| hangs_from[link].is_none()).collect();
    if let [_, second, ..] = order[..] {
        return Err(file.error(links[second], "no joint joins this link to the others", "add a joint, or remove it"));
    }
    let mut next = 0;
    while let Some(&parent) = order.get(next) {
        order.extend((0..links.len()).filter(|&link| hangs_from[link].is_some_and(|(_, from)| from == parent)));
        next += 1;
    }
    if let Some((joint, _)) = (0..links.len()).find(|link| !order.contains(link)).and_then(|link| hangs_from[link]) {
        return Err(file.error(joint, "this joint is part of a loop, or hangs from one", open_the_loop));
    }
    let branch = |&link: &usize| Branch {
        link: links[link],
        joint: hangs_from[link].map(|(joint, _)| joint),
        parent: hangs_from[link].and_then(|(_, parent)| order.iter().position(|&known| known == parent)),
    };
    Ok(order.iter().map(branch).collect())
}

fn read_joint(file: XmlFile, node: Node) -> Result<UrdfJoint, InputError> {
    let name = file.attribute(node, "name")?;
    let kind = file.attribute(node, "type")?;
    let motion = match kind {
        "fixed" => JointMotion::Fixed,
        "revolute" | "continuous" => JointMotion::Turns,
        "prismatic" => JointMotion::Slides,
        _ => {
            let problem = format!("the joint `{name}` is of the type `{kind}`");
            return Err(file.error(node, problem, "use revolute, continuous, prismatic or fixed"));
        }
    };
    let origin = file.origin(node)?;
    if origin.origin.length() > LONGEST_LINK.0 {
        let problem = format!("the joint `{name}` is further from its parent than the limit of {LONGEST_LINK:.0}");
        return Err(file.error(node, problem, "URDF counts in metres"));
    }
    let mut joint = UrdfJoint { name: name.to_owned(), label: label_of(name), origin, motion, ..UrdfJoint::default() };
    if motion == JointMotion::Fixed {
        return Ok(joint);
    }
    let written = child(node, "axis").map(|axis| file.numbers(axis, "xyz")).transpose()?.flatten();
    joint.axis = (written.map_or(DVec3::X, DVec3::from).try_normalize()).ok_or_else(|| {
        file.error(node, format!("the axis of the joint `{name}` has no direction"), "write one, as in 0 0 1")
    })?;
    joint.range = [-180.0, 180.0];
    // The limits of a joint that mimics another are often wrong, and nothing goes by them.
    if kind != "continuous" && child(node, "mimic").is_none() {
        let limit = file.required_child(node, "limit")?;
        let furthest = if motion == JointMotion::Slides { LONGEST_LINK.0 } else { 360.0 };
        for (end, key) in joint.range.iter_mut().zip(["lower", "upper"]) {
            *end = (file.number(limit, key)?.unwrap_or(0.0) * motion.per_si_unit()).clamp(-furthest, furthest);
        }
        if joint.range[0] >= joint.range[1] {
            let problem = format!("the limits of the joint `{name}` leave it no room");
            return Err(file.error(limit, problem, "give a `lower` that is less than its `upper`, or make it fixed"));
        }
    }
    Ok(joint)
}

/// Leads the joint at `index` back to one that mimics no other.
fn follow_mimics(file: XmlFile, branches: &[Branch], joints: &mut [UrdfJoint], index: usize) -> Result<(), InputError> {
    if joints[index].motion == JointMotion::Fixed {
        return Ok(());
    }
    let (mut driver, mut multiplier, mut offset) = (index, 1.0, 0.0);
    let mut passed = vec![index];
    while let Some(mimic) = branches[driver].joint.and_then(|joint| child(joint, "mimic")) {
        let name = file.attribute(mimic, "joint")?;
        driver = (joints.iter().position(|joint| joint.name == name && joint.motion != JointMotion::Fixed))
            .ok_or_else(|| file.error(mimic, format!("there is no moving joint `{name}` to mimic"), "name one"))?;
        if passed.contains(&driver) {
            return Err(file.error(mimic, "these joints mimic each other in a loop", "let one of them move freely"));
        }
        passed.push(driver);
        offset += multiplier * file.number(mimic, "offset")?.unwrap_or(0.0);
        multiplier *= file.number(mimic, "multiplier")?.unwrap_or(1.0);
    }
    let own_unit = joints[index].motion.per_si_unit();
    joints[index].multiplier = multiplier * own_unit / joints[driver].motion.per_si_unit();
    joints[index].offset = offset * own_unit;
    joints[index].driver = driver;
    Ok(())
}
