//! Finds links that have run into the table or a piece, and pushes that piece away.

use glam::DVec3;

use crate::{
    base::units::{Mm, Point},
    model::kinematics::Skeleton,
    sim::plant::{
        Piece,
        bodies::Bodies,
        mechanisms::strike::push_away,
        mounting::{Obstacle, Strike},
    },
};

/// The deepest strike of the links, taken as rods of the given width.
pub(super) fn of_links(skeleton: &Skeleton, width: Mm, pieces: &[Piece], bodies: &mut Bodies) -> Option<Strike> {
    let radius = width * 0.5;
    let tallest = pieces.iter().fold(Mm(0.0), |tallest, piece| tallest.max(piece.base.height() + piece.height));
    let links = [("upper arm", skeleton.shoulder, skeleton.elbow), ("forearm", skeleton.elbow, skeleton.wrist)];
    let mut strikes = Vec::new();
    for (part, start, end) in links {
        let underside = start.height().min(end.height()) - radius;
        if underside > tallest {
            continue;
        }
        strikes.push(Strike { part, is_by_a_link: true, obstacle: Obstacle::Table, depth: underside * -1.0 });
        for (index, piece) in pieces.iter().enumerate() {
            let nearest = nearest_on_segment(start.0, end.0, piece.top().0);
            let depth = radius - piece.gap_to(nearest, Mm(0.0), Mm(0.0));
            if depth > Mm(0.0) {
                push_away(index, piece, piece.top().0 - nearest.0, depth, bodies);
            }
            strikes.push(Strike { part, is_by_a_link: true, obstacle: Obstacle::Piece(index), depth });
        }
    }
    strikes.into_iter().filter(|strike| strike.depth > Mm(0.0)).max_by(|a, b| a.depth.0.total_cmp(&b.depth.0))
}

fn nearest_on_segment(start: DVec3, end: DVec3, to: DVec3) -> Point {
    let along = end - start;
    Point(start + along * ((to - start).dot(along) / along.length_squared()).clamp(0.0, 1.0))
}
