//! The flat pieces of the games on nine cells.

use bevy::prelude::*;

use crate::{
    games::tictactoe::Mark,
    sim::plant::Piece,
    window::{
        builder::{ModelBuilder, glass, glossy, matte},
        shapes::Shape,
    },
};

pub fn colour_of(mark: Mark) -> u32 {
    match mark {
        Mark::X => 0xf2761b,
        Mark::O => 0x1663d6,
    }
}

/// A coloured X or O on the clear disc that gives the cup something to seal on.
pub fn token(builder: &mut ModelBuilder, parent: Entity, piece: &Piece, mark: Mark) {
    let radius = piece.radius.0 as f32;
    let height = piece.height.0 as f32;
    let sign = match mark {
        Mark::X => {
            let end = radius * 0.55;
            let round = radius * 0.21;
            let bar = |slope: f32| {
                Shape::rounded(&[(-end, -end * slope, round), (end, end * slope, round)], 0.0, height + 0.1)
            };
            bar(1.0).and(bar(-1.0))
        }
        Mark::O => Shape::ring(radius * 0.56, radius * 0.96, 0.0, height + 0.1),
    };
    builder.part(parent, sign, glossy(colour_of(mark)));
    let disc = Shape::rod(radius, 0.2, height).glassy(0.8);
    builder.decal(parent, disc, StandardMaterial { base_color: Color::srgba(0.85, 0.9, 0.95, 0.75), ..glass(0) });
}

/// A flat disc with a pawn on it, since the cup could not hold a real one.
pub fn flat_pawn(builder: &mut ModelBuilder, parent: Entity, piece: &Piece, mark: Mark) {
    let radius = piece.radius.0 as f32;
    let height = piece.height.0 as f32;
    builder.part(parent, Shape::rod(radius, 0.0, height), glossy(colour_of(mark)));
    let part = |circles: &[(f32, f32, f32)]| {
        let scaled: Vec<_> = circles.iter().map(|&(x, y, round)| (x * radius, y * radius, round * radius)).collect();
        Shape::rounded(&scaled, height, height + 0.1)
    };
    let figure = part(&[(-0.42, 0.0, 0.27)])
        .and(part(&[(-0.25, 0.0, 0.08), (0.45, 0.27, 0.02), (0.45, -0.27, 0.02)]))
        .and(part(&[(0.53, 0.36, 0.1), (0.53, -0.36, 0.1)]));
    builder.decal(parent, figure, matte(0xffffff));
}
