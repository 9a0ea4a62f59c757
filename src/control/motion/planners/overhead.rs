//! Runs a motion order on a gantry over the table. Z and the other two axes move in turn, so that a piece goes straight
//! up before it goes anywhere else.

use glam::DVec2;

use super::Planner;
use crate::{
    base::{
        document::InputError,
        units::{DegPerS, Mm, MmPerS, Point, Seconds},
    },
    control::{
        command::{Command, Millis, Outputs},
        motion::{
            Carriage, Phase, PieceLocation, Program, Step,
            grasp::Grasp,
            lifting::{Lift, Lifting},
        },
    },
    games::{Layout, Slot, Transfer},
    model::{
        calibration::{GantryCalibration, Pose},
        kinematics::Travel,
        scene::{Gantry, Motion, OrderStep, Scene, table::PieceShape},
    },
};

/// With no `motion.park`, the tool waits this far from the end stops of x and y.
const PARKING_GAP: Mm = Mm(5.0);
/// A jog to another slot lifts the tool this far over the tallest piece.
const FAR_JOG_LIFT: Mm = Mm(10.0);

#[derive(Clone, Debug)]
pub struct OverheadPlanner {
    carriage: Carriage,
    motion: Motion,
    lifting: Lifting,
    grasp: Grasp,
    /// A halt leaves fingers as they are, and a valve too if that has a pin of its own.
    keeps_its_piece_at_a_halt: bool,
    servo_speed: DegPerS,
    parked: Point,
    /// Where the tool's tip was last sent; none until the gantry has been homed.
    tip: Option<Point>,
    program: Program,
    phase: Phase,
    label: String,
}

impl OverheadPlanner {
    pub fn new(scene: &Scene, gantry: &Gantry, model: &GantryCalibration, order: &str) -> Result<Self, InputError> {
        let carriage = Carriage::new(scene, gantry, model.map);
        carriage.require_reach(&scene.table.places)?;
        let by_the_end_stops = model.map.point_at(gantry.axes.travel_at(DVec2::splat(PARKING_GAP.0)));
        let mut motion = scene.motion.clone();
        motion.speed = MmPerS(model.safe_speed.map_or(motion.speed.0, |safe| safe.0.min(motion.speed.0)));
        Ok(Self {
            carriage,
            parked: motion.parking_place().unwrap_or(by_the_end_stops.raised(Gantry::ceiling(&model.map))),
            motion,
            lifting: Lifting::new(scene, scene.order_named(order)?.clone()),
            grasp: Grasp::of(scene),
            keeps_its_piece_at_a_halt: scene.tool.gripper().is_some()
                || scene.connections().is_ok_and(|wired| wired.valve.is_some()),
            servo_speed: scene.servos.speed,
            tip: None,
            program: Program::new(),
            phase: Phase::Approach,
            label: String::new(),
        })
    }

    fn ceiling(&self) -> Mm {
        Gantry::ceiling(&self.carriage.map)
    }

    /// Where the tip takes a piece on a slot that is `off_centre` and so much higher than a taught position.
    fn aim(&self, slot: &Slot, rise: Mm, off_centre: Point) -> Result<Point, InputError> {
        let table = &self.lifting.table;
        let Some(centre) = table.places.get(table.place_of(slot)) else {
            return Err(InputError::new(format!("there is no slot `{slot}`"), "name one that the scene has"));
        };
        Ok(Point::on_table(centre.flat() + off_centre.flat()).raised(self.lifting.taught_height + rise))
    }

    fn follow(&mut self, phase: Phase, steps: &[OrderStep], slot: &Slot, aim: Point) -> Result<(), InputError> {
        self.phase = phase;
        for step in steps {
            self.label = step.describe(slot);
            let steps_before = self.program.len();
            match *step {
                OrderStep::Hover(height) | OrderStep::Line(height) => self.go_to(self.within_z(aim.raised(height))?),
                OrderStep::Land(_) => self.go_to(aim),
                OrderStep::Wait(time) => self.wait(time),
                OrderStep::Lift(_) | OrderStep::Move(_) => {
                    let problem = format!("the step \"{}\" turns a joint, and a gantry has none", self.label);
                    return Err(InputError::new(problem, "write the order with Hover, Line and Wait"));
                }
            }
            if self.program.len() > steps_before && !matches!(step, OrderStep::Wait(_)) {
                self.wait(self.motion.settle);
            }
        }
        Ok(())
    }

