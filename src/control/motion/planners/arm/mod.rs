//! Runs a scene's motion order over the taught positions.

mod centring;
mod order;
mod sighted;
mod sweep;
mod teaching;

use super::Planner;
use crate::{
    base::{
        Channels,
        document::InputError,
        units::{Deg, Mm, Point, Seconds},
    },
    control::{
        command::{Command, Millis, Outputs},
        motion::{
            Phase, PieceLocation, Program, Step,
            arc::arc,
            grasp::Grasp,
            legs::{Leg, Pace},
            lifting::{Lift, Lifting},
        },
    },
    games::{Layout, Slot, Transfer},
    model::{
        Pulse, PulseScale,
        calibration::{ArmCalibration, Pose},
        kinematics::{ArmModel, Elbow, Joint, JointAngles, ServoAngles},
        scene::{Motion, OrderStep, Scene, table::PieceShape},
    },
};

const LINKAGE_MARGIN: Deg = Deg(5.0);

#[derive(Clone, Debug)]
pub struct ArmPlanner {
    calibration: ArmCalibration,
    motion: Motion,
    lifting: Lifting,
    /// From the centre of a round tool to that of a round token which it touches with its side.
    tool_to_token: Option<Mm>,
    scales: Vec<PulseScale>,
    grasp: Grasp,

    parked: JointAngles,
    /// The pose last asked for, before the linkage's limit is allowed for.
    pose: JointAngles,
    /// The widest that the links are opened on the way to the pose aimed at.
    widest: Deg,
    program: Program,
    phase: Phase,
    label: String,
}

