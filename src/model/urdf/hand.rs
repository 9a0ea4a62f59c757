//! Finds the end of an arm in its description: the hand, its fingers, and the tip that is aimed at a slot.

use glam::DVec3;

use super::{description::Description, placement::Placement, surface::bounds, tree::JointMotion};
use crate::base::{document::InputError, units::Mm};

const FINGER_WORDS: [&str; 4] = ["finger", "jaw", "claw", "grip"];
const WRIST_WORDS: [&str; 3] = ["wrist", "roll", "rot"];
const TIP_WORDS: [&str; 7] = ["tool", "tcp", "tip", "effector", "ee_", "grasp", "gripper_frame"];
/// The part of a finger that takes a piece is this long.
const PAD_LENGTH: Mm = Mm(12.0);
/// The length of a finger that has no shape, on a hand with no frame for its tip. A guess.
const USUAL_FINGER: Mm = Mm(50.0);

/// Every vector is in the frame of `link`.
#[derive(Clone, Debug)]
pub struct HandGeometry {
    pub link: usize,
    /// The middle between the fingers' ends, or the face of the fixed finger if only one moves.
    pub tip: DVec3,
    /// The direction that the tool points in.
    pub axis: DVec3,
    /// The direction in which the first finger opens.
    pub across: DVec3,
    pub fingers: Option<FingerSizes>,
}

#[derive(Clone, Copy, Debug)]
pub struct FingerSizes {
    /// The link whose joint works the fingers.
    pub driver: usize,
    /// That joint's values with the fingers touching, and at the other end of its range.
    pub shut: f64,
    pub open: f64,
    /// The gap at `open`, if it grew all the way as it does at first.
    pub span: Mm,
    pub is_one_fixed: bool,
    pub length: Mm,
    /// None if the description has no shapes for them.
    pub width_and_thickness: Option<(Mm, Mm)>,
}

fn has_word(name: &str, words: &[&str]) -> bool {
    let name = name.to_lowercase();
    words.iter().any(|word| name.contains(word))
}

impl HandGeometry {
    /// `tip_name` is the link whose origin is the tip, if the owner names one.
    pub fn find(description: &Description, tip_name: Option<&str>) -> Result<Self, InputError> {
        let links = &description.links;
        let named = |name| {
            let found = links.iter().position(|link| link.name == name || link.label == name);
            found.ok_or_else(|| InputError::unknown("link", name, links.iter().map(|link| link.label)))
        };
        let named_tip = tip_name.map(named).transpose()?;
        let body_under = |finger: usize| description.body_of(links[finger].joint.parent.unwrap_or(0));
        let mut finger_drivers: Vec<usize> =
            description.drivers().filter(|&link| is_finger(description, link)).collect();
        // A tip that lies on a finger, or on another branch, is not this gripper's.
        finger_drivers.retain(|&finger| named_tip.is_none_or(|tip| description.body_of(tip) == body_under(finger)));
        // Some grippers also have a joint for the crank that drives their sliding fingers.
        finger_drivers.sort_by_key(|&finger| links[finger].joint.motion != JointMotion::Slides);
        let depth = |&link: &usize| description.ancestry(link).filter(|&link| description.is_moving(link)).count();
        let link = match (finger_drivers.first(), named_tip) {
            (Some(&finger), _) => body_under(finger),
            (None, Some(tip)) => description.body_of(tip),
            (None, None) => description.body_of((0..links.len()).max_by_key(depth).unwrap_or(0)),
        };
        let view = HandView { description, link };
        let is_frame = |&other: &usize| other != link && has_word(&links[other].name, &TIP_WORDS);
        let frame = named_tip.or_else(|| view.body().filter(is_frame).last());
        let frame = frame.map(|frame| view.placements(|_| 0.0)[frame].origin);
        let mut hand = match finger_drivers.first() {
            Some(&driver) => view.with_fingers(driver, frame),
            None => view.without_fingers(frame),
        };
        if let (Some(_), Some(frame)) = (named_tip, frame) {
            hand.tip = frame;
        }
        Ok(hand)
    }
}

