//! The simulated controller's step generator: straight moves with ramps, and homing.

use glam::{DVec3, IVec3};

use crate::{base::units::Seconds, control::command::Ramp, model::scene::Stepping, sim::plant::Coils};

/// Half-steps a second; slow enough to start and stop at without a ramp.
const CRAWL: f64 = 40.0;
/// Lets the carriage stop ringing after it has hit an end stop.
const HOMING_REST: Seconds = Seconds(0.1);

#[derive(Clone, Copy, Debug)]
struct Line {
    from: DVec3,
    /// What the motors make for one half-step along it.
    heading: DVec3,
    length: f64,
    covered: f64,
}

/// How far one axis has come in homing.
#[derive(Clone, Copy, Debug)]
enum Homing {
    Seeking {
        speed: f64,
        covered: f64,
    },
    Resting(Seconds),
    /// The zero is where the switch opens again, which a crawl finds to the step.
    BackingOff {
        covered: f64,
    },
    Done,
    /// The switch never closed, or never opened again.
    Failed,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Steppers {
    stepping: Stepping,
    /// The half-steps that each motor has made since power-up, which set its coils.
    count: IVec3,
    /// The half-steps along each axis at home.
    zero: DVec3,
    speed: f64,
    line: Option<Line>,
    homing: Option<[Homing; 3]>,
    pub is_homed: bool,
    pub has_failed: bool,
}

impl Steppers {
    pub fn at(position: [i32; 3], stepping: Stepping) -> Self {
        let count = stepping.kinematics.motors(IVec3::from(position).as_dvec3()).as_ivec3();
        Self { stepping, count, ..Self::default() }
    }

    /// A dead stop may lose steps, so it voids the homing.
    pub fn halt(&mut self) {
        self.is_homed &= self.line.is_none();
        self.line = None;
        self.homing = None;
        self.speed = 0.0;
        self.has_failed = false;
    }

    pub fn position(&self) -> [i32; 3] {
        nearest(self.stepping.kinematics.axes(self.count.as_dvec3()) - self.zero).into()
    }

    pub fn coils(&self) -> [Coils; 3] {
        [0, 1, 2].map(|motor| {
            let count = self.count[motor];
            Coils::for_half_step(if self.stepping.is_full_stepped[motor] { count & !1 } else { count })
        })
    }

    /// Goes on towards `to` for `time`, and returns whether it has arrived.
    pub fn go(&mut self, to: [i32; 3], ramp: Ramp, time: Seconds) -> bool {
        let line = self.line.get_or_insert_with(|| {
            let kinematics = self.stepping.kinematics;
            let from = self.count.as_dvec3();
            let way = kinematics.motors(IVec3::from(to).as_dvec3() + self.zero).round() - from;
            let length = kinematics.axes(way).length();
            Line { from, heading: way / length.max(f64::EPSILON), length, covered: 0.0 }
        });
        let length = line.length;
        let acceleration = f64::from(ramp.acceleration);
        let exit = f64::from(ramp.exit);
        let brakeable = (exit * exit + 2.0 * acceleration * (length - line.covered).max(0.0)).sqrt();
        self.speed = (self.speed + acceleration * time.0).min(ramp.cruise.into()).min(brakeable).max(CRAWL);
        line.covered += self.speed * time.0;
        let has_arrived = line.covered >= length;
        let place = line.from + line.heading * line.covered.min(length);
        self.count = nearest(place);
        if has_arrived {
            self.line = None;
            self.speed = self.speed.min(exit);
        }
        has_arrived
    }

    /// Goes on homing all axes for `time`, and returns whether they are done. One with no end stop keeps its zero.
    pub fn home(&mut self, ramp: Ramp, limit: u32, end_stops: [bool; 3], time: Seconds) -> bool {
        let Stepping { kinematics, has_end_stops, .. } = self.stepping;
        let first = |has_one| if has_one { Homing::Seeking { speed: 0.0, covered: 0.0 } } else { Homing::Done };
        let mut stages = self.homing.take().unwrap_or(has_end_stops.map(first));
        let is_done = stages.map(|stage| matches!(stage, Homing::Done));
        let axes_under_way: &[usize] = match is_done {
            // Z goes first and alone, so that the tool is clear of the pieces before the carriage moves.
            [_, _, false] => &[2],
            // Where each axis takes both motors, y waits for x.
            [false, _, true] if kinematics.is_coupled() => &[0],
            _ => &[0, 1],
        };
        for &axis in axes_under_way {
            let stage = &mut stages[axis];
            let motors = kinematics.motors(DVec3::AXES[axis]).as_ivec3();
            let mut step = |covered: f64, speed: f64, direction: i32| {
                self.count += motors * direction * ((covered + speed * time.0) as i32 - covered as i32);
                covered + speed * time.0
            };
            *stage = match *stage {
                Homing::Seeking { speed, covered } if !end_stops[axis] && covered < limit.into() => {
                    let speed = (speed + f64::from(ramp.acceleration) * time.0).min(ramp.cruise.into()).max(CRAWL);
                    Homing::Seeking { speed, covered: step(covered, speed, -1) }
                }
                Homing::Seeking { .. } if end_stops[axis] => Homing::Resting(Seconds(0.0)),
                Homing::Resting(rested) if rested < HOMING_REST => Homing::Resting(rested + time),
                Homing::Resting(_) => Homing::BackingOff { covered: 0.0 },
                Homing::BackingOff { covered } if end_stops[axis] && covered < 10.0 * CRAWL => {
                    Homing::BackingOff { covered: step(covered, CRAWL, 1) }
                }
                Homing::BackingOff { .. } if !end_stops[axis] => Homing::Done,
                Homing::Done => Homing::Done,
                Homing::Seeking { .. } | Homing::BackingOff { .. } | Homing::Failed => Homing::Failed,
            };
        }
        if matches!(stages, [Homing::Done, Homing::Done, Homing::Done]) {
            self.zero = DVec3::select(has_end_stops.into(), kinematics.axes(self.count.as_dvec3()), self.zero);
            self.speed = 0.0;
        } else {
            self.homing = Some(stages);
        }
        self.is_homed = self.homing.is_none();
        self.has_failed = stages.iter().any(|stage| matches!(stage, Homing::Failed));
        self.is_homed
    }
}

/// Rounds without a call into the maths library, which the stepping loop would feel.
fn nearest(half_steps: DVec3) -> IVec3 {
    (half_steps + DVec3::splat(0.5).copysign(half_steps)).as_ivec3()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn homing_fails_when_a_switch_never_closes_or_never_opens() {
        for end_stops in [[false; 3], [true; 3]] {
            let stepping = Stepping { has_end_stops: [true, true, false], ..Stepping::default() };
            let (mut steppers, ramp) =
                (Steppers::at([0; 3], stepping), Ramp { cruise: 300, exit: 0, acceleration: 4000 });
            assert!(!(0..20_000).any(|_| steppers.home(ramp, 500, end_stops, Seconds(0.001))));
            assert!(steppers.has_failed && !steppers.is_homed);
        }
    }
}
