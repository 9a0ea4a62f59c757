//! Arguments and terminal output.

mod args;
mod check;
mod output;
mod pgn_file;
mod play;
mod scene;
mod uci;
mod view;

use std::process::ExitCode;

use clap::Parser;

use crate::referee::RunError;
use args::{Cli, Task};
use output::tell;

/// How a command that ran to its end went.
#[derive(Clone, Copy)]
enum Outcome {
    Fine = 0,
    RobotFault = 1,
}

impl Outcome {
    fn of_faults(count: usize) -> Self {
        if count == 0 { Self::Fine } else { Self::RobotFault }
    }
}

pub fn run() -> ExitCode {
    let result = match Cli::parse().task {
        None => view::open_or_demonstrate(),
        Some(Task::View(args)) => view::run(&args),
        Some(Task::Play(args)) => play::run(&args),
        Some(Task::Check(args)) => check::run(&args),
        Some(Task::Scene(task)) => scene::run(&task),
        Some(Task::Uci) => Ok(uci::run()),
    };
    match result {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(error) => {
            tell(format_args!("error: {error}"));
            ExitCode::from(match error {
                RunError::Input(_) => 2,
                RunError::Failed { .. } => 3,
                RunError::Interrupted => 130,
            })
        }
    }
}
