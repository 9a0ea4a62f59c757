//! Runs a scene's motion order on an arm from a URDF.

mod at_a_piece;
mod paths;

use glam::DVec2;

use self::paths::Paths;
use super::Planner;
use crate::{
    base::{
        Channels, Term,
        document::InputError,
        message,
        units::{Mm, MmPerS, Point, Seconds},
    },
    control::{
        command::{Command, Millis, Outputs},
        motion::{
            Phase, PieceLocation, Program, Step,
            arc::arc,
            grasp::Grasp,
            lifting::{Lift, Lifting, Visit},
        },
    },
    games::{Layout, Slot, Transfer},
    model::{
        Pulse,
        calibration::{ArmBelief, JointedCalibration, Pose},
        kinematics::{JointValues, TipAim},
        scene::{Motion, OrderStep, Scene, ServoChannel, table::PieceShape},
    },
};

/// An owner judges a jog by where the arm comes to rest, which takes a servo about this long.
const JOG_SETTLE: Seconds = Seconds(0.3);
/// A pose at a joint's limit lies up to this far past it once it is rounded.
const ROUNDING: f64 = 0.01;
/// A jog to another slot passes this far over the pieces.
const FAR_JOG_HEIGHT: Mm = Mm(10.0);
/// Up to this height over a slot, the tool is held exactly as it is on the slot.
const NEAR_SLOT: Mm = Mm(5.0);
/// A move on a bus starts at this share of its speed, and takes this long to gather the rest. A joint that friction
/// holds back has then broken free before the others have gone far.
const STARTING_PACE: f64 = 0.3;
const GATHERING_SPEED: Seconds = Seconds(0.5);

#[derive(Clone, Debug)]
pub struct JointedPlanner {
    calibration: std::sync::Arc<JointedCalibration>,
    motion: Motion,
    lifting: Lifting,
    channels: Vec<ServoChannel>,
    grasp: Grasp,
    is_on_a_bus: bool,

    parked: JointValues,
    /// The pose last asked for, and the gap between the fingers that its tip goes by.
    pose: JointValues,
    opening: Mm,
    /// The pulses last sent, or found.
    pulses: Channels<Pulse>,
    is_limp: bool,
    /// How long the arm has been moving since it last stood still.
    under_way: Seconds,
    program: Program,
    phase: Phase,
    label: String,
}

impl JointedPlanner {
    pub fn new(scene: &Scene, calibration: &JointedCalibration, order: &str) -> Result<Self, InputError> {
        let belief = &calibration.belief;
        let drawn = scene.urdf_arm().and_then(|arm| arm.parked(scene)).zip(scene.motion.parking_place());
        let parked = drawn.and_then(|(pose, tip)| belief.solver.pose_like(belief.aim_at(tip), pose));
        let parked = parked
            .ok_or_else(|| InputError::new("the calibrated arm cannot park", "move `motion.park` in the scene"))?;
        let mut planner = Self {
            calibration: calibration.clone().into(),
            motion: scene.motion.clone(),
            lifting: Lifting::new(scene, scene.order_named(order)?.clone()),
            channels: scene.servo_channels.clone(),
            grasp: Grasp::of(scene),
            is_on_a_bus: scene.bus().is_some(),
            parked,
            pose: parked,
            opening: belief.open_gap,
            pulses: Channels::default(),
            is_limp: false,
            under_way: Seconds(0.0),
            program: Program::new(),
            phase: Phase::Approach,
            label: String::new(),
        };
        planner.pulses = planner.pulses_at(parked);
        Ok(planner)
    }

    fn belief(&self) -> &ArmBelief {
        &self.calibration.belief
    }

