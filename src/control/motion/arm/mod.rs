//! Runs a scene's motion order over the taught positions.

mod centring;
mod sighted;

use super::{
    Phase, Program, Step,
    grasp::Grasp,
    legs::{Leg, Pace, Route, Routes, high_side},
};
use crate::{
    base::{
        Channels,
        document::InputError,
        units::{Deg, Mm, Point, Seconds},
    },
    control::command::{Command, Millis},
    games::{Layout, Slot, Transfer, stacks::height_of, tictactoe::Store},
    model::{
        Pulse, PulseScale,
        calibration::ArmCalibration,
        kinematics::{ArmModel, Elbow, Joint, JointAngles, ServoAngles},
        scene::{
            ArmScene,
            arm::{ArmMotion, Order, OrderStep},
            order_named,
        },
    },
};

/// A straight line is sent as joint moves of at most this length.
const LINE_SEGMENT: Mm = Mm(4.0);
/// How far past the believed limit of the links a jog may go, since before a fit that belief is rough.
const JOG_SLACK: Deg = Deg(15.0);
/// An owner judges a jog by where the arm comes to rest, which takes a servo about this long.
const JOG_SETTLE: Seconds = Seconds(0.3);
const LANDING_TIME: Seconds = Seconds(0.08);
const LINKAGE_MARGIN: Deg = Deg(5.0);
/// A jog to another slot lifts the tool by this angle, or this far over the tokens if that is more.
const FAR_JOG_LIFT: (Deg, Mm) = (Deg(8.0), Mm(10.0));

#[derive(Clone, Debug)]
pub struct ArmSequencer {
    calibration: ArmCalibration,
    motion: ArmMotion,
    order: Order,
    thickness: Mm,
    has_stacks: bool,
    /// From the centre of a round tool to that of a round token which it touches with its side.
    tool_to_token: Option<Mm>,
    scales: Vec<PulseScale>,
    grasp: Grasp,
    is_gripping: bool,
    parked: JointAngles,
    /// The pose last asked for, before the linkage's limit is allowed for.
    pose: JointAngles,
    /// The widest that the links are opened on the way to the pose aimed at.
    widest: Deg,
    program: Program,
    phase: Phase,
    label: String,
}

impl ArmSequencer {
    pub fn new(scene: &ArmScene, calibration: ArmCalibration, order: &str) -> Result<Self, InputError> {
        let parked = calibration.arm.solve(scene.park()).map_err(|why| {
            InputError::new(format!("the calibrated arm cannot park: {why}"), "move `motion.park` in the scene")
        })?;
        let widest = widest_for(&calibration.arm, parked);
        let mut order = order_named(&scene.orders, order)?.clone();
        // It leaves as it has landed.
        if let (Some(&OrderStep::Land(height)), Some(OrderStep::Lift(_))) = (order.approach.last(), order.leave.first())
        {
            order.leave.insert(0, OrderStep::Land(height));
        }
        Ok(Self {
            order,
            motion: scene.motion.clone(),
            thickness: scene.tokens.thickness,
            has_stacks: scene.layout.tokens == Store::Stacks,
            tool_to_token: scene.tool_to_token(),
            scales: scene.channels().iter().map(|channel| channel.scale).collect(),
            grasp: Grasp::of(scene),
            is_gripping: false,
            calibration,
            parked,
            pose: parked,
            widest,
            program: Program::new(),
            phase: Phase::Approach,
            label: String::new(),
        })
    }

    pub(super) fn validate(&self) -> Result<(), InputError> {
        let there_and_back =
            |slot: &Slot| self.clone().transfer(&Transfer { from: slot.clone(), to: slot.clone() }, &Layout::new());
        self.calibration
            .taught
            .keys()
            .chain(self.calibration.proposed.keys())
            .try_for_each(|slot| there_and_back(slot).map(drop))
    }

    pub(super) fn start_from(&mut self, pulses: Channels<Pulse>) {
        let angles = self.scales.iter().zip(pulses).map(|(scale, pulse)| scale.angle(pulse));
        self.pose = self.calibration.arm.joint_angles(ServoAngles(angles.collect()));
    }

    pub fn parked_pulses(&self) -> Channels<Pulse> {
        self.pulses(self.parked)
    }

    pub(super) fn drops_at_a_halt(&self) -> bool {
        matches!(self.grasp, Grasp::Magnet)
    }

    /// Frees a piece, with the arm staying where `pulses` put it.
    pub(super) fn let_go(&self, pulses: Channels<Pulse>) -> Command {
        self.tool_command(pulses, false)
    }

