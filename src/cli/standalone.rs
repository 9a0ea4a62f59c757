//! `play` and `check` for a sketch that plays on its own.

use super::{args::ScriptArgs, terminal::Terminal};
use crate::{
    base::{
        document::{InputError, files},
        units::Seconds,
    },
    run::{Observer, RunError},
    session::{
        Journal, Setup,
        standalone::{DEFAULT_REST, ScriptStep, Standalone},
    },
    sim::chip::Firmware,
};

const MAX_SCRIPT_BYTES: u64 = 256 << 10;

impl ScriptArgs {
    /// Refuses a script that nothing would follow.
    pub fn require_standalone(&self, setup: &Setup) -> Result<(), InputError> {
        if (self.is_given() || self.rest.is_some()) && setup.standalone().is_none() {
            let problem =
                "--script, --keys and --rest are for a stand-alone sketch, and this firmware takes a host's commands";
            return Err(InputError::new(problem, "leave them out"));
        }
        Ok(())
    }

    pub fn is_given(&self) -> bool {
        self.keys.is_some() || self.script.is_some()
    }

    pub fn rest(&self) -> Seconds {
        self.rest.unwrap_or(DEFAULT_REST)
    }

    pub fn read(&self, robot: &Standalone) -> Result<Vec<ScriptStep>, InputError> {
        match &self.script {
            Some(path) => robot
                .vocabulary()
                .read(&files::read_text(path, MAX_SCRIPT_BYTES)?, |line| format!("{}:{line}", path.display())),
            None => robot.vocabulary().read(self.keys.as_deref().unwrap_or_default(), |_| "--keys".to_owned()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    /// With no script, what is typed is followed.
    Quit,
    ScriptEnds,
    FirstFault,
}

/// Returns the robot with all that it did, and how its run ended.
pub fn run(
    setup: &Setup,
    firmware: &Firmware,
    args: &ScriptArgs,
    until: Until,
    journal: Journal,
    terminal: &mut Terminal,
) -> Result<(Standalone, Result<(), RunError>), RunError> {
    let mut robot = Standalone::start(setup, firmware, &setup.scene.table.start_layout())?;
    let script = args.read(&robot)?;
    let rest = args.rest();
    robot.journal = journal;
    robot.stops_at_fault = until == Until::FirstFault;
    let mut outcome = robot.follow(&script, Some(rest), terminal);
    if until == Until::Quit && !args.is_given() {
        outcome = outcome.and_then(|()| follow_typing(&mut robot, rest, terminal));
    }
    outcome = outcome.and_then(|()| robot.finish(rest, terminal));
    if matches!(outcome, Err(RunError::Interrupted)) && robot.has_stopped_at_fault() {
        outcome = Ok(());
    }
    outcome = outcome.and(robot.power_off(terminal)).and_then(|()| Ok(robot.require_checked()?));
    let outcome = robot.journal.finish(outcome);
    Ok((robot, outcome))
}

fn follow_typing(robot: &mut Standalone, rest: Seconds, terminal: &mut Terminal) -> Result<(), RunError> {
    loop {
        robot.settle(rest, terminal)?;
        let line = terminal
            .read_line("Type keys (5), a move by hand (e2-e4), press:BUTTON, send:TEXT, wait:SECONDS, or q.")?;
        let Some(line) = line.filter(|line| !["q", "quit"].contains(&line.as_str())) else { return Ok(()) };
        let script = robot.vocabulary().read(&line, |_| line.clone()).map_err(RunError::from);
        match script.and_then(|script| robot.follow(&script, Some(rest), terminal)) {
            Err(RunError::Input(error)) => terminal.say(&error.to_string()),
            other => other?,
        }
    }
}
