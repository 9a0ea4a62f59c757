//! Runs saved as MCAP, with all that is needed to study them inside.

mod format;
mod foxglove;
mod reader;
mod writer;

pub use format::RecordedServos;
pub use reader::{Recording, RecordingEnd};
pub use writer::Recorder;
