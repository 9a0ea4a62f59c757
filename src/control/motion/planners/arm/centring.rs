//! Pushes a token back to the middle of a slot, with the side of the cup or the magnet.
//!
//! A cup takes a token wherever it lies, and the arm puts it down a little off, since it is then loaded and the token
//! skids as it lands. Nothing else ever takes that back.

use glam::DVec2;

use super::ArmPlanner;
use crate::{
    base::units::{Mm, Point, Seconds},
    control::motion::{
        Phase, Program,
        legs::{Leg, Pace, high_side},
    },
    games::{Layout, Slot},
    model::{kinematics::Joint, scene::OrderStep},
};

/// How far from a centred token the cup comes down.
const ROOM: Mm = Mm(6.0);
/// The base knows its place only while it turns the way that it arrives at a slot; the other way it falls short by its
/// backlash. So that push goes too far by this much, and the next one brings the token back exactly.
const PAST_BACKLASH: Mm = Mm(3.5);
const CROSSING_HEIGHT: Mm = Mm(10.0);
const PUSH_TIME: Seconds = Seconds(0.5);

impl ArmPlanner {
    /// Pushes from all four sides. None for a gripper, or with no room for the tool among the pieces of `layout`.
    pub(super) fn push_to_centre(&mut self, slot: &Slot, layout: &Layout) -> Option<Program> {
        let arm = &self.calibration.arm;
        let touching = self.tool_to_token?;
        let servos = self.position(slot)?;
        let centre = arm.tip(servos);
        let pose = arm.joint_angles(servos);
        let is_clear =
            |other| self.position(other).is_some_and(|other| arm.tip(other).distance(centre) > (touching + ROOM) * 2.0);
        if !layout.iter().all(|(other, _)| other == slot || is_clear(other)) {
            return None;
        }

        let mut plan = self.clone();
        let outwards = centre.flat().normalize();
        plan.phase = Phase::Centre;
        plan.label = format!("centre the token on {slot}");
        let arriving_side = DVec2::Y * high_side(Joint::Base);
        let pushes = [
            (DVec2::X, Mm(0.0)),
            (DVec2::NEG_X, Mm(0.0)),
            (-arriving_side, PAST_BACKLASH * -1.0),
            (arriving_side, Mm(0.0)),
        ];
        for (side, nearest) in pushes {
            let side = outwards.rotate(side).extend(0.0);
            let [beside, against] = [ROOM, nearest].map(|gap| Point(centre.0 + side * (touching + gap).0));
            for step in [OrderStep::Hover(CROSSING_HEIGHT), OrderStep::Line(Mm(0.0))] {
                plan.legs_of(&step, pose, beside).ok()?.iter().for_each(|leg| plan.take(leg));
            }
            for (place, time) in [(against, PUSH_TIME), (beside, Seconds(0.0))] {
                plan.take(&Leg::to(Pace::Together(time), plan.solve(place, pose).ok()?, &Joint::ALL));
                plan.wait(self.motion.settle);
            }
            plan.line(beside.raised(CROSSING_HEIGHT), pose).ok()?.iter().for_each(|leg| plan.take(leg));
        }
        self.pose = plan.pose;
        Some(plan.program)
    }
}