impl ArmPlanner {
    pub fn new(scene: &Scene, calibration: ArmCalibration, order: &str) -> Result<Self, InputError> {
        let parked = calibration.arm.solve(scene.motion.parking_place().unwrap_or_default()).map_err(|why| {
            InputError::new(format!("the calibrated arm cannot park: {why}"), "move `motion.park` in the scene")
        })?;
        let widest = widest_for(&calibration.arm, parked);
        let mut order = scene.order_named(order)?.clone();
        // The tool leaves straight upwards if it has landed straight downwards.
        if let (Some(&OrderStep::Land(height)), Some(OrderStep::Lift(_))) = (order.approach.last(), order.leave.first())
        {
            order.leave.insert(0, OrderStep::Land(height));
        }
        Ok(Self {
            lifting: Lifting::new(scene, order),
            motion: scene.motion.clone(),
            tool_to_token: scene.tool_to_token(),
            scales: scene.servo_channels.iter().map(|channel| channel.scale).collect(),
            grasp: Grasp::of(scene),

            calibration,
            parked,
            pose: parked,
            widest,
            program: Program::new(),
            phase: Phase::Approach,
            label: String::new(),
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

    fn solve(&self, tip: Point, like: JointAngles) -> Result<JointAngles, InputError> {
        self.calibration.arm.solve_like(tip, like).map_err(|why| {
            InputError::new(
                format!("the step \"{}\" cannot be planned: {why}", self.label),
                "change its height in the order",
            )
        })
    }

    fn pulses(&self, mut pose: JointAngles) -> Channels<Pulse> {
        let arm = &self.calibration.arm;
        let yielding = self.yielding_joint();
        pose.0[yielding] = pose.0[yielding] + Deg((arm.angle_between_links(pose) - self.widest).0.max(0.0));
        let joints = self.scales.iter().zip(arm.servo_angles(pose).0).map(|(scale, angle)| scale.pulse(angle));
        joints.chain(self.grasp.pulse()).collect()
    }

    fn go(&mut self, target: JointAngles, pace: Pace) {
        let from = self.pulses(self.pose);
        let to = self.pulses(target);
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

    /// The servo angles of one of the game's slots.
    fn position(&self, slot: &Slot) -> Option<ServoAngles> {
        self.calibration.position(self.lifting.table.place_of(slot))
    }

    /// Sets the tool to `holding`, with the joints staying where `pulses` put them.
    fn tool_command(&mut self, pulses: Channels<Pulse>, holding: Option<PieceShape>) -> Command {
        self.grasp.holding = holding;
        self.grasp.switch().unwrap_or_else(|| {
            let joints = pulses.into_iter().take(self.scales.len() - 1);
            self.ramp(pulses, joints.chain(self.grasp.pulse()).collect(), Pace::SameSpeed)
        })
    }

    fn work_tool(&mut self, phase: Phase, label: String, holding: Option<PieceShape>, wait: Seconds) {
        self.phase = phase;
        self.label = label;
        let command = self.tool_command(self.pulses(self.pose), holding);
        self.push(command);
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

impl Planner for ArmPlanner {
    fn boxed_clone(&self) -> Box<dyn Planner> {
        Box::new(self.clone())
    }

    fn validate(&self) -> Result<(), InputError> {
        let visits = [self.lifting.highest_visit(), self.lifting.visit(self.lifting.set_down * -1.0)];
        for slot in self.calibration.taught.keys().chain(self.calibration.proposed.keys()) {
            let mut plan = self.clone();
            for visit in &visits {
                plan.follow(Phase::Approach, &visit.approach, slot, visit.rise)?;
                plan.follow(Phase::Leave, &visit.leave, slot, visit.rise)?;
            }
        }
        Ok(())
    }

    fn at_rest(&self) -> Outputs {
        Outputs { servos: self.pulses(self.parked), ..Outputs::default() }
    }

    fn start_from(&mut self, outputs: Outputs) {
        let angles = self.scales.iter().zip(outputs.servos).map(|(scale, pulse)| scale.angle(pulse));
        self.pose = self.calibration.arm.joint_angles(ServoAngles(angles.collect()));
    }

    fn transfer(&mut self, transfer: &Transfer, layout: &Layout) -> Result<Program, InputError> {
        let Transfer { from, to } = transfer;
        let Lift { piece, start, goal } = self.lifting.plan(transfer, layout, arc);
        // A plan that fails must not change where the arm is believed to be.
        let mut plan = self.clone();
        plan.follow(Phase::Approach, &start.approach, from, start.rise)?;
        plan.work_tool(Phase::Grip, format!("grip at {from}"), Some(piece), self.motion.grip_wait);
        plan.follow(Phase::Carry, &start.leave, from, start.rise)?;
        plan.follow(Phase::Carry, &goal.approach, to, goal.rise)?;
        plan.work_tool(Phase::Release, format!("release at {to}"), None, self.motion.release_wait);
        plan.follow(Phase::Leave, &goal.leave, to, goal.rise)?;
        self.pose = plan.pose;
        Ok(plan.program)
    }

    fn fetch(&mut self, transfer: &Transfer, layout: &Layout, off_centre: Point) -> Result<Program, InputError> {
        let mut plan = self.aimed_off_centre(&transfer.from, off_centre)?;
        let program = plan.transfer(transfer, layout)?;
        self.pose = plan.pose;
        Ok(program)
    }

    fn park(&mut self) -> Program {
        self.phase = Phase::Leave;
        self.label = "park".to_owned();
        self.sweep_to_parking_place().iter().for_each(|leg| self.take(leg));
        self.go(self.parked, Pace::Together(Seconds(0.0)));
        if !self.program.is_empty() {
            self.wait(self.motion.settle);
        }
        std::mem::take(&mut self.program)
    }

    fn jog(&mut self, pose: Pose, is_far: bool) -> Result<Program, InputError> {
        self.jog_to(pose.servo_angles(), is_far)
    }

    #[cfg(feature = "window")]
    fn wiggle(&mut self, channel: usize) -> Program {
        self.wiggle_joint(channel)
    }

    fn piece_after_a_halt(&self, _: Outputs) -> PieceLocation {
        if self.grasp.drops_at_a_halt() { PieceLocation::Unknown } else { PieceLocation::OnTool }
    }

    fn let_go(&mut self, outputs: Outputs) -> Program {
        vec![Step::new(Phase::Leave, "let go", self.tool_command(outputs.servos, None))]
    }

    fn can_resume_a_program(&self) -> bool {
        true
    }

    fn centre(&mut self, slot: &Slot, layout: &Layout) -> Option<Program> {
        self.push_to_centre(slot, layout)
    }
}
