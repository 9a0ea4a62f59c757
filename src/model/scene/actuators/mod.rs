//! What moves a mechanism or a tool, and what feeds it.

pub(super) mod servos;
mod windings;

pub use servos::{PowerSpec, ServoChannel, ServoSpec};
pub use windings::Windings;
