//! Calibrating by sight: what the trials say about the arm, and what to try next.
//!
//! One camera shows where a token lies, but not how high the cup is, nor where on the token it sits. The height is
//! found by whether the cup moves the token, and the cup's centre by where its seal fails.

mod belief;
mod planner;
mod thresholds;

pub use belief::{Belief, SlotError};
pub use planner::Probe;
