//! What a bus servo has that a hobby servo lacks: an encoder on its output, a profile for its moves, and a position
//! loop whose gains can be set.

use crate::{
    base::units::{Deg, DegPerS, DegPerS2, Ratio, Seconds},
    model::{
        bus::STEP,
        scene::{Scene, actuators::LoopResponse},
    },
};

/// An arm's weight and friction take no more than this share of full power.
const MOST_HOLDING_POWER: f64 = 0.3;

/// What a host can set in a servo's registers.
#[derive(Clone, Copy, Debug)]
pub struct LoopSettings {
    pub response: LoopResponse,
    /// None for as fast as it can.
    pub speed_limit: Option<DegPerS>,
    /// In degrees a second squared.
    pub acceleration: Option<f64>,
    pub power_limit: Ratio,
}

#[derive(Clone, Debug)]
pub struct BusLoop {
    pub settings: LoopSettings,
    most_acceleration: DegPerS2,
    /// How much harder this servo pushes than others do with the same gains.
    stiffness: Ratio,
    friction: Ratio,
    load_friction: Ratio,
    /// Where the profile has got to on its way to the goal, and how fast it is going.
    aim: Deg,
    aim_speed: f64,
    integral: f64,
}

impl BusLoop {
    /// None for a scene with hobby servos.
    pub fn new(scene: &Scene, number: usize, at: Deg) -> Option<Self> {
        let bus = scene.bus()?;
        let response = bus.response_with(bus.gains);
        Some(Self {
            settings: LoopSettings { response, speed_limit: None, acceleration: None, power_limit: Ratio(1.0) },
            most_acceleration: bus.acceleration,
            stiffness: scene.joint_stiffness(number),
            friction: bus.friction * scene.joint_friction(number).0,
            load_friction: bus.load_friction,
            aim: at,
            aim_speed: 0.0,
            integral: 0.0,
        })
    }

    pub fn rest_at(&mut self, angle: Deg) {
        self.aim = angle;
        self.aim_speed = 0.0;
        self.integral = 0.0;
    }

    /// Takes up a goal that it has had for a while, as far as a servo can stand still that far off its goal.
    pub fn go_on_towards(&mut self, goal: Deg, output: Deg) {
        let furthest = MOST_HOLDING_POWER * self.settings.response.band.0;
        self.rest_at(Deg(goal.0.clamp(output.0 - furthest, output.0 + furthest)));
    }

    /// The share of full power that the motor gets for this step, with its direction.
    pub fn duty(&mut self, goal: Deg, output: Deg, speed: DegPerS, top_speed: DegPerS, step: Seconds) -> f64 {
        self.follow_profile(goal, top_speed, step);
        let LoopResponse { band, look_ahead, integral_rate } = self.settings.response;
        let reading = STEP * (output.0 / STEP.0).round();
        let error = (self.aim - reading).0;
        self.integral = (self.integral + error * integral_rate * step.0).clamp(-band.0, band.0);
        let limit = self.settings.power_limit.0.clamp(0.0, 1.0);
        ((error + self.integral - look_ahead.0 * speed.0) / band.0 * self.stiffness.0).clamp(-limit, limit)
    }

    /// What the gears' friction takes of the stall torque, under a load that is this share of it.
    pub fn friction_under(&self, strain: f64) -> f64 {
        self.friction.0 + self.load_friction.0 * strain.abs()
    }

    fn follow_profile(&mut self, goal: Deg, top_speed: DegPerS, step: Seconds) {
        let way = (goal - self.aim).0;
        if way == 0.0 && self.aim_speed == 0.0 {
            return;
        }
        let most = self.most_acceleration.0;
        let acceleration = self.settings.acceleration.map_or(most, |set| set.min(most));
        let top_speed = self.settings.speed_limit.map_or(top_speed.0, |set| set.0.min(top_speed.0));
        let wanted = top_speed.min((2.0 * acceleration * way.abs()).sqrt()).min(way.abs() / step.0).copysign(way);
        self.aim_speed += (wanted - self.aim_speed).clamp(-acceleration * step.0, acceleration * step.0);
        self.aim.0 += self.aim_speed * step.0;
        if (goal - self.aim).0.abs() < 1e-9 && self.aim_speed.abs() < acceleration * step.0 {
            self.aim = goal;
            self.aim_speed = 0.0;
        }
    }
}
