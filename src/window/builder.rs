//! What the 3D model is built with: its frame, its parts and their materials.

use std::f32::consts::FRAC_PI_2;

use bevy::{ecs::system::SystemParam, light::NotShadowCaster, prelude::*};

use super::shapes::Shape;
use crate::base::units::Point;

/// From the table frame (mm, z up) to Bevy's (100 mm, y up).
pub fn table_frame() -> Transform {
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

/// A part's material at full quality.
#[derive(Component)]
pub struct Paint(pub StandardMaterial);

/// Spawns shapes as parts of the model.
#[derive(SystemParam)]
pub struct ModelBuilder<'w, 's> {
    pub commands: Commands<'w, 's>,
    pub images: ResMut<'w, Assets<Image>>,
    meshes: ResMut<'w, Assets<Mesh>>,
}

impl ModelBuilder<'_, '_> {
    pub fn group(&mut self, parent: Entity, extra: impl Bundle) -> Entity {
        self.commands.spawn((Transform::IDENTITY, Visibility::default(), ChildOf(parent), extra)).id()
    }

    pub fn part(&mut self, parent: Entity, shape: Shape, material: StandardMaterial) -> Entity {
        let looks = (Mesh3d(self.meshes.add(shape)), Paint(material));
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

pub const STEEL: u32 = 0xd5d9de;
pub const BRASS: u32 = 0xd9b45a;
pub const BLACK: u32 = 0x17191d;

/// A material for what must be seen whatever the light.
pub fn glow(rgb: u32) -> StandardMaterial {
    StandardMaterial { unlit: true, ..matte(rgb) }
}
