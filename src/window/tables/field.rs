//! The engraved field.

use std::{collections::BTreeMap, f32::consts::FRAC_PI_2};

use bevy::prelude::*;

use super::SHEET;
use crate::{
    base::units::Point,
    games::{Slot, tictactoe::Cell},
    model::scene::Scene,
    window::{
        builder::{ModelBuilder, matte},
        lettering::engrave,
        shapes::Shape,
    },
};

pub fn build(builder: &mut ModelBuilder, model: Entity, scene: &Scene, slots: &BTreeMap<Slot, Point>) {
    let radius = scene.table.pieces.diameter.0 as f32 / 2.0;
    let place = |slot: &Slot| slots.get(slot).map_or(Vec2::ZERO, |point| point.flat().as_vec2());
    let circles: Vec<_> = slots.keys().map(place).map(|at| (at.x, at.y, radius + 20.0)).collect();
    builder.decal(model, Shape::rounded(&circles, -SHEET, 0.0), matte(0xe9edf0));

    let cells: Vec<Vec2> = Cell::all().map(|cell| place(&cell.slot())).collect();
    let centre = cells[4];
    let across = (cells[5] - cells[3]) / 2.0;
    let down = (cells[7] - cells[1]) / 2.0;
    let mut engraving = Shape::default();
    for (step, along) in [(across, down), (down, across)] {
        for middle in [centre - step / 2.0, centre + step / 2.0] {
            engraving = engraving.and(Shape::bar(middle - along * 1.48, middle + along * 1.48, 1.8, 0.0, 0.15));
        }
    }
    let facing = Quat::from_rotation_z(down.to_angle() + FRAC_PI_2);
    let mut legends = Shape::default();
    for slot in slots.keys() {
        let at = place(slot).extend(0.0).to_array();
        let is_cell = Cell::of_slot(slot).is_some();
        legends = legends.and(engrave(slot.name(), radius * if is_cell { 0.9 } else { 0.55 }).turned(facing).at(at));
        if !is_cell {
            engraving = engraving.and(Shape::ring(radius + 1.0, radius + 1.7, 0.0, 0.15).at(at));
        }
    }
    builder.decal(model, engraving, matte(0x39424e));
    builder.decal(model, legends, matte(0x8b96a3));
}
