//! Holds bus servos to their commands by their own encoders.
//!
//! Such a servo pushes only as hard as it is off its goal, so an arm's weight and the gears' friction leave it degrees
//! short. Its gains are in its EEPROM, which is the owner's. So each goal is set off by as much as it takes to bring
//! the encoder to the command.

use crate::{
    base::{
        Channels,
        units::{Deg, Seconds},
    },
    model::{
        Pulse,
        bus::{Gains, STEP, STEPS_PER_TURN},
        scene::{Scene, actuators::ServoBus},
    },
};

/// A host reads and writes the bus this often.
pub const BUS_FRAME: Seconds = Seconds(0.01);
/// The share of an error that is added to the offset each second. While a joint moves, that is too little to set it
/// swinging. One that is stuck with no load must be eased through its backlash, or it would hunt. One that bears a load
/// has none to cross, but far more friction.
const RATE_MOVING: f64 = 2.0;
const RATE_UNLOADED: f64 = 4.0;
const RATE_LOADED: f64 = 16.0;
/// Friction grows with the load, so a stuck joint's error counts as larger by this share of its offset.
const HASTE: f64 = 0.02;
/// With a factor of 1 or more, a servo that did get to its goal within a frame would never come to rest.
const MOST_STIFFENING: f64 = 0.8;
/// A joint that needs this share of its full power to move bears a load.
const LOADED: f64 = 0.057;
/// An offset is never worth more than this share of full power, so a blocked joint is pushed no harder than that.
const MOST_POWER: f64 = 0.6;
/// No sound arm needs this share of full power for its own weight.
const MOST_WEIGHT: f64 = 0.5;
/// A joint is blocked if it has been pushed that hard for this long, or if it falls this far behind.
const LONGEST_STRAIN: Seconds = Seconds(0.5);
const BLOCKED: Deg = Deg(8.0);
/// A load is remembered for about this long, since friction hides it while the joint is let down.
const LOAD_MEMORY: Seconds = Seconds(3.0);
/// A joint that is no more steps than this from its command has arrived, and one that is nearer is left alone.
const ARRIVED: f64 = 2.0;
const LEFT_ALONE: f64 = 1.5;

#[derive(Clone, Copy, Debug, Default)]
struct JointTrim {
    /// Where a sound servo would be by now, since it trails its goal.
    expected: f64,
    lag: Seconds,
    /// What an error is multiplied by and added at once, to make a soft servo nearly as stiff as it left the factory.
    stiffening: f64,
    offset: f64,
    /// The largest offset of late, and the error in steps at which the servo gives full power.
    recent_offset: f64,
    band: f64,
    last_reading: Pulse,
    /// The offset when it last moved, before anything that blocks it had wound that up.
    offset_in_motion: f64,
    /// How long it has been pushed as hard as it ever is, and still not arrived.
    straining_for: Seconds,
    least: u16,
    most: u16,
}

impl JointTrim {
    /// How many steps a second are added to the offset of a joint that stands still with this error.
    fn easing(&self, error: f64) -> f64 {
        let is_loaded = self.offset.abs().max(self.recent_offset / 2.0) > LOADED * self.band;
        if is_loaded {
            RATE_LOADED * (error + (HASTE * self.recent_offset).copysign(error))
        } else {
            RATE_UNLOADED * error
        }
    }
}

#[derive(Clone, Debug)]
pub struct Trim {
    /// A gripper has none, since it is meant to stop short of its goal.
    joints: Channels<JointTrim>,
    pub goals: Channels<Pulse>,
    pub has_arrived: bool,
    since_frame: Seconds,
}

impl Trim {
    /// `gains_of` gives those of the servo with a number.
    pub fn new(scene: &Scene, bus: &ServoBus, gains_of: impl Fn(usize) -> Gains, at: Channels<Pulse>) -> Self {
        let usual = f64::from(bus.family().usual_gains().0);
        let joints = scene.mechanism.servos().into_iter().enumerate().map(|(number, servo)| JointTrim {
            lag: bus.lag_with(gains_of(number)) + BUS_FRAME,
            stiffening: (usual / f64::from(gains_of(number).0.max(1)) - 1.0).clamp(0.0, MOST_STIFFENING),
            band: bus.response_with(gains_of(number)).band.0 / STEP.0,
            least: servo.scale.pulse(servo.limits.0).0,
            most: servo.scale.pulse(servo.limits.1).0.min(STEPS_PER_TURN as u16 - 1),
            ..JointTrim::default()
        });
        let mut trim = Self { joints: joints.collect(), goals: at, has_arrived: true, since_frame: Seconds(0.0) };
        trim.start_again_at(at);
        trim
    }

