//! The table, the lights, the camera and the pieces, which both robots share.

use std::f32::consts::FRAC_PI_2;

use bevy::{
    ecs::system::SystemParam,
    light::{CascadeShadowConfigBuilder, GlobalAmbientLight, NotShadowCaster},
    prelude::*,
};
use bevy_panorbit_camera::{PanOrbitCamera, PanOrbitCameraPlugin};

use super::{Robot, arm, gantry, shapes::Shape, showing::Showing};
use crate::{games::PieceKind, scene::Scene, units::Point};

const BACKDROP: Color = Color::srgb(0.105, 0.12, 0.145);

/// From the table frame (mm, z up) to Bevy's (100 mm, y up).
fn table_frame() -> Transform {
    Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2)).with_scale(Vec3::splat(0.01))
}

pub fn to_world(point: Point) -> Vec3 {
    table_frame().transform_point(point.0.as_vec3())
}

/// Where the ray through a pixel comes down to `height`.
pub fn point_under(camera: &Camera, eye: &GlobalTransform, pixel: Vec2, height: f32) -> Option<Point> {
    let ray = camera.viewport_to_world(eye, pixel).ok()?;
    let hit =
        ray.plane_intersection_point(table_frame().transform_point(Vec3::Z * height), InfinitePlane3d::new(Vec3::Y))?;
    Some(Point(table_frame().compute_affine().inverse().transform_point3(hit).as_dvec3()))
}

#[derive(Component)]
pub struct Sun;

/// The parent of all that is drawn in the table frame.
#[derive(Component)]
struct Model;

#[derive(Component)]
struct DrawnPiece(usize, PieceKind);

/// Asks for the model and the camera to be set up for the current `Robot`.
#[derive(Message)]
pub struct Rebuild;

/// Spawns shapes as parts of the model.
#[derive(SystemParam)]
pub struct Workshop<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub images: ResMut<'w, Assets<Image>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Workshop<'_, '_> {
    pub fn group(&mut self, parent: Entity, extra: impl Bundle) -> Entity {
        self.commands.spawn((Transform::IDENTITY, Visibility::default(), ChildOf(parent), extra)).id()
    }

    pub fn part(&mut self, parent: Entity, shape: Shape, material: StandardMaterial) -> Entity {
        let looks = (Mesh3d(self.meshes.add(shape)), MeshMaterial3d(self.materials.add(material)));
        self.group(parent, looks)
    }

    /// A part that lies on a surface, such as an engraving, and so casts no shadow.
    pub fn decal(&mut self, parent: Entity, shape: Shape, material: StandardMaterial) -> Entity {
        let part = self.part(parent, shape, material);
        self.commands.entity(part).insert(NotShadowCaster).id()
    }
}

pub fn matte(rgb: u32) -> StandardMaterial {
    let [_, red, green, blue] = rgb.to_be_bytes();
    StandardMaterial {
        base_color: Color::srgb_u8(red, green, blue),
        perceptual_roughness: 0.75,
        reflectance: 0.3,
        ..default()
    }
}

pub fn glossy(rgb: u32) -> StandardMaterial {
    StandardMaterial { perceptual_roughness: 0.3, reflectance: 0.5, ..matte(rgb) }
}

pub fn metal(rgb: u32) -> StandardMaterial {
    StandardMaterial { metallic: 0.55, ..glossy(rgb) }
}

pub fn glass(rgb: u32) -> StandardMaterial {
    StandardMaterial { alpha_mode: AlphaMode::Blend, ..glossy(rgb) }
}

pub fn plugin(app: &mut App) {
    app.add_plugins(PanOrbitCameraPlugin)
        .add_message::<Rebuild>()
        .insert_resource(ClearColor(BACKDROP))
        .insert_resource(GlobalAmbientLight { brightness: 480.0, ..default() })
        .add_systems(Startup, light_the_stage)
        .add_systems(Update, (rebuild.run_if(on_message::<Rebuild>), pose_pieces).chain());
}

fn light_the_stage(mut commands: Commands, mut gizmos: ResMut<GizmoConfigStore>, mut rebuild: MessageWriter<Rebuild>) {
    let light = |illuminance, from: Vec3| {
        (
            DirectionalLight { illuminance, ..default() },
            Transform::from_translation(from).looking_at(Vec3::ZERO, Vec3::Y),
        )
    };
    let shadows =
        CascadeShadowConfigBuilder { num_cascades: 1, minimum_distance: 0.5, maximum_distance: 18.0, ..default() };
    commands.spawn((Sun, light(5600.0, Vec3::new(2.0, 6.0, 3.2)), shadows.build()));
    commands.spawn(light(1300.0, Vec3::new(3.0, 2.0, -4.0)));
    commands.spawn(Camera3d::default());
    gizmos.config_mut::<DefaultGizmoConfigGroup>().0.line.width = 5.0;
    rebuild.write(Rebuild);
}

fn rebuild(
    mut shop: Workshop,
    robot: Res<Robot>,
    old: Query<Entity, With<Model>>,
    camera: Single<Entity, With<Camera3d>>,
) {
    old.iter().for_each(|model| shop.commands.entity(model).despawn());
    let model = shop.commands.spawn((Model, table_frame(), Visibility::default())).id();
    let (eye, focus) = match &robot.launch.setup.scene {
        Scene::Arm(scene) => arm::build(&mut shop, model, scene, &robot.session.slots),
        Scene::Gantry(scene) => gantry::build(&mut shop, model, scene, robot.launch.lineup.is_white),
    };
    let orbit = PanOrbitCamera {
        focus: to_world(focus),
        pitch_lower_limit: Some(0.02),
        zoom_lower_limit: 0.6,
        zoom_upper_limit: Some(40.0),
        ..default()
    };
    let place = Transform::from_translation(to_world(eye)).looking_at(to_world(focus), Vec3::Y);
    shop.commands.entity(*camera).insert((place, orbit));
}

fn pose_pieces(
    mut shop: Workshop,
    showing: Res<Showing>,
    model: Single<Entity, With<Model>>,
    mut drawn: Query<(Entity, &DrawnPiece, &mut Transform)>,
) {
    let pieces = &showing.frame.snapshot.pieces;
    let pose = |index: usize| {
        Transform::from_translation(pieces[index].base.0.as_vec3()).with_rotation(pieces[index].rotation.as_quat())
    };
    let mut missing = vec![true; pieces.len()];
    for (entity, &DrawnPiece(index, kind), mut transform) in &mut drawn {
        if pieces.get(index).is_some_and(|piece| piece.kind == kind) {
            (*transform, missing[index]) = (pose(index), false);
        } else {
            shop.commands.entity(entity).despawn();
        }
    }
    for (index, piece) in pieces.iter().enumerate().filter(|(index, _)| missing[*index]) {
        let group = shop.group(*model, DrawnPiece(index, piece.kind));
        shop.commands.entity(group).insert(pose(index));
        match piece.kind {
            PieceKind::Token(mark) => arm::token(&mut shop, group, piece, mark),
            PieceKind::Pawn(mark) => arm::pawn(&mut shop, group, piece, mark),
            PieceKind::Card(card) => arm::card(&mut shop, group, piece, card),
            PieceKind::Chess(man) => gantry::chessman(&mut shop, group, piece, man),
        }
    }
}
