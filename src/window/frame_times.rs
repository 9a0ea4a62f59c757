//! `--time-frames`: draws into a picture that nobody sees, and prints how long a frame takes.

use std::time::Instant;

use bevy::{
    camera::RenderTarget,
    prelude::*,
    render::{
        render_resource::{PollType, TextureFormat},
        renderer::{RenderAdapterInfo, RenderDevice},
    },
};
use serde_json::json;

const SIZE: UVec2 = UVec2::new(1920, 1080);
/// Shaders are compiled in the first frames.
const WARM_UP_FRAMES: usize = 10;

#[derive(Resource)]
pub(super) struct FrameCount(pub usize);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostStartup, draw_off_screen).add_systems(Last, time_frame);
}

fn draw_off_screen(mut commands: Commands, camera: Single<Entity, With<Camera3d>>, mut images: ResMut<Assets<Image>>) {
    let target = images.add(Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None));
    commands.entity(*camera).insert(RenderTarget::Image(target.into()));
}

fn time_frame(
    (device, adapter): (Res<RenderDevice>, Res<RenderAdapterInfo>),
    (count, smoothing): (Res<FrameCount>, Single<&Msaa, With<Camera3d>>),
    mut ends: Local<Vec<Instant>>,
    mut exit: MessageWriter<AppExit>,
) {
    // With no screen to wait for, frames would only pile up in the queue.
    device.poll(PollType::wait_indefinitely()).ok();
    ends.push(Instant::now());
    if ends.len() == WARM_UP_FRAMES + count.0 + 1 {
        let frame_ms = ends[WARM_UP_FRAMES].elapsed().as_secs_f64() * 1e3 / count.0 as f64;
        println!(
            "{}",
            json!({ "frame_ms": frame_ms, "adapter": adapter.name, "samples": smoothing.samples(), "size": SIZE.to_array() })
        );
        exit.write(AppExit::Success);
    }
}
