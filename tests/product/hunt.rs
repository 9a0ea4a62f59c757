//! A seeded slice of the benchmark `false-passes`.

#[path = "../../benches/figures/false_passes/mod.rs"]
mod false_passes;

use false_passes::{Score, hunt, judge_mutant, judge_robot};

use crate::program::has_tool;

/// A slice proves something only if it has cases on both sides of the border.
#[track_caller]
fn assert_sound(score: &Score) {
    assert!(score.false_passes == 0, "{score:?}");
    assert!(score.passed > 0 && score.clean < score.judged, "{score:?}");
}

#[test]
fn no_robot_near_the_border_passes_and_then_has_a_fault() {
    let score = hunt(0..6, judge_robot);
    assert_sound(&score);
    assert!(score.false_failures <= 1, "{score:?}");
}

#[test]
fn no_sketch_with_a_slip_passes_and_leaves_a_piece_astray() {
    if has_tool("arduino-builder") {
        assert_sound(&hunt(0..6, judge_mutant));
    }
}
