//! The poses on the way from one pose to another.
//!
//! Each is solved for from a blend of the two ends. The tool's tilt so changes evenly, and an arm with joints to spare
//! arrives in the very pose that was asked for.

use glam::DVec3;

use crate::{
    base::units::{Deg, Mm, Point},
    control::motion::arc::arc,
    model::kinematics::{ArmSolver, JointValues, TipAim},
};

/// A straight line is sent as joint moves of at most this length.
const LINE_SEGMENT: Mm = Mm(4.0);
/// A tool that is less than this below the height of its sweep gets there on the way.
const NEGLIGIBLE_RISE: Mm = Mm(2.0);
/// A joint that would go further than this from the blend of the two ends has changed to another branch.
const OFF_THE_BRANCH: f64 = 45.0;
/// An arm that is unfolded, and not swept, stops at this many poses.
const UNFOLDING_POSES: u32 = 12;
/// A tool that is turned further than this from how it is to be held belongs to an arm that is folded up.
const FOLDED: Deg = Deg(50.0);
/// A joint that moves the tool by only so many millimetres a degree would tilt it more than shift it.
const SHORT_LEVER: f64 = 0.5;
/// A joint that shifts the tool alone goes no further than this, in degrees or millimetres.
const LONGEST_SHIFT: f64 = 8.0;

#[derive(Clone, Copy)]
pub(super) struct Paths<'a> {
    pub solver: &'a ArmSolver,
    pub opening: Mm,
}

impl Paths<'_> {
    pub fn tip_at(self, pose: JointValues) -> Point {
        self.solver.arm.hand_at(pose, self.opening).tip
    }

    fn near(self, tip: Point, like: JointValues) -> Option<JointValues> {
        let pose = self.solver.pose_like(TipAim { tip, opening: self.opening }, like)?;
        (pose.furthest_from(like) < OFF_THE_BRANCH).then_some(pose)
    }

    /// A pose for each of `points` but the first, which are spread evenly between the two ends.
    fn through(self, points: &[Point], start: JointValues, end: JointValues) -> Option<Vec<JointValues>> {
        let last = points.len() - 1;
        let between = (1..last).map(|index| self.near(points[index], start.lerp(end, index as f64 / last as f64)));
        between.chain([Some(end)]).collect()
    }

    /// The poses of a straight line, and the length of each of its segments.
    pub fn straight(self, start: JointValues, end: JointValues) -> Option<(Vec<JointValues>, Mm)> {
        let [from, to] = [start, end].map(|pose| self.tip_at(pose));
        let segments = (from.distance(to).0 / LINE_SEGMENT.0).ceil().max(1.0);
        let points: Vec<Point> =
            (0..=segments as u32).map(|index| Point(from.0.lerp(to.0, f64::from(index) / segments))).collect();
        Some((self.through(&points, start, end)?, from.distance(to) * segments.recip()))
    }

    /// The pose straight over another at this height, or that pose itself if it is as high.
    fn raised_to(self, pose: JointValues, height: Mm) -> Option<JointValues> {
        let tip = self.tip_at(pose);
        if height - tip.height() <= NEGLIGIBLE_RISE {
            return Some(pose);
        }
        let aim = TipAim { tip: Point::on_table(tip.flat()).raised(height), opening: self.opening };
        self.solver.roomy_pose_like(aim, pose)
    }

    /// Straight up to the height of the end, and then round the base to it.
    pub fn across(self, start: JointValues, end: JointValues) -> Option<Vec<JointValues>> {
        let raised = self.raised_to(start, self.tip_at(end).height())?;
        let (mut poses, _) = self.straight(start, raised)?;
        poses.extend(self.through(&arc(self.tip_at(raised), self.tip_at(end)), raised, end)?);
        Some(poses)
    }

    /// From any pose at all to another, keeping the tool at least at `height` on the way.
    pub fn over(self, start: JointValues, end: JointValues, height: Mm) -> Vec<JointValues> {
        let [from, to] = [start, end].map(|pose| self.solver.arm.hand_at(pose, self.opening));
        let swept = || {
            let is_far = from.tip.flat_distance(to.tip) > LINE_SEGMENT;
            let over_end = if is_far { self.raised_to(end, height)? } else { end };
            Some([self.across(start, over_end)?, self.straight(over_end, end)?.0].concat())
        };
        let is_folded = (from.pitch() - to.pitch()).0.abs() > FOLDED.0;
        if !is_folded && let Some(poses) = swept() {
            return poses;
        }
        // The joints all turn evenly, and the tool is lifted wherever that would let it dip.
        let unfolding = |index: u32| {
            let pose = start.lerp(end, f64::from(index) / f64::from(UNFOLDING_POSES));
            let tip = self.tip_at(pose);
            self.near(Point::on_table(tip.flat()).raised(height.max(tip.height())), pose).unwrap_or(pose)
        };
        (0..UNFOLDING_POSES).map(unfolding).chain([end]).collect()
    }

    /// The pose with the tool shifted by some millimetres, by the one joint that moves it most nearly that way.
    pub fn shifted_by_one_joint(self, mut pose: JointValues, by: DVec3) -> JointValues {
        let shifts = self.solver.arm.hand_at(pose, self.opening).shifts;
        let along = |number: usize| shifts[number].dot(by.normalize_or_zero());
        let fitness = |&number: &usize| along(number).abs() / (shifts[number].length() + SHORT_LEVER);
        if let Some(number) = (0..pose.0.len()).max_by(|a, b| fitness(a).total_cmp(&fitness(b))) {
            pose.0[number] += (by.length() / along(number)).clamp(-LONGEST_SHIFT, LONGEST_SHIFT);
        }
        self.solver.clamped(pose)
    }

    /// The pose with every joint this much further to the side that raises the tool.
    pub fn higher_by(self, mut pose: JointValues, by: Deg) -> JointValues {
        let shifts = self.solver.arm.hand_at(pose, self.opening).shifts;
        for (value, shift) in pose.0.iter_mut().zip(shifts) {
            // A joint that moves the tool only sideways always takes the same side.
            *value += if shift.z < -0.1 * shift.length() { -by.0 } else { by.0 };
        }
        self.solver.clamped(pose)
    }
}
