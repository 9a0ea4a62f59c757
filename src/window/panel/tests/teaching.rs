//! What is kept, and what is asked for, as a lesson or a step of setting up ends.

use super::*;
use crate::{
    base::units::Seconds,
    model::calibration::{Calibration, Export},
    session::Setup,
    window::route::SetupStep,
};

/// The table of a tic-tac-toe arm with these changes, as if it had been taught. `edit` changes its text first.
fn imported(overrides: &[&str], edit: impl Fn(String) -> String) -> OpenCalibration {
    let built = Setup::built_in("tictactoe", overrides);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("table.csv");
    std::fs::write(&file, edit(built.calibration.export(&built.scene, Export::Csv).unwrap())).unwrap();
    let drawn = Setup::built_in("tictactoe", &[]).scene;
    let table = Calibration::import_file(&drawn, &file, &Default::default()).unwrap().outcome.unwrap();
    OpenCalibration::unsaved(table.calibration.review(&drawn).fitted, "a table".to_owned())
}

#[cfg(unix)]
#[test]
fn a_fit_is_not_asked_for_while_teaching_and_leaves_the_scene_unsaved_afterwards() {
    let mut launch = launch("tictactoe", &[]);
    let is_wanted = std::sync::Arc::new(());
    launch.calibration = imported(&["arm.forearm=158"], |table| table).into();
    launch.follow_calibration();
    let layout = launch.setup.scene.table.start_layout();
    launch.connection.address = Some(crate::testing::emulate(launch.setup.clone(), layout, &is_wanted));
    (launch.mode, launch.step) = (Mode::Lesson, Some(SetupStep::Positions));
    let mut window = Window::open(launch);
    window.wait_for("Finish teaching");
    assert!(!window.robot().launch.setup.holds_fit() && !window.shows("Apply the fit"));
    assert!(!window.robot().launch.is_edited);

    window.click_at_rest("Finish teaching");
    window.wait_for("Save scene keeps it");
    assert!(window.robot().launch.is_edited && window.robot().launch.setup.holds_fit());
}

#[test]
fn a_survey_is_still_shown_once_teaching_is_finished() {
    let mut window =
        Window::open(Launch { mode: Mode::Survey, step: Some(SetupStep::Positions), ..launch("chess", &[]) });
    window.0.state_mut().world_mut().resource_mut::<OpenRobot>().runner.pace.speed = 1000.0;
    window.wait_for("Origin (");
    window.click("Finish teaching");
    window.wait_for("WHAT THE ROBOT FOUND");
    assert!(window.shows("Origin (") && !window.robot().launch.is_lesson());
}

#[test]
fn a_table_that_is_mixed_up_is_mended_with_a_click() {
    let mut launch = Launch { mode: Mode::Standby, step: Some(SetupStep::Positions), ..launch("tictactoe", &[]) };
    launch.calibration = imported(&[], |table| table.replace("shoulder,elbow", "elbow,shoulder")).into();
    launch.follow_calibration();
    let mut window = Window::open(launch);
    window.click("Mend the table");
    window.wait_for("Mended: shoulder and elbow");
    let Setup { scene, calibration, .. } = &window.robot().launch.setup;
    assert!(calibration.review(scene).is_sound());
}

#[test]
fn leaving_does_not_restart_a_running_sketch() {
    let Some(launch) = with_scanner_sketch() else { return };
    let mut window = Window::open(Launch { mode: Mode::Standby, step: Some(SetupStep::Connect), ..launch });
    let started = Instant::now();
    let now = |window: &Window| window.robot().runner.picture().frame.snapshot.time;
    while now(&window) < Seconds(5.0) {
        assert!(started.elapsed() < PATIENCE, "the sketch never ran");
        window.0.step();
    }
    window.click("Leave");
    window.wait_for("Set up");
    assert!(now(&window) >= Seconds(5.0) && !window.shows("Waiting for the robot"));
}
