//! Time as a 16 MHz chip counts it.

use std::ops;

use crate::base::units::{Micros, Seconds};

pub const CLOCK_HZ: u32 = 16_000_000;
const PER_MICRO: u64 = CLOCK_HZ as u64 / 1_000_000;

/// A span, or a time since power-up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cycles(pub u64);

impl Cycles {
    pub const fn micros(count: u64) -> Self {
        Self(count * PER_MICRO)
    }

    pub const fn millis(count: u64) -> Self {
        Self::micros(1000 * count)
    }

    pub fn of(time: Seconds) -> Self {
        Self((time.0 * f64::from(CLOCK_HZ)).round() as u64)
    }

    pub fn in_seconds(self) -> Seconds {
        Seconds(self.0 as f64 / f64::from(CLOCK_HZ))
    }

    pub fn in_micros(self) -> Micros {
        Micros(self.0 as f64 / PER_MICRO as f64)
    }
}

impl ops::Add for Cycles {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl ops::Sub for Cycles {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}