    fn paths(&self) -> Paths<'_> {
        Paths { solver: &self.belief().solver, opening: self.opening }
    }

    fn pulses_at(&self, pose: JointValues) -> Channels<Pulse> {
        self.belief().pulses_for(self.belief().pose_for(pose)).into_iter().chain(self.grasp.pulse()).collect()
    }

    /// All servos arrive together, after at least `least`, and none goes faster than the joints' speed.
    fn send(&mut self, to: Channels<Pulse>, least: Seconds) {
        let ways = self.channels.iter().zip(self.pulses.into_iter().zip(to));
        let turns = ways.map(|(servo, (from, to))| (servo.scale.angle(to) - servo.scale.angle(from)).0.abs());
        let mut time = Seconds(turns.map(|turn| turn / self.motion.joint_speed.0).fold(least.0, f64::max));
        let moves_the_arm = to[..self.pose.0.len()] != self.pulses[..self.pose.0.len()];
        if self.is_on_a_bus && moves_the_arm {
            time = time * (self.under_way.0 / GATHERING_SPEED.0).clamp(STARTING_PACE, 1.0).recip();
        }
        self.under_way = self.under_way + time;
        self.push(Command::Servos { to, over: to.map(|_| Millis::from(time)) });
        self.pulses = to;
    }

    fn go(&mut self, pose: JointValues, least: Seconds) {
        self.pose = pose;
        let pulses = self.pulses_at(pose);
        if std::mem::take(&mut self.is_limp) || pulses != self.pulses {
            self.send(pulses, least);
        }
    }

    fn wait(&mut self, time: Seconds) {
        if Millis::from(time) > Millis(0) {
            self.push(Command::Wait(time.into()));
            self.under_way = Seconds(0.0);
        }
    }

    fn push(&mut self, command: Command) {
        self.program.push(Step::new(self.phase, &self.label, command));
    }

    fn begin(&mut self, phase: Phase, label: String) {
        self.phase = phase;
        self.label = label;
    }

    fn cannot_plan(&self) -> InputError {
        let problem = format!(
            "the step \"{}\" cannot be planned: the arm cannot go that way within its joints' limits",
            self.label
        );
        InputError::new(problem, "change its height in the order")
    }

    /// Crosses the table to a pose. With a `take_up`, every joint arrives from the side that keeps the tool higher.
    fn travel_to(&mut self, end: JointValues) -> Result<(), InputError> {
        let take_up = self.lifting.order.take_up.on_joint();
        let short = self.paths().higher_by(end, take_up);
        for pose in self.paths().across(self.pose, short).ok_or_else(|| self.cannot_plan())? {
            self.go(pose, Seconds(0.0));
        }
        self.go(end, Seconds(take_up.0 / self.motion.take_up_speed.0));
        Ok(())
    }

    fn line_to(&mut self, end: JointValues, speed: MmPerS) -> Result<(), InputError> {
        let (poses, segment) = self.paths().straight(self.pose, end).ok_or_else(|| self.cannot_plan())?;
        poses.into_iter().for_each(|pose| self.go(pose, Seconds(segment.0 / speed.0)));
        Ok(())
    }

    /// The joints at a slot, and the tip that they put there with the fingers open.
    fn at_slot(&self, slot: &Slot) -> Result<(JointValues, Point), InputError> {
        let pose = self.calibration.position(self.lifting.table.place_of(slot));
        let pose = pose.ok_or_else(|| {
            InputError::new(format!("slot `{slot}` has no position"), message!["teach it, or ", Term::Fit])
        })?;
        Ok((self.belief().values_in(pose), self.belief().tip_at(pose)))
    }

    fn pose_over(&self, (pose, tip): (JointValues, Point), height: Mm) -> Result<JointValues, InputError> {
        let aim = TipAim { tip: tip.raised(height), opening: self.opening };
        let solver = &self.belief().solver;
        let found = if height > NEAR_SLOT { solver.roomy_pose_like(aim, pose) } else { solver.pose_like(aim, pose) };
        found.ok_or_else(|| self.cannot_plan())
    }

    fn follow(
        &mut self,
        phase: Phase,
        steps: &[OrderStep],
        slot: &Slot,
        place: (JointValues, Point),
        rise: Mm,
    ) -> Result<(), InputError> {
        for step in steps {
            self.begin(phase, step.describe(slot));
            match *step {
                OrderStep::Hover(height) => self.travel_to(self.pose_over(place, rise + height)?)?,
                OrderStep::Line(height) if height > Mm(0.0) => {
                    self.line_to(self.pose_over(place, rise + height)?, self.motion.line_speed)?
                }
                OrderStep::Line(height) => self.land(place, rise + height)?,
                OrderStep::Land(_) => self.land(place, rise)?,
                OrderStep::Wait(time) => self.wait(time),
                // A scene with a URDF is refused if it has these.
                OrderStep::Lift(_) | OrderStep::Move(_) => {}
            }
            if !matches!(step, OrderStep::Wait(_)) {
                self.wait(self.motion.settle);
            }
        }
        Ok(())
    }

    fn work_tool(&mut self, holding: Option<PieceShape>) {
        self.grasp.holding = holding;
        match self.grasp.switch() {
            Some(command) => self.push(command),
            None => self.send(self.pulses_at(self.pose), Seconds(0.0)),
        }
    }

    fn carry(
        &mut self,
        transfer: &Transfer,
        layout: &Layout,
        source: (JointValues, Point),
    ) -> Result<Program, InputError> {
        let Transfer { from, to } = transfer;
        let Lift { piece, start, goal } = self.lifting.plan(transfer, layout, arc);
        let target = self.at_slot(to)?;
        // A plan that fails must not change where the arm is believed to be.
        let mut plan = self.clone();
        plan.follow(Phase::Approach, &start.approach, from, source, start.rise)?;
        plan.begin(Phase::Grip, format!("grip at {from}"));
        plan.recentre(if self.grasp.pulse().is_some() { piece.body_diameter } else { Mm(0.0) })?;
        plan.work_tool(Some(piece));
        plan.wait(self.motion.grip_wait);
        plan.lift_off(from);
        plan.follow(Phase::Carry, &start.leave, from, source, start.rise)?;
        plan.follow(Phase::Carry, &goal.approach, to, target, goal.rise)?;
        plan.begin(Phase::Release, format!("release at {to}"));
        plan.work_tool(None);
        plan.wait(self.motion.release_wait);
        plan.back_off()?;
        plan.follow(Phase::Leave, &goal.leave, to, target, goal.rise)?;
        Ok(self.adopt(plan))
    }

    fn adopt(&mut self, plan: Self) -> Program {
        *self = plan;
        std::mem::take(&mut self.program)
    }

    fn require_visit(&self, visit: &Visit, slot: &Slot) -> Result<(), InputError> {
        let mut plan = self.clone();
        for step in visit.approach.iter().chain(&visit.leave) {
            if let OrderStep::Hover(height) | OrderStep::Line(height) = *step {
                plan.label = step.describe(slot);
                plan.pose_over(self.at_slot(slot)?, visit.rise + height)?;
            }
        }
        Ok(())
    }
}