    fn within_z(&self, tip: Point) -> Result<Point, InputError> {
        if tip.height() <= self.ceiling() {
            return Ok(tip);
        }
        let problem = format!(
            "the step \"{}\" needs the tool {} over the table, and Z lifts it only to {}",
            self.label,
            tip.height(),
            self.ceiling()
        );
        Err(InputError::new(problem, "raise `gantry.z.height`, lower the order's heights, or use shorter pieces"))
    }

    /// Goes up before it goes sideways, and down afterwards.
    fn go_to(&mut self, goal: Point) {
        let here = self.tip.unwrap_or_else(|| self.home_and_go_over(goal, None));
        let crossing_height = here.height().max(goal.height());
        self.move_z(Point::on_table(here.flat()).raised(crossing_height));
        if here.flat() != goal.flat() {
            let over_goal = Point::on_table(goal.flat()).raised(crossing_height);
            let take_up = self.lifting.order.take_up.on_axis();
            if take_up > Mm(0.0) {
                self.move_level(Point(over_goal.0 + (self.carriage.axes.home.inwards() * take_up.0).extend(0.0)));
            }
            self.move_level(over_goal);
        }
        self.move_z(goal);
    }

    /// Homing lifts Z, so the tool is first told whether to hold a piece. The first move then leaves all three end stops
    /// at once, since a move along one axis would ride the other switches.
    fn home_and_go_over(&mut self, goal: Point, holding: Option<PieceShape>) -> Point {
        let first_step = if holding.is_some() { "hold the piece" } else { "open the tool" };
        let label = std::mem::replace(&mut self.label, first_step.to_owned());
        let wait = if holding.is_some() { self.motion.grip_wait } else { self.motion.release_wait };
        self.work_tool(holding, self.lifting.table.pieces.plainest(), wait);
        self.label = "home".to_owned();
        self.push(self.carriage.home());
        self.label = label;
        let over_goal = Point::on_table(goal.flat()).raised(self.ceiling());
        self.move_level(over_goal);
        over_goal
    }

    /// Brings the piece that the tool holds down on its goal, and leaves it there.
    fn put_down(&mut self, lift: &Lift, to: &Slot) -> Result<(), InputError> {
        let at_goal = self.aim(to, lift.goal.rise, Point::default())?;
        self.follow(Phase::Carry, &lift.goal.approach, to, at_goal)?;
        self.begin(Phase::Release, format!("release at {to}"));
        self.work_tool(None, lift.piece, self.motion.release_wait);
        self.follow(Phase::Leave, &lift.goal.leave, to, at_goal)
    }

    fn move_level(&mut self, to: Point) {
        let speed = if self.grasp.holding.is_some() { self.motion.speed } else { self.motion.travel_speed };
        let (travel, depth) = self.on_axes(to);
        self.push(self.carriage.level_move(travel, depth, speed, MmPerS(0.0)));
        self.tip = Some(to);
    }

    fn move_z(&mut self, to: Point) {
        let has_to_move = self.tip.is_none_or(|here| (here.height() - to.height()).0.abs() > 1e-6);
        if has_to_move {
            let (travel, depth) = self.on_axes(to);
            self.push(self.carriage.upright_move(travel, depth, self.motion.line_speed));
        }
        self.tip = Some(to);
    }

    /// The travel of x and y, and the depth of Z, that put the tip at a point.
    fn on_axes(&self, tip: Point) -> (Travel, Mm) {
        let map = &self.carriage.map;
        (map.travel_to(tip), map.height - tip.height().min(self.ceiling()))
    }

    /// A gripper's pulse is set at once, since Grbl cannot ramp it. The wait covers the servo's way to or from `piece`.
    fn work_tool(&mut self, holding: Option<PieceShape>, piece: PieceShape, wait: Seconds) {
        self.grasp.holding = holding;
        let set_fingers = |pulse| Command::Servos { to: [pulse].into(), over: [Millis(0)].into() };
        if let Some(command) = self.grasp.switch().or(self.grasp.pulse().map(set_fingers)) {
            self.push(command);
        }
        self.wait(Seconds(self.grasp.stroke(piece).0 / self.servo_speed.0) + wait);
    }

    fn begin(&mut self, phase: Phase, label: impl Into<String>) {
        self.phase = phase;
        self.label = label.into();
    }

    fn wait(&mut self, time: Seconds) {
        if Millis::from(time) > Millis(0) {
            self.push(Command::Wait(time.into()));
        }
    }

    fn push(&mut self, command: Command) {
        self.program.push(Step::new(self.phase, &self.label, command));
    }

    fn take_program(&mut self) -> Program {
        std::mem::take(&mut self.program)
    }
}

impl Planner for OverheadPlanner {
    fn boxed_clone(&self) -> Box<dyn Planner> {
        Box::new(self.clone())
    }

