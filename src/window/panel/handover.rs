//! Going from one robot to the next. A real one takes seconds to park and to connect, and STOP must work all that time.

use std::thread::JoinHandle;

use bevy::prelude::AppExit;

use super::Panel;
use crate::{
    device::StopButton,
    run::RunError,
    session::Connection,
    window::{Launch, Robot, job, runner::Closing},
};

#[derive(Default)]
pub(super) struct Handover {
    /// The robot before, until it has parked and its port is free.
    closing: Option<Closing>,
    closing_stop: StopButton,
    /// The thread that opens the next one's port.
    opening: Option<JoinHandle<Result<Robot, RunError>>>,
    is_quitting: bool,
}

impl Handover {
    /// Whether the robot on show is only a stand-in.
    pub fn is_pending(&self) -> bool {
        self.opening.is_some() || self.is_quitting
    }

    pub fn is_under_way(&self) -> bool {
        self.is_pending() || self.closing.is_some()
    }

    pub fn let_go_of(&mut self, robot: &mut Robot) {
        if let Some(closing) = robot.runner.close() {
            self.closing = Some(closing);
            self.closing_stop = robot.launch.connection.stop.clone();
        }
    }
}

pub(super) fn press_stop(panel: &Panel) {
    panel.robot.launch.connection.stop.press();
    panel.handover.closing_stop.press();
}

/// Starts the robot anew. A real one's port has to be closed before it can be opened again.
pub(super) fn restart(panel: &mut Panel, mut launch: Launch) -> Result<(), RunError> {
    // Closing the old robot may press its button, which must not stop the new one.
    launch.connection.stop = StopButton::default();
    if !launch.is_real() {
        panel.replace_robot(Robot::start(launch)?);
        return Ok(());
    }
    if panel.robot.launch.is_real() {
        let connection = Connection { address: None, camera: None, ..launch.connection.clone() };
        panel.replace_robot(Robot::start(Launch { connection, mode: launch.usual_mode(), ..launch.clone() })?);
    }
    // STOP presses the button of the robot on show, and must reach this one while it connects.
    launch.connection.stop = panel.robot.launch.connection.stop.clone();
    launch.connection.stop.release();
    let closing = panel.handover.closing.take();
    panel.handover.opening = Some(std::thread::spawn(move || {
        drop(closing);
        if launch.connection.stop.is_pressed() { Err(RunError::Interrupted) } else { Robot::start(launch) }
    }));
    Ok(())
}

/// The window stays until the robot has parked.
pub(super) fn quit(panel: &mut Panel) {
    panel.handover.let_go_of(&mut panel.robot);
    panel.handover.is_quitting = true;
    if panel.handover.opening.is_some() {
        press_stop(panel);
    }
}

/// Once a frame.
pub(super) fn advance(panel: &mut Panel) {
    panel.handover.closing.take_if(|closing| closing.is_finished());
    match panel.handover.opening.take_if(|thread| thread.is_finished()).map(job::outcome_of) {
        Some(Ok(robot)) if !panel.handover.is_quitting => panel.replace_robot(robot),
        Some(Err(error)) => panel.fail(&error),
        Some(Ok(_)) | None => {}
    }
    if panel.handover.is_quitting && panel.handover.closing.is_none() && panel.handover.opening.is_none() {
        panel.exit.write(AppExit::Success);
    }
}
