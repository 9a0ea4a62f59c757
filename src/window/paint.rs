//! Gives each part its material, or a plain stand-in that a software renderer draws several times as fast.

use bevy::{asset::uuid_handle, prelude::*, render::render_resource::AsBindGroup, shader::ShaderRef};

use super::{builder::Paint, graphics::HighQuality};

const SHADER: Handle<Shader> = uuid_handle!("5b0c1f6e-8a53-4c0e-9d57-2f1a7c64b3e9");

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Plain {
    #[uniform(0)]
    colour: LinearRgba,
    alpha_mode: AlphaMode,
}

impl Material for Plain {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        self.alpha_mode
    }
}

pub(super) fn plugin(app: &mut App) {
    let shader = Shader::from_wgsl(include_str!("../../assets/plain.wgsl"), "plain.wgsl");
    app.world_mut().resource_mut::<Assets<Shader>>().insert(&SHADER, shader).ok();
    app.add_plugins(MaterialPlugin::<Plain>::default())
        .add_systems(PostUpdate, paint.before(TransformSystems::Propagate));
}

fn paint(
    mut commands: Commands,
    parts: Query<(Entity, Ref<Paint>)>,
    quality: Res<HighQuality>,
    mut fine: ResMut<Assets<StandardMaterial>>,
    mut plain: ResMut<Assets<Plain>>,
) {
    for (part, paint) in parts.iter().filter(|(_, paint)| paint.is_changed() || quality.is_changed()) {
        let mut part = commands.entity(part);
        if quality.0 {
            part.try_remove::<MeshMaterial3d<Plain>>().try_insert(MeshMaterial3d(fine.add(paint.0.clone())));
        } else {
            let colour = paint.0.base_color.to_linear();
            part.try_remove::<MeshMaterial3d<StandardMaterial>>()
                .try_insert(MeshMaterial3d(plain.add(Plain { colour, alpha_mode: paint.0.alpha_mode })));
        }
    }
}
