//! Serial bus servos: their kinds, their gains, and how their encoders are tied to the joints.
//!
//! Inside boardtwin a bus servo's `Pulse` counts encoder steps, with 2048 at the middle of its joint's range.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::pulse::{Pulse, PulseScale};
use crate::base::units::{Deg, Micros};

pub const STEPS_PER_TURN: i32 = 4096;
pub const MIDDLE_STEP: i32 = STEPS_PER_TURN / 2;
pub const STEP: Deg = Deg(360.0 / STEPS_PER_TURN as f64);
pub const BUS_SCALE: PulseScale =
    PulseScale { pulses: (Micros(0.0), Micros(STEPS_PER_TURN as f64)), travel: Deg(360.0) };

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum BusFamily {
    Feetech,
    Dynamixel,
}

impl BusFamily {
    pub const ALL: [Self; 2] = [Self::Feetech, Self::Dynamixel];

    /// The gains that a servo leaves the factory with.
    pub fn usual_gains(self) -> Gains {
        match self {
            Self::Feetech => Gains(32, 0, 32),
            Self::Dynamixel => Gains(800, 0, 0),
        }
    }

    /// What a homing offset of one step adds to the reading.
    pub fn offset_sign(self) -> i32 {
        match self {
            Self::Feetech => -1,
            Self::Dynamixel => 1,
        }
    }
}

impl fmt::Display for BusFamily {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Feetech => "Feetech STS",
            Self::Dynamixel => "Dynamixel",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum BusModel {
    Sts3215,
    Xm430,
    Xl430,
    Xl330,
}

impl BusModel {
    pub const ALL: [Self; 4] = [Self::Sts3215, Self::Xm430, Self::Xl430, Self::Xl330];

    pub fn family(self) -> BusFamily {
        if self == Self::Sts3215 { BusFamily::Feetech } else { BusFamily::Dynamixel }
    }

    /// What its register for the model reads.
    pub fn number(self) -> u16 {
        match self {
            Self::Sts3215 => 777,
            Self::Xm430 => 1020,
            Self::Xl430 => 1060,
            Self::Xl330 => 1200,
        }
    }
}

/// P, I and D of a servo's position loop, as its registers hold them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct Gains(pub u16, pub u16, pub u16);

/// What LeRobot finds out about one servo, under its names. It keeps the same in the servo's EEPROM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServoRange {
    pub id: u8,
    /// 1 for a servo that turns the other way.
    pub drive_mode: u8,
    pub homing_offset: i32,
    /// The readings at the joint's two stops, with that offset in the servo.
    pub range_min: i32,
    pub range_max: i32,
}

impl ServoRange {
    /// The steps from one stop to the other. The readings may wrap round on the way.
    pub fn length(&self) -> i32 {
        (self.range_max - self.range_min).rem_euclid(STEPS_PER_TURN)
    }

    /// Whether the joint has stops, and they were found.
    pub fn has_stops(&self) -> bool {
        (1..STEPS_PER_TURN - 1).contains(&self.length())
    }

    /// What is wrong with it, if anything.
    pub fn flaw(&self) -> Option<&'static str> {
        let is_near = |steps: i32| (-2 * STEPS_PER_TURN..=2 * STEPS_PER_TURN).contains(&steps);
        if self.id > 252 || self.drive_mode > 1 {
            Some("an `id` goes up to 252, and a `drive_mode` is 0 or 1")
        } else if ![self.homing_offset, self.range_min, self.range_max].into_iter().all(is_near) {
            Some("its steps are more than two turns from 0")
        } else if self.length() < STEPS_PER_TURN / 72 {
            Some("its range is less than 5°, so the joint was not moved while it was calibrated")
        } else {
            None
        }
    }

    /// 1 if its readings grow with our steps, and else -1. A Dynamixel turns its own readings round.
    pub fn direction(&self, family: BusFamily) -> i32 {
        if self.drive_mode == 1 && family == BusFamily::Feetech { -1 } else { 1 }
    }

    /// How this servo's readings stand for our steps, while it holds `offset_now` as its homing offset. With no stops,
    /// a reading of 2048 is our middle.
    pub fn step_map(&self, family: BusFamily, offset_now: i32, landmark: StopLandmark) -> StepMap {
        let sign = self.direction(family);
        let to_middle = |step: Pulse| sign * (MIDDLE_STEP - i32::from(step.0));
        let middle = match landmark {
            _ if !self.has_stops() => MIDDLE_STEP,
            StopLandmark::Midway(step) => self.range_min + (self.length() + 1) / 2 + to_middle(step),
            StopLandmark::Shut(step) if to_middle(step) > 0 => self.range_min + to_middle(step),
            StopLandmark::Shut(step) => self.range_max + to_middle(step),
        };
        let middle = middle + family.offset_sign() * (offset_now - self.homing_offset);
        StepMap { middle: middle.rem_euclid(STEPS_PER_TURN), sign }
    }
}

