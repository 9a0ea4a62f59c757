//! A bipolar stepper, as the force that it puts on its belt or rack.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_4};

use crate::{
    base::units::{Mm, MmPerS, Newtons, NewtonsPerMetrePerS, Ratio, Seconds},
    sim::plant::Coils,
};

/// Drag in the motor and the bearings, in N per mm/s. A guess.
const VISCOUS: f64 = 0.01;
/// Damping acts on changes of speed that are quicker than this, so it stills ringing and cannot drive a load. A guess.
const RINGING: Seconds = Seconds(0.002);

/// A rotor's own damping acts on changes of speed that are quicker than this. A guess.
const HUNTING: Seconds = Seconds(0.02);

/// A motor's figures, as they are felt on its belt or screw.
#[derive(Clone, Copy, Debug)]
pub struct StepperSpec {
    pub holding_force: Newtons,
    pub corner_speed: MmPerS,
    pub damping: NewtonsPerMetrePerS,
    pub half_step: Mm,
}

#[derive(Clone, Debug)]
pub struct Stepper {
    pub holding_force: Newtons,
    corner_speed: MmPerS,
    damping: NewtonsPerMetrePerS,
    steady_speed: MmPerS,
    /// A rotor that swings induces currents that shift the field against it, by its way in this time.
    lead: Seconds,
    mean_speed: MmPerS,
    half_steps_per_mm: f64,
    coils: Coils,
    /// Where the coils have been asking the rotor to be, in half-steps.
    pub field: i64,
}

impl Stepper {
    pub fn new(spec: StepperSpec, lead: Seconds, field: i64) -> Self {
        Self {
            holding_force: spec.holding_force,
            corner_speed: spec.corner_speed,
            damping: spec.damping,
            steady_speed: MmPerS(0.0),
            lead,
            mean_speed: MmPerS(0.0),
            half_steps_per_mm: spec.half_step.0.recip(),
            coils: Coils::default(),
            field,
        }
    }

    /// Returns whether that is a change.
    #[inline]
    pub fn energise(&mut self, coils: Coils) -> bool {
        if coils == self.coils {
            return false;
        }
        if let Some(phase) = coils.phase() {
            self.field += (i64::from(phase) - self.field + 4).rem_euclid(8) - 4;
        }
        self.coils = coils;
        true
    }

    pub fn put_at(&mut self, half_steps: i32) {
        self.field = half_steps.into();
        self.coils = Coils::for_half_step(half_steps);
    }

    /// With its belt at `place`, moving at `speed` for `time`.
    #[inline]
    pub fn pull(&mut self, place: Mm, speed: MmPerS, time: Seconds) -> Newtons {
        self.steady_speed = self.steady_speed + (speed - self.steady_speed) * (time.0 * RINGING.0.recip());
        let drag = VISCOUS * speed.0 + self.damping.0 * 1e-3 * (speed - self.steady_speed).0;
        self.mean_speed = self.mean_speed + (speed - self.mean_speed) * (time.0 * HUNTING.0.recip());
        let swing = (speed - self.mean_speed).0 * self.lead.0;
        let behind = (self.field as f64 - (place.0 + swing) * self.half_steps_per_mm) * FRAC_PI_4;
        let strength = match (self.coils.a != 0, self.coils.b != 0) {
            (true, true) => 1.0,
            (false, false) => 0.0,
            _ => FRAC_1_SQRT_2,
        };
        // The coils' inductance lets less current in as the steps come faster.
        let fade = (1.0 + (speed.0 / self.corner_speed.0).powi(2)).sqrt().recip();
        Newtons(self.holding_force.0 * strength * fade * f64::from((behind as f32).sin()) - drag)
    }

    /// How far the rotor has fallen behind the coils for good, and its load. It slips four full steps at a time, and the
    /// load is the share that it lags of the two full steps at which it slips.
    pub fn slip_and_load(&self, place: Mm) -> (Mm, Ratio) {
        let behind = self.field as f64 - place.0 * self.half_steps_per_mm;
        // Nearly always nothing has slipped, which spares the rounding.
        let slipped = if behind.abs() < 4.0 { 0.0 } else { (behind / 8.0).round() * 8.0 };
        (Mm(slipped / self.half_steps_per_mm), Ratio((behind - slipped).abs() / 4.0))
    }
}