impl Planner for JointedPlanner {
    fn boxed_clone(&self) -> Box<dyn Planner> {
        Box::new(self.clone())
    }

    fn validate(&self) -> Result<(), InputError> {
        let visit = self.lifting.highest_visit();
        self.calibration.places().try_for_each(|slot| self.require_visit(&visit, slot))
    }

    fn at_rest(&self) -> Outputs {
        Outputs { servos: self.pulses_at(self.parked), ..Outputs::default() }
    }

    fn start_from(&mut self, outputs: Outputs) {
        self.pose = self.belief().values_in(self.belief().pose_of(outputs.servos));
        self.pulses = outputs.servos;
        self.is_limp = outputs.is_limp;
    }

    fn transfer(&mut self, transfer: &Transfer, layout: &Layout) -> Result<Program, InputError> {
        self.carry(transfer, layout, self.at_slot(&transfer.from)?)
    }

    fn fetch(&mut self, transfer: &Transfer, layout: &Layout, off_centre: Point) -> Result<Program, InputError> {
        let (pose, tip) = self.at_slot(&transfer.from)?;
        let shift = DVec2::from_angle(self.calibration.field.turn.radians()).rotate(off_centre.flat());
        self.carry(transfer, layout, (pose, Point(tip.0 + shift.extend(0.0))))
    }

    fn park(&mut self) -> Program {
        self.begin(Phase::Leave, "park".to_owned());
        let over_pieces = self.lifting.table.pieces.tallest() + FAR_JOG_HEIGHT;
        for pose in self.paths().over(self.pose, self.parked, over_pieces) {
            self.go(pose, Seconds(0.0));
        }
        if !self.program.is_empty() {
            self.wait(self.motion.settle);
        }
        std::mem::take(&mut self.program)
    }

    fn jog(&mut self, pose: Pose, is_far: bool) -> Result<Program, InputError> {
        if self.belief().solver.clamped(JointValues(pose.0)).furthest_from(JointValues(pose.0)) > ROUNDING {
            return Err(InputError::new("a joint is at its limit", "jog the other way"));
        }
        let end = self.belief().values_in(pose);
        let mut plan = self.clone();
        plan.begin(Phase::Approach, "jog".to_owned());
        if is_far {
            let over_pieces = self.lifting.table.pieces.tallest() + FAR_JOG_HEIGHT;
            self.paths().over(self.pose, end, over_pieces).into_iter().for_each(|pose| plan.go(pose, Seconds(0.0)));
        } else {
            // A joint with backlash must arrive from the side that it does in a game.
            let take_up = self.lifting.order.take_up.on_joint();
            plan.go(self.paths().higher_by(end, take_up), Seconds(0.0));
            plan.go(end, Seconds(take_up.0 / self.motion.take_up_speed.0));
        }
        plan.wait(Seconds(self.motion.settle.0.max(JOG_SETTLE.0)));
        Ok(self.adopt(plan))
    }

    #[cfg(feature = "window")]
    fn wiggle(&mut self, channel: usize) -> Program {
        const WIGGLE_TIME: Seconds = Seconds(0.7);
        self.program = self.park();
        if channel < self.parked.0.len() {
            self.label = format!("move {}", self.channels[channel].name);
            let mut aside = self.parked;
            aside.0[channel] = self.paths().higher_by(self.parked, super::WIGGLE_TURN).0[channel];
            self.go(aside, WIGGLE_TIME);
            self.wait(WIGGLE_TIME);
            self.go(self.parked, WIGGLE_TIME);
        }
        std::mem::take(&mut self.program)
    }

    fn piece_after_a_halt(&self, _: Outputs) -> PieceLocation {
        if self.grasp.drops_at_a_halt() { PieceLocation::Unknown } else { PieceLocation::OnTool }
    }

    fn let_go(&mut self, outputs: Outputs) -> Program {
        self.start_from(outputs);
        self.begin(Phase::Leave, "let go".to_owned());
        self.work_tool(None);
        std::mem::take(&mut self.program)
    }

    fn can_resume_a_program(&self) -> bool {
        true
    }
}
