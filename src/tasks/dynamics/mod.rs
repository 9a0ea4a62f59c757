//! Holds the twin against logs of a real arm's motion, and fits it to them.

mod comparison;
mod fit;
mod learning;
mod log;
mod replay;
mod stops;

pub use comparison::{Comparison, Deviation};
pub use learning::{Learned, learn};
pub use log::{LogUnit, Logs};
