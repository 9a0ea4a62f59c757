//! The Bevy and egui front end. It only draws snapshots; the robot runs on a thread of its own.

mod arm;
mod checking;
mod clip;
mod gantry;
mod graphics;
mod lettering;
mod panel;
mod playback;
mod remembered;
mod screenshot;
mod session;
mod shapes;
mod showing;
mod stage;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use bevy::{app::TerminalCtrlCHandlerPlugin, prelude::*};

pub use graphics::Graphics;
pub use remembered::Remembered;
pub use screenshot::Screenshot;

use crate::{
    check::trials::Trial,
    device::lock,
    document::InputError,
    referee::{Hookup, Lineup, Options, RunError, Setup},
    units::Seconds,
};
use session::Session;

/// What the window opens with.
#[derive(Clone)]
pub struct Launch {
    /// What to call the scene.
    pub name: String,
    /// The files that `setup` came from; none for a recording.
    pub source: Option<Options>,
    pub setup: Setup,
    pub lineup: Lineup,
    pub hookup: Hookup,
    pub record: Option<PathBuf>,
    pub screenshot: Option<Screenshot>,
    pub x_ray: bool,
    /// Replay this before anything else.
    pub trial: Option<Arc<Trial>>,
    /// Calibrate into this file instead of playing, and whether the field was moved.
    pub lesson: Option<(PathBuf, bool)>,
}

/// The robot on show.
#[derive(Resource)]
struct Robot {
    launch: Launch,
    session: Session,
}

impl Robot {
    fn start(launch: Launch) -> Result<Self, RunError> {
        Ok(Self { session: Session::start(&launch)?, launch })
    }

    fn remember(&self) {
        if self.launch.screenshot.is_none()
            && let Err(why) = Remembered::keep(&self.launch)
        {
            self.session.live().say(&why.to_string());
        }
    }
}

/// The error that the window closed with, if any.
#[derive(Resource, Clone, Default)]
struct Failure(Arc<Mutex<Option<InputError>>>);

/// Runs until the window is closed.
pub fn open(Graphics(mut app): Graphics, mut launch: Launch, replay: Option<&Path>) -> Result<(), RunError> {
    let failure = Failure::default();
    if let Some(screenshot) = launch.screenshot.clone() {
        screenshot.validate()?;
        app.insert_resource(screenshot).add_plugins(screenshot::plugin);
    }
    let stop = launch.hookup.stop.clone();
    let on_ctrl_c = move || {
        stop.press();
        TerminalCtrlCHandlerPlugin::gracefully_exit();
    };
    ctrlc::set_handler(on_ctrl_c).ok();
    app.add_systems(Update, TerminalCtrlCHandlerPlugin::exit_on_flag);

    let (mut playback, clips) = replay.map(playback::Playback::of_file).transpose()?.unzip();
    if let Some((playback, screenshot)) = playback.as_mut().zip(launch.screenshot.as_mut()) {
        (playback.now, playback.is_running, screenshot.at) = (screenshot.at, false, Seconds(0.0));
    }
    app.insert_resource(checking::Checking(launch.trial.take().map(|trial| checking::Check::of_trial(&trial))));
    let robot = Robot::start(launch)?;
    robot.remember();
    robot.session.live().clips = clips.unwrap_or_default();
    app.insert_resource(gantry::XRay(robot.launch.x_ray || robot.launch.lesson.is_some()));
    app.insert_resource(showing::Showing { playback, ..showing::Showing::of(&robot.session) })
        .insert_resource(robot)
        .insert_resource(failure.clone())
        .add_plugins((
            graphics::plugin,
            showing::plugin,
            stage::plugin,
            arm::plugin,
            gantry::plugin,
            checking::plugin,
            panel::plugin,
        ))
        .run();
    lock(&failure.0).take().map_or(Ok(()), |error| Err(error.into()))
}
