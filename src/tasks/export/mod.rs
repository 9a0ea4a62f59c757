//! The robot in other tools' formats.

mod gcode;
mod header;
mod mjcf;
#[cfg(test)]
mod tests;
mod urdf;
mod xml;

pub use gcode::gcode;
pub use header::{Header, header};
pub use mjcf::mjcf;
pub use urdf::urdf;
