//! Stops drawing while nothing changes, and draws again at the first touch.

use std::time::{Duration, Instant};

use bevy::{
    prelude::*,
    window::{RequestRedraw, WindowEvent},
    winit::{EventLoopProxyWrapper, UpdateMode, WinitSettings, WinitUserEvent},
};

use crate::device::is_signalled;

/// The camera glides on for a while, and a tooltip takes a while to come.
const LINGERING: Duration = Duration::from_millis(1500);
const LINGERING_FRAMES: u32 = 4;
/// A scene that is edited elsewhere shows within this.
const LONGEST_REST: Duration = Duration::from_secs(15);
const SIGNAL_WATCH: Duration = Duration::from_millis(100);

/// Whether the next frame would be like this one, if nobody touched anything. The panel knows.
#[derive(Resource, Default)]
pub struct IsStill(pub bool);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, wake_on_signal).add_systems(Last, rest_or_draw);
}

fn wake_on_signal(event_loop: Res<EventLoopProxyWrapper>) {
    let event_loop = (**event_loop).clone();
    std::thread::spawn(move || {
        while !is_signalled() {
            std::thread::sleep(SIGNAL_WATCH);
        }
        event_loop.send_event(WinitUserEvent::WakeUp).ok();
    });
}

fn rest_or_draw(
    is_still: Res<IsStill>,
    mut events: MessageReader<WindowEvent>,
    mut settings: ResMut<WinitSettings>,
    mut redraws: ResMut<Messages<RequestRedraw>>,
    mut quiet: Local<Option<(Instant, u32)>>,
) {
    if events.read().count() > 0 || !is_still.0 {
        *quiet = None;
    }
    let (since, frames) = quiet.get_or_insert((Instant::now(), 0));
    *frames += 1;
    let rest = UpdateMode::reactive_low_power(LONGEST_REST);
    let may_rest = since.elapsed() > LINGERING && *frames > LINGERING_FRAMES;
    if may_rest {
        // The panel asks for another frame after every one.
        redraws.clear();
    }
    *settings =
        if may_rest { WinitSettings { focused_mode: rest, unfocused_mode: rest } } else { WinitSettings::game() };
}
