//! Inverse kinematics by damped least squares. The tip's place comes first, and the tool's direction second.
//!
//! Every search starts from a pose that is near, and takes small steps, so it stays on that pose's branch.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use nalgebra::{Matrix6, Vector6};

use super::forward::{HandPose, JointValues, JointedArm, MOST_JOINTS};
use crate::base::units::{Deg, Mm, Point};

const REACHED: Mm = Mm(0.005);
/// How many millimetres of the tip a radian of the tool's direction is worth: at first, and then while the tip is
/// brought home.
const DIRECTION_WEIGHTS: [f64; 3] = [60.0, 4.0, 0.0];
const MOST_STEPS: usize = 40;
/// No joint moves further in one step, in degrees or millimetres.
const LONGEST_STEP: f64 = 20.0;
const DAMPING: f64 = 0.003;
/// A tool that cannot stay upright leans outwards in these steps, or failing that a little inwards.
const TILT_STEP: Deg = Deg(3.0);
const MOST_TILT_STEPS: i32 = 30;
const MOST_STEPS_INWARDS: i32 = 8;
/// A pose has room if every joint is this far from its limits, and the tip could still go this much further out. A
/// straight elbow has no such room, and there the least move of the tip would whip the joints about.
const ROOM_AT_JOINT: f64 = 5.0;
const ROOM_AT_TIP: Mm = Mm(8.0);
const DIRECTION_MET: Deg = Deg(1.5);
const STARTING_POSES: usize = 24;

/// Where the tip should be, with the fingers so far apart.
#[derive(Clone, Copy, Debug)]
pub struct TipAim {
    pub tip: Point,
    pub opening: Mm,
}

/// How the tool should point, and how its fingers should lie.
#[derive(Clone, Copy)]
struct Bearing {
    axis: DVec3,
    across: DVec3,
}

impl Bearing {
    fn of(hand: &HandPose) -> Self {
        Self { axis: hand.axis, across: hand.across }
    }

    fn turned(self, rotation: DQuat) -> Self {
        Self { axis: rotation * self.axis, across: rotation * self.across }
    }
}

#[derive(Clone, Debug)]
pub struct ArmSolver {
    pub arm: Arc<JointedArm>,
    /// The values that each joint may take.
    pub ranges: Vec<[f64; 2]>,
    /// Whether the arm can tilt its tool, and turn its fingers, while the tip stays where it is.
    can_tilt: bool,
    can_roll: bool,
}

fn outwards_at(tip: Point) -> DVec3 {
    tip.flat().normalize_or(glam::DVec2::X).extend(0.0)
}

/// The turn that leans a hanging tool outwards at this place.
fn lean(tip: Point, by: Deg) -> DQuat {
    DQuat::from_axis_angle(outwards_at(tip).cross(DVec3::Z), by.radians())
}

impl ArmSolver {
    pub fn new(arm: Arc<JointedArm>, ranges: Vec<[f64; 2]>) -> Self {
        let free = Self { arm, ranges, can_tilt: true, can_roll: true };
        let can_turn = |solver: Self, about: fn(&HandPose) -> DVec3| {
            let turns_in = |pose: JointValues| {
                let hand = solver.arm.hand_at(pose, Mm(0.0));
                let bearing = Bearing::of(&hand).turned(DQuat::from_axis_angle(about(&hand), 5.0_f64.to_radians()));
                solver.meet(TipAim { tip: hand.tip, opening: Mm(0.0) }, bearing, pose).is_some()
            };
            solver.arm.spread_poses(0.6).take(9).filter(|&pose| turns_in(pose)).count() > 4
        };
        let can_tilt = can_turn(Self { can_roll: false, ..free.clone() }, |hand| outwards_at(hand.tip).cross(DVec3::Z));
        let can_roll =
            free.arm.hand.fingers.is_some() && can_turn(Self { can_tilt: false, ..free.clone() }, |hand| hand.axis);
        Self { can_tilt, can_roll, ..free }
    }

