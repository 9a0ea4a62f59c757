//! The guided route, from the first start on.

use std::fs;

use super::{
    owner::{Owner, SAVE},
    *,
};
use crate::{
    base::units::Mm,
    games::Slot,
    model::calibration::{Calibration, Export},
    session::{Exercise, Setup},
    tasks::check::{
        Watch, {self},
    },
    window::route::SetupStep,
};

impl Owner {
    fn take_away(&mut self) {
        self.click(&["6 Take away", "Export the header", SAVE]);
        self.window.wait_for("positions.h.");
        self.click(&["Save scene", SAVE]);
        self.window.wait_for("my-robot.ron.");
        assert!(self.actions < 40 && self.window.shows("has passed the check"), "{}", self.actions);
    }

    /// The saved scene with the positions of the exported header, which must pass.
    fn check_files(&self) -> Setup {
        let saved = Setup::built_in(&self.path("my-robot.ron"), &[]);
        let imported = Calibration::import_file(&saved.scene, self.path("positions.h").as_ref(), &Default::default());
        let setup = saved.with_calibration(imported.unwrap().outcome.unwrap().calibration).unwrap();
        assert!(
            check::run(&setup, &Exercise::built_in(&setup.scene).unwrap(), &Watch::default()).unwrap().has_passed()
        );
        setup
    }
}

#[test]
fn an_arm_with_other_links_and_another_field_goes_from_the_first_start_to_a_header_that_passes() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "Suction arm", "Next"]);
    owner.measure(&[("Upper arm", "135"), ("Forearm", "147,5 mm"), ("Shoulder height", "100"), ("Tool length", "95")]);
    owner.window.wait_for("cannot reach slot");
    owner.measure(&[
        ("Field pitch", "36"),
        ("Field forwards", "235"),
        ("Field angle", "3"),
        ("X rack forwards", "222"),
        ("O rack forwards", "222"),
    ]);
    assert!(!owner.window.shows("cannot reach"));
    owner.click(&["Next", "Move base"]);
    owner.window.wait_for("move the base");
    owner.click(&["Next", "Next", "Run check"]);
    owner.window.wait_for("Passed: no fault in ");
    owner.take_away();

    let setup = owner.check_files();
    let slots = setup.scene.table.slots();
    assert_eq!((setup.drawn_arm().upper_arm, setup.drawn_arm().forearm), (Mm(135.0), Mm(147.5)));
    assert!((slots[&Slot::new("5")].distance(slots[&Slot::new("6")]).0 - 36.0).abs() < 0.05);
    assert!(fs::read_to_string(owner.path("my-robot.ron")).unwrap().lines().count() < 40);
    assert!(fs::read_to_string(owner.path("positions.h")).unwrap().contains("Passed"));
}

#[test]
fn a_corexy_gantry_goes_the_same_way_and_its_fault_is_cured_with_a_click() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "CoreXY gantry", "Next"]);
    owner.measure(&[("Square", "35"), ("Piece base", "14"), ("Spare travel", "20")]);
    owner.click(&["Motion"]);
    owner.measure(&[("Speed with a piece", "300"), ("Acceleration", "9000")]);
    owner.click(&["5 Check", "Run check"]);
    owner.window.wait_for("Failed: ");
    owner.click(&["Explain", "Apply the cure"]);
    owner.window.wait_for("Passed: ");
    owner.take_away();
    assert_eq!(owner.check_files().scene.table.pitch(), Mm(35.0));
}

#[test]
fn a_mistake_stands_by_its_field_blocks_the_check_and_can_be_undone() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "2 Measure"]);
    owner.measure(&[("Forearm", "158"), ("Token thickness", "-3")]);
    let below = |window: &Window| {
        window.0.get_by_label_contains("out of range").rect().top()
            - window.0.get_by_role_and_label(Role::SpinButton, "Token thickness").rect().bottom()
    };
    assert!((0.0..20.0).contains(&below(&owner.window)));
    owner.click(&["5 Check"]);
    assert!(owner.window.shows("out of range") && !owner.window.shows("Run check"));
    let forearm = |owner: &Owner| owner.window.robot().launch.setup.drawn_arm().forearm;
    owner.click(&["Undo edit"]);
    assert!(owner.window.shows("Run check") && forearm(&owner) == Mm(158.0));
    owner.click(&["Undo edit"]);
    assert!(forearm(&owner) == Mm(160.0) && !owner.window.robot().launch.is_edited);
    owner.click(&["Redo", "Leave", "File", "Quit"]);
    owner.window.wait_for("The changes to the scene are not saved");
    owner.click(&["Cancel", "Set up"]);
    assert_eq!((forearm(&owner), owner.window.robot().launch.step), (Mm(158.0), Some(SetupStep::Check)));
}

