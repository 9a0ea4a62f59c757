//! Turns the steps of a motion order into an arm's legs.

use super::{ArmPlanner, widest_for};
use crate::{
    base::{
        Term,
        document::InputError,
        message,
        units::{Mm, Point, Seconds},
    },
    control::motion::{
        Phase,
        legs::{Leg, Pace, Route, Routes, high_side},
    },
    games::Slot,
    model::{
        kinematics::{Joint, JointAngles},
        scene::OrderStep,
    },
};

/// A straight line is sent as joint moves of at most this length.
const LINE_SEGMENT: Mm = Mm(4.0);

const LANDING_TIME: Seconds = Seconds(0.08);

impl ArmPlanner {
    /// The legs to and from each of `slots`. None if they depend on where the arm comes from, or on the pieces.
    pub fn routes(&self, slots: &[Slot]) -> Result<Option<Routes>, InputError> {
        let first_over_slot =
            self.lifting.order.approach.iter().find(|step| matches!(step, OrderStep::Hover(_) | OrderStep::Line(_)));
        let pieces = &self.lifting.table.pieces;
        let depends_on_pieces = self.lifting.order.clearance.is_some() || !pieces.are_all_alike();
        if depends_on_pieces || matches!(first_over_slot, Some(OrderStep::Line(_))) {
            return Ok(None);
        }
        let route = |slot, rise| {
            let mut plan = self.clone();
            let approach = plan.follow(Phase::Approach, &self.lifting.order.approach, slot, rise)?;
            let leave = plan.follow(Phase::Leave, &self.lifting.order.leave, slot, rise)?;
            Ok(Route { approach, leave, widest: plan.widest })
        };
        let all = |rise| slots.iter().map(|slot| route(slot, rise)).collect::<Result<_, InputError>>();
        let set_down = self.lifting.set_down;
        Ok(Some(Routes {
            taking: all(Mm(0.0))?,
            putting: if set_down > Mm(0.0) { all(set_down * -1.0)? } else { Vec::new() },
            parked: self.parked,
            yielding: self.yielding_joint(),
            fingers: self.grasp.pulse_when(None).zip(self.grasp.pulse_when(Some(pieces.plainest()))),
        }))
    }

    /// `rise` is how far over the taught pose it aims, as for a pile. Returns the legs that it took.
    pub(super) fn follow(
        &mut self,
        phase: Phase,
        steps: &[OrderStep],
        slot: &Slot,
        rise: Mm,
    ) -> Result<Vec<Leg>, InputError> {
        let servos = self.position(slot).ok_or_else(|| {
            InputError::new(format!("slot `{slot}` has no position"), message!["teach it, or ", Term::Fit])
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
            self.label = if is_rising { &steps[1] } else { step }.describe(slot);
            let steps_before = self.program.len();
            let legs = self.legs_of(step, taught, tip)?;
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
    pub(super) fn legs_of(&self, step: &OrderStep, taught: JointAngles, tip: Point) -> Result<Vec<Leg>, InputError> {
        Ok(match *step {
            OrderStep::Lift(by) => {
                let lifter = self.lifting_joint();
                vec![Leg { pace: Pace::Lift, to: vec![(lifter, taught.0[lifter] + by * high_side(lifter))] }]
            }
            OrderStep::Move(ref named) => {
                let joints = self.moved_by(named);
                self.arrival(taught, &joints, &joints, Pace::SameSpeed)
            }
            OrderStep::Hover(height) => {
                let over_slot = tip.raised(height);
                let taken_up = [Joint::Base, Joint::Shoulder, Joint::Wrist];
                let mut legs = self.sweep_towards(over_slot, taught)?;
                legs.extend(self.arrival(
                    self.solve(over_slot, taught)?,
                    &Joint::ALL,
                    &taken_up,
                    Pace::Together(Seconds(0.0)),
                ));
                legs
            }
            OrderStep::Line(height) => self.line(tip.raised(height), taught)?,
            OrderStep::Land(_) => vec![Leg::to(Pace::Together(LANDING_TIME), taught, &Joint::ALL)],
            OrderStep::Wait(time) => vec![Leg { pace: Pace::Wait(time), to: Vec::new() }],
        })
    }

    /// The wrist and the roll go with the shoulder, unless the order names them.
    fn moved_by(&self, named: &[Joint]) -> Vec<Joint> {
        let is_in_order = |joint| {
            self.lifting.order.approach.iter().any(|step| matches!(step, OrderStep::Move(all) if all.contains(&joint)))
        };
        let name_of = |joint| match joint {
            Joint::Wrist | Joint::Roll if !is_in_order(joint) => Joint::Shoulder,
            _ if joint == self.lifting_joint() => Joint::Elbow,
            _ => joint,
        };
        self.calibration.arm.joints().into_iter().filter(|&joint| named.contains(&name_of(joint))).collect()
    }

    /// Stops `take_up` short of `target` and covers the rest slowly. Each of `taken_up` then ends on the
    /// same side of its backlash every time, and a token lands too gently to skid.
    pub(super) fn arrival(&self, target: JointAngles, moved: &[Joint], taken_up: &[Joint], pace: Pace) -> Vec<Leg> {
        let take_up = self.lifting.order.take_up.on_joint();
        let mut short = target;
        for &joint in taken_up {
            short.0[joint] = target.0[joint] + take_up * high_side(joint);
        }
        let slowly = Pace::Together(Seconds(take_up.0 / self.motion.take_up_speed.0));
        vec![Leg::to(pace, short, moved), Leg::to(slowly, target, moved)]
    }

    pub(super) fn line(&self, end: Point, like: JointAngles) -> Result<Vec<Leg>, InputError> {
        let start = self.calibration.arm.skeleton(self.pose).tip;
        let length = start.distance(end).0;
        let segments = (length / LINE_SEGMENT.0).ceil().max(1.0);
        let pace = Pace::Together(Seconds(length / segments / self.motion.line_speed.0));
        let leg = |index: u32| {
            Ok(Leg::to(pace, self.solve(Point(start.0.lerp(end.0, f64::from(index) / segments)), like)?, &Joint::ALL))
        };
        (1..=segments as u32).map(leg).collect()
    }
}
