//! The wooden chessboard.

use bevy::prelude::*;
use cozy_chess::{BitBoard, File, Rank};

use super::{CASE_COLOUR, SHEET, wood};
use crate::{
    base::units::Point,
    model::scene::{Scene, table::BoardSpec},
    window::{
        builder::{ModelBuilder, matte},
        lettering::engrave,
        shapes::Shape,
    },
};

/// The board is drawn in its own frame, with x from the a-file to the h-file.
pub fn build(builder: &mut ModelBuilder, model: Entity, scene: &Scene, board: BoardSpec, grain: &Handle<Image>) {
    let square = board.square.0 as f32;
    let frame = builder.group(model, ());
    let turn = board.along_ranks().to_angle() + scene.true_field().turn.radians();
    let place = Transform::from_translation(scene.true_place(board.middle()).0.as_vec3());
    builder.commands.entity(frame).insert(place.with_rotation(Quat::from_rotation_z(turn as f32)));
    let on_board = |place: Point| board.on_board(place).as_vec2();
    let [mut light, mut dark, mut rings, mut legends] = <[Shape; 4]>::default();
    for place in board.places() {
        let centre = on_board(board.centre_of(place)).extend(0.0).to_array();
        let tile = Shape::block([0.0, 0.0, -0.2], [square, square, 0.4]);
        match place.square() {
            Some(at) if BitBoard::DARK_SQUARES.has(at) => dark = Shape::and(dark, tile.at(centre).grained(1.0)),
            Some(_) => light = Shape::and(light, tile.at(centre).grained(0.0)),
            None => rings = Shape::and(rings, Shape::ring(square * 0.27, square * 0.285, -0.4, -0.2).at(centre)),
        }
    }
    let lettering = (square * 0.182).max(5.0);
    let mut hole = Shape::default();
    if let Some(drop_off) = board.drop_off() {
        let centre = on_board(drop_off.centre).extend(0.0).to_array();
        let radius = scene.table.pieces.diameter.0 as f32 * 0.6;
        rings = rings.and(Shape::ring(radius, radius + 1.0, -0.4, -0.1).at(centre));
        if drop_off.is_chute {
            hole = Shape::rod(radius, -0.4, -0.2).at(centre);
        }
    }
    for (index, (file, rank)) in File::ALL.into_iter().zip(Rank::ALL).enumerate() {
        let along = (index as f32 - 3.5) * square;
        let edge = 4.0 * square + lettering * 1.2;
        let letter = engrave(&file.to_string(), lettering).at([along, -edge, -0.3]);
        let opposite = engrave(&file.to_string(), lettering)
            .turned(Quat::from_rotation_z(std::f32::consts::PI))
            .at([along, edge, -0.3]);
        legends = Shape::and(
            legends,
            letter.and(opposite).and(engrave(&rank.to_string(), lettering).at([-edge + lettering * 0.3, along, -0.3])),
        );
    }
    wood::add(builder, frame, light, grain, 0xe8cfa0);
    wood::add(builder, frame, dark, grain, 0x7d4d2c);
    // A gantry under the board has a case that takes the place of this slab.
    if scene.tool.lifts_pieces() {
        let tiles =
            board.slots().into_values().map(|centre| Rect::from_center_size(on_board(centre), Vec2::splat(square)));
        let area = tiles.fold(Rect::default(), |area, tile| area.union(tile)).inflate(lettering * 2.4);
        wood::add(builder, frame, Shape::sheet(area, 6.0, -SHEET, -0.4).grained(0.0), grain, CASE_COLOUR);
    }
    for (shape, colour) in [(rings, 0x8a6a45), (hole, 0x070707), (legends, 0xe0c490)] {
        if !shape.is_empty() {
            let part = builder.decal(frame, shape, matte(colour));
            builder.commands.entity(part).insert(wood::Wooden);
        }
    }
}
