//! Runs a scene's motion order over the taught positions.

use super::{Phase, Program, Step};
use crate::{
    calibration::ArmCalibration,
    command::{Command, Millis, Pulse},
    document::InputError,
    games::{Slot, Transfer},
    kinematics::{Elbow, Joint, JointAngles, ServoAngles},
    scene::{
        ArmScene,
        arm::{ArmMotion, Order, OrderStep},
        order_named,
    },
    units::{Deg, Mm, Point, Seconds},
};

/// A straight line is sent as joint moves of at most this length.
const LINE_SEGMENT: Mm = Mm(4.0);

#[derive(Clone, Copy, PartialEq)]
enum Timing {
    /// Every joint at the same speed, so they arrive one after another.
    SameSpeed,
    /// All joints arrive at once, after at least this long.
    Together(Seconds),
}

#[derive(Clone, Debug)]
pub struct ArmSequencer {
    calibration: ArmCalibration,
    motion: ArmMotion,
    order: Order,
    parked: JointAngles,
    /// The pose last asked for, before the linkage's limit is allowed for.
    pose: JointAngles,
    program: Program,
    phase: Phase,
    label: String,
}

impl ArmSequencer {
    pub fn new(scene: &ArmScene, calibration: ArmCalibration, order: &str) -> Result<Self, InputError> {
        let parked = calibration.arm.solve(scene.park()).map_err(|why| {
            InputError::new(format!("the calibrated arm cannot park: {why}"), "move `motion.park` in the scene")
        })?;
        Ok(Self {
            order: order_named(&scene.orders, order)?.clone(),
            motion: scene.motion.clone(),
            calibration,
            parked,
            pose: parked,
            program: Program::new(),
            phase: Phase::Approach,
            label: String::new(),
        })
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        let there_and_back = |slot: &Slot| self.clone().transfer(&Transfer { from: slot.clone(), to: slot.clone() });
        self.calibration.taught.keys().try_for_each(|slot| there_and_back(slot).map(drop))
    }

    pub(super) fn start_from(&mut self, pulses: [Pulse; 3]) {
        self.pose = self.calibration.arm.joint_angles(ServoAngles(pulses.map(Pulse::angle)));
    }

    pub fn parked_pulses(&self) -> [Pulse; 3] {
        self.pulses(self.parked)
    }

    pub fn transfer(&mut self, Transfer { from, to }: &Transfer) -> Result<Program, InputError> {
        // A plan that fails must not change where the arm is believed to be.
        let mut plan = self.clone();
        let Order { approach, leave, .. } = &self.order;
        plan.follow(Phase::Approach, approach, from)?;
        plan.switch_suction(Phase::Grip, format!("grip at {from}"), true, self.motion.grip_wait);
        plan.follow(Phase::Carry, leave, from)?;
        plan.follow(Phase::Carry, approach, to)?;
        plan.switch_suction(Phase::Release, format!("release at {to}"), false, self.motion.release_wait);
        plan.follow(Phase::Leave, leave, to)?;
        self.pose = plan.pose;
        Ok(plan.program)
    }

    pub fn park(&mut self) -> Program {
        (self.phase, self.label) = (Phase::Leave, "park".to_owned());
        self.go(self.parked, Timing::Together(Seconds(0.0)));
        self.wait(self.motion.settle);
        std::mem::take(&mut self.program)
    }

    fn follow(&mut self, phase: Phase, steps: &[OrderStep], slot: &Slot) -> Result<(), InputError> {
        let servos = self
            .calibration
            .position(slot)
            .ok_or_else(|| InputError::new(format!("slot `{slot}` has no position"), "add it to the calibration"))?;
        let (taught, tip) = (self.calibration.arm.joint_angles(servos), self.calibration.arm.tip(servos));
        self.phase = phase;
        for step in steps {
            self.label = describe(step, slot);
            let steps_before = self.program.len();
            let mut target = self.pose;
            match step {
                OrderStep::Lift(by) => {
                    target.0[2] = Deg(target.0[2].0.min((taught.0[2] - *by).0));
                    self.go(target, Timing::SameSpeed);
                }
                OrderStep::Move(joints) => {
                    joints.iter().for_each(|&joint| target.0[joint as usize] = taught.0[joint as usize]);
                    self.arrive(target, joints, Timing::SameSpeed);
                }
                OrderStep::Hover(height) => {
                    self.arrive(
                        self.solve(tip.raised(*height))?,
                        &[Joint::Base, Joint::Shoulder],
                        Timing::Together(Seconds(0.0)),
                    );
                }
                OrderStep::Line(height) => self.line(tip.raised(*height))?,
                OrderStep::Wait(time) => {
                    self.wait(*time);
                    continue;
                }
            }
            if self.program.len() > steps_before {
                self.wait(self.motion.settle);
            }
        }
        Ok(())
    }

