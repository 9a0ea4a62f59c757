//! What everything uses: units, documents and files, statistics.

mod channels;
mod device_error;
pub mod document;
pub mod least_squares;
mod message;
pub mod rate;
pub mod units;

use std::sync::Mutex;
use std::sync::MutexGuard;
use std::sync::PoisonError;

pub use channels::Channels;
pub use channels::MAX_CHANNELS;
pub use device_error::DeviceError;

/// The data stays usable after a panic on another thread.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub use message::Message;
#[cfg(feature = "window")]
pub use message::Phrase;
pub use message::Term;
pub(crate) use message::message;
