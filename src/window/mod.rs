//! The Bevy and egui front end. It only draws snapshots; the robot runs on a thread of its own.

mod arm;
mod checking;
mod clip;
mod gantry;
mod graphics;
mod lettering;
mod panel;
mod screenshot;
mod session;
mod shapes;
mod showing;
mod stage;

use std::sync::{Arc, Mutex};

use bevy::prelude::*;

pub use graphics::Graphics;
pub use screenshot::Screenshot;

use crate::{
    document::InputError,
    referee::{Lineup, Options, RunError, Setup},
};
use session::Session;

/// What the window opens with.
#[derive(Clone)]
pub struct Launch {
    pub options: Options,
    pub lineup: Lineup,
    pub screenshot: Option<Screenshot>,
    pub x_ray: bool,
}

/// The robot on show. Replacing this resource rebuilds the 3D model.
#[derive(Resource)]
struct Robot {
    launch: Launch,
    setup: Setup,
    session: Session,
}

impl Robot {
    fn start(launch: Launch) -> Result<Self, RunError> {
        let setup = Setup::load(&launch.options)?;
        Ok(Self { session: Session::start(&setup, &launch)?, launch, setup })
    }
}

/// The error that the window closed with, if any.
#[derive(Resource, Clone, Default)]
struct Failure(Arc<Mutex<Option<InputError>>>);

/// Runs until the window is closed.
pub fn open(Graphics(mut app): Graphics, launch: Launch) -> Result<(), RunError> {
    let failure = Failure::default();
    if let Some(screenshot) = launch.screenshot.clone() {
        screenshot.validate()?;
        app.insert_resource(screenshot).add_plugins(screenshot::plugin);
    }
    let robot = Robot::start(launch)?;
    app.insert_resource(gantry::XRay(robot.launch.x_ray));
    app.insert_resource(showing::Showing::of(&robot.session))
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
    session::lock(&failure.0).take().map_or(Ok(()), |error| Err(error.into()))
}
