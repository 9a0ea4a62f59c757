//! What speaks against moving the servos, and what their owner must know when a run ends.

use super::{BusHost, Power};
use crate::{
    base::{Channels, units::Deg},
    model::{
        Pulse,
        bus::{STEP, StopLandmark},
    },
};

/// A joint that reads further than this past its limits is not calibrated as the scene has it.
const PAST_LIMITS: Deg = Deg(15.0);
/// A goal may lie this far past the limits that a servo holds, which then stops it a little short.
const PAST_STOPS: Deg = Deg(5.0);
/// Two calibrations of one joint differ by less than this.
const SAME_CALIBRATION: Deg = Deg(3.0);
/// LeRobot looks for no stops on a joint that turns further than this.
const ALL_ROUND: Deg = Deg(300.0);

impl BusHost {
    /// Why the servos must not be moved from where they stand, if there is a reason.
    pub(super) fn objection_to_moving(&self) -> Option<String> {
        for (number, step) in self.measured().into_iter().enumerate() {
            let name = self.name(number);
            let mode = self.read(number, self.poller.map.mode);
            if !self.poller.map.position_modes.contains(&mode) {
                return Some(format!("{name} is in the operating mode {mode}, in which it holds no position"));
            }
            let servo = self.scene.servo_channels[number];
            let angle = servo.scale.angle(step);
            let past = (servo.limits.0 - angle).max(angle - servo.limits.1);
            let reading = self.reading(number);
            let past_own = STEP * f64::from((reading - self.allowed_goal(number, reading)).abs());
            // A gripper may be open wider than the scene has any use for.
            let is_joint = matches!(self.scene.stop_landmark(number), StopLandmark::Midway(_));
            if (is_joint && past > PAST_LIMITS) || past_own > PAST_STOPS {
                let past = past.max(past_own);
                return Some(format!(
                    "{name} reads {past:.0} past its limits, so calibrate the arm with LeRobot, or import its file"
                ));
            }
        }
        None
    }

    pub(super) fn objection_to(&self, to: Channels<Pulse>) -> Option<String> {
        let is_beyond = |&number: &usize| {
            let goal = self.step_map(number).goal_for(to[number], self.reading(number));
            STEP * f64::from((goal - self.allowed_goal(number, goal)).abs()) > PAST_STOPS
        };
        let name = self.name(self.numbers().find(is_beyond)?);
        Some(format!(
            "{name} would have to pass the limits in its EEPROM, or the place where its count starts again, so have LeRobot write \
             this arm's calibration to the servos"
        ))
    }

    /// Why the readings may not mean what they are taken for, if there is a reason.
    pub(super) fn doubt_about_calibration(&self) -> Option<String> {
        let held = |number: usize| self.poller.servos[number].registers.range();
        if self.encoders.is_empty() {
            let needs_stops = |number: usize| {
                let (least, most) = self.scene.servo_channels[number].limits;
                most - least < ALL_ROUND
            };
            let names = self.names_of(|number| needs_stops(number) && !held(number).has_stops())?;
            return Some(format!("There is no calibration in {names}, so a reading of 2048 is taken for the middle."));
        }
        let differs = |number: usize| {
            let mut held = held(number);
            held.drive_mode = self.encoders[number].drive_mode;
            let own = held.step_map(self.bus.family(), held.homing_offset, self.scene.stop_landmark(number));
            let [own, ours] = [own, self.step_map(number)].map(|map| map.step_at(self.reading(number)).0);
            held.has_stops() && STEP * f64::from(own.abs_diff(ours)) > SAME_CALIBRATION
        };
        let names = self.names_of(differs)?;
        Some(format!("The calibration file differs from what is stored in {names}, so it may be another arm's."))
    }

    /// None for an arm that was limp and still is.
    pub(super) fn state_at_parting(&self) -> Option<String> {
        if self.power == Power::Watching && self.numbers().all(|number| !self.has_torque(number)) {
            return None;
        }
        let may_have_let_go =
            |number: usize| !self.has_torque(number) || self.health.is_failing(&self.poller.servos[number]);
        Some(match self.names_of(may_have_let_go) {
            Some(names) => format!("Hold the arm now, since {names} may have let go. No torque was switched off."),
            None => {
                "The servos' torque is left on, so the arm holds its pose. Hold the arm before you switch its supply \
                     off."
                    .to_owned()
            }
        })
    }

    fn names_of(&self, is_meant: impl Fn(usize) -> bool) -> Option<String> {
        let names: Vec<String> =
            self.numbers().filter(|&number| is_meant(number)).map(|number| self.name(number)).collect();
        match names.len() {
            0 => None,
            count if count == self.bus.ids.len() => Some("the servos".to_owned()),
            _ => Some(names.join(" and ")),
        }
    }
}