#[test]
fn what_is_typed_while_a_mistake_stands_is_not_dropped_unasked() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "2 Measure"]);
    owner.measure(&[("Forearm", "130")]);
    owner.click(&["File", "Quit"]);
    owner.window.wait_for("The changes to the scene are not saved");
}

#[test]
fn practice_on_the_twin_is_not_exported() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "4 Positions", "Teach by hand"]);
    owner.window.wait_for("Teach X1: ");
    owner.window.click_at_rest("Capture");
    owner.window.wait_for("Captured X1");
    owner.click(&["6 Take away", "Export the header", SAVE]);
    owner.window.wait_for("they say nothing about your robot");
    owner.click(&["Dismiss", "Write our sketch", "🗀  Open"]);
    owner.window.wait_for("they say nothing about your robot");
    assert_eq!(fs::read_dir(owner.folder.path()).unwrap().count(), 0);
    owner.click(&["Drop the practice", "Export the header", SAVE]);
    owner.window.wait_for("positions.h.");
}

#[test]
fn saving_does_not_undo_what_an_editor_has_changed_meanwhile() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "2 Measure"]);
    owner.measure(&[("Forearm", "158")]);
    owner.click(&["Save scene", SAVE, "4 Positions", "Teach by hand"]);
    let path = owner.path("my-robot.ron");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("158", "157")).unwrap();
    owner.click(&["Save scene"]);
    owner.window.wait_for("another program has changed");
    owner.click(&["Finish teaching"]);
    owner.window.wait_for("was loaded again");
    assert_eq!(owner.window.robot().launch.setup.drawn_arm().forearm, Mm(157.0));
}

#[test]
fn an_order_that_was_chosen_while_playing_outlasts_an_edit() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "Leave"]);
    owner.window.choose("Order", "vertical");
    owner.click(&["Set up", "2 Measure"]);
    owner.measure(&[("Forearm", "158")]);
    assert_eq!(owner.window.robot().launch.setup.order, "vertical");
}

#[test]
fn our_sketch_is_written_again_after_a_pin_has_changed() {
    let mut owner = Owner::at_first_start();
    let write = ["6 Take away", "Write our sketch", "🗀  Open"];
    owner.click(&["Set up my own robot"]);
    owner.click(&write);
    owner.window.wait_for("Wrote ");
    owner.click(&["3 Connect"]);
    owner.window.0.get_all_by_label("It did not").next().unwrap().click();
    owner.click(&["Swap pins with elbow"]);
    owner.click(&write);
    owner.window.wait_for("Wrote ");
    let folder = fs::read_dir(owner.folder.path()).unwrap().next().unwrap().unwrap().path();
    let is_backup = |entry: fs::DirEntry| entry.path().extension().is_some_and(|kind| kind == "bak");
    assert!(fs::read_dir(folder).unwrap().flatten().any(is_backup));
}

#[test]
fn a_verdict_goes_as_soon_as_the_robot_is_changed() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "5 Check", "Run check"]);
    owner.window.wait_for("Passed: ");
    owner.click(&["2 Measure"]);
    owner.measure(&[("Token mass", "3")]);
    owner.click(&["6 Take away"]);
    assert!(owner.window.shows("has not been checked"));
}

#[test]
fn a_table_is_shown_before_it_is_used() {
    let mut owner = Owner::at_first_start();
    let built = Setup::built_in("tictactoe", &["arm.forearm=158"]);
    fs::write(owner.path("table.csv"), built.calibration.export(&built.scene, Export::Csv).unwrap()).unwrap();
    owner.click(&["Set up my own robot", "4 Positions", "Import a table", "🗋 table.csv", "🗀  Open"]);
    owner.window.wait_for("Read 19 positions");
    assert_eq!(owner.window.robot().launch.setup.calibration.taught_count(), 0);
    owner.click(&["Use these positions", "Apply the fit"]);
    assert!(owner.window.shows("On the table, each slot") && owner.window.robot().launch.setup.holds_fit());
}

