//! Going from one robot to the next. A real one takes seconds to park and to connect, and STOP must work all that time.

use std::thread::JoinHandle;

use bevy::prelude::AppExit;

use super::Panel;
use crate::{
    device::StopButton,
    run::RunError,
    session::Connection,
    window::{Launch, OpenRobot, job, runner::Closing},
};

const STOPPED: &str = "The robot was stopped, and is disconnected. Connect again when its way is clear.";

#[derive(Default)]
pub(super) struct Handover {
    /// The robot before, until it has parked and its port is free.
    closing: Option<Closing>,
    closing_stop: StopButton,
    /// The thread that opens the next one's port.
    opening: Option<JoinHandle<Result<OpenRobot, RunError>>>,
    opening_stop: StopButton,
    was_stopped: bool,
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

    pub fn let_go_of(&mut self, robot: &mut OpenRobot) {
        if let Some(closing) = robot.runner.close() {
            self.closing = Some(closing);
            self.closing_stop = robot.launch.connection.stop.clone();
        }
    }
}

/// While a real robot parks or connects, STOP is meant for that one, and not for the twin that stands in.
pub(super) fn press_stop(panel: &mut Panel) {
    if panel.handover.is_under_way() {
        panel.handover.closing_stop.press();
        panel.handover.opening_stop.press();
        panel.handover.was_stopped = true;
    } else {
        panel.robot.launch.connection.stop.press();
    }
}

/// Starts the robot anew. A real one's port has to be closed before it can be opened again.
pub(super) fn restart(panel: &mut Panel, mut launch: Launch) -> Result<(), RunError> {
    // Closing the old robot may press its button, which must not stop the new one.
    launch.connection.stop = StopButton::default();
    if !launch.is_real() {
        panel.replace_robot(OpenRobot::start(launch)?);
        return Ok(());
    }
    if panel.robot.launch.is_real() {
        let connection =
            Connection { address: None, camera: None, stop: StopButton::default(), ..launch.connection.clone() };
        panel.replace_robot(OpenRobot::start(Launch { connection, mode: launch.usual_mode(), ..launch.clone() })?);
    }
    panel.handover.opening_stop = launch.connection.stop.clone();
    let closing = panel.handover.closing.take();
    panel.handover.opening = Some(std::thread::spawn(move || {
        drop(closing);
        if launch.connection.stop.is_pressed() { Err(RunError::Interrupted) } else { OpenRobot::start(launch) }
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
        Some(Ok(_) | Err(RunError::Interrupted)) | None => {}
        Some(Err(error)) => panel.fail(&error),
    }
    // One that has connected all the same says itself that it stands still.
    if !panel.handover.is_under_way()
        && std::mem::take(&mut panel.handover.was_stopped)
        && !panel.robot.launch.is_real()
    {
        panel.fail(STOPPED);
    }
    if panel.handover.is_quitting && panel.handover.closing.is_none() && panel.handover.opening.is_none() {
        panel.exit.write(AppExit::Success);
    }
}
