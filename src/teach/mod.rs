//! The calibration procedures. They know only the drawing and what the controller reports.

mod jog;
mod lesson;
mod owner;
mod store;
mod survey;

pub use jog::Axis;
pub use lesson::{Input, Lesson};
pub use owner::teach_like_an_owner;
pub use store::Store;
pub use survey::Survey;