    /// The pose that all others are found from, which settles the branch. Of the ways to reach `aim` with the tool at
    /// `pitch`, it is the most upright, with its elbow high and its joints near their middles.
    pub fn home_pose(&self, aim: TipAim, pitch: Deg) -> Option<JointValues> {
        let outwards = outwards_at(aim.tip);
        let hanging = Bearing { axis: DVec3::NEG_Z, across: DVec3::Z.cross(outwards) };
        let bearing = hanging.turned(lean(aim.tip, Deg(90.0) - pitch));
        let cost = |&pose: &JointValues| {
            let hand = self.arm.hand_at(pose, aim.opening);
            let off_middle = |(value, [least, most]): (f64, &[f64; 2])| ((value - least) / (most - least) - 0.5).abs();
            let cramp: f64 = pose.0.into_iter().zip(&self.ranges).map(off_middle).sum();
            let lack_of_room = (ROOM_AT_JOINT - self.room_at(pose)).max(0.0);
            let elbow_height = hand.pivots[1].height().0 / self.arm.longest_reach().0;
            hand.axis.angle_between(bearing.axis).to_degrees() + 20.0 * cramp + 4.0 * lack_of_room
                - 100.0 * elbow_height
        };
        let starts = self.arm.spread_poses(0.9).take(STARTING_POSES);
        starts.filter_map(|start| self.roomiest(aim, bearing, start)).min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    /// A pose for a slot: on the branch of `home`, with the tool as near to `pitch` as leaves the joints some room.
    pub fn upright_pose(&self, aim: TipAim, pitch: Deg, home: JointValues) -> Option<JointValues> {
        let hanging = Bearing { axis: DVec3::NEG_Z, across: DVec3::Z.cross(outwards_at(aim.tip)) };
        self.roomiest(aim, hanging.turned(lean(aim.tip, Deg(90.0) - pitch)), home)
    }

    /// A pose with the tool held as in `like`, or leaning as little further as leaves the joints some room.
    pub fn roomy_pose_like(&self, aim: TipAim, like: JointValues) -> Option<JointValues> {
        self.roomiest(aim, self.bearing_like(aim, like), like)
    }

    /// A pose with the tool held as nearly as it can be as in `like`.
    pub fn pose_like(&self, aim: TipAim, like: JointValues) -> Option<JointValues> {
        self.reach(aim, self.bearing_like(aim, like), like)
    }

    /// Whether the tip can be brought to a point, with the tool in any direction.
    pub fn can_reach(&self, tip: Point) -> bool {
        let aim = TipAim { tip, opening: Mm(0.0) };
        let any = Bearing { axis: DVec3::NEG_Z, across: DVec3::Y };
        self.arm.spread_poses(0.9).take(3).any(|start| self.descend(aim, any, 0.0, start).1.tip.distance(tip) < REACHED)
    }

    /// The bearing of the pose `like`, turned about the base as far as the aim lies from it.
    fn bearing_like(&self, aim: TipAim, like: JointValues) -> Bearing {
        let hand = self.arm.hand_at(like, aim.opening);
        let swing = outwards_at(hand.tip).truncate().angle_to(outwards_at(aim.tip).truncate());
        Bearing::of(&hand).turned(DQuat::from_rotation_z(swing))
    }

    fn roomiest(&self, aim: TipAim, bearing: Bearing, start: JointValues) -> Option<JointValues> {
        let plain = self.reach(aim, bearing, start)?;
        if !self.can_tilt {
            return Some(plain);
        }
        let further = TipAim { tip: Point(aim.tip.0 + outwards_at(aim.tip) * ROOM_AT_TIP.0), ..aim };
        let with_room = |steps: i32| {
            let bearing = bearing.turned(lean(aim.tip, TILT_STEP * f64::from(steps)));
            let pose = self.meet(aim, bearing, start).filter(|&pose| self.room_at(pose) >= ROOM_AT_JOINT)?;
            self.meet(further, bearing, pose).and(Some(pose))
        };
        // Even with no room, the tool has to lean as far as it does in the plain pose.
        let least =
            (self.arm.hand_at(plain, aim.opening).axis.angle_between(bearing.axis) / TILT_STEP.radians()) as i32;
        let both_ways = |steps: i32| {
            [steps, -steps].into_iter().take(if (1..=MOST_STEPS_INWARDS).contains(&steps) { 2 } else { 1 })
        };
        ((least - 1).max(0)..=MOST_TILT_STEPS).flat_map(both_ways).find_map(with_room).or(Some(plain))
    }

    /// How far the joint that is nearest to a limit is from it.
    fn room_at(&self, pose: JointValues) -> f64 {
        let room = |(value, [least, most]): (f64, &[f64; 2])| (value - least).min(most - value);
        pose.0.into_iter().zip(&self.ranges).map(room).fold(f64::MAX, f64::min)
    }

    /// A pose that has both the tip's place and the bearing, as far as this arm has a say in that.
    fn meet(&self, aim: TipAim, bearing: Bearing, start: JointValues) -> Option<JointValues> {
        let (near, hand) = self.descend(aim, bearing, DIRECTION_WEIGHTS[0], start);
        if self.turn_to(bearing, &hand).length() > DIRECTION_MET.radians() {
            return None;
        }
        let (pose, hand) = self.descend(aim, bearing, 0.0, near);
        let is_met =
            hand.tip.distance(aim.tip) < REACHED && self.turn_to(bearing, &hand).length() < DIRECTION_MET.radians();
        is_met.then_some(pose)
    }

    /// A pose that has the tip's place, at whatever cost to the bearing.
    fn reach(&self, aim: TipAim, bearing: Bearing, start: JointValues) -> Option<JointValues> {
        let mut pose = start;
        for weight in DIRECTION_WEIGHTS {
            let hand;
            (pose, hand) = self.descend(aim, bearing, weight, pose);
            if hand.tip.distance(aim.tip) < REACHED {
                return Some(pose);
            }
        }
        None
    }

    /// The turn that would give the hand its bearing, less what this arm has no say in.
    fn turn_to(&self, bearing: Bearing, hand: &HandPose) -> DVec3 {
        let mut turn = DVec3::ZERO;
        if self.can_tilt {
            turn += hand.axis.cross(bearing.axis).normalize_or_zero() * hand.axis.angle_between(bearing.axis);
        }
        if self.can_roll {
            // Fingers are as good either way round.
            let along = hand.across.dot(bearing.across);
            turn += hand.axis * (hand.across.cross(bearing.across).dot(hand.axis) * along.signum()).atan2(along.abs());
        }
        turn
    }

    /// Steps towards the least error, until the steps are next to nothing.
    fn descend(&self, aim: TipAim, bearing: Bearing, weight: f64, start: JointValues) -> (JointValues, HandPose) {
        let mut pose = self.clamped(start);
        let mut hand = self.arm.hand_at(pose, aim.opening);
        let error_of = |hand: &HandPose| stacked(aim.tip.0 - hand.tip.0, self.turn_to(bearing, hand) * weight);
        let mut error = error_of(&hand);
        let mut damping = DAMPING;
        for _ in 0..MOST_STEPS {
            if error.norm() < REACHED.0 / 2.0 {
                break;
            }
            let next = self.step(pose, &hand, error, weight, damping);
            let next_hand = self.arm.hand_at(next, aim.opening);
            let next_error = error_of(&next_hand);
            let stride = next.furthest_from(pose);
            if next_error.norm() < error.norm() {
                (pose, hand, error) = (next, next_hand, next_error);
                damping = DAMPING.max(damping / 4.0);
            } else {
                damping *= 16.0;
            }
            if stride < (error.norm() * 0.005).clamp(1e-4, 0.1) {
                break;
            }
        }
        (pose, hand)
    }

    fn step(&self, pose: JointValues, hand: &HandPose, error: Vector6<f64>, weight: f64, damping: f64) -> JointValues {
        let mut columns = [Vector6::zeros(); MOST_JOINTS];
        for (number, column) in columns.iter_mut().enumerate().take(pose.0.len()) {
            let roll = hand.turns[number].project_onto_normalized(hand.axis);
            let tilt = hand.turns[number] - roll;
            let counted = tilt * f64::from(u8::from(self.can_tilt)) + roll * f64::from(u8::from(self.can_roll));
            *column = stacked(hand.shifts[number], counted * weight);
        }
        // A joint that stands at a limit and would be pushed past it is left out, so that the others make up for it.
        loop {
            let products = columns[..pose.0.len()].iter().map(|column| column * column.transpose());
            let Some(root) = products.fold(Matrix6::identity() * damping, |sum, more| sum + more).cholesky() else {
                return pose;
            };
            let pull = root.solve(&error);
            let moves = columns.map(|column| column.dot(&pull));
            let is_blocked = |&number: &usize| {
                let [least, most] = self.ranges[number];
                (pose.0[number] <= least && moves[number] < 0.0) || (pose.0[number] >= most && moves[number] > 0.0)
            };
            if let Some(blocked) = (0..pose.0.len()).find(is_blocked) {
                columns[blocked] = Vector6::zeros();
                continue;
            }
            let share = LONGEST_STEP / moves.iter().fold(LONGEST_STEP, |longest, by| longest.max(by.abs()));
            return self
                .clamped(JointValues(pose.0.into_iter().zip(moves).map(|(value, by)| value + by * share).collect()));
        }
    }

    pub fn clamped(&self, pose: JointValues) -> JointValues {
        JointValues(
            pose.0.into_iter().zip(&self.ranges).map(|(value, &[least, most])| value.max(least).min(most)).collect(),
        )
    }
}

fn stacked(shift: DVec3, turn: DVec3) -> Vector6<f64> {
    Vector6::new(shift.x, shift.y, shift.z, turn.x, turn.y, turn.z)
}
