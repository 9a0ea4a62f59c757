//! Holds what an owner says of the first picture against the picture. Whatever is learnt wrongly from it would look
//! right ever after.

use glam::{Vec2, Vec3A};

use super::{
    learning::Expectation,
    look::Scenery,
    plan::{PITCH, Plan},
    raster::{brightness, median},
};
use crate::{
    base::{document::InputError, units::Mm},
    games::tictactoe::{Board, Cell, Mark},
};

/// A match this strong, this near to a cell's centre, is a token on it.
const TOKEN_STRENGTH: f32 = 0.6;
const ON_CELL: f32 = 0.3 * PITCH;
/// How far a line may lie from midway between its two cells. A hand-drawn grid is off by about half of this.
const LINE_OFF: f32 = 0.12 * PITCH;
/// A line is looked for this far to either side of midway, and followed this far to either side of the cells' centres.
const ACROSS: i32 = 13;
const ALONG: i32 = 11;

/// Refuses a token on a cell that is said to be empty.
pub(super) fn require_no_other_token(bare: &Expectation, plan: &Plan, shows: Board) -> Result<(), InputError> {
    let light = bare.floor.light_in(&bare.bare, &plan.slot_dots(), 0.44 * PITCH);
    let change = bare.bare.zip(&light, |tone, light| tone - light);
    let scenery = Scenery { change: &change, markings: &change.map(|_| Vec3A::ZERO) };
    for (cell, centre) in Cell::all().zip(plan.cells).filter(|(cell, _)| shows.at(*cell).is_none()) {
        let strength_of = |mark: Mark| {
            let near = bare.looks[mark].candidates(&change).into_iter().filter(|at| at.distance(centre) < ON_CELL);
            near.filter_map(|at| bare.looks[mark].find_near(&scenery, at))
                .map(|found| found.strength)
                .fold(0.0, f32::max)
        };
        if Mark::BOTH.into_iter().any(|mark| strength_of(mark) > TOKEN_STRENGTH) {
            let problem = format!("{shows} has cell {} empty, but a token lies there", cell.number());
            return Err(InputError::new(problem, "name every token on the field, in rows from cell 1 on"));
        }
    }
    Ok(())
}

/// Refuses corners by which the field's lines do not run midway between the cells.
pub(super) fn require_lines_between_cells(bare: &Expectation, plan: &Plan) -> Result<(), InputError> {
    let beside = (0..9).filter(|index| index % 3 < 2).map(|index| (index, index + 1));
    let neighbours = beside.chain((0..6).map(|index| (index, index + 3)));
    let off =
        |(one, other): (usize, usize)| (line_offset(bare, plan.cells[one], plan.cells[other]), one + 1, other + 1);
    let worst = neighbours.map(off).max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((offset, one, other)) = worst.filter(|&(offset, ..)| offset > LINE_OFF) else { return Ok(()) };
    let by: Mm = plan.step * f64::from(offset);
    let problem =
        format!("the corners are off: by them, the line between cells {one} and {other} lies {by:.0} from midway");
    Err(InputError::new(problem, "give the very centres of cells 1, 3, 7 and 9, and check the scene's slots"))
}

/// How many dots the line between two cells lies from midway. For a double line, that is the middle of the two.
fn line_offset(Expectation { bare, .. }: &Expectation, one: Vec2, other: Vec2) -> f32 {
    let (midway, across) = (one.midpoint(other), (other - one).normalize());
    // The median passes over what is round, such as a token's rim.
    let tone_at = |step: i32| {
        median((-ALONG..=ALONG).map(|along| bare.sample(midway + across * step as f32 + across.perp() * along as f32)))
    };
    let floor = brightness(median((-ACROSS..=ACROSS).map(tone_at)));
    let contrasts: Vec<(i32, f32)> =
        (-ACROSS..=ACROSS).map(|step| (step, (brightness(tone_at(step)) - floor).abs())).collect();
    let strongest = contrasts.iter().map(|(_, contrast)| *contrast).fold(f32::MIN_POSITIVE, f32::max);
    let weights = || contrasts.iter().map(|&(step, contrast)| (step as f32, (contrast / strongest - 0.5).max(0.0)));
    let total: f32 = weights().map(|(_, weight)| weight).sum();
    (weights().map(|(step, weight)| step * weight).sum::<f32>() / total.max(f32::MIN_POSITIVE)).abs()
}
