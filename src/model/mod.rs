//! What the machine is, and what its controller believes about it.

pub mod bus;
pub mod calibration;
pub mod camera;
pub mod chain;
pub mod kinematics;
pub mod magnets;
pub mod pca9685;
mod pulse;
pub mod scene;
pub mod urdf;

use std::fmt;

pub use pulse::{Pulse, PulseScale};

/// What a kind of mechanism is called in messages, in a calibration and on the serial link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MechanismName(pub &'static str);

impl MechanismName {
    pub const ARM: Self = Self("arm");
    pub const GANTRY: Self = Self("gantry");
    pub const ALL: [Self; 2] = [Self::ARM, Self::GANTRY];
}

impl fmt::Display for MechanismName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
