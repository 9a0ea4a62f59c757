//! What moves a mechanism or a tool, and what feeds it.

pub(super) mod servos;
mod windings;

pub use servos::PowerSpec;
pub use servos::ServoChannel;
pub use servos::ServoSpec;
pub use windings::Windings;
