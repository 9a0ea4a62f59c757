//! What moves a mechanism or a tool, and what feeds it.

pub(super) mod bus;
pub(super) mod servos;
mod windings;

pub use bus::{BusSpec, LoopResponse, ServoBus};
pub use servos::{PowerSpec, ServoChannel, ServoSpec, is_bus_part};
pub use windings::Windings;
