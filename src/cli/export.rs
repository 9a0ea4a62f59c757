//! `boardtwin export`.

use super::{
    Outcome,
    args::{ExportArgs, RobotFormat},
    output::{Product, tell},
    pgn_file,
};
use crate::{
    base::document::{FileKind, InputError},
    control::protocol::gcode::Profile,
    games::Game,
    run::RunError,
    session::Setup,
    tasks::export,
};

pub fn run(args: &ExportArgs) -> Result<Outcome, RunError> {
    let setup = Setup::load(&args.robot.options())?;
    let product = Product::claim(args.output.as_deref(), FileKind::Other, args.force)?;
    let (text, faults) = match (args.format, &args.pgn) {
        (RobotFormat::Mjcf, None) => (export::mjcf(&setup), Vec::new()),
        (RobotFormat::Urdf, None) => (export::urdf(&setup), Vec::new()),
        (RobotFormat::Gcode, Some(path)) if setup.scene.game == Game::Chess => {
            let missing =
                || InputError::new(format!("{} has no game {}", path.display(), args.game), "games count from 1");
            let game =
                pgn_file::open(path, args.language.pgn_language)?.games.nth(args.game - 1).ok_or_else(missing)??;
            if game.history().is_empty() {
                let problem = format!("game {} of {} has no moves", args.game, path.display());
                return Err(InputError::new(problem, "choose another with --game").into());
            }
            export::gcode(&setup, &Profile::of(&setup.scene)?, game)?
        }
        _ => {
            return Err(InputError::new(
                "--pgn and G-code go together, and are for chess",
                "use `export chess --format gcode --pgn F`",
            )
            .into());
        }
    };
    faults.iter().for_each(|fault| tell(format_args!("Fault ({}): {fault}\n  help: {}", fault.kind, fault.hint)));
    if faults.is_empty() || args.with_faults {
        product.deliver(&text)?;
    } else {
        tell("Nothing was written, since the game faults in the twin; --with-faults writes it anyway.");
    }
    Ok(Outcome::of_faults(faults.len()))
}
