//! The simulated world: the physics, and the controllers that drive its pins.

pub mod bus;
pub mod camera;
pub mod chip;
pub mod circuit;
pub mod controller;
pub mod hand;
pub mod mcu;
pub mod mirror;
pub mod plant;
pub mod warning;
