//! What moves a mechanism or a tool, and what feeds it.

mod bus_loop;
mod servo;
mod stepper;
mod supply;

pub use bus_loop::LoopSettings;
pub use servo::Servo;
pub use stepper::{Stepper, StepperSpec};
pub use supply::{ServoSupply, SupplyState};