    /// Narrows a joint's limits to the two ends that its servo stops at by itself.
    pub fn keep_within(&mut self, number: usize, [one, other]: [Pulse; 2]) {
        if let Some(joint) = self.joints.get_mut(number) {
            joint.least = joint.least.max(one.0.min(other.0));
            joint.most = joint.most.min(one.0.max(other.0));
        }
    }

    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    /// Forgets its offsets, for servos that stand at `measured`.
    pub fn start_again_at(&mut self, measured: Channels<Pulse>) {
        self.goals = measured;
        self.joints.iter_mut().for_each(|joint| joint.offset_in_motion = 0.0);
        self.stop_at(measured);
    }

    /// Goes on from goals that the servos have been given by someone else.
    pub fn take_over(&mut self, goals: Channels<Pulse>, measured: Channels<Pulse>) {
        self.goals = goals;
        for ((joint, goal), reading) in self.joints.iter_mut().zip(goals).zip(measured) {
            joint.offset = f64::from(goal.0) - f64::from(reading.0);
            joint.offset_in_motion = joint.offset;
        }
    }

    /// A joint that is blocked or too weak for its load, and how far it is from where a sound one would be.
    pub fn blocked_joint(&self) -> Option<(usize, Deg)> {
        let behind = self.joints.iter().map(|joint| STEP * (joint.expected - f64::from(joint.last_reading.0)).abs());
        behind
            .enumerate()
            .find(|&(number, behind)| behind > BLOCKED || self.joints[number].straining_for > LONGEST_STRAIN)
    }

    /// Keeps the offsets that bear the arm's weight, and drops those that push against something.
    pub fn stop_at(&mut self, measured: Channels<Pulse>) {
        self.has_arrived = true;
        for (joint, reading) in self.joints.iter_mut().zip(measured) {
            joint.expected = reading.0.into();
            joint.last_reading = reading;
            joint.straining_for = Seconds(0.0);
            let is_pushing = joint.offset_in_motion.abs() > MOST_WEIGHT * joint.band;
            joint.offset = if is_pushing { 0.0 } else { joint.offset_in_motion };
        }
    }

    pub fn follow(&mut self, commanded: Channels<Pulse>, measured: Channels<Pulse>, elapsed: Seconds) {
        self.since_frame = self.since_frame + elapsed;
        if self.since_frame.0 < BUS_FRAME.0 * 0.9 {
            return;
        }
        // A slow adapter makes frames long, and a whole error at once would then make the joint swing.
        let time = std::mem::take(&mut self.since_frame).0.min(3.0 * BUS_FRAME.0);
        self.goals = commanded;
        self.has_arrived = true;
        for ((joint, goal), reading) in self.joints.iter_mut().zip(self.goals.iter_mut()).zip(measured) {
            let command = f64::from(goal.0);
            joint.expected += (command - joint.expected) * (time / joint.lag.0).min(1.0);
            let error = joint.expected - f64::from(reading.0);
            let is_stuck = std::mem::replace(&mut joint.last_reading, reading) == reading;
            let most = MOST_POWER * joint.band;
            joint.recent_offset = joint.offset.abs().max(joint.recent_offset * (1.0 - time / LOAD_MEMORY.0));
            if is_stuck && error.abs() > LEFT_ALONE {
                joint.offset = (joint.offset + joint.easing(error) * time).clamp(-most, most);
            } else {
                joint.offset = (joint.offset + RATE_MOVING * error * time).clamp(-most, most);
            }
            // An arm that was left folded past a limit is not pulled out of it.
            let (least_goal, most_goal) = (joint.least.min(goal.0), joint.most.max(goal.0));
            // A goal never lies past a limit, so an offset beyond that would grow for ever and push nothing.
            joint.offset = joint.offset.clamp(f64::from(least_goal) - command, f64::from(most_goal) - command);
            if !is_stuck {
                joint.offset_in_motion = joint.offset;
            }
            let is_straining = joint.offset.abs() > 0.98 * most && error * joint.offset.signum() > LEFT_ALONE;
            joint.straining_for = if is_straining { joint.straining_for + Seconds(time) } else { Seconds(0.0) };
            self.has_arrived &= (command - f64::from(reading.0)).abs() <= ARRIVED;
            let set_off = (joint.offset + joint.stiffening * error).clamp(-most, most);
            *goal = Pulse(((command + set_off).round() as u16).clamp(least_goal, most_goal));
        }
    }
}
