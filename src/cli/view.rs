//! The ways into the window: `boardtwin` alone, `view`, and `replay --window`.

use std::path::Path;

use super::{
    Outcome,
    args::{LessonArgs, MatchArgs, PlayArgs, ReplayArgs, ViewArgs},
    output::tell,
    play,
};
use crate::{
    recording::Recording,
    referee::{RunError, Setup},
};
use front_end::{find_graphics, last_opened, open};

const FIRST_SCENE: &str = "tictactoe";

enum Purpose<'a> {
    Play,
    Replay(&'a Path),
    Lesson { file: &'a Path, has_moved: bool },
}

pub fn open_or_demonstrate() -> Result<Outcome, RunError> {
    let game = MatchArgs::for_scene(FIRST_SCENE);
    match find_graphics() {
        Ok(graphics) => {
            let last = last_opened().and_then(|last| Ok((last.setup()?, last)));
            let last = last.inspect_err(|why| {
                tell(format_args!("Starting afresh, since what was open last does not open: {why}"))
            });
            let (setup, game) = last.or_else(|_| game.setup().map(|setup| (setup, game)))?;
            open(graphics, setup, &ViewArgs { game, ..ViewArgs::default() }, Purpose::Play)
        }
        Err(why) => {
            tell(format_args!("No window, because {why}\n\nHere is a demonstration game in the terminal instead.\n"));
            play::run(&PlayArgs { game, opponent: Some("random".to_owned()), tidy: true, ..PlayArgs::default() })
        }
    }
}

pub fn run(args: &ViewArgs) -> Result<Outcome, RunError> {
    // A mistake in a file is worth hearing about even with no display.
    let setup = args.game.setup()?;
    open(find_graphics()?, setup, args, Purpose::Play)
}

pub fn lesson(args: &LessonArgs, setup: Setup, has_moved: bool) -> Result<(), RunError> {
    let view = ViewArgs {
        game: MatchArgs { robot: args.robot.clone(), link: args.link.clone(), ..MatchArgs::default() },
        ..ViewArgs::default()
    };
    open(find_graphics()?, setup, &view, Purpose::Lesson { file: &args.output, has_moved }).map(drop)
}

pub fn replay(args: &ReplayArgs, recording: &Recording) -> Result<Outcome, RunError> {
    let setup = Setup::from_documents(
        recording.document("scene")?,
        Some(recording.document("calibration")?),
        Some(recording.fact("order")),
    )?;
    let game = MatchArgs::for_scene(&args.file.display().to_string());
    let view = ViewArgs { game, screenshot: args.screenshot.clone(), at: args.at, ..ViewArgs::default() };
    open(find_graphics()?, setup, &view, Purpose::Replay(&args.file))
}

#[cfg(feature = "window")]
mod front_end {
    use std::io::IsTerminal;

    use super::{MatchArgs, Outcome, Purpose, RunError, Setup, ViewArgs, tell};
    use crate::{
        check::trials::Trial,
        document::InputError,
        window::{self, Graphics, Launch, Remembered, Screenshot},
    };

    pub fn find_graphics() -> Result<Graphics, InputError> {
        Graphics::find()
    }

    pub fn last_opened() -> Result<MatchArgs, RunError> {
        let Remembered { scene, calibration, .. } = Remembered::load()?;
        let mut game = MatchArgs::for_scene(&scene);
        game.robot.calibration = calibration;
        Ok(game)
    }

    pub fn open(graphics: Graphics, setup: Setup, args: &ViewArgs, purpose: Purpose) -> Result<Outcome, RunError> {
        if let Some(warning) = setup.power_up_warning().filter(|_| args.game.link.port.is_some()) {
            tell(warning);
            if std::io::stdin().is_terminal() {
                tell("Press Enter to go on, or Ctrl-C to stop.");
                std::io::stdin().read_line(&mut String::new()).ok();
            }
        }
        let mut lineup = args.game.lineup.lineup(setup.scene.game(), args.game.robot.seed())?;
        // A picture is no reason to teach the user's learner.
        lineup.memory_folder.take_if(|_| args.screenshot.is_some() || !matches!(purpose, Purpose::Play));
        let pool = args.trial.map(|_| crate::cli::check::pool(args.pgn.as_deref(), &setup)).transpose()?;
        let launch = Launch {
            trial: args.trial.zip(pool).map(|(seed, pool)| Trial::draw(&setup, &pool, seed).into()),
            name: args.game.robot.scene.scene.clone(),
            source: (!matches!(purpose, Purpose::Replay(_))).then(|| args.game.robot.options()),
            lineup,
            setup,
            hookup: args.game.link.hookup(),
            record: args.game.record.clone(),
            screenshot: args.screenshot.clone().map(|path| Screenshot { path, at: args.at.unwrap_or_default() }),
            x_ray: args.x_ray,
            lesson: if let Purpose::Lesson { file, has_moved } = purpose {
                Some((file.to_owned(), has_moved))
            } else {
                None
            },
        };
        window::open(graphics, launch, if let Purpose::Replay(file) = purpose { Some(file) } else { None })?;
        Ok(Outcome::Fine)
    }
}

#[cfg(not(feature = "window"))]
mod front_end {
    use std::convert::Infallible;

    use super::{FIRST_SCENE, MatchArgs, Outcome, Purpose, RunError, Setup, ViewArgs};
    use crate::document::InputError;

    pub fn find_graphics() -> Result<Infallible, InputError> {
        Err(InputError::new("this boardtwin was built without the window", "build it with its default features"))
    }

    pub fn last_opened() -> Result<MatchArgs, RunError> {
        Ok(MatchArgs::for_scene(FIRST_SCENE))
    }

    pub fn open(graphics: Infallible, _: Setup, _: &ViewArgs, _: Purpose) -> Result<Outcome, RunError> {
        match graphics {}
    }
}
