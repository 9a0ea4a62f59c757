//! A simulated owner, who looks at the simulated robot and jogs it. The lesson sees only the jogs.

use glam::DVec3;
use rand::RngExt;

use super::{Lesson, LessonInput};
use crate::{
    base::units::{Dice, Mm},
    run::{Executor, Observer, RunError},
    session::Activity,
};

const GOOD_ENOUGH: Mm = Mm(0.3);
const MAX_JOGS: usize = 12;

/// Teaches `count` slots. At each the owner's eye is off by a normal error of `noise` along each axis.
pub fn teach_like_an_owner(
    lesson: &mut Lesson,
    (count, noise): (usize, Mm),
    dice: &mut Dice,
    executor: &mut Executor,
    observer: &mut dyn Observer,
) -> Result<(), RunError> {
    for _ in 0..count {
        let (Some(truth), Some(slot)) = (executor.truth(), &lesson.target) else { break };
        let (Some(centre), scene) = (truth.in_sight().slots().get(slot), truth.in_sight().scene()) else { break };
        let error = DVec3::from_array(std::array::from_fn(|_| normal(dice))) * noise.0;
        let aim = centre.raised(scene.taught_height()).0 + error;
        let free_axes = DVec3::new(1.0, 1.0, scene.tool.lifts_pieces().into());
        for _ in 0..MAX_JOGS {
            let gap = (aim - executor.seen_by_onlooker().snapshot().machine.tip.0) * free_axes;
            if gap.length() < GOOD_ENOUGH.0 {
                break;
            }
            // Across first, and down only in part, so that the cup does not land on the way.
            let descent = if gap.length() > 3.0 && gap.z < 0.0 { gap.z * 0.7 } else { gap.z };
            lesson.take(LessonInput::Shift(gap.with_z(descent)), executor, observer)?;
        }
        lesson.take(LessonInput::Capture, executor, observer)?;
    }
    Ok(())
}

/// The Box–Muller transform.
fn normal(dice: &mut Dice) -> f64 {
    (-2.0 * (1.0 - dice.random::<f64>()).ln()).sqrt() * (std::f64::consts::TAU * dice.random::<f64>()).cos()
}