    fn validate(&self) -> Result<(), InputError> {
        let Some(slot) = self.lifting.table.places.keys().next() else { return Ok(()) };
        let visit = self.lifting.highest_visit();
        let mut plan = self.clone();
        let aim = self.aim(slot, visit.rise, Point::default())?;
        plan.follow(Phase::Approach, &visit.approach, slot, aim)?;
        if plan.tip.is_none() {
            return Err(InputError::new("the order's `approach` never moves the tool", "write [Hover(20), Line(0)]"));
        }
        plan.follow(Phase::Leave, &visit.leave, slot, aim)
    }

    fn at_rest(&self) -> Outputs {
        Outputs {
            steps: [0; 3].into(),
            servos: self.grasp.pulse_when(None).into_iter().collect(),
            ..Outputs::default()
        }
    }

    fn start_from(&mut self, _: Outputs) {
        self.tip = None;
    }

    fn transfer(&mut self, transfer: &Transfer, layout: &Layout) -> Result<Program, InputError> {
        self.fetch(transfer, layout, Point::default())
    }

    fn fetch(&mut self, transfer: &Transfer, layout: &Layout, off_centre: Point) -> Result<Program, InputError> {
        let Transfer { from, to } = transfer;
        let lift = self.lifting.plan(transfer, layout, |from, to| vec![from, to]);
        let at_start = self.aim(from, lift.start.rise, off_centre)?;
        // A plan that fails must not change where the tool is believed to be.
        let mut plan = self.clone();
        plan.follow(Phase::Approach, &lift.start.approach, from, at_start)?;
        plan.begin(Phase::Grip, format!("grip at {from}"));
        plan.work_tool(Some(lift.piece), lift.piece, self.motion.grip_wait);
        plan.follow(Phase::Carry, &lift.start.leave, from, at_start)?;
        plan.put_down(&lift, to)?;
        self.tip = plan.tip;
        Ok(plan.program)
    }

    /// A dead stop may lose steps, so the gantry homes first. Z does that upwards, which lifts the piece clear.
    fn carry_on(&mut self, transfer: &Transfer, layout: &Layout) -> Result<Option<Program>, InputError> {
        let lift = self.lifting.plan(transfer, layout, |from, to| vec![from, to]);
        let mut plan = self.clone();
        plan.begin(Phase::Carry, format!("go on to {}", transfer.to));
        plan.home_and_go_over(self.aim(&transfer.to, lift.goal.rise, Point::default())?, Some(lift.piece));
        plan.put_down(&lift, &transfer.to)?;
        self.tip = plan.tip;
        Ok(Some(plan.program))
    }

    fn park(&mut self) -> Program {
        self.begin(Phase::Leave, "park");
        self.go_to(self.parked);
        self.take_program()
    }

    fn jog(&mut self, pose: Pose, is_far: bool) -> Result<Program, InputError> {
        let map = &self.carriage.map;
        let goal = map.point_at(pose.travel()).raised(map.height - pose.depth());
        self.begin(Phase::Approach, "jog");
        if is_far {
            let clear = (self.lifting.table.pieces.tallest() + FAR_JOG_LIFT).min(self.ceiling());
            self.go_to(Point::on_table(goal.flat()).raised(clear.max(goal.height())));
        }
        self.go_to(goal);
        Ok(self.take_program())
    }

    #[cfg(feature = "window")]
    fn wiggle(&mut self, channel: usize) -> Program {
        let Carriage { axes, map, .. } = self.carriage;
        let tip_at = |position: glam::DVec3| {
            map.point_at(axes.travel_at(position.truncate() + PARKING_GAP.0))
                .raised(Gantry::ceiling(&map) - Mm(position.z))
        };
        // Z stops short of the pieces, whatever stands under it.
        let headroom = (self.ceiling() - self.lifting.table.pieces.tallest()).min(super::WIGGLE_SHIFT);
        let lengths = DVec2::splat(super::WIGGLE_SHIFT.0).extend(headroom.0);
        let direction = glam::DVec3::AXES.get(channel).copied().unwrap_or_default();
        self.begin(Phase::Approach, "jog");
        self.go_to(tip_at(glam::DVec3::ZERO));
        self.go_to(tip_at(direction * lengths));
        self.take_program()
    }

    fn piece_after_a_halt(&self, _: Outputs) -> PieceLocation {
        if self.keeps_its_piece_at_a_halt { PieceLocation::OnTool } else { PieceLocation::Unknown }
    }

    fn let_go(&mut self, _: Outputs) -> Program {
        self.begin(Phase::Leave, "let go");
        self.work_tool(None, self.lifting.table.pieces.plainest(), Seconds(0.0));
        self.take_program()
    }
}