    fn solve(&self, tip: Point) -> Result<JointAngles, InputError> {
        self.calibration.arm.solve(tip).map_err(|why| {
            InputError::new(
                format!("the step \"{}\" cannot be planned: {why}", self.label),
                "change its height in the order",
            )
        })
    }

    /// Stops `take_up` short of `target` and covers the rest slowly. Each of `joints` then ends on the
    /// same side of its backlash every time, and a token lands too gently to skid.
    fn arrive(&mut self, target: JointAngles, joints: &[Joint], timing: Timing) {
        let take_up = self.order.take_up;
        let mut short = target;
        for &joint in joints {
            // The side that keeps the cup higher.
            let side = if joint == Joint::Elbow { -1.0 } else { 1.0 };
            short.0[joint as usize] = target.0[joint as usize] + take_up * side;
        }
        self.go(short, timing);
        self.go(target, Timing::Together(Seconds(take_up.0 / self.motion.take_up_speed.0)));
    }

    fn line(&mut self, end: Point) -> Result<(), InputError> {
        let start = self.calibration.arm.skeleton(self.pose).tip;
        let length = start.distance(end).0;
        let segments = (length / LINE_SEGMENT.0).ceil().max(1.0);
        for index in 1..=segments as u32 {
            let target = self.solve(Point(start.0.lerp(end.0, f64::from(index) / segments)))?;
            self.go(target, Timing::Together(Seconds(length / segments / self.motion.line_speed.0)));
        }
        Ok(())
    }

    /// The pulses for a pose. Where a lift would open the links too far, the shoulder rises instead.
    fn pulses(&self, mut pose: JointAngles) -> [Pulse; 3] {
        let arm = &self.calibration.arm;
        let yielding = if arm.linkage == Elbow::Parallelogram { Joint::Shoulder } else { Joint::Elbow } as usize;
        pose.0[yielding] = pose.0[yielding] + Deg(arm.linkage_excess(pose).0.max(0.0));
        arm.servo_angles(pose).0.map(Pulse::for_angle)
    }

    fn go(&mut self, target: JointAngles, timing: Timing) {
        let (from, to) = (self.pulses(self.pose), self.pulses(target));
        self.pose = target;
        if from == to {
            return;
        }
        let mut times: [f64; 3] =
            std::array::from_fn(|i| (to[i].angle() - from[i].angle()).0.abs() / self.motion.joint_speed.0);
        if let Timing::Together(least) = timing {
            times = [times.into_iter().fold(least.0, f64::max); 3];
        }
        self.push(Command::Servos { to, over: times.map(|time| Seconds(time).into()) });
    }

    fn switch_suction(&mut self, phase: Phase, label: String, on: bool, wait: Seconds) {
        (self.phase, self.label) = (phase, label);
        self.push(Command::Suction { pump: on, valve: on });
        self.wait(wait);
    }

    fn wait(&mut self, time: Seconds) {
        if Millis::from(time) > Millis(0) {
            self.push(Command::Wait(time.into()));
        }
    }

    fn push(&mut self, command: Command) {
        self.program.push(Step::new(self.phase, &self.label, command));
    }
}

fn describe(step: &OrderStep, slot: &Slot) -> String {
    match step {
        OrderStep::Lift(by) => format!("lift the elbow {by:.0} over {slot}"),
        OrderStep::Move(joints) => {
            let names: Vec<&str> = joints.iter().map(|joint| joint.name()).collect();
            format!("move {} to {slot}", names.join(" + "))
        }
        OrderStep::Hover(height) => format!("hover {height:.0} over {slot}"),
        OrderStep::Line(height) => format!("line to {height:.0} over {slot}"),
        OrderStep::Wait(time) => format!("wait {time:.2} at {slot}"),
    }
}
