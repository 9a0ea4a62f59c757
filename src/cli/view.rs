//! `boardtwin view`, and `boardtwin` alone.

use super::{
    Outcome,
    args::{PlayArgs, RobotArgs, ViewArgs},
    output::tell,
    play,
};
use crate::referee::{RunError, Setup};
use front_end::{find_graphics, open};

const FIRST_SCENE: &str = "tictactoe";

pub fn open_or_demonstrate() -> Result<Outcome, RunError> {
    let robot = RobotArgs::for_scene(FIRST_SCENE);
    match find_graphics() {
        Ok(graphics) => open(graphics, &ViewArgs { robot, ..ViewArgs::default() }),
        Err(why) => {
            tell(format_args!("No window, because {why}\n\nHere is a demonstration game in the terminal instead.\n"));
            play::run(&PlayArgs { robot, opponent: "random".to_owned(), tidy: true, ..PlayArgs::default() })
        }
    }
}

pub fn run(args: &ViewArgs) -> Result<Outcome, RunError> {
    // A mistake in a file is worth hearing about even with no display.
    Setup::load(&args.robot.options())?;
    open(find_graphics()?, args)
}

#[cfg(feature = "window")]
mod front_end {
    use super::{Outcome, RunError, Setup, ViewArgs};
    use crate::{
        document::InputError,
        window::{self, Graphics, Launch, Screenshot},
    };

    pub fn find_graphics() -> Result<Graphics, InputError> {
        Graphics::find()
    }

    pub fn open(graphics: Graphics, args: &ViewArgs) -> Result<Outcome, RunError> {
        let screenshot = args.screenshot.clone().map(|path| Screenshot { path, at: args.at.unwrap_or_default() });
        let lineup = args.lineup.lineup(&Setup::load(&args.robot.options())?.scene, args.robot.seed())?;
        let launch = Launch { options: args.robot.options(), lineup, screenshot, x_ray: args.x_ray };
        window::open(graphics, launch)?;
        Ok(Outcome::Fine)
    }
}

#[cfg(not(feature = "window"))]
mod front_end {
    use std::convert::Infallible;

    use super::{Outcome, RunError, ViewArgs};
    use crate::document::InputError;

    pub fn find_graphics() -> Result<Infallible, InputError> {
        Err(InputError::new("this boardtwin was built without the window", "build it with its default features"))
    }

    pub fn open(graphics: Infallible, _: &ViewArgs) -> Result<Outcome, RunError> {
        match graphics {}
    }
}
