//! Where the links and the tool are, for given values of the joints.

use std::sync::Arc;

use glam::DVec3;

use crate::{
    base::{
        Channels,
        units::{Deg, Mm, Point},
    },
    model::urdf::{Description, HandGeometry, JointMotion, Placement, UrdfJoint},
};

pub const MOST_JOINTS: usize = 7;

/// The description's own value for each joint from the base outwards: degrees, or millimetres for one that slides.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointValues(pub Channels<f64>);

impl JointValues {
    pub fn lerp(self, other: Self, share: f64) -> Self {
        Self(self.0.into_iter().zip(other.0).map(|(from, to)| from + (to - from) * share).collect())
    }

    /// The furthest that any joint is from its value in `other`.
    pub fn furthest_from(self, other: Self) -> f64 {
        self.0.into_iter().zip(other.0).map(|(own, other)| (own - other).abs()).fold(0.0, f64::max)
    }
}

/// The hand in the table frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct HandPose {
    pub tip: Point,
    /// The direction that the tool points in, and the one in which its fingers open.
    pub axis: DVec3,
    pub across: DVec3,
    /// How far the tip moves, and how far the hand turns in radians, for one degree or millimetre of each joint.
    pub shifts: [DVec3; MOST_JOINTS],
    pub turns: [DVec3; MOST_JOINTS],
    /// The origins of the second and the third joint, and of the hand.
    pub pivots: [Point; 3],
}

impl HandPose {
    /// The tool's angle below the horizontal.
    pub fn pitch(&self) -> Deg {
        Deg::from_radians((-self.axis.z).clamp(-1.0, 1.0).asin())
    }
}

#[derive(Clone, Debug)]
pub struct JointedArm {
    pub description: Arc<Description>,
    pub hand: HandGeometry,
    /// Where the description's root lies in the table frame.
    pub base: Placement,
    /// The links whose joints move the hand, from the base outwards.
    pub drivers: Vec<usize>,
    /// The joints from the root to the hand, each with the number of its driver if it moves.
    path: Vec<(UrdfJoint, Option<usize>)>,
}

impl JointedArm {
    pub fn new(description: Arc<Description>, hand: HandGeometry, base: Placement) -> Self {
        let mut links: Vec<usize> = description.ancestry(hand.link).collect();
        links.reverse();
        let joint = |link: usize| &description.links[link].joint;
        let moves_hand = |&driver: &usize| links.iter().any(|&link| joint(link).driver == driver);
        let drivers: Vec<usize> = description.drivers().filter(moves_hand).collect();
        let number_of = |link: usize| drivers.iter().position(|&driver| driver == joint(link).driver);
        let path = links.iter().map(|&link| (joint(link).clone(), number_of(link))).collect();
        Self { description, hand, base, drivers, path }
    }

    /// Raises the base, and moves the tool's tip along the axes of the hand's link.
    pub fn shift(&mut self, height: Mm, (x, y, z): (Mm, Mm, Mm)) {
        self.base.origin.z += height.0;
        self.hand.tip += DVec3::new(x.0, y.0, z.0);
    }

    pub fn joints(&self) -> impl Iterator<Item = &UrdfJoint> {
        self.drivers.iter().map(|&link| &self.description.links[link].joint)
    }

    /// The link of the first joint, if that turns about an upright axis.
    pub fn turntable(&self) -> Option<usize> {
        let turn = self.hand_at(self.middle(), Mm(0.0)).turns[0].try_normalize()?;
        self.drivers.first().copied().filter(|_| turn.z.abs() > 0.999)
    }

    /// Every joint at the middle of its range.
    pub fn middle(&self) -> JointValues {
        JointValues(self.joints().map(UrdfJoint::middle).collect())
    }

    /// Poses that are spread evenly over this share of each joint's range, and are the same every time.
    pub fn spread_poses(&self, share: f64) -> impl Iterator<Item = JointValues> {
        const PRIMES: [f64; MOST_JOINTS] = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0];
        (0..).map(move |index: u32| {
            let value = |(joint, prime): (&UrdfJoint, f64)| {
                let off_middle = (0.5 + f64::from(index) * prime.sqrt()).fract() - 0.5;
                joint.middle() + off_middle * share * (joint.range[1] - joint.range[0])
            };
            JointValues(self.joints().zip(PRIMES).map(value).collect())
        })
    }

    /// `opening` is the gap between the fingers. If one of them is fixed, their middle moves with it.
    pub fn hand_at(&self, values: JointValues, opening: Mm) -> HandPose {
        let mut pose = HandPose::default();
        let mut placement = self.base;
        for (joint, number) in &self.path {
            placement = placement.then(&joint.placement(number.map_or(0.0, |number| values.0[number])));
            let Some(number) = *number else { continue };
            let axis = placement.rotation * joint.axis * joint.multiplier;
            if joint.motion == JointMotion::Slides {
                pose.shifts[number] += axis;
            } else {
                // The tip's own share of this lever is added below, once the tip is known.
                let turn = axis * 1.0_f64.to_radians();
                pose.turns[number] += turn;
                pose.shifts[number] -= turn.cross(placement.origin);
            }
            if let 1 | 2 = number
                && pose.pivots[number - 1] == Point::default()
            {
                pose.pivots[number - 1] = Point(placement.origin);
            }
        }
        let is_one_fixed = self.hand.fingers.is_some_and(|fingers| fingers.is_one_fixed);
        let to_middle = if is_one_fixed { opening.0 / 2.0 } else { 0.0 };
        pose.tip = Point(placement.place(self.hand.tip + self.hand.across * to_middle));
        pose.axis = placement.rotation * self.hand.axis;
        pose.across = placement.rotation * self.hand.across;
        pose.pivots[2] = Point(placement.origin);
        for (shift, turn) in pose.shifts.iter_mut().zip(pose.turns).take(self.drivers.len()) {
            *shift += turn.cross(pose.tip.0);
        }
        pose
    }

    /// Where every link lies in the table frame, with the fingers so far apart.
    pub fn links_at(&self, values: JointValues, opening: Mm) -> Vec<Placement> {
        let value_of = |link: usize| match (self.drivers.iter().position(|&driver| driver == link), self.hand.fingers) {
            (Some(number), _) => values.0.get(number).copied().unwrap_or_default(),
            (None, Some(fingers)) if fingers.driver == link => {
                fingers.shut + (fingers.open - fingers.shut) * opening.0 / fingers.span.0.max(1.0)
            }
            (None, _) => 0.0,
        };
        let mut placements = self.description.placements(value_of);
        placements.iter_mut().for_each(|placement| *placement = self.base.then(placement));
        placements
    }

    /// No tip is further than this from the base.
    pub fn longest_reach(&self) -> Mm {
        let slide = |joint: &UrdfJoint| match joint.motion {
            JointMotion::Slides => joint.range[0].abs().max(joint.range[1].abs()),
            JointMotion::Fixed | JointMotion::Turns => 0.0,
        };
        Mm(self.path.iter().map(|(joint, _)| joint.origin.origin.length() + slide(joint)).sum::<f64>()
            + self.hand.tip.length())
    }
}
