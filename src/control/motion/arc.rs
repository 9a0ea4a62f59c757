//! The way that an arm's tool takes across the table.

use glam::{DVec2, DVec3};

use crate::base::units::{Mm, Point};

const SWEEP_SEGMENT: Mm = Mm(40.0);

/// Points from `start` to `end` with the base's angle, the reach and the height all changing evenly. A straight line
/// might pass too near the base.
pub(super) fn arc(start: Point, end: Point) -> Vec<Point> {
    let polar = |place: Point| DVec3::new(place.flat().to_angle(), place.flat().length(), place.0.z);
    let segments = (start.flat_distance(end).0 / SWEEP_SEGMENT.0).ceil().max(1.0);
    let point = |index: u32| {
        let place = polar(start).lerp(polar(end), f64::from(index) / segments);
        Point((DVec2::from_angle(place.x) * place.y).extend(place.z))
    };
    (0..=segments as u32).map(point).collect()
}
