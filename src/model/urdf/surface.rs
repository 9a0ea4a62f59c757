//! A link's surface as evenly spread points. Unlike a convex hull, it keeps the gaps of a bracket or a jaw open.

use std::collections::BTreeMap;

use glam::DVec3;

use super::placement::Placement;
use crate::base::units::Mm;

/// The points lie about this far apart, or further on a link that is longer than so many spacings.
const SPACING: Mm = Mm(4.0);
const MOST_ALONG: f64 = 64.0;
/// A patch is about this many spacings wide.
const PATCH_WIDTH: f64 = 6.0;

/// Neighbouring points, inside a sphere by which most of them can be ruled out at once.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub centre: DVec3,
    pub radius: f64,
    pub points: Vec<DVec3>,
}

#[derive(Clone, Debug, Default)]
pub struct Surface {
    pub centre: DVec3,
    pub radius: f64,
    pub patches: Vec<Patch>,
    spacing: f64,
}

impl Surface {
    pub(super) fn of_triangles(triangles: &[[DVec3; 3]]) -> Self {
        let Some((low, high)) = bounds(triangles.iter().flatten().copied()) else { return Self::default() };
        let spacing = SPACING.0.max((high - low).max_element() / MOST_ALONG);
        let middle = low.midpoint(high);
        let cells = ((high - low) / spacing).as_usizevec3() + 1;
        let mut grid: Vec<Option<DVec3>> = vec![None; cells.element_product()];
        // Each cell keeps its outermost point, so that the link does not shrink.
        let mut keep = |point: DVec3| {
            let cell = ((point - low) / spacing).as_usizevec3().min(cells - 1);
            let kept = grid[(cell.z * cells.y + cell.y) * cells.x + cell.x].get_or_insert(point);
            if point.distance_squared(middle) > kept.distance_squared(middle) {
                *kept = point;
            }
        };
        triangles.iter().for_each(|&corners| cover(corners, spacing, &mut keep));
        Self::of_points(grid.into_iter().flatten(), spacing)
    }

    fn of_points(points: impl Iterator<Item = DVec3>, spacing: f64) -> Self {
        let mut groups: BTreeMap<[i32; 3], Vec<DVec3>> = BTreeMap::new();
        for point in points {
            groups.entry((point / (spacing * PATCH_WIDTH)).floor().as_ivec3().to_array()).or_default().push(point);
        }
        let whole = enclosed(groups.values().flatten().copied().collect());
        let patches = groups.into_values().map(enclosed).collect();
        Self { centre: whole.centre, radius: whole.radius, patches, spacing }
    }

    pub fn points(&self) -> impl Iterator<Item = DVec3> {
        self.patches.iter().flat_map(|patch| patch.points.iter().copied())
    }

    pub fn keeping(&self, is_kept: impl Fn(DVec3) -> bool) -> Self {
        Self::of_points(self.points().filter(|&point| is_kept(point)), self.spacing)
    }

    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    /// Whether it touches or crosses another surface, which lies at `placement` in this one's frame.
    pub fn meets(&self, other: &Self, placement: &Placement) -> bool {
        // Where two surfaces cross, some of their points come at least this near.
        let touching = self.spacing.max(other.spacing) * 0.5;
        let are_near = |a: DVec3, b: DVec3, radii: f64| a.distance_squared(b) < (radii + touching).powi(2);
        if !are_near(self.centre, placement.place(other.centre), self.radius + other.radius) {
            return false;
        }
        for theirs in &other.patches {
            let centre = placement.place(theirs.centre);
            if !are_near(self.centre, centre, self.radius + theirs.radius) {
                continue;
            }
            for ours in self.patches.iter().filter(|ours| are_near(ours.centre, centre, ours.radius + theirs.radius)) {
                let points = theirs.points.iter().map(|&point| placement.place(point));
                let mut inside = points.filter(|&point| are_near(ours.centre, point, ours.radius));
                if inside.any(|point| ours.points.iter().any(|&own| are_near(own, point, 0.0))) {
                    return true;
                }
            }
        }
        false
    }
}

/// The least and the greatest corner of the box around some points.
pub(super) fn bounds(points: impl Iterator<Item = DVec3>) -> Option<(DVec3, DVec3)> {
    points.map(|point| (point, point)).reduce(|(low, high), (point, _)| (low.min(point), high.max(point)))
}

fn enclosed(points: Vec<DVec3>) -> Patch {
    let centre = bounds(points.iter().copied()).map_or(DVec3::ZERO, |(low, high)| low.midpoint(high));
    Patch { centre, radius: points.iter().map(|point| point.distance(centre)).fold(0.0, f64::max), points }
}

/// Visits points all over a triangle. The rows run along its shortest side, since most triangles are slivers.
fn cover(mut corners: [DVec3; 3], spacing: f64, visit: &mut impl FnMut(DVec3)) {
    let opposite_side = |index: usize| corners[(index + 1) % 3].distance_squared(corners[(index + 2) % 3]);
    let sharpest = (0..3).min_by(|&a, &b| opposite_side(a).total_cmp(&opposite_side(b))).unwrap_or(0);
    corners.rotate_left(sharpest);
    let [apex, left, right] = corners;
    let shares = |length: f64| {
        let count = (length / spacing).ceil().max(1.0);
        (0..=count as u32).map(move |index| f64::from(index) / count)
    };
    for down in shares(apex.distance(left).max(apex.distance(right))) {
        let [start, end] = [left, right].map(|corner| apex.lerp(corner, down));
        shares(start.distance(end)).for_each(|across| visit(start.lerp(end, across)));
    }
}
