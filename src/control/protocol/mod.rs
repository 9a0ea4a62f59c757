//! The serial protocol of `docs/protocol.md`. Neither end has a port or a clock: bytes and the time are passed in.

pub mod bus;
mod endpoint;
pub mod firmata;
mod frame;
pub mod gcode;
pub mod grbl;
pub mod grbl_needs;
mod host;
mod make;
mod message;
mod noise;
mod sketch;
pub mod template;
#[cfg(test)]
mod tests;

pub use endpoint::{Endpoint, EndpointOrder};
pub use frame::Lines;
pub use host::{Break, Host};
pub use make::Make;
pub use message::{FromDevice, Halt, State, ToDevice};
pub use noise::Noise;
pub use sketch::SketchReader;

pub const BAUD: u32 = 115_200;
const NEWEST: u16 = 4;
