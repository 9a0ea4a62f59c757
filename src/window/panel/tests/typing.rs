//! What is typed in the form is taken, or is said not to be.

use std::fs;

use super::{
    owner::{Owner, SAVE},
    *,
};
use crate::base::units::Mm;

#[test]
fn a_value_that_is_refused_blocks_nothing() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "CoreXY gantry", "2 Measure"]);
    owner.window.control(Role::TextInput, "Travel").focus();
    owner.window.type_line("far, 400");
    owner.window.wait_for("`far, 400` is not two lengths");
    assert_eq!(owner.window.control(Role::TextInput, "Travel").value().as_deref(), Some("far, 400"));
    owner.measure(&[("Square", "3,5 cm")]);
    owner.window.wait_for("`3,5 cm` is not a number");
    owner.click(&["5 Check"]);
    assert!(owner.window.shows("Run check") && owner.window.shows("Travel was not changed: `far, 400`"));
    owner.click(&["Keep the old value"]);
    assert!(owner.window.shows("Square was not changed: `3,5 cm`"));
    owner.click(&["Keep the old value"]);
    assert!(!owner.window.shows("was not changed"));
}

#[test]
fn a_value_that_is_still_being_typed_is_taken_by_whatever_is_pressed_next() {
    let mut owner = Owner::at_first_start();
    let type_forearm = |owner: &mut Owner, text| {
        owner.click(&["2 Measure"]);
        owner.window.type_in(Role::SpinButton, "Forearm", text);
    };
    owner.click(&["Set up my own robot", "Save scene", SAVE]);
    type_forearm(&mut owner, "156");
    owner.click(&["Save scene"]);
    assert!(fs::read_to_string(owner.path("my-robot.ron")).unwrap().contains("forearm: 156"));
    type_forearm(&mut owner, "157");
    owner.window.0.key_press_modifiers(egui::Modifiers::COMMAND, egui::Key::S);
    owner.window.0.run_steps(3);
    assert!(fs::read_to_string(owner.path("my-robot.ron")).unwrap().contains("forearm: 157"));
    owner.click(&["Motion"]);
    owner.window.type_in(Role::SpinButton, "Grip wait", "0.4");
    owner.click(&["Motion"]);
    assert_eq!(owner.window.robot().launch.setup.scene.motion.grip_wait.0, 0.4);
    for (text, label) in [("158", "Next"), ("159", "5 Check"), ("161", "Leave")] {
        type_forearm(&mut owner, text);
        owner.click(&[label]);
        assert_eq!(owner.window.robot().launch.setup.drawn_arm().forearm, Mm(text.parse().unwrap()), "{label}");
    }
}

#[test]
fn a_travel_that_is_too_short_is_not_left_behind_by_next() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "CoreXY gantry", "2 Measure"]);
    owner.window.type_in(Role::TextInput, "Travel", "200 x 200");
    owner.click(&["Next", "5 Check"]);
    assert!(owner.window.shows("cannot reach") && !owner.window.shows("Run check"));
}

#[test]
fn tab_goes_on_from_the_field_that_was_just_entered() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "2 Measure"]);
    owner.measure(&[("Upper arm", "147")]);
    owner.window.0.key_press(egui::Key::Tab);
    owner.window.0.run_steps(2);
    owner.window.type_line("158");
    assert_eq!(owner.window.robot().launch.setup.drawn_arm().forearm, Mm(158.0));
}

#[test]
fn tab_keeps_its_place_as_a_red_box_comes_and_goes() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "2 Measure"]);
    let is_focused = |window: &Window, label| window.0.get_by_role_and_label(Role::SpinButton, label).is_focused();
    for (typed, is_mistake) in [("-5", true), ("147", false)] {
        owner.window.type_in(Role::SpinButton, "Upper arm", typed);
        owner.window.0.key_press(egui::Key::Tab);
        owner.window.0.run_steps(6);
        assert_eq!(owner.window.shows("out of range"), is_mistake);
        assert!(is_focused(&owner.window, "Forearm"), "{typed}");
    }
}

#[test]
fn a_refusal_outlasts_other_edits_and_ends_with_its_own_field() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "2 Measure"]);
    owner.measure(&[("Forearm", "12 cm"), ("Upper arm", "149")]);
    assert!(owner.window.shows("`12 cm` is not a number"));
    owner.click(&["Leave"]);
    assert!(owner.window.shows("Forearm was not changed"));
    owner.click(&["Set up"]);
    let unchanged = owner.window.robot().launch.setup.drawn_arm().forearm.0.to_string();
    owner.measure(&[("Forearm", &unchanged)]);
    assert!(!owner.window.shows("is not a number"));
}

#[test]
fn undo_takes_back_what_is_being_typed_and_not_the_edit_before() {
    let mut owner = Owner::at_first_start();
    let links = |owner: &Owner| {
        let arm = &owner.window.robot().launch.setup.drawn_arm();
        (arm.upper_arm, arm.forearm)
    };
    owner.click(&["Set up my own robot", "2 Measure"]);
    owner.measure(&[("Upper arm", "150")]);
    let before = links(&owner);
    owner.window.type_in(Role::SpinButton, "Forearm", "158");
    owner.click(&["Undo edit"]);
    assert_eq!(links(&owner), before);
    owner.click(&["Redo"]);
    assert_eq!(links(&owner), (Mm(150.0), Mm(158.0)));
}

#[test]
fn undo_takes_back_a_text_that_is_being_typed() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "CoreXY gantry", "2 Measure"]);
    owner.window.control(Role::TextInput, "Travel").focus();
    owner.window.type_line("900 x 900");
    let before = owner.window.control(Role::TextInput, "Travel").value();
    owner.window.type_in(Role::TextInput, "Travel", "950 x 950");
    owner.click(&["Undo edit"]);
    assert_eq!(owner.window.control(Role::TextInput, "Travel").value(), before);
}

#[test]
fn closing_the_window_asks_about_what_is_being_typed() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "Save scene", SAVE, "2 Measure"]);
    owner.window.type_in(Role::SpinButton, "Forearm", "159");
    owner.window.0.state_mut().world_mut().write_message(WindowCloseRequested { window: Entity::PLACEHOLDER });
    owner.click(&["Save the scene first"]);
    assert!(fs::read_to_string(owner.path("my-robot.ron")).unwrap().contains("forearm: 159"));
}

#[test]
fn a_mistake_is_saved_only_once_what_is_being_typed_mends_it() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "Save scene", SAVE, "2 Measure"]);
    for (typed, is_sound) in [("60", false), ("156", true)] {
        owner.window.type_in(Role::SpinButton, "Forearm", typed);
        owner.click(&["Save scene"]);
        let saved = fs::read_to_string(owner.path("my-robot.ron")).unwrap();
        assert_eq!(saved.contains(&format!("forearm: {typed}")), is_sound);
        assert_eq!(owner.window.shows("the measurements have a mistake"), !is_sound);
    }
}

#[test]
fn no_verdict_stands_beside_a_mistake() {
    let mut owner = Owner::at_first_start();
    owner.click(&["Set up my own robot", "Save scene", SAVE, "5 Check", "Run check"]);
    owner.window.wait_for("Passed: ");
    owner.click(&["2 Measure"]);
    owner.measure(&[("Forearm", "60")]);
    owner.click(&["Leave"]);
    assert!(owner.window.shows("There is a mistake") && !owner.window.shows("Passed: "));
    owner.click(&["Undo edit"]);
    assert!(owner.window.shows("Run check"));
}