/// One of our steps that can be told from a servo's two stops.
#[derive(Clone, Copy, Debug)]
pub enum StopLandmark {
    /// A joint is at this step midway between its stops.
    Midway(Pulse),
    /// A gripper is at this step against the stop at which its fingers touch.
    Shut(Pulse),
}

/// Turns one servo's readings into our steps, and back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StepMap {
    /// The reading at our middle step.
    middle: i32,
    sign: i32,
}

impl StepMap {
    pub fn step_at(self, reading: i32) -> Pulse {
        Pulse((MIDDLE_STEP + self.sign * (reading.rem_euclid(STEPS_PER_TURN) - self.middle)).rem_euclid(STEPS_PER_TURN)
            as u16)
    }

    pub fn reading_at(self, step: Pulse) -> i32 {
        (self.middle + self.sign * (i32::from(step.0) - MIDDLE_STEP)).rem_euclid(STEPS_PER_TURN)
    }

    /// The goal that takes a servo from its present reading to one of our steps. It lies outside 0 to 4095 if the
    /// readings wrap round on the way, where a servo would turn the long way round, into its stop.
    pub fn goal_for(self, step: Pulse, reading: i32) -> i32 {
        reading + self.sign * (i32::from(step.0) - i32::from(self.step_at(reading).0))
    }

    /// Our step for a goal that a servo is given at its present reading.
    pub fn step_for_goal(self, goal: i32, reading: i32) -> Pulse {
        let step = i32::from(self.step_at(reading).0) + self.sign * (goal - reading);
        Pulse(step.clamp(0, STEPS_PER_TURN) as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIDWAY: StopLandmark = StopLandmark::Midway(Pulse(2048));
    const PAN: ServoRange = ServoRange { id: 1, drive_mode: 0, homing_offset: -1474, range_min: 702, range_max: 3432 };

    #[test]
    fn the_middle_of_the_range_is_our_middle_whatever_offset_the_servo_holds() {
        assert_eq!(PAN.step_map(BusFamily::Feetech, -1474, MIDWAY).step_at(2067), Pulse(2048));
        // With no offset, the range runs from 3324 through 0 to 1958.
        let wrapping = PAN.step_map(BusFamily::Feetech, 0, MIDWAY);
        assert_eq!([3324, 593, 1958].map(|reading| wrapping.step_at(reading).0), [683, 2048, 3413]);
        assert_eq!(wrapping.goal_for(Pulse(683), 593), -772);
        assert_eq!(PAN.step_map(BusFamily::Dynamixel, 0, MIDWAY).step_at(3541), Pulse(2048));
    }

    #[test]
    fn a_joint_whose_limits_lie_unevenly_is_at_their_middle_midway_between_its_stops() {
        let uneven = StopLandmark::Midway(Pulse(2136));
        assert_eq!(PAN.step_map(BusFamily::Feetech, -1474, uneven).step_at(2067), Pulse(2136));
        let without_stops = ServoRange { range_min: 0, range_max: 4095, ..PAN };
        assert_eq!(without_stops.step_map(BusFamily::Feetech, -1474, uneven).step_at(2048), Pulse(2048));
    }

    #[test]
    fn a_gripper_goes_by_the_stop_at_which_it_is_shut() {
        let shut = StopLandmark::Shut(Pulse(1400));
        assert_eq!(PAN.step_map(BusFamily::Feetech, -1474, shut).step_at(702), Pulse(1400));
        let reversed = ServoRange { drive_mode: 1, ..PAN }.step_map(BusFamily::Feetech, -1474, shut);
        assert_eq!([3432, 3332].map(|reading| reversed.step_at(reading).0), [1400, 1500]);
    }
}
