//! Playing cards. They read from the far side of the table, where the player sits.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

use crate::{
    games::klondike::{Card, Suit},
    sim::plant::Piece,
    window::{
        builder::{ModelBuilder, matte},
        lettering::engrave,
        shapes::Shape,
    },
};

pub fn card(builder: &mut ModelBuilder, parent: Entity, piece: &Piece, card: Card) {
    let half = Vec2::new(piece.radius.0 as f32, piece.half_width.unwrap_or(piece.radius).0 as f32);
    let top = piece.height.0 as f32;
    builder.part(
        parent,
        Shape::sheet(Rect::from_center_half_size(Vec2::ZERO, half), 2.0, 0.05, top - 0.2),
        matte(0xfafaf5),
    );
    let rank = engrave(card.rank_name(), half.y * if card.rank() == 9 { 0.58 } else { 0.8 });
    let bold: Shape = [[-0.3, 0.0], [0.3, 0.0], [0.0, 0.3], [0.0, -0.3]]
        .into_iter()
        .map(|[x, y]| rank.clone().at([x - half.y * 0.42, y, 0.0]))
        .collect();
    let face = bold.and(pip(card.suit(), half.y * 0.38).at([half.y * 0.52, 0.0, 0.0]));
    let ink = if card.suit().is_red() { 0xd0121a } else { 0x0c0c10 };
    builder.decal(parent, face.turned(Quat::from_rotation_z(FRAC_PI_2)).at([0.0, 0.0, top - 0.2]), matte(ink));
}

/// A suit's sign, upright along +y and about twice `size` across.
pub fn pip(suit: Suit, size: f32) -> Shape {
    let blob = |circles: &[(f32, f32, f32)]| {
        Shape::rounded(
            &circles.iter().map(|&(x, y, radius)| (x * size, y * size, radius * size)).collect::<Vec<_>>(),
            0.0,
            0.15,
        )
    };
    let heart =
        |up: f32| [-0.46, 0.46].into_iter().map(|x| blob(&[(x, 0.45 * up, 0.5), (0.0, -up, 0.03)])).collect::<Shape>();
    let stem = || blob(&[(0.0, 0.0, 0.06), (-0.3, -1.25, 0.03), (0.3, -1.25, 0.03)]);
    match suit {
        Suit::Hearts => heart(1.0),
        Suit::Diamonds => blob(&[(0.0, 1.15, 0.03), (0.8, 0.0, 0.03), (0.0, -1.15, 0.03), (-0.8, 0.0, 0.03)]),
        Suit::Spades => heart(-1.0).at([0.0, 0.15 * size, 0.0]).and(stem()),
        Suit::Clubs => [(0.0, 0.62), (-0.54, -0.22), (0.54, -0.22)]
            .into_iter()
            .map(|(x, y)| blob(&[(x, y, 0.46)]))
            .collect::<Shape>()
            .and(stem()),
    }
}
