//! Reading the field from a picture. One picture with known contents teaches the view, the bare field and the tokens.
//!
//! A picture is resampled to a view from above, lined up with the bare field, and freed of its lighting. What then
//! differs must be a token. A cell where anything else is left is unsure.

mod alignment;
mod findings;
mod first_picture;
mod learning;
mod lighting;
mod look;
mod picture;
mod plan;
mod raster;
mod reading;
mod sight;
mod stored;
mod view;

pub use picture::Picture;
#[cfg(test)]
pub use reading::Blindness;
pub use reading::{CameraReading, Seen, SeenToken};
pub use sight::Sight;
pub use stored::CameraCalibration;
pub use view::{CameraView, Corners, Pixel, Projection};
