//! What everything uses: units, documents and files, statistics.

mod channels;
mod device_error;
pub mod document;
pub mod least_squares;
mod message;
pub mod rate;
pub mod units;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use channels::{Channels, MAX_CHANNELS};
pub use device_error::DeviceError;

/// The data stays usable after a panic on another thread.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(feature = "window")]
pub use message::Phrase;
pub(crate) use message::message;
pub use message::{Message, Term};
