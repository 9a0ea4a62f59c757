//! The moves that an owner asks for while an arm is set up and taught.

use super::{ArmPlanner, widest_for};
use crate::{
    base::{
        document::InputError,
        units::{Deg, Mm, Seconds},
    },
    control::{
        command::Command,
        motion::{
            Phase, Planner, Program, Step,
            legs::{Leg, Pace, high_side},
        },
    },
    model::{
        kinematics::{Joint, JointAngles, ServoAngles},
        scene::OrderStep,
    },
};

/// How far past the believed limit of the links a jog may go, since before a fit that belief is rough.
const JOG_SLACK: Deg = Deg(15.0);

/// An owner judges a jog by where the arm comes to rest, which takes a servo about this long.
const JOG_SETTLE: Seconds = Seconds(0.3);
/// A jog to another slot lifts the tool by this angle, or to this far over the pieces if that is more.
const FAR_JOG_ANGLE: Deg = Deg(8.0);
const FAR_JOG_HEIGHT: Mm = Mm(10.0);
/// The time for a wiggle's way out, for the pause there, and for the way back.
#[cfg(feature = "window")]
const WIGGLE_TIME: Seconds = Seconds(0.7);

impl ArmPlanner {
    /// Goes to a pose for teaching, arriving from the same side as a game does. `is_far` lifts the tool clear first.
    pub(super) fn jog_to(&mut self, servos: ServoAngles, is_far: bool) -> Result<Program, InputError> {
        let arm = &self.calibration.arm;
        let target = self.calibration.arm.joint_angles(servos);
        if arm.linkage_excess(target).0.abs() > JOG_SLACK.0 {
            return Err(InputError::new("the links are at their limit", "jog the other way"));
        }
        if arm.mounts().zip(servos.0).any(|((_, mount), angle)| angle < mount.limits.0 || angle > mount.limits.1) {
            return Err(InputError::new(
                "a servo is at its stop",
                "jog the other way, or widen its `limits` in the scene",
            ));
        }
        self.widest = widest_for(arm, target);
        self.phase = Phase::Approach;
        self.label = "jog".to_owned();
        if let Some(program) = self.jog_from_above(target, is_far) {
            return Ok(program);
        }
        let is_on_the_way = |joint: Joint| (self.pose.0[joint] - target.0[joint]).0 * high_side(joint) > -0.01;
        if is_far || !Joint::ALL.into_iter().all(is_on_the_way) {
            let lifter = self.lifting_joint();
            let over_tokens = Deg::from_radians(
                (self.lifting.table.pieces.tallest() + FAR_JOG_HEIGHT).0 / self.calibration.arm.forearm.0,
            );
            let lift = self.lifting.order.take_up.on_joint()
                + Deg(if is_far { FAR_JOG_ANGLE.0.max(over_tokens.0) } else { 0.0 });
            let mut lifted = Leg::to(Pace::Lift, target, &[lifter]).end_from(self.pose);
            lifted.0[lifter] = lifted.0[lifter] + lift * high_side(lifter);
            self.go(lifted, Pace::SameSpeed);
            let others: Vec<Joint> = Joint::ALL.into_iter().filter(|&joint| joint != lifter).collect();
            for joints in [&others[..], &[lifter]] {
                self.arrival(target, joints, joints, Pace::SameSpeed).iter().for_each(|leg| self.take(leg));
            }
        } else {
            self.go(target, Pace::SameSpeed);
        }
        self.wait(self.jog_settle());
        Ok(std::mem::take(&mut self.program))
    }

    fn jog_settle(&self) -> Seconds {
        Seconds(self.motion.settle.0.max(JOG_SETTLE.0))
    }

    /// An order that ends in a line leaves each joint on another side of its dead band than a plain jog would, so a
    /// jog takes that way too. None for any other order, or where the arm cannot go higher.
    fn jog_from_above(&mut self, target: JointAngles, is_far: bool) -> Option<Program> {
        let arm = &self.calibration.arm;
        let order = &self.lifting.order;
        order.approach.iter().find(|step| matches!(step, OrderStep::Line(_)))?;
        let here = arm.skeleton(self.pose).tip;
        let there = arm.skeleton(target).tip;
        let mut plan = self.clone();
        let over_pieces = self.lifting.table.pieces.tallest() + FAR_JOG_HEIGHT;
        let mut leave = order.leave.clone();
        let mut approach = order.approach.clone();
        if order.clearance.is_some() && is_far {
            leave = vec![OrderStep::Line((over_pieces - here.height()).max(Mm(0.0)))];
            approach = vec![OrderStep::Hover((over_pieces - there.height()).max(Mm(0.0))), OrderStep::Line(Mm(0.0))];
        }
        // The tool is lifted only from among the pieces, since a lift from higher up may be out of reach.
        if here.height() >= over_pieces {
            leave.clear();
        }
        let way_out = leave.iter().map(|step| (step, self.pose, here));
        for (step, pose, tip) in way_out.chain(approach.iter().map(|step| (step, target, there))) {
            let legs = plan.legs_of(step, pose, tip).ok()?;
            if !legs.iter().all(|leg| arm.is_within_limits(leg.end_from(plan.pose))) {
                return None;
            }
            legs.iter().for_each(|leg| plan.take(leg));
        }
        plan.go(target, Pace::SameSpeed);
        plan.wait(self.jog_settle());
        self.pose = target;
        Some(plan.program)
    }

    /// Turns one joint from the parked pose, the way that lifts the tool, and back.
    #[cfg(feature = "window")]
    pub(super) fn wiggle_joint(&mut self, channel: usize) -> Program {
        let parked = self.pulses(self.parked);
        let Some((joint, mount)) = self.calibration.arm.mounts().nth(channel) else { return Program::new() };
        let turn = crate::control::motion::planners::WIGGLE_TURN * high_side(joint) * mount.gain.0;
        let angle = mount.scale().angle(parked[channel]) + turn;
        let mut aside = parked;
        let over = parked.map(|_| WIGGLE_TIME.into());
        aside[channel] = mount.scale().pulse(Deg(angle.0.clamp(mount.limits.0.0, mount.limits.1.0)));
        let commands = [
            Command::Servos { to: aside, over },
            Command::Wait(WIGGLE_TIME.into()),
            Command::Servos { to: parked, over },
        ];
        let steps = commands.map(|command| Step::new(Phase::Approach, &format!("move the {joint}"), command));
        self.park().into_iter().chain(steps).collect()
    }
}
