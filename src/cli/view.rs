//! `boardtwin view`, and `boardtwin` alone.

use super::{
    Outcome,
    args::{Opponent, PlayArgs, RobotArgs, ViewArgs},
    output::tell,
    play,
};
use crate::{
    document::InputError,
    referee::{RunError, Setup},
};

const FIRST_SCENE: &str = "tictactoe";

pub fn open_or_demonstrate() -> Result<Outcome, RunError> {
    let robot = RobotArgs::for_scene(FIRST_SCENE);
    match require_graphics() {
        Ok(()) => {
            open(&ViewArgs { robot, ..ViewArgs::default() }, Setup::load(&RobotArgs::for_scene(FIRST_SCENE).options())?)
        }
        Err(why) => {
            tell(format_args!("{why}\n\nPlaying a demonstration game in the terminal instead.\n"));
            play::run(&PlayArgs { robot, opponent: Opponent::Random, tidy: true, ..PlayArgs::default() })
        }
    }
}

pub fn run(args: &ViewArgs) -> Result<Outcome, RunError> {
    let setup = Setup::load(&args.robot.options())?;
    require_graphics()?;
    open(args, setup)
}

#[cfg(feature = "window")]
use crate::window::require_graphics;

#[cfg(feature = "window")]
fn open(args: &ViewArgs, setup: Setup) -> Result<Outcome, RunError> {
    use crate::window::{Launch, Screenshot};
    let screenshot = args.screenshot.clone().map(|path| Screenshot { path, at: args.at.unwrap_or_default() });
    let launch =
        Launch { options: args.robot.options(), player: args.player.clone(), seed: args.robot.seed(), screenshot };
    crate::window::open(launch, setup).map(|()| Outcome::Fine)
}

#[cfg(not(feature = "window"))]
fn require_graphics() -> Result<(), InputError> {
    Err(InputError::new("this build of boardtwin has no window", "build it with its default features"))
}

#[cfg(not(feature = "window"))]
fn open(_: &ViewArgs, _: Setup) -> Result<Outcome, RunError> {
    Ok(require_graphics().map(|()| Outcome::Fine)?)
}
