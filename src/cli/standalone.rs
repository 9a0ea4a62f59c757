//! `play` and `check` for a sketch that plays on its own.

use super::{args::ScriptArgs, terminal::Terminal};
use crate::{
    device::chip::Firmware,
    document::InputError,
    referee::{
        Observer, RunError, Setup,
        standalone::{DEFAULT_REST, Gesture, Standalone},
    },
};

impl ScriptArgs {
    /// Refuses a script that nothing would follow.
    pub fn require_standalone(&self, setup: &Setup) -> Result<(), InputError> {
        if (self.keys.is_some() || self.rest.is_some()) && setup.standalone().is_none() {
            let problem = "--keys and --rest are for a stand-alone sketch, and this firmware takes a host's commands";
            return Err(InputError::new(problem, "leave them out"));
        }
        Ok(())
    }
}

/// Follows the script, or with none and `asks`, what is typed.
pub fn run(
    setup: &Setup,
    firmware: &Firmware,
    args: &ScriptArgs,
    asks: bool,
    terminal: &mut Terminal,
) -> Result<Standalone, RunError> {
    let (mut robot, rest) =
        (Standalone::start(setup, firmware, &setup.scene.game().start_layout())?, args.rest.unwrap_or(DEFAULT_REST));
    let script =
        Gesture::script(args.keys.as_deref().unwrap_or_default(), &robot.plant).map_err(|error| error.at("--keys"))?;
    let follow = |script: &[Gesture], robot: &mut Standalone, terminal: &mut Terminal| {
        script.iter().try_for_each(|gesture| robot.act(gesture, terminal).and_then(|()| robot.settle(rest, terminal)))
    };
    robot.settle(rest, terminal)?;
    follow(&script, &mut robot, terminal)?;
    while asks && args.keys.is_none() {
        let line = terminal.read_line("Type keys (5), a move by hand (e2-e4), send:TEXT, wait:SECONDS, or q.")?;
        let Some(line) = line.filter(|line| !["q", "quit"].contains(&line.as_str())) else { break };
        match Gesture::script(&line, &robot.plant)
            .map_err(RunError::from)
            .and_then(|script| follow(&script, &mut robot, terminal))
        {
            Err(RunError::Input(error)) => terminal.say(&error.to_string()),
            other => other?,
        }
    }
    robot.finish(rest, terminal)?;
    Ok(robot)
}
