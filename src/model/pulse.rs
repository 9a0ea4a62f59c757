//! How a hobby servo is told its angle.

use crate::base::{
    document::{Document, InputError},
    units::{Deg, Micros},
};

/// A servo pulse width in microseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pulse(pub u16);

/// The pulses at the two ends of a servo's travel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PulseScale {
    pub pulses: (Micros, Micros),
    pub travel: Deg,
}

#[cfg(test)]
impl Pulse {
    pub const MICROS_PER_DEGREE: f64 = PulseScale::ARDUINO.per_degree().0;

    pub fn for_angle(angle: Deg) -> Self {
        PulseScale::ARDUINO.pulse(angle)
    }

    pub fn angle(self) -> Deg {
        PulseScale::ARDUINO.angle(self)
    }
}

impl PulseScale {
    /// The Arduino Servo library's.
    pub const ARDUINO: Self = Self { pulses: (Micros(544.0), Micros(2400.0)), travel: Deg(180.0) };

    pub const fn per_degree(self) -> Micros {
        Micros((self.pulses.1.0 - self.pulses.0.0) / self.travel.0)
    }

    pub fn pulse(self, angle: Deg) -> Pulse {
        Pulse((self.pulses.0.0 + angle.0 * self.per_degree().0).round() as u16)
    }

    pub fn angle(self, pulse: Pulse) -> Deg {
        Deg((f64::from(pulse.0) - self.pulses.0.0) / self.per_degree().0)
    }

    /// Checks the `pulses` and `travel` under `key`.
    pub fn validate(self, file: &Document, key: &str) -> Result<(), InputError> {
        file.within(&format!("{key}.pulses.0"), self.pulses.0, 400.0..=1400.0)?;
        file.within(&format!("{key}.pulses.1"), self.pulses.1, 1600.0..=2600.0)?;
        file.within(&format!("{key}.travel"), self.travel, 45.0..=360.0)
    }

    pub fn has_angle(self, angle: Deg) -> bool {
        (0.0..=self.travel.0).contains(&angle.0)
    }

    pub fn has_pulse(self, width: Micros) -> bool {
        self.pulses.0 <= width && width <= self.pulses.1
    }
}
