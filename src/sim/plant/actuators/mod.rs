//! What moves a mechanism or a tool, and what feeds it.

mod servo;
mod stepper;
mod supply;

pub use servo::Servo;
pub use stepper::{Stepper, StepperSpec};
pub use supply::{ServoSupply, SupplyState};
