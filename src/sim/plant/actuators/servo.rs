//! A hobby servo: pulse width in, horn angle out, with no feedback to the controller.
//!
//! It is a DC motor in a position loop. What a steady load bends it by is `flaws.sag`, so the loop has none of that.

use std::collections::VecDeque;

use super::supply::CurrentDraw;
use crate::{
    base::units::{Deg, DegPerKgCm, GRAVITY, GramMm2, KgCm, Ratio, Seconds},
    model::{
        Pulse,
        scene::{Scene, ServoChannel, actuators::ServoSpec},
    },
    sim::plant::Pins,
};

/// A servo hears one pulse in each frame.
const FRAME: Seconds = Seconds(0.02);
/// A smaller load than this does not move the horn within its backlash. A guess.
const GEAR_FRICTION: KgCm = KgCm(0.2);
/// How fast a larger load takes up the backlash, in degrees per kg·cm per second. A guess.
const SLACK_RATE: f64 = 20.0;

/// To turn the gears backwards takes this share of the stall torque, on top of the motor's. A guess.
const BACK_DRIVING: f64 = 0.3;
/// The kg·cm that speed 1 g·mm² up by a degree a second, each second.
const TORQUE_PER_INERTIA: f64 = std::f64::consts::PI / 180.0 / (GRAVITY * 1e4);

#[derive(Clone, Debug)]
pub struct Servo {
    spec: ServoSpec,
    step: Seconds,
    channel: ServoChannel,
    ticks_per_frame: u32,
    dead_band: Deg,
    sag: DegPerKgCm,
    /// The least and greatest offset of the horn from the motor.
    slack: (f64, f64),
    ticks_to_frame: u32,
    pub target: Deg,
    /// The targets that the motor has yet to hear of, one for each step of its delay.
    on_the_way: VecDeque<Deg>,
    pub motor: Deg,
    /// The horn's speed in degrees a second.
    speed: f64,
    /// The share of the time that the motor is switched on, with its direction.
    duty: f64,
    offset: f64,
    /// The inertia of what the servo turns, as the horn feels it.
    pub inertia: GramMm2,
    /// Against the rated voltage.
    pub voltage: Ratio,
}

impl Servo {
    /// `hanging` is the sign of the link's own weight on this servo, or 0. A horn is fitted with its
    /// link hanging, so that end of the backlash is where the angle is true.
    pub fn new(scene: &Scene, spec: ServoSpec, number: usize, pins: Pins, hanging: f64) -> Self {
        let flaws = &scene.flaws;
        let supply = scene.flaws.supply.0;
        let channel = scene.servo_channels[number];
        // An owner's sketch has a new angle for it only with each line.
        let frame = scene.sketch().map_or(FRAME.0, |sketch| sketch.period().0.max(FRAME.0));
        let target = channel.scale.angle(channel.delivered(pins.servo(number)));
        let half = scene.servo_backlash().0 / 2.0;
        Self {
            spec,
            step: scene.physics.step(),
            channel,
            ticks_per_frame: (frame / scene.physics.step().0).round() as u32,
            dead_band: Deg(flaws.dead_band.0 / channel.scale.per_degree().0),
            sag: flaws.sag * supply.recip(),
            slack: (-half - hanging * half, half - hanging * half),
            ticks_to_frame: 0,
            target,
            motor: Deg(target.0.clamp(channel.limits.0.0, channel.limits.1.0)),
            on_the_way: vec![target; (spec.delay.0 / scene.physics.step().0).round() as usize].into(),
            speed: 0.0,
            duty: 0.0,
            offset: 0.0,
            inertia: GramMm2(0.0),
            voltage: Ratio(supply),
        }
    }

    /// `load` is positive when it turns the horn towards larger angles.
    pub fn tick(&mut self, pulse: Pulse, load: KgCm) {
        if self.ticks_to_frame == 0 {
            self.target = self.channel.scale.angle(self.channel.delivered(pulse));
            self.ticks_to_frame = self.ticks_per_frame;
        }
        self.ticks_to_frame -= 1;

        self.on_the_way.push_back(self.target);
        let aim = self.on_the_way.pop_front().unwrap_or(self.target);
        self.accelerate(beyond((aim - self.motor).0, self.dead_band.0 / 2.0), load);
        let free = self.motor.0 + self.speed * self.step.0;
        let motor = free.clamp(self.channel.limits.0.0, self.channel.limits.1.0);
        if motor != free {
            self.speed = 0.0;
        }

        let pushed = beyond(load.0, GEAR_FRICTION.0) * SLACK_RATE * self.step.0;
        let left_behind = if pushed == 0.0 { motor - self.motor.0 } else { 0.0 };
        self.offset = (self.offset + pushed - left_behind).clamp(self.slack.0, self.slack.1);
        self.motor = Deg(motor);
    }

    /// Solves for the speed at the end of the step, which keeps even a stiff loop stable.
    fn accelerate(&mut self, error: f64, load: KgCm) {
        let ServoSpec { speed: free_run, stall_torque, spin_up, band, response, .. } = self.spec;
        let volts = self.voltage.0;
        let strain = load.0 / stall_torque.0;
        let look_ahead = (response + self.step).0;
        // Torques are in shares of the stall torque, and this is the speed that a whole one adds in a step.
        let kick = self.step.0 / (spin_up.0 / free_run.0 + self.inertia.0 * TORQUE_PER_INERTIA / stall_torque.0);
        let braking = 1.0 + kick / free_run.0;
        let in_band = (self.speed + kick * volts * error / band.0) / (braking + kick * volts * look_ahead / band.0);
        let wanted = (error - look_ahead * in_band) / band.0 - strain / volts;
        self.duty = wanted.clamp(-1.0, 1.0);
        let speed = (self.speed + kick * (volts * self.duty + strain)) / braking;
        let is_overpowered = wanted.abs() > 1.0 && speed * wanted < 0.0 && strain * wanted < 0.0;
        self.speed = if is_overpowered { beyond(speed, kick * BACK_DRIVING / braking) } else { speed };
        // Left alone it would creep for ever by less than anything, in numbers that are slow to work with.
        if self.speed.abs() < 1e-9 {
            self.speed = 0.0;
        }
    }

    /// Something hard has stopped it at `motor`.
    pub fn halt_at(&mut self, motor: Deg) {
        self.motor = motor;
        self.speed = 0.0;
    }

    /// It switches its motor so slowly that the full current flows whenever that is on.
    pub fn draw(&self) -> CurrentDraw {
        let current = self.spec.stall_current * self.duty;
        CurrentDraw { at_rated_volts: current * self.duty.signum(), relief: current * (self.speed / self.spec.speed.0) }
    }

    pub fn horn(&self, load: KgCm) -> Deg {
        self.motor + Deg(self.offset + self.sag.0 * load.0)
    }

    pub fn share_of_stall(&self, load: KgCm) -> Ratio {
        Ratio(load.0.abs() / self.spec.stall_torque.0)
    }

    pub fn is_straining(&self, load: KgCm) -> bool {
        load.0.abs() > 0.9 * self.spec.stall_torque.0 * self.voltage.0
    }

    /// How far beyond an end stop the servo is being told to go.
    pub fn overtravel(&self) -> Deg {
        Deg((self.channel.limits.0 - self.target).0.max((self.target - self.channel.limits.1).0).max(0.0))
    }
}

/// The part of `value` outside ±`band`.
fn beyond(value: f64, band: f64) -> f64 {
    value - value.clamp(-band, band)
}
