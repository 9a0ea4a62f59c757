//! The way across the table for an order with a `clearance`. Joints that all turn evenly make the tool dip or rise by
//! centimetres on a long move, so that move is cut into short ones at a known height.

use super::ArmPlanner;
use crate::{
    base::{
        document::InputError,
        units::{Mm, Point, Seconds},
    },
    control::motion::{
        arc::arc,
        legs::{Leg, Pace},
    },
    model::kinematics::{Joint, JointAngles},
};

/// A tool that is less than this below the height of its sweep gets there on the way.
const NEGLIGIBLE_RISE: Mm = Mm(2.0);

impl ArmPlanner {
    /// The legs of all but the last segment of the way to `end`. There are none for an order with no `clearance`.
    pub(super) fn sweep_towards(&self, end: Point, like: JointAngles) -> Result<Vec<Leg>, InputError> {
        let mut legs = Vec::new();
        if self.lifting.order.clearance.is_none() {
            return Ok(legs);
        }
        let mut start = self.calibration.arm.skeleton(self.pose).tip;
        if end.height() - start.height() > NEGLIGIBLE_RISE {
            start = Point::on_table(start.flat()).raised(end.height());
            legs = self.line(start, self.pose)?;
        }
        let points = arc(start, end);
        for &point in &points[1..points.len() - 1] {
            legs.push(Leg::to(Pace::Together(Seconds(0.0)), self.solve(point, like)?, &Joint::ALL));
        }
        Ok(legs)
    }

    /// The same towards the parking place, which may be lower than the pieces. The tool comes down only once it is there.
    pub(super) fn sweep_to_parking_place(&self) -> Vec<Leg> {
        let [here, parked] = [self.pose, self.parked].map(|pose| self.calibration.arm.skeleton(pose).tip);
        let over_parked = Point::on_table(parked.flat()).raised(here.height().max(parked.height()));
        let mut legs = self.sweep_towards(over_parked, self.parked).unwrap_or_default();
        if !legs.is_empty()
            && let Ok(pose) = self.solve(over_parked, self.parked)
        {
            legs.push(Leg::to(Pace::Together(Seconds(0.0)), pose, &Joint::ALL));
        }
        legs
    }
}