    pub fn transfer(&mut self, Transfer { from, to }: &Transfer, layout: &Layout) -> Result<Program, InputError> {
        let under = |slot| self.thickness * height_of(layout, slot).saturating_sub((slot == from).into()) as f64;
        let (start, goal) = ((from, under(from)), (to, under(to) - self.grasp.set_down()));
        // A plan that fails must not change where the arm is believed to be.
        let mut plan = self.clone();
        let tallest = layout.iter().map(|(slot, _)| under(slot) - self.thickness).fold(Mm(0.0), Mm::max);
        let [at_start, at_goal] = [from, to].map(|slot| self.order_raised(tallest - under(slot)));
        plan.follow(Phase::Approach, &at_start.approach, start)?;
        plan.work_tool(Phase::Grip, format!("grip at {from}"), true, self.motion.grip_wait);
        plan.follow(Phase::Carry, &at_start.leave, start)?;
        plan.follow(Phase::Carry, &at_goal.approach, goal)?;
        plan.work_tool(Phase::Release, format!("release at {to}"), false, self.motion.release_wait);
        plan.follow(Phase::Leave, &at_goal.leave, goal)?;
        self.pose = plan.pose;
        Ok(plan.program)
    }

    /// An order's heights clear one token, and a stack in the way is taller `by` so much.
    fn order_raised(&self, by: Mm) -> Order {
        let mut order = self.order.clone();
        for step in order.approach.iter_mut().chain(&mut order.leave).filter(|_| self.has_stacks) {
            if let OrderStep::Hover(height) | OrderStep::Line(height) = step
                && *height > Mm(0.0)
            {
                *height = *height + by.max(Mm(0.0));
            }
        }
        order
    }

