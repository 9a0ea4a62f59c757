//! Klondike's baize. It reads from the far side of the table, where the player sits.

use std::{collections::BTreeMap, f32::consts::FRAC_PI_2};

use bevy::prelude::*;

use super::SHEET;
use crate::{
    base::units::Point,
    games::{Slot, klondike::Suit},
    model::scene::Scene,
    window::{
        builder::{ModelBuilder, matte},
        lettering::engrave,
        pieces::pip,
        shapes::Shape,
    },
};

pub fn build(builder: &mut ModelBuilder, model: Entity, scene: &Scene, slots: &BTreeMap<Slot, Point>) {
    let half =
        Vec2::new(scene.table.pieces.diameter.0 as f32, scene.table.pieces.width.unwrap_or_default().0 as f32) / 2.0;
    let circles: Vec<_> = slots.values().map(|place| (place.0.x as f32, place.0.y as f32, half.y + 26.0)).collect();
    builder.decal(model, Shape::rounded(&circles, -SHEET, 0.0), matte(0x1f6b45));
    let mut places = Shape::default();
    let mut legends = Shape::default();
    for (slot, place) in slots {
        let put = |shape: Shape| {
            shape
                .turned(Quat::from_rotation_z(scene.heading_at(*place).radians() as f32))
                .at(place.0.as_vec3().to_array())
        };
        places = places.and(put(Shape::sheet(Rect::from_center_half_size(Vec2::ZERO, half), 2.0, 0.0, 0.05)));
        let legend = match Suit::ALL.into_iter().find(|suit| suit.name() == slot.name()) {
            Some(suit) => pip(suit, half.x * 0.5),
            None if slot.name().len() > 2 => engrave(slot.name(), half.y * 0.38),
            None => engrave(slot.name().strip_suffix('a').unwrap_or_default(), half.x),
        };
        legends = legends.and(put(legend.turned(Quat::from_rotation_z(FRAC_PI_2))));
    }
    builder.decal(model, places, matte(0x195a3a));
    builder.decal(model, legends, matte(0xb5e6cb));
}
