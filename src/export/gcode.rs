//! A game's motion as G-code for Grbl. It is run in the twin first.

use glam::DVec2;

use crate::{
    check::Exercise,
    command::Command,
    motion::Program,
    protocol::grbl::Coder,
    referee::{Observer, RunError, Setup},
    scene::GantryScene,
    units::Ratio,
};

struct Scribe {
    coder: Coder,
    lines: Vec<String>,
}

/// A comment cannot hold brackets, and Grbl acts on some signs wherever they stand.
fn comment(text: &str) -> String {
    format!(
        "({})",
        text.replace(|letter: char| !letter.is_ascii() || letter.is_control() || "()?!~".contains(letter), "")
    )
}

impl Observer for Scribe {
    fn say(&mut self, message: &str) {
        self.lines.push(comment(message));
    }

    fn planned(&mut self, program: &Program) {
        let commands =
            program.iter().map(|step| step.command).filter(|command| !matches!(command, Command::Home { .. }));
        self.lines.extend(commands.filter_map(|command| self.coder.code(command)));
    }

    fn ask_for_hand(&mut self, request: &str) -> Result<(), RunError> {
        self.lines.push(format!("M0 {}", comment(request)));
        Ok(())
    }
}

/// A game that has a fault in the twin is refused unless `is_forced`.
pub fn gcode(setup: &Setup, scene: &GantryScene, game: &Exercise, is_forced: bool) -> Result<String, RunError> {
    let full_power = scene.grbl.settings.get(&30).copied().unwrap_or(Ratio(1000.0));
    let coder = Coder { half_step: scene.gantry.half_step(), magnet: scene.grbl.magnet, full_power, zero: DVec2::ZERO };
    let head =
        ["Written by boardtwin.", "Set X0 Y0 with the carriage in the corner beyond a1, at the end of both axes."];
    let mut scribe = Scribe { coder, lines: head.map(comment).into_iter().chain(["G21 G90 G94".to_owned()]).collect() };
    let rig = game.run(setup, &mut scribe)?;
    match rig.faults().first() {
        Some(fault) if !is_forced => Err(RunError::Refused(Box::new(fault.clone()))),
        _ => Ok(scribe.lines.join("\n") + "\nM2\n"),
    }
}
