//! One shape of a link, as triangles.

use std::{f64::consts::TAU, path::PathBuf};

use glam::{DQuat, DVec2, DVec3};

use super::{mesh, placement::Placement, triangles::Triangles};
use crate::base::{document::InputError, units::Mm};

/// The number of flat sides that stand for a circle.
const ROUNDNESS: usize = 24;
/// The radius of the plain rod that stands in for a link whose mesh is missing. A guess.
const STAND_IN_RADIUS: Mm = Mm(12.0);

#[derive(Clone, Debug)]
pub(super) enum Geometry {
    Box(DVec3),
    Cylinder { radius: Mm, length: Mm },
    Sphere(Mm),
    Mesh { file: PathBuf, to_mm: DVec3 },
}

#[derive(Clone, Debug)]
pub struct Solid {
    pub(super) geometry: Geometry,
    pub(super) placement: Placement,
    pub(super) colour: Option<[f32; 3]>,
}

impl Solid {
    /// A plain rod from a link's origin to one of the joints that it carries.
    pub(super) fn rod_to(end: DVec3) -> Self {
        let rotation = DQuat::from_rotation_arc(DVec3::Z, end.normalize_or(DVec3::Z));
        Self {
            geometry: Geometry::Cylinder { radius: STAND_IN_RADIUS, length: Mm(end.length()) },
            placement: Placement { origin: end / 2.0, rotation },
            colour: None,
        }
    }

    /// Its triangles in the link's frame. A mesh is read from its file each time, so that only a picture holds on to it.
    pub fn triangles(&self) -> Result<Vec<Triangles>, InputError> {
        let plain = |corners| vec![Triangles { corners, colour: None }];
        let (mut parts, scale) = match self.geometry {
            Geometry::Box(size) => (plain(cube()), size),
            Geometry::Cylinder { radius, length } => {
                let profile = [(0.0, -0.5), (1.0, -0.5), (1.0, 0.5), (0.0, 0.5)].map(DVec2::from);
                (plain(turned(&profile)), DVec3::new(radius.0, radius.0, length.0))
            }
            Geometry::Sphere(radius) => {
                let from_the_bottom = |step| DVec2::from_angle(step as f64 * TAU / ROUNDNESS as f64).rotate(-DVec2::Y);
                let profile: Vec<DVec2> = (0..=ROUNDNESS / 2).map(from_the_bottom).collect();
                (plain(turned(&profile)), DVec3::splat(radius.0))
            }
            Geometry::Mesh { ref file, to_mm } => (mesh::read(file)?, to_mm),
        };
        let is_mirrored = scale.element_product() < 0.0;
        for part in &mut parts {
            part.colour = part.colour.or(self.colour);
            for corners in &mut part.corners {
                *corners = corners.map(|corner| self.placement.place(corner * scale));
                if is_mirrored {
                    corners.reverse();
                }
            }
        }
        Ok(parts)
    }
}

/// A cube with sides of 1, about the origin.
fn cube() -> Vec<[DVec3; 3]> {
    let mut triangles = Vec::new();
    for axis in 0..3 {
        for side in [-0.5, 0.5] {
            let middle = DVec3::AXES[axis] * side;
            let across = DVec3::AXES[(axis + 1) % 3] * side;
            let along = DVec3::AXES[(axis + 2) % 3] * 0.5;
            let [a, b, c, d] = [-across - along, across - along, across + along, along - across].map(|to| middle + to);
            triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    triangles
}

/// A profile of radii and heights, turned about z.
fn turned(profile: &[DVec2]) -> Vec<[DVec3; 3]> {
    let at =
        |point: DVec2, step: usize| (DVec2::from_angle(step as f64 * TAU / ROUNDNESS as f64) * point.x).extend(point.y);
    let mut triangles = Vec::new();
    for &[low, high] in profile.array_windows() {
        for step in 0..ROUNDNESS {
            triangles.push([at(low, step), at(low, step + 1), at(high, step + 1)]);
            triangles.push([at(low, step), at(high, step + 1), at(high, step)]);
        }
    }
    triangles
}
