//! What to send: commands, the motion that they make up, and their bytes on a wire.

pub mod command;
pub mod firmware;
pub mod limits;
pub mod motion;
pub mod protocol;
pub mod workable;
