//! What each system's driver gives: the webcams that there are, and the frames of one.

use std::io;

use serde::{Deserialize, Serialize};

use crate::model::camera::Picture;

/// Waits for the next frame, and decodes it if it is wanted. A damaged frame gives none.
pub(super) type Frames = Box<dyn FnMut(bool) -> io::Result<Option<Picture>>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Webcam {
    pub name: String,
    /// What the driver opens it by: a path on Linux, and a number elsewhere.
    pub(super) device: String,
}
