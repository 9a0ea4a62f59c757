//! A pinhole behind a lens with Brown's radial distortion. The reader assumes another law, as it must of a real lens.

use glam::{DVec2, DVec3};

use crate::{
    base::units::Point,
    model::{camera::Pixel, scene::sensors::CameraSpec},
};

pub(super) struct Lens {
    pub eye: DVec3,
    forward: DVec3,
    right: DVec3,
    down: DVec3,
    middle: DVec2,
    /// The focal length in pixels.
    pub focal_length: f64,
    distortion: f64,
}

impl Lens {
    pub fn new(spec: &CameraSpec, target: Point) -> Self {
        let offset = DVec3::new(spec.offset.0.0, spec.offset.1.0, spec.offset.2.0);
        let forward = -offset.normalize();
        // The cells then read like the keypad.
        let right = DVec3::Y.reject_from(forward).normalize();
        let middle = DVec2::new(spec.size.0.into(), spec.size.1.into()) / 2.0;
        Self {
            eye: target.0 + offset,
            forward,
            right,
            down: forward.cross(right),
            middle,
            focal_length: middle.x / (spec.view_angle.radians() / 2.0).tan(),
            distortion: spec.distortion.0,
        }
    }

    fn squeeze(&self, ideal: DVec2) -> f64 {
        1.0 - self.distortion * (ideal.length_squared() / self.middle.length_squared()).min(2.0)
    }

    /// None for what is beside the camera or behind it.
    pub fn pixel_of(&self, place: DVec3) -> Option<Pixel> {
        let way = place - self.eye;
        let depth = Some(way.dot(self.forward)).filter(|&depth| depth > 0.1 * way.length())?;
        let ideal = DVec2::new(way.dot(self.right), way.dot(self.down)) * self.focal_length / depth;
        Some((self.middle + ideal * self.squeeze(ideal)).into())
    }

    pub fn ray(&self, pixel: Pixel) -> DVec3 {
        let seen = pixel.vector() - self.middle;
        let ideal = (0..6).fold(seen, |ideal, _| seen / self.squeeze(ideal));
        (self.forward * self.focal_length + self.right * ideal.x + self.down * ideal.y).normalize()
    }
}
