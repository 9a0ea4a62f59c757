//! `boardtwin export`.

use super::{
    Outcome,
    args::{ExportArgs, RobotFormat},
    output::deliver,
    pgn_file,
};
use crate::{
    check::Exercise,
    document::InputError,
    export,
    referee::{RunError, Setup},
    scene::Scene,
};

pub fn run(args: &ExportArgs) -> Result<Outcome, RunError> {
    let setup = Setup::load(&args.robot.options())?;
    let text = match (args.format, &setup.scene, &args.pgn) {
        (RobotFormat::Mjcf, _, None) => export::mjcf(&setup),
        (RobotFormat::Urdf, _, None) => export::urdf(&setup),
        (RobotFormat::Gcode, Scene::Gantry(scene), Some(path)) => {
            let missing =
                || InputError::new(format!("{} has no game {}", path.display(), args.game), "games count from 1");
            let game = Box::new(pgn_file::open(path)?.games.nth(args.game - 1).ok_or_else(missing)??);
            export::gcode(&setup, scene, &Exercise::Game { name: String::new(), game, tidies: false }, args.force)?
        }
        _ => {
            return Err(InputError::new(
                "--pgn and G-code go together, and are for chess",
                "use `export chess --format gcode --pgn F`",
            )
            .into());
        }
    };
    deliver(&text, args.output.as_deref(), args.force)?;
    Ok(Outcome::Fine)
}