#[test]
fn an_unclear_table_comes_with_a_guess_that_clicks_correct() {
    let mut owner = Owner::at_first_start();
    let drawn = Setup::built_in("tictactoe", &[]);
    let table = drawn.calibration.table(&drawn.scene);
    // The header says nothing, and the first two rows and the last two columns are the other way round.
    let row = |index: usize| format!("{},{},{}\n", table[index].1[0], table[index].1[2], table[index].1[1]);
    let rows: String = [1, 0].into_iter().chain(2..19).map(row).collect();
    fs::write(owner.path("table.csv"), format!("turn,reach,lift\n{rows}")).unwrap();
    owner.click(&["Set up my own robot", "4 Positions", "Import a table", "🗋 table.csv", "🗀  Open"]);
    owner.window.wait_for("Our guess is filled in below");
    for (list, entry) in [("Column 2", "elbow"), ("Row 1, line 2", "2")] {
        owner.window.choose(list, entry);
        owner.window.wait_for("Use these positions");
    }
    owner.click(&["Use these positions"]);
    let Setup { scene, calibration, .. } = &owner.window.robot().launch.setup;
    assert_eq!((calibration.taught_count(), calibration.table(scene)), (19, table));
}

#[test]
fn enter_opens_a_dialog_and_goes_no_further_and_the_focus_comes_back() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "6 Take away"]);
    let window = &mut owner.window;
    window.control(Role::Button, "Export the header").focus();
    window.0.run_steps(2);
    window.0.key_press(egui::Key::Enter);
    window.0.run_steps(10);
    let is_disabled = |window: &Window, label| window.0.get_by_label(label).accesskit_node().is_disabled();
    assert!(window.shows("Export positions") && is_disabled(window, "Play a game") && is_disabled(window, "Leave"));
    assert!(!is_disabled(window, "STOP"));
    window.click("🚫 Cancel");
    assert!(!is_disabled(window, "Play a game"));
    assert!(window.0.get_by_label("Export the header").is_focused());
    assert_eq!(owner.folder.path().read_dir().unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_robot_is_recognised_and_its_channel_moved_and_reversed() {
    let mut owner = Owner::at_first_start();
    let is_wanted = std::sync::Arc::new(());
    let setup = Setup::built_in("tictactoe", &[]);
    let address = crate::testing::emulate(setup.clone(), setup.scene.table.start_layout(), &is_wanted);
    owner.click(&["Set up my own robot", "3 Connect"]);
    owner.window.control(Role::TextInput, "Port").focus();
    owner.window.type_line(&address.port);
    owner.click(&["Connect", "Open the port"]);
    owner.window.wait_for("answers in boardtwin's protocol");
    owner.click(&["Move base"]);
    owner.window.wait_for("move the base");
    owner.window.0.get_all_by_label("It did not").next().unwrap().click();
    owner.click(&["Reverse base"]);
    owner.window.wait_for("The robot is disconnected");
    assert_eq!(owner.window.robot().launch.setup.drawn_arm().base.gain.0, -1.0);
}

#[test]
fn every_control_can_be_reached_on_a_small_screen_and_has_a_tooltip() {
    let mut owner = Owner::at_first_start();
    let pages =
        ["Set up my own robot"].into_iter().chain(SetupStep::ALL[1..].iter().map(|step| step.label())).chain(["Leave"]);
    for page in pages {
        owner.click(&[page]);
        let harness = &mut owner.window.0;
        harness.ctx.all_styles_mut(|style| {
            (style.interaction.tooltip_delay, style.interaction.show_tooltips_only_when_still) = (0.0, false)
        });
        let controls = || {
            by().predicate(|node| {
                [Role::Button, Role::CheckBox, Role::ComboBox, Role::SpinButton, Role::TextInput].contains(&node.role())
            })
        };
        for index in 0..harness.query_all(controls()).count() {
            harness.remove_cursor();
            harness.query_all(controls()).nth(index).unwrap().scroll_to_me();
            harness.run_steps(4);
            let control = harness.query_all(controls()).nth(index).unwrap();
            let name = control.accesskit_node().label();
            let place = control.rect();
            assert!(harness.ctx.viewport_rect().contains_rect(place), "{page}: {name:?}");
            control.hover();
            harness.run_steps(4);
            let has_tooltip = harness.ctx.memory(|memory| {
                memory.areas().visible_layer_ids().iter().any(|layer| layer.order == egui::Order::Tooltip)
            });
            assert!(has_tooltip, "{page}: {name:?} at {place}");
        }
        harness.remove_cursor();
    }
}

#[test]
fn a_urdf_is_opened_in_the_first_step() {
    let mut owner = Owner::at_first_start();
    std::fs::write(owner.path("mine.urdf"), include_str!("../../../../assets/so101.urdf")).unwrap();
    owner.click(&["Set up my own robot", "Open a URDF", "🗋 mine.urdf", "🗀  Open"]);
    owner.window.wait_for("move the link gripper_link");
    assert!(std::fs::read_to_string(owner.path("mine.ron")).unwrap().contains("file: \"mine.urdf\""));
    assert!(owner.window.robot().launch.setup.scene.urdf_arm().is_some());
}
