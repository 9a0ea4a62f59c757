//! Nothing moves a robot unasked, with a virtual one on a port.

use std::sync::Arc;

use super::*;
use crate::{testing::emulate, window::route::SetupStep};

/// It is slow, so that there is time to stop it. The robot lasts as long as what comes second.
fn connected(mode: Mode, step: SetupStep) -> (Window, Arc<()>) {
    let mut launch = launch("tictactoe", &["motion.joint_speed=10"]);
    let is_wanted = Arc::new(());
    launch.connection.address =
        Some(emulate(launch.setup.clone(), launch.setup.scene.table.start_layout(), &is_wanted));
    (launch.mode, launch.step) = (mode, Some(step));
    (Window::open(launch), is_wanted)
}

fn can_move(window: &Window) -> bool {
    !window.0.get_by_label("Move base").accesskit_node().is_disabled()
}

#[test]
fn a_robot_can_be_stopped_while_it_parks_and_the_stand_in_is_left_alone() {
    let (mut window, _robot) = connected(Mode::Lesson, SetupStep::Positions);
    let stop = window.robot().launch.connection.stop.clone();
    window.wait_for("Teach X1: ");
    window.click_at_rest("Finish teaching");
    window.click("5 Check");
    assert!(window.shows("Wait until the robot has connected") && !window.shows("Run check") && !stop.is_pressed());
    window.click("STOP");
    assert!(stop.is_pressed());
    window.wait_for("The robot was stopped, and is disconnected");
    assert!(!window.shows("Go on") && !window.robot().launch.is_real());
}

#[test]
fn a_robot_can_be_stopped_while_it_parks_after_disconnect() {
    let (mut window, _robot) = connected(Mode::Lesson, SetupStep::Connect);
    let stop = window.robot().launch.connection.stop.clone();
    window.wait_for("Teach X1: ");
    window.click_at_rest("Disconnect");
    assert!(window.shows("Waiting for the robot") && !stop.is_pressed());
    window.click("STOP");
    assert!(stop.is_pressed());
    window.wait_for("The robot was stopped, and is disconnected");
}

#[test]
fn the_port_of_a_stopped_robot_is_not_opened_again_unasked() {
    let (mut window, _robot) = connected(Mode::Lesson, SetupStep::Positions);
    window.wait_for("Teach X1: ");
    window.press_escape();
    window.wait_for("It stands still");
    window.click("Finish teaching");
    window.wait_for("so it is disconnected");
    assert!(!window.robot().launch.is_real());
}

#[test]
fn a_stopped_robot_takes_no_move_for_later() {
    let (mut window, _robot) = connected(Mode::Standby, SetupStep::Connect);
    window.wait_for("Move base");
    window.press_escape();
    window.wait_for("It stands still");
    assert!(!can_move(&window));
    window.click("Go on");
    window.click_at_rest("Move base");
    window.wait_for("move the base");
}

#[test]
fn the_port_of_a_robot_that_is_out_of_touch_is_not_opened_again_unasked() {
    let (mut window, robot) = connected(Mode::Standby, SetupStep::Connect);
    window.wait_for("The robot answers in");
    drop(robot);
    window.wait_for("The robot is out of touch");
    window.click("Leave");
    window.wait_for("so it is disconnected");
    assert!(!window.robot().launch.is_real());
}

#[test]
fn leaving_takes_what_is_being_typed_and_shows_that_it_has_disconnected_the_robot() {
    let (mut window, _robot) = connected(Mode::Standby, SetupStep::Measure);
    window.type_in(Role::SpinButton, "Forearm", "155");
    window.click("Leave");
    window.wait_for("The robot is disconnected, since its scene");
    assert_eq!(window.robot().launch.setup.drawn_arm().forearm.0, 155.0);
    assert!(!window.robot().launch.is_real());
}

#[test]
fn no_motor_is_moved_while_a_pin_is_being_typed() {
    let (mut window, _robot) = connected(Mode::Standby, SetupStep::Connect);
    window.wait_for("The robot answers in");
    assert!(can_move(&window));
    window.type_in(Role::TextInput, "Base pin", "12");
    assert!(!can_move(&window));
}