/// A finger is the last joint of its branch. Either its name says what it is, or a twin beside it mimics it.
fn is_finger(description: &Description, link: usize) -> bool {
    let links = &description.links;
    let joint = &links[link].joint;
    if description.drivers().any(|other| other != link && description.hangs_from(other, link)) {
        return false;
    }
    let is_twin = |other: usize| {
        let its_joint = &links[other].joint;
        let is_leaf = links.iter().all(|further| further.joint.parent != Some(other));
        other != link && is_leaf && its_joint.driver == link && its_joint.parent == joint.parent
    };
    let is_named = has_word(&joint.name, &FINGER_WORDS) || has_word(&links[link].name, &FINGER_WORDS);
    (is_named && !has_word(&joint.name, &WRIST_WORDS)) || (0..links.len()).any(is_twin)
}

/// The one of the frame's six directions that is nearest to `direction`.
fn nearest_axis(direction: DVec3) -> DVec3 {
    let axis = DVec3::AXES[direction.abs().max_position()];
    axis * axis.dot(direction).signum()
}

fn mean(points: &[DVec3]) -> Option<DVec3> {
    (!points.is_empty()).then(|| points.iter().sum::<DVec3>() / points.len() as f64)
}

fn furthest_along(direction: DVec3, points: &[DVec3]) -> Option<f64> {
    points.iter().map(|point| point.dot(direction)).reduce(f64::max)
}

/// The points that lie within a pad's length of the furthest along `axis`.
fn pad_of(points: &[DVec3], axis: DVec3) -> Vec<DVec3> {
    let end = furthest_along(axis, points).unwrap_or(0.0);
    points.iter().copied().filter(|point| point.dot(axis) > end - PAD_LENGTH.0).collect()
}

/// A description as it is seen from the link of its hand.
struct HandView<'a> {
    description: &'a Description,
    link: usize,
}

