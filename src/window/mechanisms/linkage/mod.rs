//! An arm: its plates, servos and rods.

mod drawing;

use bevy::prelude::*;
pub use drawing::pose;
use drawing::{CRANK, Drawing, LinkageStyle, Pivot, Slope};

use crate::{
    base::units::Mm,
    model::{
        kinematics::Elbow,
        scene::{Linkage, Scene},
    },
    window::{
        builder::{BLACK, ModelBuilder, STEEL, glossy, metal},
        shapes::Shape,
        tables::SHEET,
        tools,
    },
};

/// Where the rods that keep the wrist level stand from the pivots.
const REAR_ROD: Vec2 = Vec2::new(-26.0, 30.0);
const FRONT_ROD: Vec2 = Vec2::new(24.0, 28.0);

pub fn build(builder: &mut ModelBuilder, model: Entity, scene: &Scene, linkage: &Linkage) {
    build_links(builder, LinkageStyle::of(linkage, model), scene, linkage);
    tools::build_electronics(builder, model, scene, Vec2::ZERO);
}

fn build_links(builder: &mut ModelBuilder, look: LinkageStyle, scene: &Scene, linkage: &Linkage) {
    let arm = &linkage.arm;
    let drawn = |length: Mm| length.0 as f32 / look.scale;
    let [upper, fore, half] = [arm.upper_arm, arm.forearm, linkage.links.width * 0.5].map(drawn);
    let shoulder = Vec2::new(drawn(arm.shoulder_offset), drawn(arm.shoulder_height));
    let deck = shoulder.y * 0.42;
    let is_parallel = arm.linkage != Elbow::Serial;
    let has_rods = arm.wrist.is_none();
    build_base(builder, look, deck);

    let rear = shoulder + if has_rods { REAR_ROD } else { Vec2::ZERO };
    let cheek =
        [(-34.0, deck + 12.0, 6.0), (46.0, deck + 12.0, 6.0), (shoulder.x, shoulder.y, 20.0), (rear.x, rear.y, 9.0)];
    let turret = Drawing::hinged(builder, look, Pivot::Axis, Vec2::ZERO, Slope::Level);
    let (disc, material) = look.cut(Shape::rod(56.0, deck + 2.0, deck + 6.0), 0.5);
    turret.builder.part(turret.group, disc, material);
    let turret = turret.plates(&cheek, &[-29.0, 29.0]).bolts(&[shoulder, rear], 32.0).servo(shoulder, -23.0);
    if is_parallel {
        if !arm.is_locked() {
            turret.servo(shoulder, 23.0);
        }
        Drawing::hinged(builder, look, Pivot::Shoulder, Vec2::ZERO, Slope::Forearm)
            .plates(&[(0.0, 0.0, 11.0), (-CRANK, 0.0, 7.0)], &[18.0]);
        Drawing::hinged(builder, look, Pivot::CrankEnd, Vec2::ZERO, Slope::UpperArm).link_rod(upper, 13.0);
    }

    let along = |length: f32, shares: [f32; 3]| shares.map(|share| Vec2::X * length * share);
    let upper_arm = Drawing::hinged(builder, look, Pivot::Shoulder, Vec2::ZERO, Slope::UpperArm)
        .plates(&[(0.0, 0.0, half * 1.5), (upper, 0.0, half * 1.15)], &[-14.0, 14.0])
        .bolts(&along(upper, [0.35, 0.65, 1.0]), 17.0);
    if !is_parallel {
        upper_arm.servo(Vec2::X * upper, 19.0);
    }
    let tail = if is_parallel { -CRANK } else { 0.0 };
    let forearm = Drawing::hinged(builder, look, Pivot::Elbow, Vec2::ZERO, Slope::Forearm)
        .plates(&[(tail, 0.0, half * 0.7), (0.0, 0.0, half * 1.25), (fore, 0.0, half * 0.85)], &[-8.0, 8.0])
        .bolts(&along(fore, [tail / fore, 0.5, 1.0]), 12.0);

    let corner = |at: Vec2| (at.x, at.y, 7.0);
    if has_rods {
        Drawing::hinged(builder, look, Pivot::Shoulder, REAR_ROD, Slope::UpperArm).link_rod(upper, -23.0);
        Drawing::hinged(builder, look, Pivot::Elbow, Vec2::ZERO, Slope::Level)
            .plates(&[Vec2::ZERO, REAR_ROD, FRONT_ROD].map(corner), &[-19.0]);
        Drawing::hinged(builder, look, Pivot::Elbow, FRONT_ROD, Slope::Forearm).link_rod(fore, -14.0);
    } else {
        forearm.servo(Vec2::X * fore, 17.0);
    }

    // The holder reaches down to where the tool begins.
    let reach = drawn(arm.cup_offset);
    let drop = drawn(arm.cup_drop);
    let holder = drop - drawn(tools::height(scene).unwrap_or(arm.cup_drop * 0.55));
    let slope = Slope::Tool(Vec2::new(reach, -drop).to_angle());
    let top = if has_rods { corner(FRONT_ROD) } else { (0.0, 0.0, half) };
    let wrist = Drawing::hinged(builder, look, Pivot::Wrist, Vec2::ZERO, slope)
        .plates(
            &[
                corner(Vec2::ZERO),
                top,
                corner(Vec2::new(reach + 5.0, -holder + 7.0)),
                corner(Vec2::new(reach - 7.0, -holder + 7.0)),
            ],
            &[-12.0, 12.0],
        )
        .bolts(&[Vec2::new(top.0, top.1)], 16.0);
    let length = if arm.roll.is_some() { 36.0 } else { 12.0 };
    wrist.add(Shape::block([reach, length / 2.0 - holder, 0.0], [16.0, length, 20.0]), glossy(BLACK));
    let at_tip = Drawing::hinged(builder, LinkageStyle { scale: 1.0, ..look }, Pivot::Tip, Vec2::ZERO, slope).group;
    let (_, material) = look.cut(Shape::default(), 0.5);
    tools::build(builder, at_tip, scene, arm.cup_drop, material);
}

fn build_base(builder: &mut ModelBuilder, look: LinkageStyle, deck: f32) {
    let base = builder.group(look.model, ());
    builder.commands.entity(base).insert(Transform::from_scale(Vec3::splat(look.scale)));
    let area = Rect::new(-62.0, -62.0, 62.0, 62.0);
    let floor = -SHEET / look.scale;
    for bottom in [floor + 0.2, deck - 4.0] {
        let (plate, material) = look.cut(Shape::sheet(area, 16.0, bottom, bottom + 4.0), 0.5);
        builder.part(base, plate, material);
    }
    let post = |(x, y): (f32, f32)| Shape::rod(3.5, floor, deck + 2.0).at([x * 50.0, y * 50.0, 0.0]);
    let posts = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(post);
    builder.part(base, posts.into_iter().collect(), metal(0xd9b45a));
    builder.part(base, Shape::block([-10.0, 0.0, deck / 2.0 - 1.0], [40.0, 20.0, deck - 6.0]), glossy(BLACK));
    builder.part(base, Shape::ring(30.0, 36.0, deck, deck + 2.0), metal(STEEL));
}
