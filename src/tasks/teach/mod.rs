//! The calibration procedures. They know only the drawing and what the controller reports.

mod by_sight;
mod input;
mod lesson;
mod owner;
mod store;
mod survey;

pub use by_sight::{SightSurvey, require_means_to_see};
pub use input::LessonInput;
pub use lesson::Lesson;
pub use owner::teach_like_an_owner;
pub use store::{CalibrationSink, CalibrationStore};
pub use survey::Survey;