impl HandView<'_> {
    fn placements(&self, value_of: impl Fn(usize) -> f64) -> Vec<Placement> {
        let placements = self.description.placements(value_of);
        let from_hand = placements[self.link].inverse();
        placements.iter().map(|placement| from_hand.then(placement)).collect()
    }

    /// The links that are fixed to the hand, with the hand itself.
    fn body(&self) -> impl Iterator<Item = usize> {
        (0..self.description.links.len()).filter(|&link| self.description.body_of(link) == self.link)
    }

    fn points(&self, links: impl Iterator<Item = usize>, placements: &[Placement]) -> Vec<DVec3> {
        let drawn = links.filter(|&link| !self.description.links[link].is_stand_in);
        let of_link =
            |link: usize| self.description.links[link].surface.points().map(move |point| placements[link].place(point));
        drawn.flat_map(of_link).collect()
    }

    fn without_fingers(&self, frame: Option<DVec3>) -> HandGeometry {
        let links = &self.description.links;
        let points = self.points(self.body(), &self.placements(|_| 0.0));
        let down_at = |share: f64| {
            let value_of = |link: usize| {
                links[link].joint.middle() + share * (links[link].joint.range[1] - links[link].joint.middle())
            };
            self.description.placements(value_of)[self.link].rotation.inverse() * DVec3::NEG_Z
        };
        // A hand that never tilts carries its tool pointing down, whatever its shape.
        let stays_level = down_at(0.0).dot(down_at(0.3)) > 0.999;
        let outwards = frame.filter(|frame| frame.length() > 1.0).or(mean(&points)).filter(|way| way.length() > 1.0);
        let axis = match outwards {
            Some(outwards) if !stays_level => nearest_axis(outwards),
            _ => nearest_axis(down_at(0.0)),
        };
        let pad = pad_of(&points, axis);
        let end_of_shape =
            mean(&pad).zip(furthest_along(axis, &pad)).map(|(middle, end)| middle.reject_from(axis) + axis * end);
        let tip = frame.or(end_of_shape).unwrap_or_default();
        HandGeometry { link: self.link, tip, axis, across: axis.any_orthonormal_vector(), fingers: None }
    }

    fn with_fingers(&self, driver: usize, frame: Option<DVec3>) -> HandGeometry {
        let description = self.description;
        let joint = &description.links[driver].joint;
        let is_beyond_hand =
            |&link: &usize| description.hangs_from(link, self.link) && description.body_of(link) != self.link;
        let finger_links: Vec<usize> = (0..description.links.len()).filter(is_beyond_hand).collect();
        let is_of_first = |&link: &usize| description.hangs_from(link, driver);
        let is_one_fixed = finger_links.iter().all(is_of_first);
        let at = |value: f64| self.placements(|link| if link == driver { value } else { 0.0 });
        let first_at = |value: f64| self.points(finger_links.iter().copied().filter(is_of_first), &at(value));
        let rest_at = |value: f64| match is_one_fixed {
            true => self.points(self.body(), &at(value)),
            false => self.points(finger_links.iter().copied().filter(|link| !is_of_first(link)), &at(value)),
        };

        // The fingers are shut at the end of the range at which the first is nearer to the other.
        let distance_at = |value: f64| {
            let other = if is_one_fixed { frame.or(mean(&rest_at(value))) } else { mean(&rest_at(value)) };
            mean(&first_at(value)).zip(other).map_or(value, |(first, other)| first.distance(other))
        };
        let [mut shut, mut open] = joint.range;
        if !is_one_fixed && distance_at(shut) > distance_at(open) {
            std::mem::swap(&mut shut, &mut open);
        }
        let root = at(shut)[driver];
        let joint_axis = root.rotation * joint.axis;
        let body_of_finger = mean(&first_at(shut)).or(frame).unwrap_or(root.origin * 2.0);
        let outwards = if joint.motion == JointMotion::Turns { body_of_finger - root.origin } else { body_of_finger };
        let axis = nearest_axis(
            outwards.reject_from(joint_axis).try_normalize().unwrap_or(joint_axis.any_orthonormal_vector()),
        );
        let opening_way = if joint.motion == JointMotion::Turns { joint_axis.cross(axis) } else { joint_axis };
        let across = nearest_axis(opening_way * (open - shut).signum());

        let first = pad_of(&first_at(shut), axis);
        let rest = pad_of(&rest_at(shut), axis);
        let end = furthest_along(axis, &[&first[..], &rest[..]].concat());
        let end = end.or(frame.map(|frame| frame.dot(axis))).unwrap_or(root.origin.dot(axis) + USUAL_FINGER.0);
        let length = end - root.origin.dot(axis);
        let per_finger = if joint.motion == JointMotion::Turns { length.to_radians() } else { 1.0 };
        let gap_per_unit = if is_one_fixed { per_finger } else { 2.0 * per_finger };

        let faces = furthest_along(-across, &first).map(|face| -face).zip(furthest_along(across, &rest));
        let mut tip = mean(&first).or(frame).unwrap_or(root.origin.reject_from(across)).reject_from(axis) + axis * end;
        if let Some((own, other)) = faces {
            let middle = if is_one_fixed { other } else { own.midpoint(other) };
            tip = tip.reject_from(across) + across * middle;
            shut -= (own - other) / gap_per_unit * (open - shut).signum();
        }
        let size = bounds(first.iter().copied()).map(|(low, high)| high - low);
        let fingers = FingerSizes {
            driver,
            shut,
            open,
            span: Mm((open - shut).abs() * gap_per_unit),
            is_one_fixed,
            length: Mm(length),
            width_and_thickness: size.map(|size| (Mm(size.dot(axis.cross(across).abs())), Mm(size.dot(across.abs())))),
        };
        HandGeometry { link: self.link, tip, axis, across, fingers: Some(fingers) }
    }
}
