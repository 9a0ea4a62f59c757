//! A webcam on Linux. Every USB one gives Motion JPEG, or YUYV, or both.

use std::io;

use image::RgbImage;
use linuxvideo::{
    CapabilityFlags, Device,
    format::{PixFormat, PixelFormat},
};

use super::webcam::{Frames, Webcam};
use crate::model::camera::Picture;

const MOST_DEVICES: u8 = 64;

/// A USB webcam has a second device for its metadata, which gives no pictures and is left out.
pub(super) fn list() -> io::Result<Vec<Webcam>> {
    let mut webcams = Vec::new();
    let mut refusal = None;
    for device in (0..MOST_DEVICES).map(|number| format!("/dev/video{number}")) {
        match Device::open(&device).and_then(|opened| opened.capabilities()) {
            Ok(found) if found.device_capabilities().contains(CapabilityFlags::VIDEO_CAPTURE) => {
                webcams.push(Webcam { name: found.card().to_owned(), device });
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => refusal = Some(error),
            _ => {}
        }
    }
    match refusal {
        Some(error) if webcams.is_empty() => Err(error),
        _ => Ok(webcams),
    }
}

pub(super) fn open(path: &str, (width, height): (u32, u32)) -> io::Result<Frames> {
    // The driver answers with the nearest size and format that it has.
    let capture = Device::open(path)?.video_capture(PixFormat::new(width, height, PixelFormat::MJPG))?;
    let format = capture.format();
    let coding = format.pixel_format();
    let size = (format.width(), format.height());
    let stride = format.bytes_per_line();
    if ![PixelFormat::MJPG, PixelFormat::JPEG, PixelFormat::YUYV].contains(&coding) {
        return Err(io::Error::other(format!("its format is {coding}, and not MJPG or YUYV")));
    }
    let mut stream = capture.into_stream()?;
    Ok(Box::new(move |is_wanted| {
        stream.dequeue(|frame| {
            Ok(match coding {
                _ if !is_wanted || frame.is_error() => None,
                PixelFormat::YUYV => from_yuyv(&frame, size, stride as usize),
                _ => Picture::decode(&frame).ok(),
            })
        })
    }))
}

/// Two pixels share their colour. The factors are those of BT.601, with white at 235.
fn from_yuyv(bytes: &[u8], (width, height): (u32, u32), stride: usize) -> Option<Picture> {
    let pairs = bytes.chunks(stride.max(1)).flat_map(|row| row.as_chunks::<4>().0.iter().take(width as usize / 2));
    let pixels = pairs.flat_map(|&[first, blue, second, red]| {
        let blue = f32::from(blue) - 128.0;
        let red = f32::from(red) - 128.0;
        let tints = [1.596 * red, -0.392 * blue - 0.813 * red, 2.017 * blue];
        [first, second].map(|luma| tints.map(|tint| (1.164 * (f32::from(luma) - 16.0) + tint).round() as u8))
    });
    RgbImage::from_raw(width, height, pixels.flatten().take(3 * width as usize * height as usize).collect())
        .map(Picture)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yuyv_gives_black_white_and_red_and_a_short_frame_nothing() {
        let rows = [16, 128, 235, 128, 0, 0, 82, 90, 82, 240, 0, 0];
        let picture = from_yuyv(&rows, (2, 2), 6).unwrap();
        assert_eq!(picture.0.as_raw()[..9], [0, 0, 0, 255, 255, 255, 255, 1, 0]);
        assert!(from_yuyv(&rows[..6], (2, 2), 6).is_none());
    }
}
