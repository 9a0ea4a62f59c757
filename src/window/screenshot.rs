//! `--screenshot`: saves one picture and exits.

use std::path::PathBuf;

use bevy::{prelude::*, render::view::screenshot};

use super::{Failure, Robot};
use crate::{
    device::lock,
    document::{InputError, files},
    units::Seconds,
};

/// Frames drawn of the frozen robot before the picture, for egui to settle its layout.
const WARM_UP_FRAMES: u32 = 6;

#[derive(Resource, Clone)]
pub struct Screenshot {
    pub path: PathBuf,
    pub at: Seconds,
}

impl Screenshot {
    pub(super) fn validate(&self) -> Result<(), InputError> {
        if self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
            return Ok(());
        }
        Err(InputError::new("screenshots are PNG files", "end the name with .png").at(self.path.display().to_string()))
    }

    fn save(&self, image: &Image) -> Result<(), InputError> {
        let picture = image.clone().try_into_dynamic().map_err(|error| files::unwritable(&self.path, &error))?;
        picture.to_rgb8().save(&self.path).map_err(|error| files::unwritable(&self.path, &error))
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, capture_when_ready);
}

fn capture_when_ready(mut commands: Commands, robot: Res<Robot>, mut frames: Local<u32>) {
    *frames += u32::from(robot.session.live().is_frozen);
    if *frames == WARM_UP_FRAMES {
        commands.spawn(screenshot::Screenshot::primary_window()).observe(save_and_exit);
    }
}

fn save_and_exit(
    captured: On<screenshot::ScreenshotCaptured>,
    wanted: Res<Screenshot>,
    failure: Res<Failure>,
    mut exit: MessageWriter<AppExit>,
) {
    *lock(&failure.0) = wanted.save(&captured.image).err();
    exit.write(AppExit::Success);
}
