//! A webcam on Windows or macOS.

use std::io;

use image::RgbImage;
use nokhwa::{
    Camera, NokhwaError,
    pixel_format::RgbFormat,
    utils::{ApiBackend, CameraIndex, FrameFormat, RequestedFormat, RequestedFormatType, Resolution},
};

use super::webcam::{Frames, Webcam};
use crate::model::camera::Picture;

/// nokhwa passes the system's errors on only as text. The codes are Windows', and the words are its own for macOS.
fn explain(error: NokhwaError) -> io::Error {
    let text = error.to_string();
    if ["0xC00D3704", "Already in use"].iter().any(|sign| text.contains(sign)) {
        io::ErrorKind::ResourceBusy.into()
    } else if text.contains("0x80070005") {
        io::ErrorKind::PermissionDenied.into()
    } else {
        io::Error::other(text)
    }
}

/// macOS asks its owner once, and gives no pictures without a yes. On Windows this does nothing.
fn ask_permission() -> io::Result<()> {
    let (sender, answer) = std::sync::mpsc::channel();
    nokhwa::nokhwa_initialize(move |is_granted| _ = sender.send(is_granted));
    if answer.recv() == Ok(true) { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

pub(super) fn list() -> io::Result<Vec<Webcam>> {
    let found = nokhwa::query(ApiBackend::Auto).map_err(explain)?;
    Ok(found.iter().map(|camera| Webcam { name: camera.human_name(), device: camera.index().to_string() }).collect())
}

pub(super) fn open(number: &str, (width, height): (u32, u32)) -> io::Result<Frames> {
    ask_permission()?;
    let index = CameraIndex::Index(number.parse().map_err(|_| io::ErrorKind::NotFound)?);
    let size = RequestedFormatType::HighestResolution(Resolution::new(width, height));
    let mut camera = Camera::new(index, RequestedFormat::new::<RgbFormat>(size)).map_err(explain)?;
    camera.open_stream().map_err(explain)?;
    Ok(Box::new(move |is_wanted| {
        let frame = camera.frame().map_err(explain)?;
        Ok(match frame.source_frame_format() {
            _ if !is_wanted => None,
            FrameFormat::MJPEG => Picture::decode(frame.buffer()).ok(),
            _ => frame
                .decode_image::<RgbFormat>()
                .ok()
                .and_then(|image| RgbImage::from_raw(image.width(), image.height(), image.into_raw()).map(Picture)),
        })
    }))
}
