//! The quickest path that keeps clear of every other piece.

use std::collections::HashMap;

use pathfinding::directed::astar::astar;

use crate::{
    base::units::{Mm, MmPerS, Point},
    control::motion::lifting::distance_to_segment,
    model::scene::Motion,
};

const START: usize = 0;
const GOAL: usize = 1;

/// The speed at which the velocity jumps by no more than `corner_jump` in the turn at `corner`.
pub(super) fn corner_speed(motion: &Motion, [before, corner, next]: [Point; 3]) -> MmPerS {
    let heading = |from: Point, to: Point| (to.flat() - from.flat()).normalize_or_zero();
    let turn = heading(before, corner).distance(heading(corner, next));
    MmPerS((motion.corner_jump.0 / turn).min(motion.speed.0))
}

/// A path from `start` to `goal` that turns only at `turning_points` and stays `keep_off` from every obstacle.
pub(super) fn quickest(
    motion: &Motion,
    [start, goal]: [Point; 2],
    turning_points: &[Point],
    obstacles: &[Point],
    keep_off: Mm,
) -> Option<Vec<Point>> {
    let is_clear = |from: Point, to: Point| {
        obstacles.iter().all(|piece| distance_to_segment(piece.flat(), from.flat(), to.flat()) >= keep_off.0 - 1e-6)
    };
    if is_clear(start, goal) {
        return Some(vec![start, goal]);
    }
    let nodes: Vec<Point> = [start, goal]
        .into_iter()
        .chain(turning_points.iter().copied().filter(|&point| is_clear(point, point)))
        .collect();
    let speed = motion.speed.0;
    let micros = |seconds: f64| (seconds * 1e6) as u64;
    let cruise = |from: usize, to: usize| micros(nodes[from].distance(nodes[to]).0 / speed);
    // Braking to a corner's speed and back takes this much longer than cruising. The extra
    // microseconds keep a straight run from being split at every point on it.
    let turn = |points: [usize; 3]| {
        let slowdown = speed - corner_speed(motion, points.map(|node| nodes[node])).0;
        10 + micros(slowdown * slowdown / (motion.acceleration.0 * speed))
    };
    let mut in_sight: HashMap<usize, Vec<usize>> = HashMap::new();
    let onward = |&(before, here): &(usize, usize)| {
        let can_see = |&next: &usize| nodes[next].distance(nodes[here]) > Mm(1.0) && is_clear(nodes[here], nodes[next]);
        let seen = in_sight.entry(here).or_insert_with(|| (GOAL..nodes.len()).filter(can_see).collect());
        let cost = |next| cruise(here, next) + if here == START { 0 } else { turn([before, here, next]) };
        seen.iter().map(|&next| ((here, next), cost(next))).collect::<Vec<_>>()
    };
    let (path, _) = astar(&(START, START), onward, |&(_, here)| cruise(here, GOAL), |&(_, here)| here == GOAL)?;
    Some(path.into_iter().map(|(_, node)| nodes[node]).collect())
}
