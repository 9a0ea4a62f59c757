//! The error of anything outside this program that it talks to.

use super::{Message, Term, message};

/// A robot, its link or a chess engine failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", Message::from(self))]
pub struct DeviceError {
    pub problem: Message,
    pub remedy: Message,
}

impl DeviceError {
    pub fn new(problem: impl Into<Message>, remedy: impl Into<Message>) -> Self {
        Self { problem: problem.into(), remedy: remedy.into() }
    }
}

impl From<&DeviceError> for Message {
    fn from(error: &DeviceError) -> Self {
        message![&error.problem, Term::BeforeRemedy, &error.remedy]
    }
}
