//! `boardtwin export`.

use super::{
    Outcome,
    args::{ExportArgs, RobotFormat},
    output::deliver,
};
use crate::{
    export,
    referee::{RunError, Setup},
};

pub fn run(args: &ExportArgs) -> Result<Outcome, RunError> {
    let setup = Setup::load(&args.robot.options())?;
    let text = match args.format {
        RobotFormat::Mjcf => export::mjcf(&setup),
    };
    deliver(&text, args.output.as_deref(), args.force)?;
    Ok(Outcome::Fine)
}