    /// Goes to a pose for teaching, arriving from the same side as a game does. `is_far` lifts the tool clear first.
    pub fn jog(&mut self, servos: ServoAngles, is_far: bool) -> Result<Program, InputError> {
        let (arm, target) = (&self.calibration.arm, self.calibration.arm.joint_angles(servos));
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
        if let Some(program) = self.jog_from_above(target) {
            return Ok(program);
        }
        let is_on_the_way = |joint: Joint| (self.pose.0[joint] - target.0[joint]).0 * high_side(joint) > -0.01;
        if is_far || !Joint::ALL.into_iter().all(is_on_the_way) {
            let lifter = self.lifting_joint();
            let over_tokens = Deg::from_radians((self.thickness + FAR_JOG_LIFT.1).0 / self.calibration.arm.forearm.0);
            let lift = self.order.take_up + Deg(if is_far { FAR_JOG_LIFT.0.0.max(over_tokens.0) } else { 0.0 });
            let mut lifted = Leg::to(Pace::Lift, target, &[lifter]).end_from(self.pose);
            lifted.0[lifter] = lifted.0[lifter] + lift * high_side(lifter);
            self.go(lifted, Pace::SameSpeed);
            let others: Vec<Joint> = Joint::ALL.into_iter().filter(|&joint| joint != lifter).collect();
            for joints in [&others[..], &[lifter]] {
                self.arrival(target, (joints, joints), Pace::SameSpeed).iter().for_each(|leg| self.take(leg));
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
    fn jog_from_above(&mut self, target: JointAngles) -> Option<Program> {
        let (arm, Order { approach, leave, .. }) = (&self.calibration.arm, &self.order);
        approach.iter().find(|step| matches!(step, OrderStep::Line(_)))?;
        let (here, there, mut plan) = (arm.skeleton(self.pose).tip, arm.skeleton(target).tip, self.clone());
        // Only from among the tokens, since a lift from higher up may be out of reach.
        let is_low = here.height() < self.thickness + FAR_JOG_LIFT.1;
        let way_out = leave.iter().filter(|_| is_low).map(|step| (step, self.pose, here));
        for (step, pose, tip) in way_out.chain(approach.iter().map(|step| (step, target, there))) {
            let legs = plan.legs_of(step, pose, tip).ok()?;
            legs.iter().all(|leg| arm.is_within_limits(leg.end_from(plan.pose))).then_some(())?;
            legs.iter().for_each(|leg| plan.take(leg));
        }
        plan.go(target, Pace::SameSpeed);
        plan.wait(self.jog_settle());
        self.pose = target;
        Some(plan.program)
    }

    pub fn park(&mut self) -> Program {
        self.phase = Phase::Leave;
        self.label = "park".to_owned();
        self.go(self.parked, Pace::Together(Seconds(0.0)));
        if !self.program.is_empty() {
            self.wait(self.motion.settle);
        }
        std::mem::take(&mut self.program)
    }

    /// The legs to and from each of `slots`. None if they depend on where the arm comes from.
    pub fn routes(&self, slots: &[Slot]) -> Result<Option<Routes>, InputError> {
        let first_over_slot =
            self.order.approach.iter().find(|step| matches!(step, OrderStep::Hover(_) | OrderStep::Line(_)));
        if matches!(first_over_slot, Some(OrderStep::Line(_))) {
            return Ok(None);
        }
        let route = |slot, rise| {
            let mut plan = self.clone();
            let approach = plan.follow(Phase::Approach, &self.order.approach, (slot, rise))?;
            let leave = plan.follow(Phase::Leave, &self.order.leave, (slot, rise))?;
            Ok(Route { approach, leave, widest: plan.widest })
        };
        let all = |rise| slots.iter().map(|slot| route(slot, rise)).collect::<Result<_, InputError>>();
        let set_down = self.grasp.set_down();
        Ok(Some(Routes {
            taking: all(Mm(0.0))?,
            putting: if set_down > Mm(0.0) { all(set_down * -1.0)? } else { Vec::new() },
            parked: self.parked,
            yielding: self.yielding_joint(),
            fingers: self.grasp.pulse(false).zip(self.grasp.pulse(true)),
        }))
    }

    /// `rise` is how far over the taught pose it aims, as for a pile. Returns the legs that it took.
    fn follow(&mut self, phase: Phase, steps: &[OrderStep], (slot, rise): (&Slot, Mm)) -> Result<Vec<Leg>, InputError> {
        let servos = self.calibration.position(slot).ok_or_else(|| {
            InputError::new(format!("slot `{slot}` has no position"), "teach it, or run `boardtwin calibrate fit`")
        })?;
        let tip = self.calibration.arm.tip(servos).raised(rise);
        let on_table = self.calibration.arm.joint_angles(servos);
        let taught = if rise != Mm(0.0) { self.solve(tip, on_table)? } else { on_table };
        self.phase = phase;
        self.widest = widest_for(&self.calibration.arm, taught);
        let landing =
            steps.iter().find_map(|step| if let OrderStep::Land(height) = step { Some(*height) } else { None });
        let over = landing.map_or(Ok(taught), |height| self.solve(tip.raised(height), taught))?;
        let mut taken = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let is_rising = index == 0 && matches!(step, OrderStep::Land(_));
            let taught = if is_rising || matches!(step, OrderStep::Move(_)) { over } else { taught };
            // A straight part runs on from the step before it, and into the one after.
            let runs_on = is_rising || matches!(steps.get(index + 1), Some(OrderStep::Land(_)));
            self.label = describe(if is_rising { &steps[1] } else { step }, slot);
            let (steps_before, legs) = (self.program.len(), self.legs_of(step, taught, tip)?);
            legs.iter().for_each(|leg| self.take(leg));
            taken.extend(legs);
            if !runs_on && !matches!(step, OrderStep::Wait(_)) {
                taken.push(Leg { pace: Pace::Settle(self.motion.settle), to: Vec::new() });
                self.wait(if self.program.len() > steps_before { self.motion.settle } else { Seconds(0.0) });
            }
        }
        Ok(taken)
    }

    /// For a slot that is reached in the pose `taught`, with the tool at `tip`.
    fn legs_of(&self, step: &OrderStep, taught: JointAngles, tip: Point) -> Result<Vec<Leg>, InputError> {
        Ok(match *step {
            OrderStep::Lift(by) => {
                let lifter = self.lifting_joint();
                vec![Leg { pace: Pace::Lift, to: vec![(lifter, taught.0[lifter] + by * high_side(lifter))] }]
            }
            OrderStep::Move(ref named) => {
                let joints = self.moved_by(named);
                self.arrival(taught, (&joints, &joints), Pace::SameSpeed)
            }
            OrderStep::Hover(height) => {
                let joints = (&Joint::ALL[..], &[Joint::Base, Joint::Shoulder, Joint::Wrist][..]);
                self.arrival(self.solve(tip.raised(height), taught)?, joints, Pace::Together(Seconds(0.0)))
            }
            OrderStep::Line(height) => self.line(tip.raised(height), taught)?,
            OrderStep::Land(_) => vec![Leg::to(Pace::Together(LANDING_TIME), taught, &Joint::ALL)],
            OrderStep::Wait(time) => vec![Leg { pace: Pace::Wait(time), to: Vec::new() }],
        })
    }

    fn take(&mut self, leg: &Leg) {
        match leg.pace {
            Pace::Wait(time) | Pace::Settle(time) => self.wait(time),
            pace => self.go(leg.end_from(self.pose), pace),
        }
    }

    /// Where a lift would open the links too far, this joint gives way.
    fn yielding_joint(&self) -> Joint {
        if self.calibration.arm.linkage == Elbow::Serial { Joint::Elbow } else { Joint::Shoulder }
    }

    /// The joint that an order's elbow stands for.
    fn lifting_joint(&self) -> Joint {
        if self.calibration.arm.is_locked() { Joint::Shoulder } else { Joint::Elbow }
    }

    /// The wrist and the roll go with the shoulder, unless the order names them.
    fn moved_by(&self, named: &[Joint]) -> Vec<Joint> {
        let is_in_order =
            |joint| self.order.approach.iter().any(|step| matches!(step, OrderStep::Move(all) if all.contains(&joint)));
        let name_of = |joint| match joint {
            Joint::Wrist | Joint::Roll if !is_in_order(joint) => Joint::Shoulder,
            _ if joint == self.lifting_joint() => Joint::Elbow,
            _ => joint,
        };
        self.calibration.arm.joints().into_iter().filter(|&joint| named.contains(&name_of(joint))).collect()
    }

    fn solve(&self, tip: Point, like: JointAngles) -> Result<JointAngles, InputError> {
        self.calibration.arm.solve_like(tip, like).map_err(|why| {
            InputError::new(
                format!("the step \"{}\" cannot be planned: {why}", self.label),
                "change its height in the order",
            )
        })
    }

    /// Stops `take_up` short of `target` and covers the rest slowly. Each of `taken_up` then ends on the
    /// same side of its backlash every time, and a token lands too gently to skid.
    fn arrival(&self, target: JointAngles, (moved, taken_up): (&[Joint], &[Joint]), pace: Pace) -> Vec<Leg> {
        let take_up = self.order.take_up;
        let mut short = target;
        for &joint in taken_up {
            short.0[joint] = target.0[joint] + take_up * high_side(joint);
        }
        let slowly = Pace::Together(Seconds(take_up.0 / self.motion.take_up_speed.0));
        vec![Leg::to(pace, short, moved), Leg::to(slowly, target, moved)]
    }

    fn line(&self, end: Point, like: JointAngles) -> Result<Vec<Leg>, InputError> {
        let start = self.calibration.arm.skeleton(self.pose).tip;
        let length = start.distance(end).0;
        let segments = (length / LINE_SEGMENT.0).ceil().max(1.0);
        let pace = Pace::Together(Seconds(length / segments / self.motion.line_speed.0));
        let leg = |index: u32| {
            Ok(Leg::to(pace, self.solve(Point(start.0.lerp(end.0, f64::from(index) / segments)), like)?, &Joint::ALL))
        };
        (1..=segments as u32).map(leg).collect()
    }

    fn pulses(&self, mut pose: JointAngles) -> Channels<Pulse> {
        let arm = &self.calibration.arm;
        let yielding = self.yielding_joint();
        pose.0[yielding] = pose.0[yielding] + Deg((arm.angle_between_links(pose) - self.widest).0.max(0.0));
        let joints = self.scales.iter().zip(arm.servo_angles(pose).0).map(|(scale, angle)| scale.pulse(angle));
        joints.chain(self.grasp.pulse(self.is_gripping)).collect()
    }

    fn go(&mut self, target: JointAngles, pace: Pace) {
        let (from, to) = (self.pulses(self.pose), self.pulses(target));
        self.pose = target;
        if from != to {
            self.push(self.ramp(from, to, pace));
        }
    }

    fn ramp(&self, from: Channels<Pulse>, to: Channels<Pulse>, pace: Pace) -> Command {
        let ways = self
            .scales
            .iter()
            .zip(from.into_iter().zip(to))
            .map(|(scale, (from, to))| scale.angle(to) - scale.angle(from));
        let mut times: Channels<f64> = ways.map(|way| way.0.abs() / self.motion.joint_speed.0).collect();
        if let Pace::Together(least) = pace {
            let longest = times.into_iter().fold(least.0, f64::max);
            times.fill(longest);
        }
        Command::Servos { to, over: times.map(|time| Millis::from(Seconds(time))) }
    }

    fn tool_command(&self, from: Channels<Pulse>, grips: bool) -> Command {
        match self.grasp {
            Grasp::Suction => Command::Suction { pump: grips, valve: grips },
            Grasp::Magnet => Command::Magnet(grips),
            Grasp::Fingers { .. } => {
                let joints = from.into_iter().take(self.scales.len() - 1);
                self.ramp(from, joints.chain(self.grasp.pulse(grips)).collect(), Pace::SameSpeed)
            }
        }
    }

    fn work_tool(&mut self, phase: Phase, label: String, grips: bool, wait: Seconds) {
        self.phase = phase;
        self.label = label;
        self.push(self.tool_command(self.pulses(self.pose), grips));
        self.is_gripping = grips;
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

/// A fit knows the angle between the links only roughly, so lifts keep clear of its limit. The pose
/// aimed at has been reached before, and may be wider.
fn widest_for(arm: &ArmModel, aim: JointAngles) -> Deg {
    Deg((arm.link_angle.1 - LINKAGE_MARGIN).0.max(arm.angle_between_links(aim).0))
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
        OrderStep::Land(_) => format!("land on {slot}"),
        OrderStep::Wait(time) => format!("wait {time:.2} at {slot}"),
    }
}
