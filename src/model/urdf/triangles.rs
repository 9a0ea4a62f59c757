//! What every kind of shape comes down to.

use glam::DVec3;

use crate::base::document::InputError;

pub(super) const MOST_TRIANGLES: usize = 1_000_000;
pub(super) const SIMPLIFY: &str = "export it with fewer triangles";

/// Triangles of one colour, with their corners anticlockwise from outside.
pub struct Triangles {
    pub corners: Vec<[DVec3; 3]>,
    pub colour: Option<[f32; 3]>,
}

pub(super) fn too_many_triangles() -> InputError {
    InputError::new(format!("this mesh has more triangles than the limit of {MOST_TRIANGLES}"), SIMPLIFY)
}
