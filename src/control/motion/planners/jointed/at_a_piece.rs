//! The last millimetres of a visit to a slot, where the tool must not drag its piece.

use glam::DVec3;

use super::JointedPlanner;
use crate::{
    base::{
        document::InputError,
        units::{Mm, Point, Seconds},
    },
    control::motion::Phase,
    games::Slot,
    model::kinematics::{JointValues, TipAim},
};

/// On a bus, even so short a wait lasts until every joint has caught up.
const CATCH_UP: Seconds = Seconds(0.03);
/// On a bus, one joint alone sets a piece down from this height, and lifts it this high.
const SETTING_DOWN: Mm = Mm(4.0);
const LIFTING_OFF: Mm = Mm(5.0);
const NUDGE_TIME: Seconds = Seconds(0.1);

impl JointedPlanner {
    /// Goes down to a slot.
    ///
    /// Friction holds a loaded bus servo back whenever it turns round, and the other joints then pull the tool some
    /// millimetres off its line. So that this cannot drag a piece, one joint alone sets it down, once all have arrived.
    pub(super) fn land(&mut self, place: (JointValues, Point), height: Mm) -> Result<(), InputError> {
        let end = self.pose_over(place, height)?;
        if !self.is_on_a_bus {
            return self.line_to(end, self.motion.line_speed);
        }
        self.line_to(self.paths().shifted_by_one_joint(end, DVec3::Z * SETTING_DOWN.0), self.motion.line_speed)?;
        self.wait(CATCH_UP);
        self.go(end, NUDGE_TIME);
        Ok(())
    }

    /// On a bus, one joint alone also lifts a piece off the table.
    pub(super) fn lift_off(&mut self, slot: &Slot) {
        if self.is_on_a_bus {
            self.begin(Phase::Carry, format!("lift off {slot}"));
            self.go(self.paths().shifted_by_one_joint(self.pose, DVec3::Z * LIFTING_OFF.0), NUDGE_TIME);
            self.wait(CATCH_UP);
        }
    }

    /// Moves the hand so that the fingers' middle stays where it is at another opening. That is no move unless one finger
    /// is fixed, which is so brought up to a piece before the other closes, and taken off it again afterwards.
    pub(super) fn recentre(&mut self, opening: Mm) -> Result<(), InputError> {
        let tip = self.paths().tip_at(self.pose);
        self.opening = opening;
        if self.paths().tip_at(self.pose) != tip {
            let pose = self.belief().solver.pose_like(TipAim { tip, opening }, self.pose);
            self.line_to(pose.ok_or_else(|| self.cannot_plan())?, self.motion.line_speed)?;
            self.wait(self.motion.settle);
        }
        Ok(())
    }

    /// Takes a fixed finger off a piece that has been let go.
    pub(super) fn back_off(&mut self) -> Result<(), InputError> {
        let open_gap = self.belief().open_gap;
        if !self.is_on_a_bus {
            return self.recentre(open_gap);
        }
        let on_piece = self.paths().tip_at(self.pose);
        self.opening = open_gap;
        let shift = on_piece.0 - self.paths().tip_at(self.pose).0;
        if shift != DVec3::ZERO {
            self.go(self.paths().shifted_by_one_joint(self.pose, shift), NUDGE_TIME);
            self.wait(CATCH_UP);
        }
        Ok(())
    }
}
