//! Carries out one transfer safely: sends it, judges it, and recovers from a break.

mod basis;
mod executor;
mod fault;
mod judge;
mod observer;
mod transfer_detector;

pub use basis::Basis;
pub use executor::CreepEstimate;
pub use executor::Executor;
pub use executor::Eyes;
pub use executor::Job;
pub use executor::MOST_FAULTY_SENSORS;
pub use executor::Tally;
pub use fault::DRAG_LIMIT;
pub use fault::FORESEEN;
pub use fault::Fault;
pub use fault::FaultKind;
pub use fault::unexplained;
pub use judge::Limit;
pub use judge::Margins;
pub use judge::Seat;
pub use judge::TOKEN_PLACEMENT_LIMIT;
pub use judge::Verdict;
pub use observer::Answer;
pub use observer::Event;
pub use observer::Observer;
pub use observer::Question;
pub use observer::RunError;
pub use observer::Sighting;
pub use observer::Tick;
pub use observer::Unobserved;
pub use transfer_detector::DetectedMove;
pub use transfer_detector::TransferDetector;
pub use transfer_detector::TransferEnd;
