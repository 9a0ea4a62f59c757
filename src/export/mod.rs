//! The robot in other tools' formats.

mod mjcf;
mod xml;

pub use mjcf::mjcf;
