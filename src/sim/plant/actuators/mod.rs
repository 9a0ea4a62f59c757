//! What moves a mechanism or a tool, and what feeds it.

mod servo;
mod stepper;
mod supply;

pub use servo::Servo;
pub use stepper::Stepper;
pub use stepper::StepperSpec;
pub use supply::ServoSupply;
pub use supply::SupplyState;
