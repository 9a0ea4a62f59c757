//! How the table looks, whichever robot plays on it.

mod baize;
mod board;
mod field;
mod wood;
use std::collections::BTreeMap;

use bevy::prelude::*;

use super::{builder::ModelBuilder, shapes::Shape};
use crate::{base::units::Point, games::Slot, model::scene::Scene};

/// A field or a board is a sheet this thick, with its top at z = 0.
pub const SHEET: f32 = 4.0;
const CASE_COLOUR: u32 = 0x43291a;

pub fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, wood::apply_x_ray.before(TransformSystems::Propagate));
}

/// `slots` are where the slots really lie. A `case` of the same wood stands around a mechanism under the table.
pub fn build(
    builder: &mut ModelBuilder,
    model: Entity,
    scene: &Scene,
    slots: &BTreeMap<Slot, Point>,
    case: Option<Shape>,
) {
    let grain = builder.images.add(wood::grain_image());
    match scene.table.board {
        Some(board) => board::build(builder, model, scene, board, &grain),
        None if scene.game.has_piles() => baize::build(builder, model, scene, slots),
        None => field::build(builder, model, scene, slots),
    }
    if let Some(case) = case {
        wood::add(builder, model, case.grained(0.0), &grain, CASE_COLOUR);
    }
}
